func.func @f(%c: i1, %x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "holds"
  cf.assert %c, "stays"
  cf.cond_br %true, ^a(%x : i32), ^never(%x, %y : i32, i32)
^a(%p: i32):
  cf.cond_br %false, ^never(%p, %p : i32, i32), ^b(%y : i32)
^b(%q: i32):
  cf.cond_br %c, ^c(%q : i32), ^c(%q : i32)
^c(%r: i32):
  cf.cond_br %c, ^d(%r : i32), ^d(%x : i32)
^d(%s: i32):
  %not = arith.xori %true, %c : i1
  cf.cond_br %not, ^e, ^end(%s : i32)
^e:
  cf.switch %x : i32, [default: ^end(%y : i32)]
^never(%u: i32, %v: i32):
  return %v : i32
^end(%t: i32):
  return %t : i32
}
