func.func @f(%a: i32, %b: vector<4xf32>) -> i64 {
  %0 = arith.addi %a, %a overflow<nsw, nuw> : i32
  %1 = arith.addi %a, %a overflow<nsw, nuw> : i32
  %2 = arith.cmpi slt, %0, %1 : i32
  %3 = math.fma %b, %b, %b fastmath<nnan,contract> : vector<4xf32>
  %4 = arith.select %2, %3, %b : vector<4xf32>
  %5 = arith.truncf %4 downward : vector<4xf32> to vector<4xf16>
  %6:2 = arith.addui_extended %0, %1 : i32, i1
  %7 = ub.poison : i64
  %8 = builtin.unrealized_conversion_cast %7 : i64 to i1
  cf.assert %8, "holds"
  cf.cond_br %2, ^a(%7 : i64), ^b
^a(%r: i64):
  return %r : i64
^b:
  %9 = arith.extsi %6#0 : i32 to i64
  cf.br ^a(%9 : i64)
}
