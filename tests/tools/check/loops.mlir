pdl.pattern @commute : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "arith.addi"(%y, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @lower : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.high"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "demo.middle"(%x : !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @lower_more : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.middle"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "demo.low"(%x : !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @raise : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.low"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "demo.high"(%x : !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @mark : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.load"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %mark = operation "demo.mark"(%x : !pdl.value)
  }
}
