#same = affine_map<(i, j) -> (i, j)>
#trait = {indexing_maps = [#same], iterator_types = ["parallel", "parallel"], doc = "fills"}
func.func @structured(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %m: memref<4x4xf32>, %x: f32) {
  %0:2 = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel", "parallel"], tag}
      ins(%a : tensor<4x4xf32>) outs(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) {
  ^bb0(%p: f32, %q: f32, %r: f32):
    %i = linalg.index 1 : index
    linalg.yield %p, %q : f32, f32
  } -> (tensor<4x4xf32>, tensor<4x4xf32>)
  linalg.generic #trait outs(%m : memref<4x4xf32>) attrs = {tag = 1} {
  ^bb0(%p: f32):
    linalg.yield %x : f32
  }
  %1 = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>)
  linalg.map outs(%m : memref<4x4xf32>) {tag} (%p: f32) {
    linalg.yield %x : f32
  }
  %2 = linalg.reduce { arith.subf } ins(%a : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [1]
  %3 = linalg.reduce ins(%a : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [0] {tag} (%p: f32, %q: f32) {
    linalg.yield %p : f32
  }
  %4 = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) permutation = [1, 0]
  %5 = linalg.broadcast ins(%v : tensor<4xf32>) outs(%a : tensor<4x4xf32>) dimensions = [0] {tag}
  %6 = linalg.softmax dimension(1) ins(%a : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  linalg.softmax dimension(1) ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  %7 = linalg.fill ins(%x : f32) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  linalg.transpose ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>) permutation = [1, 0]
  %8 = linalg.map outs(%v : tensor<4xf32>) (%p: f32) {
    vector.print %p : f32
    linalg.yield %p : f32
  }
  linalg.fill {tag} ins(%x : f32) outs(%m : memref<4x4xf32>)
  return
}
// -----
#l = affine_map<(i, j, k) -> (k, i)>
#r = affine_map<(i, j, k) -> (k, j)>
#o = affine_map<(i, j, k) -> (i, j)>
!f = tensor<4x4xf32>
!b = tensor<4x4xi8>
!w = tensor<4x4xi32>
func.func @named(%f: !f, %b: !b, %w: !w, %bb: tensor<2x4x4xi8>, %ww: tensor<2x4x4xi32>, %c: tensor<4x4xi1>, %z: i32, %d: f64) {
  %0 = linalg.matmul ins(%f, %b : !f, !b) outs(%f : !f) -> !f
  %1 = linalg.matmul indexing_maps = [#l, #r, #o] {cast = #linalg.type_fn<cast_unsigned>} ins(%b, %f : !b, !f) outs(%w : !w) -> !w
  %2 = linalg.contract indexing_maps = [#l, #r, #o] ins(%b, %b : !b, !b) outs(%w : !w) {cast = #linalg.type_fn<cast_unsigned>} -> !w
  %3 = linalg.batch_matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%bb, %bb : tensor<2x4x4xi8>, tensor<2x4x4xi8>) outs(%ww : tensor<2x4x4xi32>) -> tensor<2x4x4xi32>
  %4 = linalg.batch_reduce_matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%bb, %bb : tensor<2x4x4xi8>, tensor<2x4x4xi8>) outs(%w : !w) -> !w
  %5 = linalg.quantized_matmul ins(%b, %b, %z, %z : !b, !b, i32, i32) outs(%w : !w) -> !w
  %6 = linalg.elementwise kind = #linalg.elementwise_kind<reciprocal> ins(%f : !f) outs(%f : !f) -> !f
  %7 = linalg.elementwise kind = #linalg.elementwise_kind<max_unsigned>
    indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>] ins(%w, %w : !w, !w) outs(%w : !w) -> !w
  %8 = linalg.select ins(%c, %f, %f : tensor<4x4xi1>, !f, !f) outs(%f : !f) -> !f
  %9 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%b : !b) outs(%f : !f) -> !f
  %10 = linalg.fill_rng_2d ins(%d, %d, %z : f64, f64, i32) outs(%f : !f) -> !f
  return
}
// -----
func.func @windows(%in: tensor<1x8x8x3xf16>, %k: tensor<2x2x3x5xf16>, %out: tensor<1x4x4x5xf32>, %w: tensor<2x2xf32>, %p: tensor<1x7x7x3xf32>) {
  %0 = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
    ins(%in, %k : tensor<1x8x8x3xf16>, tensor<2x2x3x5xf16>) outs(%out : tensor<1x4x4x5xf32>) -> tensor<1x4x4x5xf32>
  %1 = linalg.pooling_nhwc_max ins(%in, %w : tensor<1x8x8x3xf16>, tensor<2x2xf32>) outs(%p : tensor<1x7x7x3xf32>) -> tensor<1x7x7x3xf32>
  return
}
