// The new op gets its body, its maps and its segment sizes.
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
