!in = tensor<4x4xi8>
!out = tensor<4x4xi32>
func.func @f(%a: !in, %out: !out) -> !out {
  %0 = linalg.matmul ins(%a, %a : !in, !in) outs(%out : !out) -> !out
  return %0 : !out
}
