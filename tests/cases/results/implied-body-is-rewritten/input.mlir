!in = tensor<4x4xi8>
!out = tensor<4x4xi32>
func.func @f(%a: !in, %out: !out) -> !out {
  %0 = "test.product"(%a, %a, %out) : (!in, !in, !out) -> !out
  return %0 : !out
}
