memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 16}
memref.global @scratch : memref<2x2xi8, 3> = uninitialized
memref.global "private" @elsewhere : memref<i1>
func.func @buffers(%m: memref<?x4xf32>, %tag: memref<1xi32>, %i: index, %x: f32, %c: i1) {
  %a = memref.alloc(%i) {alignment = 64} : memref<?x4xf32>
  %s = memref.subview %m[%i, 0] [2, 4] [1, 1] : memref<?x4xf32> to memref<2x4xf32, strided<[4, 1], offset: ?>>
  %t = memref.transpose %m (i, j) -> (j, i) {tag} : memref<?x4xf32> to memref<4x?xf32, strided<[1, 4]>>
  %r = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %x : f32
  }
  memref.alloca_scope {
    %b = memref.alloca() : memref<f32>
  } {tag}
  %old = memref.generic_atomic_rmw %m[%i, %i] : memref<?x4xf32> {
  ^bb0(%now: f32):
    memref.atomic_yield %x : f32
  }
  memref.prefetch %m[%i, %i], read, locality<0>, instr : memref<?x4xf32>
  memref.dma_start %m[%i, %i], %a[%i, %i], %i, %tag[%i] : memref<?x4xf32>, memref<?x4xf32>, memref<1xi32>
  memref.dma_start %m[%i, %i], %a[%i, %i], %i, %tag[%i], %i, %i : memref<?x4xf32>, memref<?x4xf32>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  %d:2 = memref.distinct_objects %m, %tag : memref<?x4xf32>, memref<1xi32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
    : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  %e = bufferization.alloc_tensor(%i) : tensor<?xf32>
  %f = bufferization.alloc_tensor() copy(%e) size_hint = %i {memory_space = 1} : tensor<?xf32>
  %g = bufferization.clone %m : memref<?x4xf32> to memref<?x4xf32>
  %h = bufferization.to_tensor %m restrict : memref<?x4xf32> to tensor<?x4xf32>
  %j = bufferization.materialize_in_destination %e in %f : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  bufferization.materialize_in_destination %h in writable %a : (tensor<?x4xf32>, memref<?x4xf32>) -> ()
  %k:2 = bufferization.dealloc (%a : memref<?x4xf32>) if (%c) retain (%m, %tag : memref<?x4xf32>, memref<1xi32>)
  bufferization.dealloc (%a : memref<?x4xf32>) if (%c)
  %p = tensor.pad %e low[1] high[%i] {
  ^bb0(%at: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  return
}
