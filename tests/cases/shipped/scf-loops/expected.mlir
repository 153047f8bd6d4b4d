module {
  func.func @f(%arg0: i8, %arg1: i8) -> (i8, i8) {
    %c1_i8 = arith.constant 1 : i8
    %c3_i8 = arith.constant 3 : i8
    %c100_i8 = arith.constant 100 : i8
    %c127_i8 = arith.constant 127 : i8
    %c-56_i8 = arith.constant -56 : i8
    %0 = "t.once"(%c1_i8, %arg1) : (i8, i8) -> i8
    "t.once"(%c100_i8) : (i8) -> ()
    scf.for %arg2 = %c1_i8 to %c3_i8 step %c1_i8 : i8 {
      "t.twice"() : () -> ()
    }
    scf.for unsigned %arg2 = %c1_i8 to %c-56_i8 step %c1_i8 : i8 {
      "t.often"() : () -> ()
    }
    scf.for %arg2 = %c100_i8 to %c127_i8 step %c100_i8 : i8 {
      "t.wraps"() : () -> ()
    }
    return %arg1, %0 : i8, i8
  }
}
