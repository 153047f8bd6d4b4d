module {
  func.func @f(%arg0: f32, %arg1: f16) -> (f32, f16) {
    %0 = arith.extf %arg1 : f16 to f32
    %1 = affine.for %arg2 = 0 to 4 iter_args(%arg3 = %arg0) -> (f32) {
      %2 = arith.addf %arg3, %0 : f32
      affine.yield %2 : f32
    }
    return %1, %arg1 : f32, f16
  }
}
