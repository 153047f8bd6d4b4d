module {
  func.func @f(%arg0: f32, %arg1: i32, %arg2: f16) -> (f32, f32) {
    %0 = builtin.unrealized_conversion_cast %arg1 : i32 to i64
    %1 = arith.extf %arg0 : f32 to f64
    %2 = "t.exact"(%1, %0) : (f64, i64) -> f64
    %3 = arith.truncf %2 : f64 to f32
    %4 = builtin.unrealized_conversion_cast %arg2 : f16 to f32
    return %3, %4 : f32, f32
  }
}
