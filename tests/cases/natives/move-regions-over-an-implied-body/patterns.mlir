pdl.pattern @raise : benefit(1) {
  %type = type
  %a = operand
  %b = operand
  %out = operand
  %old = operation "test.sum"(%a, %b, %out : !pdl.value, !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %old {
    %new = operation "linalg.dot"(%a, %b, %out : !pdl.value, !pdl.value, !pdl.value) -> (%type : !pdl.type)
    apply_native_rewrite "move_regions"(%old, %new : !pdl.operation, !pdl.operation)
    replace %old with %new
  }
}
