!t = tensor<4xf32>
tosa.variable @count = dense<1> : tensor<2xi32>
tosa.variable @state : tensor<?x3xf32>
func.func @tosa(%a: !t, %c: tensor<i1>, %i: i32, %s: i8) {
  %0 = tosa.maximum %a, %a : (!t, !t) -> !t
  %1 = tosa.minimum %a, %a {nan_mode = IGNORE, tag = 1} : (!t, !t) -> !t
  %2 = tosa.clamp %a {min_val = 0.0 : f32, max_val = 6.0 : f32, nan_mode = #tosa.nan_mode<IGNORE>} : (!t) -> !t
  %3 = tosa.apply_scale %i, %i, %s {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
  %4 = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %5 = tosa.reshape %a, %4 : (!t, !tosa.shape< 2 >) -> tensor<2x2xf32>
  %6 = tosa.cond_if %c : tensor<i1> -> !t {
    tosa.yield %a : !t
  } else {
    tosa.yield %0 : !t
  }
  %7 = tosa.cond_if %c (%x = %a) : tensor<i1> (!t) -> !t {
  ^bb0(%x: !t):
    tosa.yield %x : !t
  } else {
  ^bb0(%y: !t):
    tosa.yield %y : !t
  } {tag}
  %8 = tosa.while_loop (%x = %a) : (!t) -> !t {
    tosa.yield %c : tensor<i1>
  } do {
  ^bb0(%x: !t):
    tosa.yield %x : !t
  } attributes {tag}
  return
}
// -----
func.func @inferred(%a: tensor<2x3xf32>, %b: tensor<?x1xf32>, %c: tensor<1x3xf32>, %u: tensor<*xf32>, %s: !tosa.shape<2>) {
  %0 = tosa.reduce_sum %a {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %1 = tosa.reduce_max %u {axis = 0 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  %2 = tosa.concat %a, %c {axis = 0 : i32} : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<3x3xf32>
  %3 = tosa.concat %b, %a {axis = 1 : i32} : (tensor<?x1xf32>, tensor<2x3xf32>) -> tensor<2x4xf32>
  %4 = tosa.equal %b, %c : (tensor<?x1xf32>, tensor<1x3xf32>) -> tensor<?x3xi1>
  %5 = tosa.equal %b, %a : (tensor<?x1xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
  %6 = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %7 = tosa.reshape %a, %6 : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<3x2xf32>
  %8 = tosa.reshape %b, %6 : (tensor<?x1xf32>, !tosa.shape<2>) -> tensor<?x2xf32>
  return
}
