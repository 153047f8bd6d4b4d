#map = affine_map<(d0) -> (d0)>
module {
  %c1_i32 = arith.constant 1 : i32
  "t.use"(%c1_i32) : (i32) -> ()
  func.func @f(%arg0: i32, %arg1: i32, %arg2: memref<i32>, %arg3: vector<4xf32>, %arg4: vector<4xi1>, %arg5: tensor<4xindex>) {
    %c1_i32_0 = arith.constant 1 : i32
    %0 = arith.subi %arg0, %arg1 : i32
    %1 = arith.subi %arg1, %arg0 : i32
    %2 = arith.subi %arg0, %arg1 overflow<nsw> : i32
    %3 = arith.subi %arg0, %arg1 {t.note} : i32
    %4 = memref.load %arg2[] : memref<i32>
    memref.store %c1_i32_0, %arg2[] : memref<i32>
    %5 = memref.load %arg2[] : memref<i32>
    %6 = "t.unknown"(%arg0) : (i32) -> i32
    %7 = "t.unknown"(%arg0) : (i32) -> i32
    "t.use"(%0, %1, %2, %3, %4, %5, %6, %7) : (i32, i32, i32, i32, i32, i32, i32, i32) -> ()
    %8 = memref.alloc() : memref<i32>
    %9 = memref.alloc() : memref<i32>
    %10 = arith.trunci %arg0 : i32 to i8
    %11 = arith.trunci %arg0 : i32 to i16
    "t.use"(%8, %9, %10, %11) : (memref<i32>, memref<i32>, i8, i16) -> ()
    "t.maybe_isolated"() ({
      %c1_i32_1 = arith.constant 1 : i32
      "t.use"(%c1_i32_1) : (i32) -> ()
    }) : () -> ()
    %12 = vector.reduction <add>, %arg3 : vector<4xf32> into f32
    %13 = vector.mask %arg4 {
      %15 = vector.reduction <add>, %arg3 : vector<4xf32> into f32
      vector.yield %15 : f32
    } : vector<4xi1> -> f32
    %14 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%arg5 : tensor<4xindex>) {
    ^bb0(%arg6: index):
      %15 = linalg.index 0 : index
      %16 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%arg5 : tensor<4xindex>) {
      ^bb0(%arg7: index):
        %18 = linalg.index 0 : index
        linalg.yield %18 : index
      } -> tensor<4xindex>
      %17 = tensor.extract %16[%15] : tensor<4xindex>
      linalg.yield %17 : index
    } -> tensor<4xindex>
    "t.use"(%12, %13, %14) : (f32, f32, tensor<4xindex>) -> ()
    return
  }
}
