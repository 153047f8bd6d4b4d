// Nothing here may be merged.
%outside = arith.constant 1 : i32
"t.use"(%outside) : (i32) -> ()
func.func @f(%x: i32, %y: i32, %m: memref<i32>, %v: vector<4xf32>, %mask: vector<4xi1>, %t: tensor<4xindex>) {
  %one = arith.constant 1 : i32
  %0 = arith.subi %x, %y : i32
  %1 = arith.subi %y, %x : i32
  %2 = arith.subi %x, %y overflow<nsw> : i32
  %3 = arith.subi %x, %y {t.note} : i32
  %4 = memref.load %m[] : memref<i32>
  memref.store %one, %m[] : memref<i32>
  %5 = memref.load %m[] : memref<i32>
  %6 = "t.unknown"(%x) : (i32) -> i32
  %7 = "t.unknown"(%x) : (i32) -> i32
  "t.use"(%0, %1, %2, %3, %4, %5, %6, %7) : (i32, i32, i32, i32, i32, i32, i32, i32) -> ()
  %8 = memref.alloc() : memref<i32>
  %9 = memref.alloc() : memref<i32>
  %narrow = arith.trunci %x : i32 to i8
  %wider = arith.trunci %x : i32 to i16
  "t.use"(%8, %9, %narrow, %wider) : (memref<i32>, memref<i32>, i8, i16) -> ()
  "t.maybe_isolated"() ({
    %inner = arith.constant 1 : i32
    "t.use"(%inner) : (i32) -> ()
  }) : () -> ()
  %all = vector.reduction <add>, %v : vector<4xf32> into f32
  %some = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %nest = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : tensor<4xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    %in = linalg.generic {indexing_maps = [affine_map<(j) -> (j)>], iterator_types = ["parallel"]} outs(%t : tensor<4xindex>) {
    ^bb0(%inner_out: index):
      %j = linalg.index 0 : index
      linalg.yield %j : index
    } -> tensor<4xindex>
    %e = tensor.extract %in[%i] : tensor<4xindex>
    linalg.yield %e : index
  } -> tensor<4xindex>
  "t.use"(%all, %some, %nest) : (f32, f32, tensor<4xindex>) -> ()
  return
}
