// Carries poison through `arith` and `vector` ops. On the command line this is `std:poison`.
//
// Poison is any constant-like op with a poison attribute, and a new `ub.poison` keeps that attribute.

// Poison may be any value, so it may as well be the other arm.
pdl.pattern @select_poison_then : benefit(2) {
  %t = type
  %condition = operand
  %then = operand : %t
  %else = operand : %t
  %root = operation "arith.select"(%condition, %then, %else : !pdl.value, !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_poison"(%then : !pdl.value)
  rewrite %root {
    replace %root with (%else : !pdl.value)
  }
}

pdl.pattern @select_poison_else : benefit(1) {
  %t = type
  %condition = operand
  %then = operand : %t
  %else = operand : %t
  %root = operation "arith.select"(%condition, %then, %else : !pdl.value, !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_poison"(%else : !pdl.value)
  rewrite %root {
    replace %root with (%then : !pdl.value)
  }
}

pdl.pattern @bitcast_poison : benefit(1) {
  %t = type
  %in = operand
  %root = operation "arith.bitcast"(%in : !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_poison"(%in : !pdl.value)
  rewrite %root {
    %poison = apply_native_rewrite "constant_value"(%in : !pdl.value) : !pdl.attribute
    %new = operation "ub.poison" {"value" = %poison} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @addui_extended_poison_lhs : benefit(2) {
  %t = type
  %u = type
  %lhs = operand
  %rhs = operand
  %root = operation "arith.addui_extended"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t, %u : !pdl.type, !pdl.type)
  apply_native_constraint "is_poison"(%lhs : !pdl.value)
  rewrite %root {
    %poison = apply_native_rewrite "constant_value"(%lhs : !pdl.value) : !pdl.attribute
    %sum_op = operation "ub.poison" {"value" = %poison} -> (%t : !pdl.type)
    %sum = result 0 of %sum_op
    %carry_op = operation "ub.poison" {"value" = %poison} -> (%u : !pdl.type)
    %carry = result 0 of %carry_op
    replace %root with (%sum, %carry : !pdl.value, !pdl.value)
  }
}

pdl.pattern @addui_extended_poison_rhs : benefit(1) {
  %t = type
  %u = type
  %lhs = operand
  %rhs = operand
  %root = operation "arith.addui_extended"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t, %u : !pdl.type, !pdl.type)
  apply_native_constraint "is_poison"(%rhs : !pdl.value)
  rewrite %root {
    %poison = apply_native_rewrite "constant_value"(%rhs : !pdl.value) : !pdl.attribute
    %sum_op = operation "ub.poison" {"value" = %poison} -> (%t : !pdl.type)
    %sum = result 0 of %sum_op
    %carry_op = operation "ub.poison" {"value" = %poison} -> (%u : !pdl.type)
    %carry = result 0 of %carry_op
    replace %root with (%sum, %carry : !pdl.value, !pdl.value)
  }
}

pdl.pattern @extract_poison : benefit(1) {
  %t = type
  %in = operand
  %position = operands
  %root = operation "vector.extract"(%in, %position : !pdl.value, !pdl.range<value>) -> (%t : !pdl.type)
  apply_native_constraint "is_poison"(%in : !pdl.value)
  rewrite %root {
    %poison = apply_native_rewrite "constant_value"(%in : !pdl.value) : !pdl.attribute
    %new = operation "ub.poison" {"value" = %poison} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @broadcast_poison : benefit(1) {
  %t = type
  %in = operand
  %root = operation "vector.broadcast"(%in : !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_poison"(%in : !pdl.value)
  rewrite %root {
    %poison = apply_native_rewrite "constant_value"(%in : !pdl.value) : !pdl.attribute
    %new = operation "ub.poison" {"value" = %poison} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @shape_cast_poison : benefit(1) {
  %t = type
  %in = operand
  %root = operation "vector.shape_cast"(%in : !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_poison"(%in : !pdl.value)
  rewrite %root {
    %poison = apply_native_rewrite "constant_value"(%in : !pdl.value) : !pdl.attribute
    %new = operation "ub.poison" {"value" = %poison} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @transpose_poison : benefit(1) {
  %t = type
  %in = operand
  %root = operation "vector.transpose"(%in : !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_poison"(%in : !pdl.value)
  rewrite %root {
    %poison = apply_native_rewrite "constant_value"(%in : !pdl.value) : !pdl.attribute
    %new = operation "ub.poison" {"value" = %poison} -> (%t : !pdl.type)
    replace %root with %new
  }
}

// With one poison input, the lanes from the other still count.
pdl.pattern @shuffle_poison : benefit(1) {
  %t = type
  %lhs = operand
  %rhs = operand
  %root = operation "vector.shuffle"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_poison"(%rhs : !pdl.value)
  apply_native_constraint "is_poison"(%lhs : !pdl.value)
  rewrite %root {
    %poison = apply_native_rewrite "constant_value"(%lhs : !pdl.value) : !pdl.attribute
    %new = operation "ub.poison" {"value" = %poison} -> (%t : !pdl.type)
    replace %root with %new
  }
}
