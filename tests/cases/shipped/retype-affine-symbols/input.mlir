// Only `%other` converts: behind a cast inside the loop, `%bound` would be no symbol.
func.func @f(%n: index) {
  affine.for %i = 0 to 7 {
    %two = arith.constant 2 : index
    %bound = arith.muli %n, %two : index
    %other = arith.addi %n, %n : index
    affine.for %j = 0 to %bound { vector.print %other : index }
  }
  return
}
