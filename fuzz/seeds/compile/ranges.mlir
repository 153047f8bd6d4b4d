pdl.pattern @segments : benefit(1) {
  %ts = types : [i32, f32]
  %ins = operands
  %b = operation "t.b"(%ins : !pdl.range<value>) -> (%ts : !pdl.range<type>)
  %both = results of %b
  %none = operands
  %y = operand
  %t = type
  %us = types
  %c = operation "t.c"(%both, %none, %y : !pdl.range<value>, !pdl.range<value>, !pdl.value)
    -> (%t, %us : !pdl.type, !pdl.range<type>)
  %tail = results 1 of %c -> !pdl.range<value>
  rewrite %c {
    %free = type
    %sum = operation "arith.addi"(%y, %y : !pdl.value, !pdl.value) -> (%free : !pdl.type)
    %values = results of %sum
    %rest = operation "out.rest" -> (%us : !pdl.range<type>)
    %others = results of %rest
    replace %c with (%values, %others : !pdl.range<value>, !pdl.range<value>)
  }
}
pdl.pattern : benefit(0) {
  %x = operand
  %t = type
  %one = attribute = 1 : i32
  %root = operation "t.a"(%x : !pdl.value) {"k" = %one} -> (%t : !pdl.type)
  rewrite %root with "forward"
} loc("rules.pdll":3:1)
