func.func @f(%d: f64, %s: f32, %l: i64, %w: i32, %b: i8, %i: index, %q: f128, %bytes: memref<64xi8>) {
  %0 = arith.truncf %d : f64 to f32
  %1 = arith.extf %s : f32 to f64
  %2 = arith.extf %d fastmath<fast> : f64 to f128
  %3 = arith.trunci %l : i64 to i32
  %4 = arith.extui %w : i32 to i64
  %5 = arith.trunci %l overflow<nsw> : i64 to i8
  %6 = arith.index_cast %i : index to i32
  %7 = arith.index_castui %b : i8 to index
  %8 = arith.index_cast %i : index to i64
  %9 = arith.bitcast %d : f64 to i64
  %10 = arith.sitofp %l : i64 to f64
  %11 = memref.view %bytes[%i][] : memref<64xi8> to memref<4xf64>
  "t.use"(%0, %2, %3, %5, %6) : (f32, f128, i32, i8, i32) -> ()
  call @sink(%1, %4, %7, %8, %9, %10, %11) : (f64, i64, index, i64, i64, f64, memref<4xf64>) -> ()
  return
}
func.func private @sink(f64, i64, index, i64, i64, f64, memref<4xf64>)
