%x, %y = "t.source"() : () -> (i32, i32)
%one = "t.one"() : () -> i32
%two = "t.two"() : () -> i32
%left = "t.pair"(%one, %x) : (i32, i32) -> i32
%right = "t.pair"(%y, %two) : (i32, i32) -> i32
%0 = "t.choices"(%right, %left) : (i32, i32) -> i32
"t.ends"(%x) ({ ^bb0(%a: i1, %b: i1): "t.end"() : () -> () }) {tag = 1} : (i32) -> ()
"t.ends"(%y) ({ ^bb0(%a: i1, %b: i1, %c: i1): "t.end"() : () -> () }) : (i32) -> ()
"t.ends"(%y) ({ ^bb0(%a: i1): "t.end"() : () -> () }) : (i32) -> ()
%1 = "t.scope"(%x) ({
^bb0(%argument: i32):
  %inner = "t.inner"(%argument) : (i32) -> i32
  "t.end"(%inner) : (i32) -> ()
}) : (i32) -> i32
"t.around"() ({
  "t.inside"() : () -> ()
  "t.end"() : () -> ()
}) : () -> ()
"t.inside"() : () -> ()
"t.flow"() ({
  "t.fork"() [^next, ^next] : () -> ()
^next:
  "t.end"() : () -> ()
}) : () -> ()
"t.wrap"(%1) : (i32) -> ()
