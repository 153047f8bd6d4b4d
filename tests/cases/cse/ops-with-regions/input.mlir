// Only the first two are equal: the third yields in another order, and the last two read memory.
func.func @f(%c: i1, %x: i32, %m: memref<i32>) -> (i32, i32, i32, i32, i32) {
  %0 = scf.if %c -> i32 { %k = arith.constant 3 : i32  %r = arith.muli %x, %k : i32  scf.yield %r : i32 } else { scf.yield %x : i32 }
  %1 = scf.if %c -> i32 { %k = arith.constant 3 : i32  %r = arith.muli %k, %x : i32  scf.yield %r : i32 } else { scf.yield %x : i32 }
  %2 = scf.if %c -> i32 { scf.yield %x : i32 } else { %k = arith.constant 3 : i32  %r = arith.muli %x, %k : i32  scf.yield %r : i32 }
  %3 = scf.if %c -> i32 { %r = memref.load %m[] : memref<i32>  scf.yield %r : i32 } else { scf.yield %x : i32 }
  memref.store %x, %m[] : memref<i32>
  %4 = scf.if %c -> i32 { %r = memref.load %m[] : memref<i32>  scf.yield %r : i32 } else { scf.yield %x : i32 }
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}
