module {
  func.func private @g(complex<f32>, tuple<f32, i1>) -> ((f32) -> f32)
  func.func @f(%arg0: f32, %arg1: complex<f32>, %arg2: tuple<f32, i1>, %arg3: i32) -> f32 {
    %0 = builtin.unrealized_conversion_cast %arg0 : f32 to f64
    %1 = call @g(%arg1, %arg2) : (complex<f32>, tuple<f32, i1>) -> ((f32) -> f32)
    %2 = call_indirect %1(%arg0) : (f32) -> f32
    %f = constant @unknown_branch : (f32) -> f32
    %3 = call_indirect %f(%2) : (f32) -> f32
    %4 = scf.while (%arg4 = %3) : (f32) -> f32 {
      %6 = builtin.unrealized_conversion_cast %arg4 : f32 to f64
      %7 = arith.cmpf olt, %6, %0 : f64
      scf.condition(%7) %arg4 : f32
    } do {
    ^bb0(%arg4: f32):
      scf.yield %arg4 : f32
    }
    cf.switch %arg3 : i32, [
      default: ^bb1(%4 : f32),
      1: ^bb1(%arg0 : f32)
    ]
  ^bb1(%5: f32):
    return %5 : f32
  }
  func.func @unknown_branch(%arg0: f32) -> f32 {
    %0 = builtin.unrealized_conversion_cast %arg0 : f32 to f64
    "t.jump"(%0)[^bb1] : (f64) -> ()
  ^bb1(%1: f64):
    %2 = builtin.unrealized_conversion_cast %1 : f64 to f32
    return %2 : f32
  }
}
