// With interp.mlir, the source of the golden files. Together they use every instruction.

pdl.pattern @producers : benefit(2) {
  %type = type : i32
  %x = operand
  %zero = attribute = 0 : i32
  %constant = operation "arith.constant" {"value" = %zero} -> (%type : !pdl.type)
  %right = result 0 of %constant
  %root = operation "t.add"(%x, %right : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root { replace %root with (%x : !pdl.value) }
}

pdl.pattern @other_producer : benefit(3) {
  %type = type
  %x = operand
  %y = operand
  %negation = operation "t.neg"(%y : !pdl.value) -> (%type : !pdl.type)
  %right = result 0 of %negation
  %root = operation "t.add"(%x, %right : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %inferred = type
    %new = operation "arith.subi"(%x, %y : !pdl.value, !pdl.value) -> (%inferred : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @same_operands : benefit(1) {
  %type = type : i32
  %x = operand
  %root = operation "t.sub"(%x, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %zero = attribute = 0 : i32
    %new = operation "arith.constant" {"value" = %zero}
    replace %root with %new
  }
}

pdl.pattern @other_type : benefit(1) {
  %type = type : f32
  %x = operand
  %root = operation "t.sub"(%x, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %wide = type : f64
    %new = operation "t.zero" -> (%wide : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @fast : benefit(1) {
  %mode = attribute = "fast"
  %root = operation "t.mode" {"mode" = %mode}
  rewrite %root { erase %root }
}

pdl.pattern @slow : benefit(1) {
  %mode = attribute = "slow"
  %root = operation "t.mode" {"mode" = %mode}
  rewrite %root {
    %new = operation "t.wait"
    erase %root
  }
}

pdl.pattern @natives : benefit(1) {
  %type = type : i8
  %number = attribute : %type
  %root = operation "t.count" {"number" = %number}
  %half = apply_native_constraint "half"(%number : !pdl.attribute) : !pdl.attribute
  apply_native_constraint "is_pinned"(%root : !pdl.operation) {isNegated = true}
  rewrite %root {
    apply_native_rewrite "note"(%half : !pdl.attribute)
    erase %root
  }
}

pdl.pattern @ranges : benefit(1) {
  %first = operand
  %middle = operands
  %last = operand
  %types = types
  %last_type = type : i32
  %root = operation "t.rotate"(%first, %middle, %last : !pdl.value, !pdl.range<value>, !pdl.value)
      -> (%types, %last_type : !pdl.range<type>, !pdl.type)
  rewrite %root {
    %rotated = range %last, %first, %middle : !pdl.value, !pdl.value, !pdl.range<value>
    %new = operation "t.rotated"(%rotated : !pdl.range<value>) -> (%last_type, %types : !pdl.type, !pdl.range<type>)
    erase %root
  }
}

pdl.pattern @two_roots : benefit(1) {
  %cell = operand
  %value = operand
  %type = type
  %root = operation "t.load"(%cell : !pdl.value) -> (%type : !pdl.type)
  %store = operation "t.store"(%value, %cell : !pdl.value, !pdl.value)
  rewrite %root {
    replace %root with (%value : !pdl.value)
    erase %store
  }
}

pdl.pattern @one_producer : benefit(1) {
  %type = type
  %x = operand
  %inner = operation "t.flip"(%x : !pdl.value) -> (%type : !pdl.type)
  %flipped = result 0 of %inner
  %root = operation "t.flip"(%flipped : !pdl.value) -> (%type : !pdl.type)
  rewrite %root { replace %root with (%x : !pdl.value) }
}

pdl.pattern @other_flipped : benefit(3) {
  %type = type
  %x = operand
  %inner = operation "t.flop"(%x : !pdl.value) -> (%type : !pdl.type)
  %flopped = result 0 of %inner
  %root = operation "t.flip"(%flopped : !pdl.value) -> (%type : !pdl.type)
  rewrite %root { replace %root with (%flopped : !pdl.value) }
}

// Of the next four, the constraint of `ranked_second` is asked only if it could win.
pdl.pattern @ranked_first : benefit(9) {
  %flag = attribute
  %other = attribute
  %root = operation "t.ranked" {"flag" = %flag, "other" = %other}
  rewrite %root { erase %root }
}

pdl.pattern @ranked_rare : benefit(8) {
  %rare = attribute
  %root = operation "t.ranked" {"rare" = %rare}
  rewrite %root { erase %root }
}

pdl.pattern @ranked_second : benefit(7) {
  %root = operation "t.ranked"
  apply_native_constraint "is_pinned"(%root : !pdl.operation)
  rewrite %root {
    %new = operation "t.second"
    erase %root
  }
}

pdl.pattern @ranked_third : benefit(5) {
  %flag = attribute
  %root = operation "t.ranked" {"flag" = %flag}
  rewrite %root { erase %root }
}
