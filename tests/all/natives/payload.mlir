%x = "t.source"() {id = "x"} : () -> i32
%seven = arith.constant {id = "seven"} 7 : i32
%poison = ub.poison {id = "poison"} : i32
%sum = arith.addi %seven, %seven {id = "sum"} : i32
%other = "t.other"(%sum) ({
  "t.inner"() {id = "inner"} : () -> ()
}) {id = "other", value = #ub.poison} : (i32) -> i32
