!in = tensor<4x4xi8>
!out = tensor<4x4xi32>
func.func @f(%a: !in, %out: !out) -> !out {
  %0 = "linalg.dot"(%a, %a, %out) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: i8, %y: i8, %z: i32):
    linalg.yield %z : i32
  }) : (!in, !in, !out) -> !out
  return %0 : !out
}
