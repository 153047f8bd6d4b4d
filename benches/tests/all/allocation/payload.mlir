func.func @f(%a: i32, %b: f32, %c: i64) {
  %p:2 = "demo.produce"(%a, %b) : (i32, f32) -> (i32, f32)
  "demo.consume"(%p#0, %p#1) : (i32, f32) -> ()
  "demo.consume"(%p#1, %p#0) : (f32, i32) -> ()
  "demo.tail"(%c, %a, %b) : (i64, i32, f32) -> ()
  "demo.tail"(%c, %b, %a, %a) : (i64, f32, i32, i32) -> ()
  "demo.read"(%a) : (i32) -> ()
  "demo.write"(%a) : (i32) -> ()
  "demo.free"(%a) : (i32) -> ()
  "demo.read"(%b) : (f32) -> ()
  "demo.write"(%b) : (f32) -> ()
  "demo.receive"(%a, %b, %c) : (i32, f32, i64) -> ()
  "demo.receive"(%a, %c, %b) : (i32, i64, f32) -> ()
  "demo.send"(%a, %b, %c) : (i32, f32, i64) -> ()
  "demo.send"(%c, %c) : (i64, i64) -> ()
  %q:3 = "demo.copy"(%a, %b, %c) : (i32, f32, i64) -> (i32, f32, i64)
  %r:2 = "demo.copy"(%a, %b) : (i32, f32) -> (f32, i32)
  return
}
