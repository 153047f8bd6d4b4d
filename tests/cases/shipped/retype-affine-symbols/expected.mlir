func.func @f(%n: i32) {
  %wide = arith.index_cast %n : i32 to index
  affine.for %i = 0 to 7 {
    %two = arith.constant 2 : index
    %bound = arith.muli %wide, %two : index
    %other = arith.addi %n, %n : i32
    affine.for %j = 0 to %bound { vector.print %other : i32 }
  }
  return
}
