pdl.pattern @other_producer : benefit(1) {
  %t = type
  %x = operand
  %y_op = operation "demo.zero" -> (%t : !pdl.type)
  %y = result 0 of %y_op
  %root = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @same_twice : benefit(1) {
  %t = type
  %x = operand
  %root = operation "arith.addi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @no_operands : benefit(1) {
  %t = type
  %root = operation "arith.addi" -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "target.add" -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @no_results : benefit(1) {
  %x = operand
  %y = operand
  %root = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @no_attribute : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %a = attribute
  %root = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) {"overflow" = %a} -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @negated : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_integer"(%t : !pdl.type) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern : benefit(1) {
  %t = type : f32
  %x = operand
  %y = operand
  %root = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @misspelled : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "arith.adi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @unused : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "arith.subi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @unused_too : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "arith.subi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}
