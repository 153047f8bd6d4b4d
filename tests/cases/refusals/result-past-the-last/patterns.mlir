// The message must name the op that has no such result, not only the op that needs it.
pdl.pattern @widen : benefit(1) {
  %t = type
  %root = operation "demo.narrow" -> (%t : !pdl.type)
  rewrite %root {
    %wide = operation "demo.wide" -> (%t, %t : !pdl.type, !pdl.type)
    %v = result 300 of %wide
    apply_native_rewrite "is_unused"(%v : !pdl.value)
  }
}
