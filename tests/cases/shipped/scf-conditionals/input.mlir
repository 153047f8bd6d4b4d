func.func @f(%c: i1, %x: i32, %y: i32, %z: f32) -> (i32, i32, i32, i32, f32, i32) {
  %true = arith.constant true
  %false = arith.constant false
  %0 = scf.if %true -> i32 { "t.then"() : () -> ()  scf.yield %x : i32 } else { scf.yield %y : i32 }
  %1 = scf.if %false -> i32 { scf.yield %x : i32 } else { "t.else"() : () -> ()  scf.yield %y : i32 }
  scf.if %false { "t.never"() : () -> () }
  scf.if %false { "t.never"() : () -> () } else { "t.always"() : () -> () }
  %2:3 = scf.if %c -> (i32, i32, f32) { scf.yield %x, %y, %z : i32, i32, f32 } else { scf.yield %y, %x, %z : i32, i32, f32 }
  %stays = scf.if %c -> i32 { %q = arith.divsi %x, %y : i32  scf.yield %q : i32 } else { scf.yield %y : i32 }
  return %0, %1, %2#0, %2#1, %2#2, %stays : i32, i32, i32, i32, f32, i32
}
