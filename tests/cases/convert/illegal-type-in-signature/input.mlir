func.func @f(%x: tuple<complex<f64>>) {
  return
}
