%x, %y = "t.source"() : () -> (i32, i32)
%one = "t.one"() : () -> i32
%two = "t.two"() : () -> i32
%left = "t.pair"(%one, %x) : (i32, i32) -> i32
%right = "t.pair"(%y, %two) : (i32, i32) -> i32
%0 = "t.chosen"(%x, %y) : (i32, i32) -> i32
"t.ended"(%x) {tag = 1} : (i32) -> ()
"t.ended"(%y) : (i32) -> ()
"t.ends"(%y) ({ ^bb0(%a: i1): "t.end"() : () -> () }) : (i32) -> ()
%1 = "t.inner"(%x) : (i32) -> i32
"t.around"() ({
  "t.was_inside"() : () -> ()
  "t.end"() : () -> ()
}) : () -> ()
"t.inside"() : () -> ()
"t.flow"() ({
  "t.jump"() [^next] : () -> ()
^next:
  "t.end"() : () -> ()
}) : () -> ()
"t.wrapper"(%1) ({ ^bb0(%argument: i32): "t.end"(%argument) : (i32) -> () }) : (i32) -> ()
"t.after"() : () -> ()
