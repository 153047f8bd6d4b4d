func.func @f() -> i64 {
  %large = arith.constant 2147483648 : i64
  return %large : i64
}
