// An op gives way only to one that dominates it. Equal constants meet at the start of the function.
func.func @f(%x: i32, %y: i32, %c: i1) {
  %sum = arith.addi %x, %y : i32
  "t.use"(%sum) : (i32) -> ()
  scf.if %c {
    %commuted = arith.addi %y, %x : i32
    %seven = arith.constant 7 : i32
    %product = arith.muli %commuted, %seven : i32
    "t.use"(%product) : (i32) -> ()
  } else {
    %seven = arith.constant 7 : i32
    %product = arith.muli %sum, %seven : i32
    "t.use"(%product) : (i32) -> ()
  }
  cf.cond_br %c, ^left, ^right
^below_left:
  %again = arith.subi %x, %y : i32
  "t.use"(%again) : (i32) -> ()
  cf.br ^join
^left:
  %difference = arith.subi %x, %y : i32
  "t.use"(%difference) : (i32) -> ()
  cf.br ^below_left
^right:
  cf.br ^join
^join:
  %not_dominated = arith.subi %x, %y : i32
  "t.use"(%not_dominated) : (i32) -> ()
  return
}
