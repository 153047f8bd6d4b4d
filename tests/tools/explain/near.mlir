func.func @f(%x: i32, %y: i32, %p: tensor<4xf32>) {
  %one = arith.constant 1 : i32
  %six = arith.constant 6 : i32
  %false = arith.constant false
  %0 = arith.muli %six, %x : i32
  %1 = arith.muli %x, %one : i32
  %2 = arith.muli %x, %y : i32
  %3 = arith.andi %six, %x : i32
  %sum = arith.addi %y, %x : i32
  %4 = arith.subi %sum, %y : i32
  %5 = "demo.old"(%x) {frozen} : (i32) -> i32
  "demo.wait"() {ticks = 5, order = [1, 7]} : () -> ()
  "demo.wait"() {ticks = 5, order = [1, 8]} : () -> ()
  "demo.wait"() {ticks = 5, order = [1]} : () -> ()
  "demo.wait"() {ticks = 5, order = [1, 7, 2]} : () -> ()
  scf.if %false {
  }
  %6 = "demo.map"(%p, %p) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %7 = "demo.map"(%p, %p) ({
  ^body(%a: f32):
    "demo.yield"(%a) : (f32) -> ()
  }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %8 = "demo.map"(%p, %p) ({
  ^body(%a: f32, %b: f32):
    %c = arith.mulf %a, %b : f32
    "demo.yield"(%c) : (f32) -> ()
  }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %9 = "demo.map"(%p, %p) ({
  ^body(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    "demo.print"(%c) : (f32) -> ()
    "demo.yield"(%c) : (f32) -> ()
  }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %10 = "demo.map"(%p, %p) ({
  ^body(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    "demo.end"(%c) : (f32) -> ()
  }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  "demo.branch"()[^left, ^right] : () -> ()
^left:
  "demo.branch"()[^right] : () -> ()
^right:
  return
}
