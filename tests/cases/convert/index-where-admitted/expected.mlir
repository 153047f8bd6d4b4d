#set = affine_set<(d0)[s0] : (-d0 + s0 - 2 >= 0)>
module {
  func.func @f(%arg0: i32, %arg1: memref<?xi32>) -> (i32, i32, i32) {
    %0 = arith.index_cast %arg0 : i32 to index
    %c0_i32 = arith.constant 0 : i32
    %1 = arith.index_cast %c0_i32 : i32 to index
    %c1_i32 = arith.constant 1 : i32
    %2 = arith.index_cast %c1_i32 : i32 to index
    %3 = scf.for %arg2 = %c0_i32 to %arg0 step %c1_i32 iter_args(%arg3 = %c0_i32) -> (i32) : i32 {
      %6 = arith.addi %arg3, %arg2 : i32
      scf.yield %6 : i32
    }
    %4 = affine.for %arg2 = 0 to %0 iter_args(%arg3 = %c0_i32) -> (i32) {
      %6 = affine.load %arg1[%arg2] : memref<?xi32>
      %7 = affine.if #set(%arg2)[%0] -> (i32) {
        affine.yield %6 : i32
      } else {
        affine.yield %arg3 : i32
      }
      affine.yield %7 : i32
    }
    %5 = scf.parallel (%arg2) = (%1) to (%0) step (%2) init (%c0_i32) -> i32 {
      %6 = arith.index_cast %arg2 : index to i32
      scf.reduce(%6 : i32) {
      ^bb0(%arg3: i32, %arg4: i32):
        %7 = arith.addi %arg3, %arg4 : i32
        scf.reduce.return %7 : i32
      }
    }
    return %3, %4, %5 : i32, i32, i32
  }
}
