%x, %y, %f, %cell = "t.source"() : () -> (i32, i32, f32, index)
%zero = arith.constant 0 : i32
%minus = "t.neg"(%y) : (i32) -> i32
%0 = "t.add"(%x, %zero) : (i32, i32) -> i32
%1 = "t.add"(%x, %minus) : (i32, i32) -> i32
%2 = "t.sub"(%x, %x) : (i32, i32) -> i32
%3 = "t.sub"(%f, %f) : (f32, f32) -> f32
%4 = "t.sub"(%x, %y) : (i32, i32) -> i32
"t.mode"() {mode = "fast"} : () -> ()
"t.mode"() {mode = "slow"} : () -> ()
"t.mode"() {mode = "other"} : () -> ()
"t.count"() {number = 6 : i8} : () -> ()
"t.count"() {number = 7 : i8} : () -> ()
"t.count"() {number = 8 : i8, pinned} : () -> ()
%r:3 = "t.rotate"(%x, %y, %f, %cell) : (i32, i32, f32, index) -> (i1, i8, i32)
"t.store"(%y, %cell) : (i32, index) -> ()
%5 = "t.load"(%cell) : (index) -> i32
%flipped = "t.flip"(%x) : (i32) -> i32
%6 = "t.flip"(%flipped) : (i32) -> i32
%7 = "t.pick"(%x, %y) : (i32, i32) -> i32
%8 = "t.pick"(%x, %y) {label} : (i32, i32) -> i32
"t.sink"(%0, %1, %2, %3, %4, %5, %6, %7, %8) : (i32, i32, i32, f32, i32, i32, i32, i32, i32) -> ()
%flopped = "t.flop"(%x) : (i32) -> i32
%9 = "t.flip"(%flopped) : (i32) -> i32
"t.sink"(%9) : (i32) -> ()
"t.ranked"() {flag, other, pinned} : () -> ()
"t.ranked"() {flag, pinned} : () -> ()
"t.ranked"() {flag} : () -> ()
