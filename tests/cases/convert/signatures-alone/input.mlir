// With no pattern, casts surround each op that computes. A branch with no definition keeps its region's later blocks.
func.func private @g(complex<f64>, tuple<f64, i1>) -> ((f64) -> f64)
func.func @f(%x: f64, %z: complex<f64>, %t: tuple<f64, i1>, %k: i32) -> f64 {
  %h = call @g(%z, %t) : (complex<f64>, tuple<f64, i1>) -> ((f64) -> f64)
  %y = call_indirect %h(%x) : (f64) -> f64
  %self = constant @unknown_branch : (f64) -> f64
  %w = call_indirect %self(%y) : (f64) -> f64
  %r = scf.while (%a = %w) : (f64) -> f64 {
    %go = arith.cmpf olt, %a, %x : f64
    scf.condition(%go) %a : f64
  } do {
  ^bb0(%b: f64):
    scf.yield %b : f64
  }
  cf.switch %k : i32, [default: ^end(%r : f64), 1: ^end(%x : f64)]
^end(%e: f64):
  return %e : f64
}
func.func @unknown_branch(%x: f64) -> f64 {
  "t.jump"(%x)[^next] : (f64) -> ()
^next(%y: f64):
  return %y : f64
}
