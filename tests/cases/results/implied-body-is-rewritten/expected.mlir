#a = affine_map<(i, j, k) -> (i, k)>
#b = affine_map<(i, j, k) -> (k, j)>
#c = affine_map<(i, j, k) -> (i, j)>
!in = tensor<4x4xi8>
!out = tensor<4x4xi32>
func.func @f(%a: !in, %out: !out) -> !out {
  %0 = "linalg.matmul"(%a, %a, %out) <{indexing_maps = [#a, #b, #c], operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %1 = arith.extui %x : i8 to i32
    %2 = arith.extui %y : i8 to i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.addi %sum, %3 : i32
    linalg.yield %4 : i32
  }) : (!in, !in, !out) -> !out
  return %0 : !out
}
