func.func @f(%n: i8, %x: i8) -> (i8, i8) {
  %c1 = arith.constant 1 : i8
  %c3 = arith.constant 3 : i8
  %c100 = arith.constant 100 : i8
  %c127 = arith.constant 127 : i8
  %c200 = arith.constant -56 : i8
  %0 = scf.for %i = %n to %n step %c1 iter_args(%a = %x) -> i8 : i8 { "t.never"() : () -> ()  scf.yield %i : i8 }
  scf.for %i = %c1 to %c200 step %c1 : i8 { "t.never"() : () -> () }
  scf.for unsigned %i = %c200 to %c1 step %c1 : i8 { "t.never"() : () -> () }
  %1 = scf.for %i = %c1 to %c3 step %c3 iter_args(%a = %x) -> i8 : i8 { %r = "t.once"(%i, %a) : (i8, i8) -> i8  scf.yield %r : i8 }
  scf.for unsigned %i = %c100 to %c200 step %c100 : i8 { "t.once"(%i) : (i8) -> () }
  scf.for %i = %c1 to %c3 step %c1 : i8 { "t.twice"() : () -> () }
  scf.for unsigned %i = %c1 to %c200 step %c1 : i8 { "t.often"() : () -> () }
  scf.for %i = %c100 to %c127 step %c100 : i8 { "t.wraps"() : () -> () }
  return %0, %1 : i8, i8
}
