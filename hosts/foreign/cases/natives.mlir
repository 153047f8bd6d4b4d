func.func @f(%x: i32) -> (i32, i32) {
  "t.integers"() {a = -100 : i8, b = 57 : i8} : () -> ()
  "t.floats"() {a = 0.1 : f32, b = -3.5 : f32} : () -> ()
  "t.elements"() {a = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>, b = dense<10> : tensor<2x3xi32>} : () -> ()
  "t.containers"() {list = ["a", 2, unit], order = array<i64: 2, 0, 1>, table = {j = i8}} : () -> ()
  "t.flags"() {a = #arith.fastmath<nnan,ninf>, b = #arith.fastmath<ninf,nsz>} : () -> ()
  %tensor = "t.types"() : () -> tensor<2x3xf32>
  %seven = arith.constant 7 : i32
  %sum = arith.addi %x, %seven : i32
  "t.ops"(%sum) : (i32) -> ()
  %poison = ub.poison : i32
  "t.poison"(%poison, %x) : (i32, i32) -> ()
  %held = "t.regions"(%x) ({
    "t.yield"(%x) : (i32) -> ()
  }, {
    "t.yield"() : () -> ()
  }) {kept = 2 : i8, note = "copied"} : (i32) -> i32
  %true = arith.constant true
  %chosen = scf.if %true -> (i32) {
    %built = "t.build"(%held) : (i32) -> i32
    scf.yield %built : i32
  } else {
    scf.yield %x : i32
  }
  return %held, %chosen : i32, i32
}
