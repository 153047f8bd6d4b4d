%x = "t.source"() : () -> i32
%0 = ub.poison : i32
%3 = ub.poison : i1
"t.sink"(%0, %3) : (i32, i1) -> ()
