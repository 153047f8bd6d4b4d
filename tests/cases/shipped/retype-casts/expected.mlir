module {
  func.func @f(%arg0: f16, %arg1: f32, %arg2: i16, %arg3: i32, %arg4: i8, %arg5: i32, %arg6: f128, %arg7: memref<64xi8>) {
    %0 = builtin.unrealized_conversion_cast %arg5 : i32 to index
    %1 = arith.extf %arg0 : f16 to f32
    %2 = arith.truncf %arg1 : f32 to f16
    %3 = arith.extf %arg0 fastmath<fast> : f16 to f128
    %4 = arith.extsi %arg2 : i16 to i32
    %5 = arith.trunci %arg3 : i32 to i16
    %6 = arith.trunci %arg2 overflow<nsw> : i16 to i8
    %7 = arith.extui %arg4 : i8 to i32
    %8 = arith.trunci %arg5 : i32 to i16
    %9 = arith.bitcast %arg0 : f16 to i16
    %10 = arith.sitofp %arg2 : i16 to f16
    %11 = memref.view %arg7[%0][] : memref<64xi8> to memref<4xf64>
    %12 = builtin.unrealized_conversion_cast %11 : memref<4xf64> to memref<4xf16>
    "t.use"(%1, %3, %4, %6, %arg5) : (f32, f128, i32, i8, i32) -> ()
    call @sink(%2, %5, %7, %8, %9, %10, %12) : (f16, i16, i32, i16, i16, f16, memref<4xf16>) -> ()
    return
  }
  func.func private @sink(f16, i16, i32, i16, i16, f16, memref<4xf16>)
}
