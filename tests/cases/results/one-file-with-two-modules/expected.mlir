module {
  module @ir {
    "demo.b"() : () -> ()
  }
}
