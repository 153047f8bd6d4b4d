func.func @f(%c: i1, %x: i32, %v: vector<4xi32>, %i: index) {
  %pv = ub.poison : vector<4xi32>
  %2 = ub.poison : f32
  "t.sink"(%x, %x, %2) : (i32, i32, f32) -> ()
  %8 = ub.poison : vector<3x2xi32>
  %9 = ub.poison : vector<2xi32>
  %10 = "vector.shuffle"(%pv, %v) <{mask = array<i64: 1, 4>}> : (vector<4xi32>, vector<4xi32>) -> vector<2xi32>
  %11 = "vector.shuffle"(%v, %pv) <{mask = array<i64: 1, 4>}> : (vector<4xi32>, vector<4xi32>) -> vector<2xi32>
  "t.sink"(%8, %9, %10, %11) : (vector<3x2xi32>, vector<2xi32>, vector<2xi32>, vector<2xi32>) -> ()
  return
}
