#both = affine_map<(i)[n] -> (i + 1, n)>
#inside = affine_set<(i)[n] : (i >= 0, n - i - 1 >= 0)>
func.func @loops(%m: memref<?x?xf32>, %n: index, %x: f32) -> f32 {
  %sum = affine.for %i = -2 to %n step 3 iter_args(%acc = %x) -> f32 {
    affine.for %j = max #both(%i)[%n] to min #both(%i)[%n] {
      %a = affine.load %m[%i, %j] : memref<?x?xf32>
      %b = affine.load %m[%j, %j] : memref<?x?xf32>
      %d = affine.load %m[symbol(%n), %i] : memref<?x?xf32>
      %e = affine.load %m[symbol(%n), %j] : memref<?x?xf32>
      %c = affine.load %m[%j * 2 + symbol(%n), (%i - %j) floordiv 4] {tag} : memref<?x?xf32>
      affine.store %a, %m[0, -%i mod 3] : memref<?x?xf32>
      %v = affine.vector_load %m[%i, %j + 1] : memref<?x?xf32>, vector<4xf32>
      affine.vector_store %v, %m[symbol(%n), 7] : memref<?x?xf32>, vector<4xf32>
      affine.prefetch %m[%i, %j + 5], write, locality<2>, data : memref<?x?xf32>
    } {unrolled}
    affine.for %j = affine_map<(d) -> (d)>(%i) to affine_map<() -> (9)>() {
    }
    %k = affine.apply affine_map<(d)[s] -> (d * s)>(%i)[%n]
    %low = affine.min #both(%i)[%n] {tag}
    %high = affine.max affine_map<()[s] -> (s, 4)>()[%n]
    affine.if #inside(%i)[%n] {
      affine.store %x, %m[%i, %i] : memref<?x?xf32>
    }
    %next = affine.if #inside(%k)[%n] -> f32 {
      affine.yield %acc : f32
    } else {
      affine.yield %x : f32
    } {tag}
    affine.yield %next : f32
  }
  return %sum : f32
}
// -----
func.func @parallel(%m: memref<8x8xf32>, %n: index, %k: index) {
  affine.parallel (%i, %j) = (0, max(%k, 2)) to (min(symbol(%n), %k + 4, 8), symbol(%n)) step (1, 2) {
  }
  %r:2 = affine.parallel (%i) = (0) to (8) reduce ("addf", "maximumf") -> (f32, f32) {
    %x = affine.load %m[%i, 0] : memref<8x8xf32>
    affine.yield %x, %x : f32, f32
  } {tag}
  %p:2 = affine.delinearize_index %k into (%n, 4) : index, index
  %q = affine.linearize_index disjoint [%p#0, %p#1] by (%n, 4) : index
  %s = affine.linearize_index [%p#0, %p#1] by (4) : index
  return
}
// -----
func.func @dma(%from: memref<64xf32>, %to: memref<8x8xf32, 1>, %tag: memref<i32>, %i: index, %n: index) {
  affine.dma_start %from[%i + 1], %to[%i, symbol(%n)], %tag[], %n : memref<64xf32>, memref<8x8xf32, 1>, memref<i32>
  affine.dma_start %from[0], %to[1, 2], %tag[], %n, %i, %n : memref<64xf32>, memref<8x8xf32, 1>, memref<i32>
  affine.dma_wait %tag[], %n : memref<i32>
  return
}
