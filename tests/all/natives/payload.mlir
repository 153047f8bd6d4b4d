module attributes {id = "top"} {
%x = "t.source"() {id = "x"} : () -> i32
%seven = arith.constant {id = "seven"} 7 : i32
%poison = ub.poison {id = "poison"} : i32
%sum = arith.addi %seven, %seven {id = "sum"} : i32
%other = "t.other"(%sum) ({
  "t.inner"() {id = "inner"} : () -> ()
}) {id = "other", value = #ub.poison} : (i32) -> i32
func.func @f(%n: index, %y: i32, %flag: i1) attributes {id = "f"} {
  %zero = arith.constant {id = "zero"} 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %last = scf.for %i = %zero to %n step %one iter_args(%so_far = %n) -> index {
    %half = arith.divsi %i, %two {id = "half"} : index
    scf.yield {id = "yield"} %half : index
  } {id = "loop"}
  scf.if %flag {
    %share = arith.divui %two, %n {id = "share"} : index
  } {id = "guard"}
  return
}
"t.function"() ({
^entry(%context: i8):
  "t.step"() {id = "step"} : () -> ()
}) {id = "g", function_type = (i8) -> ()} : () -> ()
}
{-#
  dialect_resources: {
    builtin: {
      bytes: "0x01000000010203040506",
      order: "0x04000000020000000000000001000000",
      zeros: "0x040000000000000000000000",
      floats: "0x040000000000803F000000C0",
      bits: "0x010000000100",
      garbled: "0x0100000001ZZ"
    }
  }
#-}
