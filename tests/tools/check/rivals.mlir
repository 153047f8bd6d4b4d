pdl.pattern @any_add : benefit(2) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "target.add"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @add_zero : benefit(1) {
  %t = type
  %x = operand
  %y_value = attribute = 0 : i32
  %y_op = operation "arith.constant" {"value" = %y_value} -> (%t : !pdl.type)
  %y = result 0 of %y_op
  %root = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @any_call : benefit(1) {
  %ts = types
  %rest = operands
  %root = operation "demo.call"(%rest : !pdl.range<value>) -> (%ts : !pdl.range<type>)
  rewrite %root {
    %new = operation "target.call"(%rest : !pdl.range<value>) -> (%ts : !pdl.range<type>)
    replace %root with %new
  }
}

pdl.pattern @unary_call : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.call"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @once : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.copy"(%x : !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "has_one_use"(%x : !pdl.value)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @twice : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.copy"(%x : !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "has_one_use"(%x : !pdl.value)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @mul_one : benefit(1) {
  %t = type
  %x = operand
  %y_value = attribute = 1 : i32
  %y_op = operation "arith.constant" {"value" = %y_value} -> (%t : !pdl.type)
  %y = result 0 of %y_op
  %root = operation "arith.muli"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @zero_mul : benefit(1) {
  %t = type
  %x_value = attribute = 0 : i32
  %x_op = operation "arith.constant" {"value" = %x_value} -> (%t : !pdl.type)
  %x = result 0 of %x_op
  %y = operand
  %root = operation "arith.muli"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @sub_self : benefit(1) {
  %t = type
  %x = operand
  %root = operation "arith.subi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "target.zero" -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @sub_constant : benefit(1) {
  %t = type
  %x = operand
  %y_value = attribute
  %y_op = operation "arith.constant" {"value" = %y_value} -> (%t : !pdl.type)
  %y = result 0 of %y_op
  %root = operation "arith.subi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "target.sub"(%x : !pdl.value) {"amount" = %y_value} -> (%t : !pdl.type)
    replace %root with %new
  }
}
