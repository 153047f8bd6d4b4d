%x, %y, %f, %cell = "t.source"() : () -> (i32, i32, f32, index)
%zero = arith.constant 0 : i32
%minus = "t.neg"(%y) : (i32) -> i32
%1 = arith.subi %x, %y : i32
%2 = arith.constant 0 : i32
%3 = "t.zero"() : () -> f64
%4 = "t.sub"(%x, %y) : (i32, i32) -> i32
"t.wait"() : () -> ()
"t.mode"() {mode = "other"} : () -> ()
"t.note"() {number = 3 : i8} : () -> ()
"t.count"() {number = 7 : i8} : () -> ()
"t.count"() {number = 8 : i8, pinned} : () -> ()
%r:3 = "t.rotated"(%cell, %x, %y, %f) : (index, i32, i32, f32) -> (i32, i1, i8)
%flipped = "t.flip"(%x) : (i32) -> i32
%8 = "t.pick"(%x, %y) {label} : (i32, i32) -> i32
"t.sink"(%x, %1, %2, %3, %4, %y, %x, %y, %8) : (i32, i32, i32, f64, i32, i32, i32, i32, i32) -> ()
%flopped = "t.flop"(%x) : (i32) -> i32
"t.sink"(%flopped) : (i32) -> ()
"t.second"() : () -> ()
