module @mixed {
  "demo.c"() : () -> ()
}
module @empty {
}
