func.func @f(%x: vector<2xf64>) -> vector<2xi64> {
  %bits = arith.bitcast %x : vector<2xf64> to vector<2xi64>
  return %bits : vector<2xi64>
}
