module {
  memref.global "private" constant @table : memref<2xf32> = dense<[1.000000e-01, 0x7F800000]> {alignment = 64 : i64}
  memref.global "private" @later : memref<2xi32> = uninitialized
  func.func @f(%arg0: index) -> (f32, vector<2xi32>, tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>, tensor<3xf32>, f32) {
    %0 = memref.get_global @table : memref<2xf32>
    %1 = memref.load %0[%arg0] : memref<2xf32>
    %cst = arith.constant dense<[-2147483648, 2147483647]> : vector<2xi32>
    %cst_0 = arith.constant dense<[(1.000000e-01,2.000000e+00), (3.000000e+00,4.000000e+00)]> : tensor<2xcomplex<f32>>
    %cst_1 = arith.constant dense<(1.000000e-01,2.000000e+00)> : tensor<2xcomplex<f32>>
    %2 = tensor.generate {
    ^bb0(%arg1: index):
      %cst_2 = arith.constant 0.333333343 : f32
      tensor.yield %cst_2 : f32
    } : tensor<3xf32>
    %3 = ub.poison : f32
    return %1, %cst, %cst_0, %cst_1, %2, %3 : f32, vector<2xi32>, tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>, tensor<3xf32>, f32
  }
}
