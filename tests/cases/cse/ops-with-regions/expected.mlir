module {
  func.func @f(%arg0: i1, %arg1: i32, %arg2: memref<i32>) -> (i32, i32, i32, i32, i32) {
    %c3_i32 = arith.constant 3 : i32
    %0 = scf.if %arg0 -> (i32) {
      %4 = arith.muli %arg1, %c3_i32 : i32
      scf.yield %4 : i32
    } else {
      scf.yield %arg1 : i32
    }
    %1 = scf.if %arg0 -> (i32) {
      scf.yield %arg1 : i32
    } else {
      %4 = arith.muli %arg1, %c3_i32 : i32
      scf.yield %4 : i32
    }
    %2 = scf.if %arg0 -> (i32) {
      %4 = memref.load %arg2[] : memref<i32>
      scf.yield %4 : i32
    } else {
      scf.yield %arg1 : i32
    }
    memref.store %arg1, %arg2[] : memref<i32>
    %3 = scf.if %arg0 -> (i32) {
      %4 = memref.load %arg2[] : memref<i32>
      scf.yield %4 : i32
    } else {
      scf.yield %arg1 : i32
    }
    return %0, %0, %1, %2, %3 : i32, i32, i32, i32, i32
  }
}
