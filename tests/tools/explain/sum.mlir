func.func @sum(%a: i32) -> i32 {
  %two = arith.constant 2 : i32
  %sum = arith.addi %a, %two : i32
  %lost = arith.subi %a, %two : i32
  return %sum : i32
}
