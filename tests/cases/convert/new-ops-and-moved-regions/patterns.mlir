module attributes {pdlvm.load = {"low.ops"}} {
  pdl.pattern @High : benefit(0) {
    %x = operand
    %t = type
    %0 = operation "high.square"(%x : !pdl.value) -> (%t : !pdl.type)
    rewrite %0 {
      %1 = operation "mid.product"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      replace %0 with %1
    }
  }
  pdl.pattern @Mid : benefit(0) {
    %x = operand
    %y = operand
    %t = type
    %0 = operation "mid.product"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    rewrite %0 {
      %1 = operation "arith.mulf"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      replace %0 with %1
    }
  }
  pdl.pattern @Each : benefit(0) {
    %x = operand
    %0 = types
    %root = operation "high.each"(%x : !pdl.value) -> (%0 : !pdl.range<type>)
    rewrite %root {
      %1 = apply_native_rewrite "convertValue"(%x : !pdl.value) : !pdl.value
      %new = operation "low.each"(%1 : !pdl.value)
      apply_native_rewrite "move_regions"(%root, %new : !pdl.operation, !pdl.operation)
      erase %root
    }
  }
}
