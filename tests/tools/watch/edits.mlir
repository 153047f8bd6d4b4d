pdl.pattern : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.loop"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "target.loop"(%x : !pdl.value) -> (%t : !pdl.type)
    apply_native_rewrite "move_regions"(%root, %new : !pdl.operation, !pdl.operation)
    apply_native_rewrite "copy_attrs"(%root, %new : !pdl.operation, !pdl.operation)
    replace %root with %new
  }
}

pdl.pattern @inexact : benefit(2) {
  %t = type
  %a = attribute
  %root = operation "demo.size" {"bytes" = %a} -> (%t : !pdl.type)
  rewrite %root {
    %unused = operation "target.begin"
    %log = apply_native_rewrite "int_log2"(%a : !pdl.attribute) : !pdl.attribute
    %new = operation "target.shift" {"by" = %log} -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @never : benefit(1) {
  %t = type
  %x = operand
  %root = operation "demo.absent"(%x : !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}
