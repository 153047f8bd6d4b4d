module {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: i1) {
    %c7_i32 = arith.constant 7 : i32
    %0 = arith.addi %arg0, %arg1 : i32
    "t.use"(%0) : (i32) -> ()
    scf.if %arg2 {
      %3 = arith.muli %0, %c7_i32 : i32
      "t.use"(%3) : (i32) -> ()
    } else {
      %3 = arith.muli %0, %c7_i32 : i32
      "t.use"(%3) : (i32) -> ()
    }
    cf.cond_br %arg2, ^bb2, ^bb3
  ^bb1:
    "t.use"(%1) : (i32) -> ()
    cf.br ^bb4
  ^bb2:
    %1 = arith.subi %arg0, %arg1 : i32
    "t.use"(%1) : (i32) -> ()
    cf.br ^bb1
  ^bb3:
    cf.br ^bb4
  ^bb4:
    %2 = arith.subi %arg0, %arg1 : i32
    "t.use"(%2) : (i32) -> ()
    return
  }
}
