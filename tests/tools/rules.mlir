pdl.pattern @add_zero : benefit(1) {
  %type = type
  %x = operand
  %zero = attribute = 0 : i32
  %constant = operation "arith.constant" {"value" = %zero} -> (%type : !pdl.type)
  %y = result 0 of %constant
  %add = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %add {
    replace %add with (%x : !pdl.value)
  }
}

pdl.pattern @mul_to_shift : benefit(1) {
  %type = type
  %x = operand
  %factor = attribute
  %constant = operation "arith.constant" {"value" = %factor} -> (%type : !pdl.type)
  %y = result 0 of %constant
  %mul = operation "arith.muli"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %log = apply_native_constraint "int_log2"(%factor : !pdl.attribute) : !pdl.attribute
  rewrite %mul {
    %count = operation "arith.constant" {"value" = %log} -> (%type : !pdl.type)
    %z = result 0 of %count
    %shift = operation "arith.shli"(%x, %z : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %mul with %shift
  }
}

pdl.pattern @mul_one : benefit(2) {
  %type = type
  %x = operand
  %one = attribute
  %constant = operation "arith.constant" {"value" = %one} -> (%type : !pdl.type)
  %y = result 0 of %constant
  %mul = operation "arith.muli"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  apply_native_constraint "is_one"(%one : !pdl.attribute)
  rewrite %mul {
    replace %mul with (%x : !pdl.value)
  }
}
