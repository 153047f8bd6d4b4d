// (x + (6 * 7 - 42)) * (6 * 7)
func.func @fold(%x: i32) -> i32 {
  %six = arith.constant 6 : i32
  %seven = arith.constant 7 : i32
  %answer = arith.constant 42 : i32
  %product = arith.muli %six, %seven : i32
  %nothing = arith.subi %product, %answer : i32
  %sum = arith.addi %x, %nothing : i32
  %result = arith.muli %sum, %product : i32
  return %result : i32
}
