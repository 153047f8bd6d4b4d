%0 = "low.source"() : () -> i32
%1 = "low.inc"(%0) : (i32) -> i32
%ring = builtin.unrealized_conversion_cast %ring : f32 to f32
"low.sink"(%1, %ring) : (i32, f32) -> ()
