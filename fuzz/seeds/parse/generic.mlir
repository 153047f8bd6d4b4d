#map = affine_map<(i)[n] -> (i + n)>
!buffer = memref<?xf32, #map, 1>
#here = loc("a.c":1:2 to 3:4)
"t.graph"() <{p = 1}> ({
^entry(%x: !buffer loc("x"(#here)), %y: i8):
  %0:2 = "t.a"(%x, %y) {k = #t.k<[1, #map]>} : (!buffer, i8) -> (i1, !t.p<"a">) loc(fused<"m">[#here, unknown])
  %1 = "t.b"(%0#0) : (i1) -> i8 loc(callsite("f" at #here))
  "t.br"(%0#1)[^exit] : (!t.p<"a">) -> ()
^exit:
  "t.c"() {r = dense_resource<blob> : tensor<1xi8>} : () -> ()
}, {}) : () -> ()
{-# dialect_resources: { builtin: { blob: "0x0100000007" } } #-}
