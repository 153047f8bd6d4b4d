// Any arithmetic on two constants. The root has no name, so the native says which ops it can compute.
pdl.pattern @fold : benefit(4) {
  %type = type
  %a = attribute
  %b = attribute
  %first = operation "tiny.const" {"value" = %a} -> (%type : !pdl.type)
  %second = operation "tiny.const" {"value" = %b} -> (%type : !pdl.type)
  %left = result 0 of %first
  %right = result 0 of %second
  %root = operation(%left, %right : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %value = apply_native_constraint "compute"(%root, %a, %b : !pdl.operation, !pdl.attribute, !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %new = operation "tiny.const" {"value" = %value}
    replace %root with %new
  }
}

// x + 0 is x.
pdl.pattern @add_zero : benefit(3) {
  %type = type
  %x = operand
  %zero = attribute = 0 : i64
  %constant = operation "tiny.const" {"value" = %zero} -> (%type : !pdl.type)
  %right = result 0 of %constant
  %root = operation "tiny.add"(%x, %right : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// x * 1 is x. This outranks @mul_to_shift, which would match too.
pdl.pattern @mul_one : benefit(3) {
  %type = type
  %x = operand
  %one = attribute = 1 : i64
  %constant = operation "tiny.const" {"value" = %one} -> (%type : !pdl.type)
  %right = result 0 of %constant
  %root = operation "tiny.mul"(%x, %right : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// x - x is 0.
pdl.pattern @sub_self : benefit(3) {
  %type = type : i64
  %x = operand
  %root = operation "tiny.sub"(%x, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %zero = attribute = 0 : i64
    %new = operation "tiny.const" {"value" = %zero}
    replace %root with %new
  }
}

// (x + a) + b is x + (a + b), which @fold then shortens.
pdl.pattern @join_constants : benefit(2) {
  %type = type
  %x = operand
  %first = operation "tiny.const" -> (%type : !pdl.type)
  %second = operation "tiny.const" -> (%type : !pdl.type)
  %a = result 0 of %first
  %b = result 0 of %second
  %inner = operation "tiny.add"(%x, %a : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %left = result 0 of %inner
  %root = operation "tiny.add"(%left, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %sum = operation "tiny.add"(%a, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    %right = result 0 of %sum
    %new = operation "tiny.add"(%x, %right : !pdl.value, !pdl.value)
    replace %root with %new
  }
}

// x * 2^n is x << n.
pdl.pattern @mul_to_shift : benefit(1) {
  %type = type
  %x = operand
  %factor = attribute
  %constant = operation "tiny.const" {"value" = %factor} -> (%type : !pdl.type)
  %right = result 0 of %constant
  %root = operation "tiny.mul"(%x, %right : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %shift = apply_native_constraint "exact_log2"(%factor : !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %amount = operation "tiny.const" {"value" = %shift} -> (%type : !pdl.type)
    %by = result 0 of %amount
    %new = operation "tiny.shl"(%x, %by : !pdl.value, !pdl.value)
    replace %root with %new
  }
}
