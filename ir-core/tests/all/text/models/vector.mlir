#dot = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
func.func @vectors(%a: vector<4xf32>, %b: vector<[2]xf32>, %z: vector<f32>, %x: f32, %on: vector<4xi1>) {
  %0 = vector.contract #dot %a, %a, %x : vector<4xf32>, vector<4xf32> into f32
  %1 = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
    iterator_types = ["reduction"], kind = #vector.kind<maxnumf>} %a, %a, %x {tag} : vector<4xf32>, vector<4xf32> into f32
  %2 = vector.outerproduct %a, %b : vector<4xf32>, vector<[2]xf32>
  %3 = vector.outerproduct %a, %x, %a {kind = #vector.kind<mul>} : vector<4xf32>, f32
  %4 = vector.shuffle %a, %a [0, 7, -1] : vector<4xf32>, vector<4xf32>
  %5 = vector.shuffle %z, %z [1, 0] : vector<f32>, vector<f32>
  %6 = vector.mask %on { vector.reduction <add>, %a : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %7 = vector.mask %on, %a { vector.yield %a : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %on { } : vector<4xi1>
  %8 = vector.extract %z[] : f32 from vector<f32>
  %9:4 = vector.to_elements %a : vector<4xf32>
  %10 = vector.interleave %b, %b : vector<[2]xf32> -> vector<[4]xf32>
  %11 = vector.interleave %z, %z : vector<f32> -> vector<2xf32>
  %12:2 = vector.deinterleave %a : vector<4xf32> -> vector<2xf32>
  %13 = vector.extract %2[3] : vector<[2]xf32> from vector<4x[2]xf32>
  vector.print %x : f32
  vector.print str "done"
  vector.print punctuation <comma>
  vector.print
  return
}
// -----
func.func @transfers(%m: memref<?x?x?xf32>, %t: tensor<?xf32>, %s: memref<f32>, %n: memref<?xvector<4xf32>>, %i: index,
    %x: f32, %v: vector<4xf32>, %on: vector<4xi1>, %wide: vector<[8]x2xi1>) {
  %0 = vector.transfer_read %m[%i, %i, %i], %x : memref<?x?x?xf32>, vector<2x4xf32>
  %1 = vector.transfer_read %m[%i, %i, %i], %x, %wide
    {in_bounds = [true, true, false], permutation_map = affine_map<(a, b, c) -> (c, 0, a)>} : memref<?x?x?xf32>, vector<2x3x[8]xf32>
  %2 = vector.transfer_read %s[], %x {permutation_map = affine_map<() -> (0)>} : memref<f32>, vector<1xf32>
  %3 = vector.transfer_read %s[], %x : memref<f32>, vector<f32>
  %4 = vector.transfer_read %n[%i], %v : memref<?xvector<4xf32>>, vector<2x4xf32>
  %5 = vector.transfer_write %v, %t[%i], %on {in_bounds = [true]} : vector<4xf32>, tensor<?xf32>
  vector.transfer_write %v, %m[%i, %i, %i] : vector<4xf32>, memref<?x?x?xf32>
  vector.mask %on { vector.transfer_write %v, %m[%i, %i, %i] : vector<4xf32>, memref<?x?x?xf32> } : vector<4xi1>
  return
}
