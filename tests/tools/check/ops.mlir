pdl.pattern @misspelled_op : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "arith.addl"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @misspelled_attribute : benefit(1) {
  %t = type
  %a = attribute
  %root = operation "arith.constant" {"valeu" = %a} -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "target.constant" {"value" = %a} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @narrow_predicate : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %eq = attribute = 0 : i32
  %root = operation "arith.cmpi"(%x, %y : !pdl.value, !pdl.value) {"predicate" = %eq} -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "target.eq"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @no_predicate : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "demo.less"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "arith.cmpi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @one_operand : benefit(1) {
  %t = type
  %x = operand
  %root = operation "arith.muli"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @no_results : benefit(1) {
  %x = operand
  %y = operand
  %root = operation "arith.subi"(%x, %y : !pdl.value, !pdl.value)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @second_result : benefit(1) {
  %t = type
  %pair = operation "demo.pair" -> (%t : !pdl.type)
  %x = result 1 of %pair
  %root = operation "demo.use"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @two_for_one : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %root = operation "demo.first"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x, %y : !pdl.value, !pdl.value)
  }
}

pdl.pattern @widen : benefit(1) {
  %t = type : i32
  %x = operand
  %root = operation "demo.count"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %wide = type : i64
    %new = operation "target.count"(%x : !pdl.value) -> (%wide : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @lose_body : benefit(1) {
  %t = type
  %x = operand
  %root = operation "scf.if"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "target.if"(%x : !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @two_ranges : benefit(1) {
  %rest = operands
  %rest_too = operands
  %root = operation "demo.branch"(%rest, %rest_too : !pdl.range<value>, !pdl.range<value>)
  rewrite %root {
    erase %root
  }
}

pdl.pattern : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.shift"(%x : !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "has_one_user"(%x : !pdl.value)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}
