// Constant folding and identities for `arith`, at any width and on dense constants. On the command line this is `std:arith`.
//
// - An op whose result is undefined or poison stays: a division by zero, a shift by the width or more, or a broken
//   `nsw`, `nuw`, `exact`, `nnan` or `ninf`. Where an identity could hide such an op, it asks that %x is no constant.
// - Operands and results share %t, because ops also accept tensors of merely compatible shapes.
// - Every rewrite leaves fewer live ops other than constants, so the set converges.
// - The patterns of one op have distinct benefits, and folding comes first.

// ---- Integer constants ----

pdl.pattern @fold_addi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.addi"(%lhs, %rhs : !pdl.value, !pdl.value) {"overflowFlags" = %flags} -> (%t : !pdl.type)
  %name = attribute = "add"
  apply_native_constraint "int_breaks_flags"(%flags, %name, %a, %b
      : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "int_add"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_subi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.subi"(%lhs, %rhs : !pdl.value, !pdl.value) {"overflowFlags" = %flags} -> (%t : !pdl.type)
  %name = attribute = "sub"
  apply_native_constraint "int_breaks_flags"(%flags, %name, %a, %b
      : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "int_sub"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_muli : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.muli"(%lhs, %rhs : !pdl.value, !pdl.value) {"overflowFlags" = %flags} -> (%t : !pdl.type)
  %name = attribute = "mul"
  apply_native_constraint "int_breaks_flags"(%flags, %name, %a, %b
      : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "int_mul"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_shli : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.shli"(%lhs, %rhs : !pdl.value, !pdl.value) {"overflowFlags" = %flags} -> (%t : !pdl.type)
  %name = attribute = "shl"
  apply_native_constraint "int_breaks_flags"(%flags, %name, %a, %b
      : !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "int_shl"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_divsi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.divsi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %exact = attribute = "isExact"
  apply_native_constraint "has_attr"(%root, %exact : !pdl.operation, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "int_divs"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

// `exact` holds if nothing is lost.
pdl.pattern @fold_divsi_exact : benefit(18) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %exact = attribute = unit
  %root = operation "arith.divsi"(%lhs, %rhs : !pdl.value, !pdl.value) {"isExact" = %exact} -> (%t : !pdl.type)
  %c = apply_native_constraint "int_divs"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  %rest = apply_native_constraint "int_rems"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "is_zero"(%rest : !pdl.attribute)
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_divui : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.divui"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %exact = attribute = "isExact"
  apply_native_constraint "has_attr"(%root, %exact : !pdl.operation, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "int_divu"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_divui_exact : benefit(18) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %exact = attribute = unit
  %root = operation "arith.divui"(%lhs, %rhs : !pdl.value, !pdl.value) {"isExact" = %exact} -> (%t : !pdl.type)
  %c = apply_native_constraint "int_divu"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  %rest = apply_native_constraint "int_remu"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "is_zero"(%rest : !pdl.attribute)
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_shrsi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.shrsi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %exact = attribute = "isExact"
  apply_native_constraint "has_attr"(%root, %exact : !pdl.operation, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "int_shrs"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_shrsi_exact : benefit(18) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %exact = attribute = unit
  %root = operation "arith.shrsi"(%lhs, %rhs : !pdl.value, !pdl.value) {"isExact" = %exact} -> (%t : !pdl.type)
  %c = apply_native_constraint "int_shrs"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  %back = apply_native_constraint "int_shl"(%c, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "equals"(%back, %a : !pdl.attribute, !pdl.attribute)
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_shrui : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.shrui"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %exact = attribute = "isExact"
  apply_native_constraint "has_attr"(%root, %exact : !pdl.operation, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "int_shru"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_shrui_exact : benefit(18) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %exact = attribute = unit
  %root = operation "arith.shrui"(%lhs, %rhs : !pdl.value, !pdl.value) {"isExact" = %exact} -> (%t : !pdl.type)
  %c = apply_native_constraint "int_shru"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  %back = apply_native_constraint "int_shl"(%c, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "equals"(%back, %a : !pdl.attribute, !pdl.attribute)
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_ceildivsi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.ceildivsi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_ceildivs"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_ceildivui : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.ceildivui"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_ceildivu"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_floordivsi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.floordivsi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_floordivs"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_remsi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.remsi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_rems"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_remui : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.remui"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_remu"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_andi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.andi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_and"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_ori : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.ori"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_or"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_xori : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.xori"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_xor"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_minsi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.minsi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_mins"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_minui : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.minui"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_minu"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_maxsi : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.maxsi"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_maxs"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_maxui : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %root = operation "arith.maxui"(%lhs, %rhs : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %c = apply_native_constraint "int_maxu"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_cmpi_true : benefit(19) {
  %t = type
  %u = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %predicate = attribute
  %root = operation "arith.cmpi"(%lhs, %rhs : !pdl.value, !pdl.value) {"predicate" = %predicate} -> (%u : !pdl.type)
  apply_native_constraint "int_cmp"(%predicate, %a, %b : !pdl.attribute, !pdl.attribute, !pdl.attribute)
  %c = apply_native_constraint "get_one_attr"(%u : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
    replace %root with %new
  }
}

// A native also fails on what it cannot read, so "not true" would not mean "false".
pdl.pattern @fold_cmpi_false : benefit(18) {
  %t = type
  %u = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %predicate = attribute
  %root = operation "arith.cmpi"(%lhs, %rhs : !pdl.value, !pdl.value) {"predicate" = %predicate} -> (%u : !pdl.type)
  %inverse = apply_native_constraint "invert_cmpi_predicate"(%predicate : !pdl.attribute) : !pdl.attribute
  apply_native_constraint "int_cmp"(%inverse, %a, %b : !pdl.attribute, !pdl.attribute, !pdl.attribute)
  %c = apply_native_constraint "get_zero_attr"(%u : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_extsi : benefit(19) {
  %t = type
  %u = type
  %a = attribute
  %in_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %in = result 0 of %in_op
  %root = operation "arith.extsi"(%in : !pdl.value) -> (%u : !pdl.type)
  %c = apply_native_constraint "int_sext"(%a, %u : !pdl.attribute, !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_extui : benefit(19) {
  %t = type
  %u = type
  %a = attribute
  %in_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %in = result 0 of %in_op
  %root = operation "arith.extui"(%in : !pdl.value) -> (%u : !pdl.type)
  %c = apply_native_constraint "int_zext"(%a, %u : !pdl.attribute, !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_trunci : benefit(19) {
  %t = type
  %u = type
  %a = attribute
  %in_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %in = result 0 of %in_op
  %flags = attribute = #arith.overflow<none>
  %root = operation "arith.trunci"(%in : !pdl.value) {"overflowFlags" = %flags} -> (%u : !pdl.type)
  %c = apply_native_constraint "int_trunc"(%a, %u : !pdl.attribute, !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
    replace %root with %new
  }
}

// ---- Float constants ----

// MLIR 22 has no rounding mode on these ops. One that comes from a newer version stops the fold.
pdl.pattern @fold_addf : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.addf"(%lhs, %rhs : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  %rounding = attribute = "roundingmode"
  apply_native_constraint "has_attr"(%root, %rounding : !pdl.operation, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "float_add"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %c : !pdl.attribute, !pdl.attribute) {isNegated = true}
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_subf : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.subf"(%lhs, %rhs : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  %rounding = attribute = "roundingmode"
  apply_native_constraint "has_attr"(%root, %rounding : !pdl.operation, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "float_sub"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %c : !pdl.attribute, !pdl.attribute) {isNegated = true}
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_mulf : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.mulf"(%lhs, %rhs : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  %rounding = attribute = "roundingmode"
  apply_native_constraint "has_attr"(%root, %rounding : !pdl.operation, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "float_mul"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %c : !pdl.attribute, !pdl.attribute) {isNegated = true}
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_divf : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.divf"(%lhs, %rhs : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  %rounding = attribute = "roundingmode"
  apply_native_constraint "has_attr"(%root, %rounding : !pdl.operation, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "float_div"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %c : !pdl.attribute, !pdl.attribute) {isNegated = true}
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_remf : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.remf"(%lhs, %rhs : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  %c = apply_native_constraint "float_rem"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %c : !pdl.attribute, !pdl.attribute) {isNegated = true}
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_minimumf : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.minimumf"(%lhs, %rhs : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  %c = apply_native_constraint "float_minimum"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %c : !pdl.attribute, !pdl.attribute) {isNegated = true}
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_maximumf : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.maximumf"(%lhs, %rhs : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  %c = apply_native_constraint "float_maximum"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %c : !pdl.attribute, !pdl.attribute) {isNegated = true}
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_minnumf : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.minnumf"(%lhs, %rhs : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  %c = apply_native_constraint "float_minnum"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %c : !pdl.attribute, !pdl.attribute) {isNegated = true}
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_maxnumf : benefit(19) {
  %t = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %flags = attribute
  %root = operation "arith.maxnumf"(%lhs, %rhs : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  %c = apply_native_constraint "float_maxnum"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %c : !pdl.attribute, !pdl.attribute) {isNegated = true}
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_negf : benefit(19) {
  %t = type
  %a = attribute
  %in_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %in = result 0 of %in_op
  %flags = attribute
  %root = operation "arith.negf"(%in : !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "float_neg"(%a : !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fold_cmpf_true : benefit(19) {
  %t = type
  %u = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %predicate = attribute
  %flags = attribute
  %root = operation "arith.cmpf"(%lhs, %rhs : !pdl.value, !pdl.value)
      {"predicate" = %predicate, "fastmath" = %flags} -> (%u : !pdl.type)
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_cmp"(%predicate, %a, %b : !pdl.attribute, !pdl.attribute, !pdl.attribute)
  %c = apply_native_constraint "get_one_attr"(%u : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
    replace %root with %new
  }
}

// The predicate `true` shows that the native can read both.
pdl.pattern @fold_cmpf_false : benefit(18) {
  %t = type
  %u = type
  %a = attribute
  %lhs_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %lhs = result 0 of %lhs_op
  %b = attribute
  %rhs_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %rhs = result 0 of %rhs_op
  %predicate = attribute
  %flags = attribute
  %root = operation "arith.cmpf"(%lhs, %rhs : !pdl.value, !pdl.value)
      {"predicate" = %predicate, "fastmath" = %flags} -> (%u : !pdl.type)
  apply_native_constraint "float_breaks_flags"(%flags, %a : !pdl.attribute, !pdl.attribute) {isNegated = true}
  apply_native_constraint "float_breaks_flags"(%flags, %b : !pdl.attribute, !pdl.attribute) {isNegated = true}
  %inverse = apply_native_constraint "invert_cmpf_predicate"(%predicate : !pdl.attribute) : !pdl.attribute
  apply_native_constraint "float_cmp"(%inverse, %a, %b : !pdl.attribute, !pdl.attribute, !pdl.attribute)
  %c = apply_native_constraint "get_zero_attr"(%u : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
    replace %root with %new
  }
}

// ---- Integer identities ----

pdl.pattern @addi_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.addi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @addi_zero_lhs : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.addi"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @subi_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.subi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @subi_self : benefit(17) {
  %t = type
  %x = operand : %t
  %root = operation "arith.subi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %zero = apply_native_constraint "get_zero_attr"(%t : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %zero} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @muli_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.muli"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @muli_zero_lhs : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.muli"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

// In `i1`, one is also minus one, whose square overflows.
pdl.pattern @muli_one : benefit(16) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.muli"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @muli_one_lhs : benefit(15) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.muli"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @divui_one : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.divui"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @ceildivui_one : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.ceildivui"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @divsi_one : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.divsi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @ceildivsi_one : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.ceildivsi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @floordivsi_one : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.floordivsi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @remsi_one : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.remsi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  %zero = apply_native_constraint "get_zero_attr"(%t : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %zero} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @remui_one : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.remui"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  %zero = apply_native_constraint "get_zero_attr"(%t : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %zero} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @shli_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.shli"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @shrsi_zero : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.shrsi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @shrui_zero : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.shrui"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @andi_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.andi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @andi_zero_lhs : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.andi"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @andi_minus_one : benefit(16) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.andi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_minus_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @andi_minus_one_lhs : benefit(15) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.andi"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_minus_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @andi_self : benefit(14) {
  %t = type
  %x = operand : %t
  %root = operation "arith.andi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @ori_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.ori"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @ori_zero_lhs : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.ori"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @ori_minus_one : benefit(16) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.ori"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_minus_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @ori_minus_one_lhs : benefit(15) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.ori"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_minus_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @ori_self : benefit(14) {
  %t = type
  %x = operand : %t
  %root = operation "arith.ori"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @xori_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.xori"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @xori_zero_lhs : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.xori"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @xori_self : benefit(16) {
  %t = type
  %x = operand : %t
  %root = operation "arith.xori"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %zero = apply_native_constraint "get_zero_attr"(%t : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %zero} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @minui_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.minui"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @minui_zero_lhs : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.minui"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @minui_minus_one : benefit(16) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.minui"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_minus_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @minui_minus_one_lhs : benefit(15) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.minui"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_minus_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @maxui_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.maxui"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @maxui_zero_lhs : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.maxui"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @maxui_minus_one : benefit(16) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.maxui"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_minus_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @maxui_minus_one_lhs : benefit(15) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.maxui"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_minus_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @minsi_self : benefit(18) {
  %t = type
  %x = operand : %t
  %root = operation "arith.minsi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @minui_self : benefit(14) {
  %t = type
  %x = operand : %t
  %root = operation "arith.minui"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @maxsi_self : benefit(18) {
  %t = type
  %x = operand : %t
  %root = operation "arith.maxsi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @maxui_self : benefit(14) {
  %t = type
  %x = operand : %t
  %root = operation "arith.maxui"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// (x + y) - y = x
pdl.pattern @subi_addi_rhs : benefit(16) {
  %t = type
  %x = operand : %t
  %y = operand : %t
  %inner = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.subi"(%z, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// (y + x) - y = x
pdl.pattern @subi_addi_lhs : benefit(15) {
  %t = type
  %x = operand : %t
  %y = operand : %t
  %inner = operation "arith.addi"(%y, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.subi"(%z, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// y - (y - x) = x
pdl.pattern @subi_subi : benefit(14) {
  %t = type
  %x = operand : %t
  %y = operand : %t
  %inner = operation "arith.subi"(%y, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.subi"(%y, %z : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// (x - y) + y = x
pdl.pattern @addi_subi : benefit(16) {
  %t = type
  %x = operand : %t
  %y = operand : %t
  %inner = operation "arith.subi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.addi"(%z, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// y + (x - y) = x
pdl.pattern @addi_subi_swapped : benefit(15) {
  %t = type
  %x = operand : %t
  %y = operand : %t
  %inner = operation "arith.subi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.addi"(%y, %z : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// (x ^ y) ^ y = x
pdl.pattern @xori_xori_rhs : benefit(15) {
  %t = type
  %x = operand : %t
  %y = operand : %t
  %inner = operation "arith.xori"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.xori"(%z, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// (y ^ x) ^ y = x
pdl.pattern @xori_xori_lhs : benefit(14) {
  %t = type
  %x = operand : %t
  %y = operand : %t
  %inner = operation "arith.xori"(%y, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.xori"(%z, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// y ^ (x ^ y) = x
pdl.pattern @xori_xori_rhs_swapped : benefit(13) {
  %t = type
  %x = operand : %t
  %y = operand : %t
  %inner = operation "arith.xori"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.xori"(%y, %z : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// y ^ (y ^ x) = x
pdl.pattern @xori_xori_lhs_swapped : benefit(12) {
  %t = type
  %x = operand : %t
  %y = operand : %t
  %inner = operation "arith.xori"(%y, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.xori"(%y, %z : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// (x + a) + b = x + (a + b). The flags go, because the new op may overflow where the old ones did not.
// With one use, a chain takes linear time. In a graph region an op may be its own operand.
pdl.pattern @addi_addi_constants : benefit(14) {
  %t = type
  %x = operand : %t
  %a = attribute
  %first_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %first = result 0 of %first_op
  %b = attribute
  %second_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %second = result 0 of %second_op
  %inner = operation "arith.addi"(%x, %first : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.addi"(%z, %second : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "has_one_use"(%z : !pdl.value)
  apply_native_constraint "same_value"(%x, %z : !pdl.value, !pdl.value) {isNegated = true}
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  %c = apply_native_constraint "int_add"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    %k = result 0 of %k_op
    %new = operation "arith.addi"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

// (x * a) * b = x * (a * b). The flags go, because the new op may overflow where the old ones did not.
// With one use, a chain takes linear time. In a graph region an op may be its own operand.
pdl.pattern @muli_muli_constants : benefit(14) {
  %t = type
  %x = operand : %t
  %a = attribute
  %first_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %first = result 0 of %first_op
  %b = attribute
  %second_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %second = result 0 of %second_op
  %inner = operation "arith.muli"(%x, %first : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.muli"(%z, %second : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "has_one_use"(%z : !pdl.value)
  apply_native_constraint "same_value"(%x, %z : !pdl.value, !pdl.value) {isNegated = true}
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  %c = apply_native_constraint "int_mul"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
    %k = result 0 of %k_op
    %new = operation "arith.muli"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

// Any number compares with itself as `true` does.
pdl.pattern @cmpi_self_true : benefit(17) {
  %u = type
  %x = operand
  %predicate = attribute
  %root = operation "arith.cmpi"(%x, %x : !pdl.value, !pdl.value) {"predicate" = %predicate} -> (%u : !pdl.type)
  %any = attribute = true
  apply_native_constraint "int_cmp"(%predicate, %any, %any : !pdl.attribute, !pdl.attribute, !pdl.attribute)
  %c = apply_native_constraint "get_one_attr"(%u : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @cmpi_self_false : benefit(16) {
  %u = type
  %x = operand
  %predicate = attribute
  %root = operation "arith.cmpi"(%x, %x : !pdl.value, !pdl.value) {"predicate" = %predicate} -> (%u : !pdl.type)
  %any = attribute = true
  apply_native_constraint "int_cmp"(%predicate, %any, %any
      : !pdl.attribute, !pdl.attribute, !pdl.attribute) {isNegated = true}
  %c = apply_native_constraint "get_zero_attr"(%u : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @trunci_extsi : benefit(18) {
  %t = type
  %u = type
  %x = operand : %t
  %inner = operation "arith.extsi"(%x : !pdl.value) -> (%u : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.trunci"(%z : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @trunci_extui : benefit(17) {
  %t = type
  %u = type
  %x = operand : %t
  %inner = operation "arith.extui"(%x : !pdl.value) -> (%u : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.trunci"(%z : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// ---- Selects ----

pdl.pattern @select_true : benefit(19) {
  %t = type
  %u = type
  %x = operand : %t
  %y = operand : %t
  %c = attribute
  %condition_op = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
  %condition = result 0 of %condition_op
  %root = operation "arith.select"(%condition, %x, %y : !pdl.value, !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @select_false : benefit(18) {
  %t = type
  %u = type
  %x = operand : %t
  %y = operand : %t
  %c = attribute
  %condition_op = operation "arith.constant" {"value" = %c} -> (%u : !pdl.type)
  %condition = result 0 of %condition_op
  %root = operation "arith.select"(%condition, %x, %y : !pdl.value, !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  rewrite %root {
    replace %root with (%y : !pdl.value)
  }
}

pdl.pattern @select_same : benefit(17) {
  %t = type
  %condition = operand
  %x = operand : %t
  %root = operation "arith.select"(%condition, %x, %x : !pdl.value, !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// ---- Float identities ----

// Only -0.0 is neutral: -0.0 + 0.0 is +0.0.
pdl.pattern @addf_neg_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.addf"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_neg_zero"(%c : !pdl.attribute)
  %rounding = attribute = "roundingmode"
  apply_native_constraint "has_attr"(%root, %rounding : !pdl.operation, !pdl.attribute) {isNegated = true}
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @addf_neg_zero_lhs : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.addf"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_neg_zero"(%c : !pdl.attribute)
  %rounding = attribute = "roundingmode"
  apply_native_constraint "has_attr"(%root, %rounding : !pdl.operation, !pdl.attribute) {isNegated = true}
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @addf_zero_nsz : benefit(16) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %flags = attribute
  %root = operation "arith.addf"(%x, %k : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  %nsz = attribute = "nsz"
  apply_native_constraint "has_flag"(%flags, %nsz : !pdl.attribute, !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @addf_zero_nsz_lhs : benefit(15) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %flags = attribute
  %root = operation "arith.addf"(%k, %x : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  %nsz = attribute = "nsz"
  apply_native_constraint "has_flag"(%flags, %nsz : !pdl.attribute, !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @subf_zero : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.subf"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  %rounding = attribute = "roundingmode"
  apply_native_constraint "has_attr"(%root, %rounding : !pdl.operation, !pdl.attribute) {isNegated = true}
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @subf_neg_zero_nsz : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %flags = attribute
  %root = operation "arith.subf"(%x, %k : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  apply_native_constraint "is_neg_zero"(%c : !pdl.attribute)
  %nsz = attribute = "nsz"
  apply_native_constraint "has_flag"(%flags, %nsz : !pdl.attribute, !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @mulf_one : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.mulf"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @mulf_one_lhs : benefit(17) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.mulf"(%k, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// Without these flags, an infinite x gives a NaN and a negative one gives -0.0.
pdl.pattern @mulf_zero_nnan_nsz : benefit(16) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %flags = attribute
  %root = operation "arith.mulf"(%x, %k : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  %nnan = attribute = "nnan"
  apply_native_constraint "has_flag"(%flags, %nnan : !pdl.attribute, !pdl.attribute)
  %nsz = attribute = "nsz"
  apply_native_constraint "has_flag"(%flags, %nsz : !pdl.attribute, !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @mulf_zero_nnan_nsz_lhs : benefit(15) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %flags = attribute
  %root = operation "arith.mulf"(%k, %x : !pdl.value, !pdl.value) {"fastmath" = %flags} -> (%t : !pdl.type)
  apply_native_constraint "is_zero"(%c : !pdl.attribute)
  %nnan = attribute = "nnan"
  apply_native_constraint "has_flag"(%flags, %nnan : !pdl.attribute, !pdl.attribute)
  %nsz = attribute = "nsz"
  apply_native_constraint "has_flag"(%flags, %nsz : !pdl.attribute, !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%k : !pdl.value)
  }
}

pdl.pattern @divf_one : benefit(18) {
  %t = type
  %x = operand : %t
  %c = attribute
  %k_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %k = result 0 of %k_op
  %root = operation "arith.divf"(%x, %k : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_one"(%c : !pdl.attribute)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @minimumf_self : benefit(18) {
  %t = type
  %x = operand : %t
  %root = operation "arith.minimumf"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @maximumf_self : benefit(18) {
  %t = type
  %x = operand : %t
  %root = operation "arith.maximumf"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @minnumf_self : benefit(18) {
  %t = type
  %x = operand : %t
  %root = operation "arith.minnumf"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @maxnumf_self : benefit(18) {
  %t = type
  %x = operand : %t
  %root = operation "arith.maxnumf"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "is_constant"(%x : !pdl.value) {isNegated = true}
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @negf_negf : benefit(18) {
  %t = type
  %x = operand : %t
  %inner = operation "arith.negf"(%x : !pdl.value) -> (%t : !pdl.type)
  %z = result 0 of %inner
  %root = operation "arith.negf"(%z : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}
