// The message must name the op that has no such result, not only the op that needs it.
pdl.pattern @widen : benefit(1) {
  %t = type
  %root = operation "demo.narrow" -> (%t : !pdl.type)
  rewrite %root {
    %wide = operation "demo.wide" -> (%t : !pdl.type)
    %v = results 2 of %wide -> !pdl.value
    %all = range %v : !pdl.value
    replace %root with (%all : !pdl.range<value>)
  }
}
