%size = "demo.size"() {bytes = 6 : i32} : () -> i32
%0 = "demo.loop"(%size) ({
  "demo.yield"() : () -> ()
}) {unroll = 2 : i64} : (i32) -> i32
"demo.use"(%0) : (i32) -> ()
