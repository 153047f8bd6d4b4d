module {
  func.func @ints(%arg0: i32, %arg1: i32, %arg2: i64, %arg3: i1) -> (i32, i32, i32, i32, i32, i64, i1, i1, i32, i32) {
    %c3_i32 = arith.constant 3 : i32
    %c0_i32 = arith.constant 0 : i32
    %0 = arith.shli %arg0, %c0_i32 : i32
    %c3_i32_0 = arith.constant 3 : i32
    %1 = arith.shli %0, %c3_i32_0 : i32
    %c2_i32 = arith.constant 2 : i32
    %2 = arith.addi %arg1, %c2_i32 : i32
    %c0_i32_1 = arith.constant 0 : i32
    %3 = arith.cmpi slt, %arg1, %arg0 : i32
    %4 = arith.cmpi ugt, %arg1, %c3_i32 : i32
    return %0, %1, %2, %c0_i32_1, %arg0, %arg2, %3, %4, %arg1, %arg0 : i32, i32, i32, i32, i32, i64, i1, i1, i32, i32
  }
  func.func @floats(%arg0: f32, %arg1: f32, %arg2: f32) -> (f32, f32, f32, f32) {
    %0 = math.fma %arg0, %arg1, %arg2 fastmath<contract> : f32
    %1 = math.fma %arg1, %arg2, %arg0 fastmath<fast> : f32
    %2 = arith.mulf %arg0, %arg2 : f32
    %3 = arith.addf %2, %arg1 : f32
    return %arg0, %0, %1, %3 : f32, f32, f32, f32
  }
  func.func @loop(%arg0: vector<4xi32>, %arg1: index) -> vector<4xi32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg2 = %c0 to %arg1 step %c1 iter_args(%arg3 = %arg0) -> (vector<4xi32>) {
      %1 = arith.muli %arg3, %arg0 : vector<4xi32>
      scf.yield %1 : vector<4xi32>
    }
    return %0 : vector<4xi32>
  }
}
