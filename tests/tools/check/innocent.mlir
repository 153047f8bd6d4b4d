// A constraint may fail, and so may a native rewrite.
pdl.pattern @guarded : benefit(2) {
  %t = type
  %x = operand
  %root = operation "demo.a"(%x : !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "has_one_use"(%x : !pdl.value)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @fallible : benefit(2) {
  %t = type
  %x = operand
  %root = operation "demo.a"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %z = apply_native_rewrite "get_zero_attr"(%t : !pdl.type) : !pdl.attribute
    %new = operation "arith.constant" {"value" = %z} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fallback : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.a"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// The better pattern asks for more.
pdl.pattern @same_operands : benefit(2) {
  %t = type
  %x = operand
  %root = operation "demo.b"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @same_types : benefit(3) {
  %t = type
  %x = operand : %t
  %y = operand
  %root = operation "demo.b"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @any_operands : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "demo.b"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// No value is two results.
pdl.pattern @first_result : benefit(1) {
  %t = type
  %pair = operation "demo.pair" -> (%t, %t : !pdl.type, !pdl.type)
  %x = result 0 of %pair
  %root = operation "demo.c"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @second_result : benefit(1) {
  %t = type
  %pair = operation "demo.pair" -> (%t, %t : !pdl.type, !pdl.type)
  %x = result 1 of %pair
  %root = operation "demo.c"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// Only an op that uses its own result would match both.
pdl.pattern @left_inside : benefit(1) {
  %t = type
  %x = operand
  %y_op = operation "demo.neg"(%x : !pdl.value) -> (%t : !pdl.type)
  %y = result 0 of %y_op
  %root = operation "demo.d"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @right_inside : benefit(1) {
  %t = type
  %y = operand
  %x_op = operation "demo.neg"(%y : !pdl.value) -> (%t : !pdl.type)
  %x = result 0 of %x_op
  %root = operation "demo.d"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// The arms of a select have one type.
pdl.pattern @integer_arm : benefit(1) {
  %t = type
  %c = operand
  %y = operand
  %x_op = operation "arith.addi"(%y, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %x = result 0 of %x_op
  %root = operation "arith.select"(%c, %x, %y : !pdl.value, !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @float_arm : benefit(1) {
  %t = type
  %c = operand
  %x = operand
  %z = operand
  %y_op = operation "arith.negf"(%z : !pdl.value) -> (%t : !pdl.type)
  %y = result 0 of %y_op
  %root = operation "arith.select"(%c, %x, %y : !pdl.value, !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// So do the operands of a product.
pdl.pattern @narrow_one : benefit(1) {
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

pdl.pattern @wide_zero : benefit(1) {
  %t = type
  %u = type
  %x_value = attribute = 0 : i64
  %x_op = operation "arith.constant" {"value" = %x_value} -> (%u : !pdl.type)
  %x = result 0 of %x_op
  %y = operand
  %root = operation "arith.muli"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// Its output has no constant on the left, unless the input had two.
pdl.pattern @constant_right : benefit(1) {
  %t = type
  %x_value = attribute
  %x_op = operation "arith.constant" {"value" = %x_value} -> (%t : !pdl.type)
  %x = result 0 of %x_op
  %y = operand
  %root = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "arith.addi"(%y, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

// A constraint may end a loop.
pdl.pattern @guarded_loop : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.e"(%x : !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "has_one_use"(%x : !pdl.value)
  rewrite %root {
    %new = operation "demo.e"(%x : !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

// Another pattern takes the output first.
pdl.pattern @wrap : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.f"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %inner_op = operation "demo.f"(%x : !pdl.value) -> (%t : !pdl.type)
    %inner = result 0 of %inner_op
    %new = operation "demo.wrapped"(%inner : !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @unwrap : benefit(1) {
  %t = type
  %x = operand
  %y_op = operation "demo.f"(%x : !pdl.value) -> (%t : !pdl.type)
  %y = result 0 of %y_op
  %root = operation "demo.wrapped"(%y : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// The new op is erased as dead.
pdl.pattern @dead_twin : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "arith.xori"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %twin = operation "arith.xori"(%y, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with (%x : !pdl.value)
  }
}

// Any op may carry a discardable attribute.
pdl.pattern @tagged : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %a = attribute
  %root = operation "arith.andi"(%x, %y : !pdl.value, !pdl.value) {"hint" = %a} -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// The convert driver adds casts.
pdl.pattern @converted : benefit(1) {
  %t = type : i32
  %x = operand
  %root = operation "demo.g"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %wide = type : i64
    %y = apply_native_rewrite "convertValue"(%x : !pdl.value) : !pdl.value
    %new = operation "target.g"(%y : !pdl.value) -> (%wide : !pdl.type)
    replace %root with %new
  }
}

// A native moves the regions.
pdl.pattern @moved : benefit(1) {
  %t = type
  %x = operand
  %root = operation "scf.if"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "target.if"(%x : !pdl.value) -> (%t : !pdl.type)
    apply_native_rewrite "move_regions"(%root, %new : !pdl.operation, !pdl.operation)
    replace %root with %new
  }
}

// The definition gives the segments.
pdl.pattern @segments : benefit(1) {
  %x = operand
  %rest = operands
  %rest_too = operands
  %root = operation "cf.cond_br"(%x, %rest, %rest_too : !pdl.value, !pdl.range<value>, !pdl.range<value>)
  rewrite %root {
    erase %root
  }
}
