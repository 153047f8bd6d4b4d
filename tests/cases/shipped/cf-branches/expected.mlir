module {
  func.func @f(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
    cf.assert %arg0, "stays"
    cf.br ^bb1(%arg1 : i32)
  ^bb1(%0: i32):
    cf.br ^bb2(%arg2 : i32)
  ^bb2(%1: i32):
    cf.br ^bb3(%1 : i32)
  ^bb3(%2: i32):
    cf.cond_br %arg0, ^bb4(%2 : i32), ^bb4(%arg1 : i32)
  ^bb4(%3: i32):
    cf.cond_br %arg0, ^bb6(%3 : i32), ^bb5
  ^bb5:
    cf.br ^bb6(%arg2 : i32)
  ^bb6(%4: i32):
    return %4 : i32
  }
}
