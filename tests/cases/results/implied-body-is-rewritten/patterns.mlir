// The ops in the body of the new op are visited like any other new op.
pdl.pattern @raise : benefit(1) {
  %type = type
  %a = operand
  %b = operand
  %out = operand
  %old = operation "test.product"(%a, %b, %out : !pdl.value, !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %old {
    %new = operation "linalg.matmul"(%a, %b, %out : !pdl.value, !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %old with %new
  }
}

pdl.pattern @unsigned : benefit(1) {
  %type = type
  %x = operand
  %old = operation "arith.extsi"(%x : !pdl.value) -> (%type : !pdl.type)
  rewrite %old {
    %new = operation "arith.extui"(%x : !pdl.value) -> (%type : !pdl.type)
    replace %old with %new
  }
}
