pdl.pattern @raise : benefit(1) {
  %type = type
  %a = operand
  %b = operand
  %out = operand
  %old = operation "test.power"(%a, %b, %out : !pdl.value, !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %old {
    %new = operation "linalg.powf"(%a, %b, %out : !pdl.value, !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %old with %new
  }
}
