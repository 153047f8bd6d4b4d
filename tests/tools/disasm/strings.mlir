pdl.pattern @"a \"quoted\" \\N" : benefit(1) {
  %a = attribute = "<b>&lt; \\l \0A {|}"
  %root = operation "demo.\"odd\"" {"key" = %a}
  rewrite %root {
    erase %root
  }
}

pdl.pattern @plain : benefit(1) {
  %root = operation "demo.plain"
  rewrite %root {
    erase %root
  }
}
