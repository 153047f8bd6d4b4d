func.func @scale(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %eight = arith.constant 8 : i32
  // This is rewritten last, and so changes an operand of the op that replaces the product.
  %sum = arith.addi %x, %zero : i32
  %product = arith.muli %sum, %eight : i32
  return %product : i32
}
