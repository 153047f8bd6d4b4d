func.func @model(%image: tensor<1x2x4x5xf32>, %bias: tensor<3xf32>) -> tensor<4x9xf32> {
  %flat = "tosa.const"() <{values = dense<[1.0, -2.0, 3.0, 0.5, 5.0, -6.0, 0.25, 8.0, -9.0, 1.5, 0.0, 2.5,
      4.0, -1.0, 7.0, 0.75, -3.0, 6.0, 2.0, -0.5, 9.0, 3.5, -4.0, 1.25]> : tensor<24xf32>}> : () -> tensor<24xf32>
  %s0 = tosa.const_shape {values = dense<[2, 2, 2, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %stored = tosa.reshape %flat, %s0 : (tensor<24xf32>, !tosa.shape<4>) -> tensor<2x2x2x3xf32>
  %weights = tosa.transpose %stored {perms = array<i32: 3, 0, 1, 2>} : (tensor<2x2x2x3xf32>) -> tensor<3x2x2x2xf32>

  %once = tosa.transpose %image {perms = array<i32: 3, 0, 1, 2>} : (tensor<1x2x4x5xf32>) -> tensor<5x1x2x4xf32>
  %nhwc = tosa.transpose %once {perms = array<i32: 1, 3, 0, 2>} : (tensor<5x1x2x4xf32>) -> tensor<1x4x5x2xf32>

  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %conv = tosa.conv2d %nhwc, %weights, %zero, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x5x2xf32>, tensor<3x2x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x4x3xf32>
  %s1 = tosa.const_shape {values = dense<[1, 1, 1, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %spread = tosa.reshape %bias, %s1 : (tensor<3xf32>, !tosa.shape<4>) -> tensor<1x1x1x3xf32>
  %biased = tosa.add %spread, %conv : (tensor<1x1x1x3xf32>, tensor<1x3x4x3xf32>) -> tensor<1x3x4x3xf32>

  %s2 = tosa.const_shape {values = dense<36> : tensor<1xindex>} : () -> !tosa.shape<1>
  %row = tosa.reshape %biased, %s2 : (tensor<1x3x4x3xf32>, !tosa.shape<1>) -> tensor<36xf32>
  %s3 = tosa.const_shape {values = dense<[4, 9]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %table = tosa.reshape %row, %s3 : (tensor<36xf32>, !tosa.shape<2>) -> tensor<4x9xf32>
  return %table : tensor<4x9xf32>
}
