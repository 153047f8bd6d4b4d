func.func @f(%x: index) -> index {
  %low = builtin.unrealized_conversion_cast %x : index to i32
  cf.br ^define
^use:
  %1 = "low.inc"(%0) : (i32) -> i32
  %back = builtin.unrealized_conversion_cast %1 : i32 to index
  return %back : index
^define:
  %0 = "low.inc"(%low) : (i32) -> i32
  cf.br ^use
}
