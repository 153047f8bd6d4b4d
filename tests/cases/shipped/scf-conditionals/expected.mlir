module {
  func.func @f(%arg0: i1, %arg1: i32, %arg2: i32, %arg3: f32) -> (i32, i32, i32, i32, f32, i32) {
    "t.then"() : () -> ()
    "t.else"() : () -> ()
    "t.always"() : () -> ()
    %0 = arith.select %arg0, %arg1, %arg2 : i32
    %1 = arith.select %arg0, %arg2, %arg1 : i32
    %2 = arith.select %arg0, %arg3, %arg3 : f32
    %3 = scf.if %arg0 -> (i32) {
      %4 = arith.divsi %arg1, %arg2 : i32
      scf.yield %4 : i32
    } else {
      scf.yield %arg2 : i32
    }
    return %arg1, %arg2, %0, %1, %2, %3 : i32, i32, i32, i32, f32, i32
  }
}
