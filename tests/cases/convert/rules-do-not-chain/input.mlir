func.func @f(%x: f64, %y: f32) -> (f64, f32) {
  %wide = arith.extf %y : f32 to f64
  %r = affine.for %i = 0 to 4 iter_args(%sum = %x) -> f64 {
    %next = arith.addf %sum, %wide : f64
    affine.yield %next : f64
  }
  return %r, %y : f64, f32
}
