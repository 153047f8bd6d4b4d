func.func @f(%x: index, %b: vector<2xi1>, %t: tensor<2xindex>, %v: vector<5xindex>) {
  %wide = builtin.unrealized_conversion_cast %x : index to i64
  %zero = "spirv.Constant"() {value = 0 : i64} : () -> i64
  %0 = "spirv.INotEqual"(%zero, %wide) : (i64, i64) -> i1
  %1 = "spirv.SConvert"(%wide) : (i64) -> i32
  %zeros = "spirv.Constant"() {value = dense<0> : vector<2xi64>} : () -> vector<2xi64>
  %ones = "spirv.Constant"() {value = dense<1> : vector<2xi64>} : () -> vector<2xi64>
  %chosen = "spirv.Select"(%b, %ones, %zeros) : (vector<2xi1>, vector<2xi64>, vector<2xi64>) -> vector<2xi64>
  %3 = builtin.unrealized_conversion_cast %chosen : vector<2xi64> to vector<2xindex>
  %4 = arith.index_cast %t : tensor<2xindex> to tensor<2xi8>
  %5 = arith.index_cast %v : vector<5xindex> to vector<5xi8>
  "t.sink"(%0, %1, %wide, %3) : (i1, i32, i64, vector<2xindex>) -> ()
  return
}
