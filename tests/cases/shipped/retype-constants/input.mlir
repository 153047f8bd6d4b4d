// The alignment is no data, and keeps its type.
memref.global "private" constant @table : memref<2xf64> = dense<[0.1, 1.0e300]> {alignment = 64 : i64}
memref.global "private" @later : memref<2xi64> = uninitialized
func.func @f(%i: index) -> (f64, vector<2xi64>, tensor<2xcomplex<f64>>, tensor<2xcomplex<f64>>, tensor<3xf64>, f64) {
  %table = memref.get_global @table : memref<2xf64>
  %x = memref.load %table[%i] : memref<2xf64>
  %extremes = arith.constant dense<[-2147483648, 2147483647]> : vector<2xi64>
  %z = arith.constant dense<[(0.1, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f64>>
  %same = arith.constant dense<(0.1, 2.0)> : tensor<2xcomplex<f64>>
  %made = tensor.generate {
  ^bb0(%at: index):
    %third = arith.constant 0.3333333333333333 : f64
    tensor.yield %third : f64
  } : tensor<3xf64>
  %poison = ub.poison : f64
  return %x, %extremes, %z, %same, %made, %poison : f64, vector<2xi64>, tensor<2xcomplex<f64>>, tensor<2xcomplex<f64>>, tensor<3xf64>, f64
}
