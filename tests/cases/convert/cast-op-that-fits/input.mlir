// No op that is named can cast the integer, and the input's own cast is left alone.
func.func @f(%x: f64, %n: i64, %h: f16) -> (f64, f32) {
  %y = "t.exact"(%x, %n) : (f64, i64) -> f64
  %own = builtin.unrealized_conversion_cast %h : f16 to f32
  return %y, %own : f64, f32
}
