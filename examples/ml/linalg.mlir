#same = affine_map<(n, c, h, w) -> (n, c, h, w)>
!image = tensor<1x2x4x5xf32>
!features = tensor<1x3x3x4xf32>
func.func @model(%image: !image, %bias: tensor<3xf32>, %other: !features) -> tensor<4x1x3x3xf32> {
  %flat = arith.constant dense<[1.0, -2.0, 3.0, 0.5, 5.0, -6.0, 0.25, 8.0, -9.0, 1.5, 0.0, 2.5,
                                4.0, -1.0, 7.0, 0.75, -3.0, 6.0, 2.0, -0.5, 9.0, 3.5, -4.0, 1.25]> : tensor<24xf32>
  %stored = tensor.expand_shape %flat [[0, 1, 2, 3]] output_shape [2, 2, 2, 3] : tensor<24xf32> into tensor<2x2x2x3xf32>
  %e0 = tensor.empty() : tensor<3x2x2x2xf32>
  %weights = linalg.transpose ins(%stored : tensor<2x2x2x3xf32>) outs(%e0 : tensor<3x2x2x2xf32>) permutation = [3, 2, 0, 1]

  %zero = arith.constant 0.0 : f32
  %e1 = tensor.empty() : !features
  %zeros = linalg.fill ins(%zero : f32) outs(%e1 : !features) -> !features
  %conv = linalg.conv_2d_nchw_fchw ins(%image, %weights : !image, tensor<3x2x2x2xf32>) outs(%zeros : !features) -> !features
  %spread = linalg.broadcast ins(%bias : tensor<3xf32>) outs(%e1 : !features) dimensions = [0, 2, 3]
  %biased = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%spread, %conv : !features, !features) outs(%e1 : !features) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %sum = arith.addf %b, %a : f32
    linalg.yield %sum : f32
  } -> !features

  %row = tensor.collapse_shape %other [[0, 1, 2, 3]] : !features into tensor<36xf32>
  %back = tensor.expand_shape %row [[0, 1, 2, 3]] output_shape [1, 3, 3, 4] : tensor<36xf32> into !features
  %negated = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%back : !features) outs(%e1 : !features) {
  ^bb0(%a: f32, %out: f32):
    %minus = arith.negf %a : f32
    linalg.yield %minus : f32
  } -> !features
  %difference = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%biased, %negated : !features, !features) outs(%e1 : !features) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %less = arith.subf %a, %b : f32
    linalg.yield %less : f32
  } -> !features

  %e2 = tensor.empty() : tensor<3x4x1x3xf32>
  %once = linalg.transpose ins(%difference : !features) outs(%e2 : tensor<3x4x1x3xf32>) permutation = [1, 3, 0, 2]
  %e3 = tensor.empty() : tensor<4x1x3x3xf32>
  %twice = linalg.transpose ins(%once : tensor<3x4x1x3xf32>) outs(%e3 : tensor<4x1x3x3xf32>) permutation = [1, 2, 3, 0]
  return %twice : tensor<4x1x3x3xf32>
}
