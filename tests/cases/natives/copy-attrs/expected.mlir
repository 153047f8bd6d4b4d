%0 = "t.new"() <{a = 1}> {b = "own", c = 3} : () -> i8
%1 = arith.subi %0, %0 overflow<nsw> {note} : i8
%2 = "t.mul"(%0, %0) {overflowFlags = #arith.overflow<nuw>} : (i8, i8) -> i8
