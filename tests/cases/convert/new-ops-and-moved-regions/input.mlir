func.func @f(%x: f64) -> f64 {
  %y = "high.square"(%x) : (f64) -> f64
  "high.each"(%y) ({
  ^bb0(%e: f64):
    vector.print %e : f64
    "t.end"() : () -> ()
  }) : (f64) -> ()
  return %y : f64
}
