// x + 0 is x.
pdl.pattern @add_zero : benefit(2) {
  %type = type
  %x = operand
  %value = attribute
  %constant = operation "arith.constant" {"value" = %value} -> (%type : !pdl.type)
  %zero = result 0 of %constant
  apply_native_constraint "is_zero"(%value : !pdl.attribute)
  %add = operation "arith.addi"(%x, %zero : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %add {
    replace %add with (%x : !pdl.value)
  }
}

// x * 2^n is x << n. `int_log2` fails on any other factor.
pdl.pattern @mul_to_shift : benefit(1) {
  %type = type
  %x = operand
  %value = attribute
  %constant = operation "arith.constant" {"value" = %value} -> (%type : !pdl.type)
  %factor = result 0 of %constant
  %log = apply_native_constraint "int_log2"(%value : !pdl.attribute) : !pdl.attribute
  %mul = operation "arith.muli"(%x, %factor : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %mul {
    %new_constant = operation "arith.constant" {"value" = %log} -> (%type : !pdl.type)
    %amount = result 0 of %new_constant
    %shift = operation "arith.shli"(%x, %amount : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %mul with %shift
  }
}
