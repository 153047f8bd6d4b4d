module {
  func.func @f(%arg0: f32) -> f32 {
    %0 = arith.mulf %arg0, %arg0 : f32
    "low.each"(%0) ({
    ^bb0(%arg1: f32):
      vector.print %arg1 : f32
      "t.end"() : () -> ()
    }) : (f32) -> ()
    return %0 : f32
  }
}
