func.func @f(%x: i32, %p: tensor<4xf32>) -> (i32, tensor<4xf32>) {
  %eight = arith.constant 8 : i32
  %true = arith.constant true
  %false = arith.constant false
  %product = arith.muli %eight, %x : i32
  %old = "demo.old"(%product) : (i32) -> i32
  %chosen = scf.if %true -> i32 {
    %twice = arith.addi %old, %old : i32
    scf.yield %twice : i32
  } else {
    scf.yield %x : i32
  }
  %sum = "demo.map"(%p, %p) ({
  ^body(%a: f32, %b: f32):
    %c = arith.addf %b, %a : f32
    "demo.yield"(%c) : (f32) -> ()
  }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %negated = "demo.neg"(%sum) : (tensor<4xf32>) -> tensor<4xf32>
  cf.cond_br %false, ^yes, ^no(%chosen : i32)
^yes:
  return %x, %p : i32, tensor<4xf32>
^no(%z: i32):
  return %z, %negated : i32, tensor<4xf32>
}
