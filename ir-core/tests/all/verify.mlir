"t.use"(%x) : (i1) -> ()
%x = "t.def"() : () -> i1
// -----
"t.graph"() ({
  "t.use"(%x) : (i1) -> ()
  %x = "t.def"() : () -> i1
}) : () -> ()
// -----
%x = "t.graph"() ({
  "t.use"(%x) : (i1) -> ()
}) : () -> i1
// -----
"t.a"() ({
^empty:
}, {
  %0 = arith.constant 1 : i32
}) : () -> ()
// -----
func.func @f() {
  return
^dead:
  "t.use"(%x) : (i1) -> ()
  %x = "t.def"() : () -> i1
  return
}
// -----
func.func @f() {
  return
^dead:
  "t.a"() ({ "t.use"(%x) : (i1) -> () }) : () -> ()
  return
^other:
  %x = "t.def"() : () -> i1
  return
}
// -----
func.func @f() {
  cf.br ^b
^a:
  "t.use"(%x) : (i1) -> ()
  return
^b:
  %x = "t.def"() : () -> i1
  cf.br ^a
}
// -----
func.func @f(%a: tensor<?xf32>, %b: tensor<4xf32>) {
  %0 = "arith.addf"(%a, %b) : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xf32>
  return
}
// -----
func.func @f() {
  "t.end"() : () -> ()
}
// -----
func.func @f(%a: i8) -> i8 {
  %0 = call @f(%a) : (i8) -> i8
  return %0 : i8
}
// -----
// error: `t.use` has as operand #0 a result of `t.def`, which does not dominate this use
func.func @f() {
  "t.use"(%x) : (i1) -> ()
  %x = "t.def"() : () -> i1
  return
}
// -----
// error: `t.use` has as operand #0 a result of `t.a`, which does not dominate this use
func.func @f() {
  %x = "t.a"() ({ "t.use"(%x) : (i1) -> () }) : () -> i1
  return
}
// -----
// error: `t.use` has as operand #0 a result of `t.def`, which does not dominate this use
"t.a"() ({
  "t.use"(%x) : (i1) -> ()
  %x = "t.def"() : () -> i1
  "t.end"() : () -> ()
^b:
  "t.end"() : () -> ()
}) : () -> ()
// -----
// error: `t.use` has as operand #0 a result of `t.def`, which does not dominate this use
func.func @f() {
  "t.use"(%x) : (i1) -> ()
  return
^dead:
  %x = "t.def"() : () -> i1
  return
}
// -----
// error: `t.use` has as operand #0 a result of `t.def`, which does not dominate this use
func.func @f() {
  return
^dead:
  "t.a"() ({ "t.use"(%x) : (i1) -> () }) : () -> ()
  %x = "t.def"() : () -> i1
  return
}
// -----
// error: `t.use` has as operand #0 a result of `t.def`, which is defined outside `func.func`, an op that is isolated from above
%x = "t.def"() : () -> i1
"func.func"() <{sym_name = "f", function_type = () -> ()}> ({
  "t.use"(%x) : (i1) -> ()
  "func.return"() : () -> ()
}) : () -> ()
// -----
// error: `arith.constant` is the last op in a block of `func.func`, which must end in a terminator
func.func @f() {
  %0 = arith.constant 1 : i32
}
// -----
// error: `func.func` has an empty block, which must end in a terminator
func.func @f() {
  cf.br ^b
^b:
}
// -----
// error: `func.return` must be the last op in its block, but `t.late` follows it
func.func @f() {
  "func.return"() : () -> ()
  "t.late"() : () -> ()
}
// -----
// error: `t.jump` must be the last op in its block, but `func.return` follows it
func.func @f() {
  "t.jump"()[^b] : () -> ()
  return
^b:
  return
}
// -----
// error: `t.jump` has as successor #0 the entry block of its region, which takes no branches
"t.a"() ({
^entry:
  "t.jump"()[^entry] : () -> ()
}) : () -> ()
// -----
// error: `func.return` must be directly inside `func.func`, but is in `builtin.module`
func.return
// -----
// error: `func.return` returns 0 values, but the function `@f` has 1 result (`i32`)
func.func @f() -> i32 {
  return
}
// -----
// error: `func.return` returns 2 values (`(i32, i32)`), but the function `@f` has 1 result (`i32`)
func.func @f(%a: i32) -> i32 {
  return %a, %a : i32, i32
}
// -----
// error: `func.return` returns a value of type `i64`, but the function `@f` has type `i32` for result #0
func.func @f(%a: i64) -> i32 {
  return %a : i64
}
// -----
// error: `func.call` refers to `@g`, but the nearest module has no function of that name
func.func @f() {
  call @g() : () -> ()
  return
}
// -----
// error: `func.call` passes 1 value (`i8`), but the function `@f` has 2 arguments (`(i8, i8)`)
func.func @f(%a: i8, %b: i8) {
  call @f(%a) : (i8) -> ()
  return
}
// -----
// error: `func.call` expects back 1 value (`i8`), but the function `@f` has 0 results
func.func @f() {
  %0 = call @f() : () -> i8
  return
}
// -----
// error: `func.constant` gives a value of type `() -> i1`, but a reference to `@f` has type `() -> ()` for result #0
func.func @f() {
  %0 = constant @f : () -> i1
  return
}
// -----
// error: `func.func` is a redefinition of the symbol `@f`
func.func private @f()
func.func private @f()
// -----
// error: `func.func` `@f` has no body, so it cannot be public; mark it `private`
func.func @f()
// -----
// error: `func.func` has the argument attribute `plain`, whose name must start with a dialect's, as in `my.plain`
func.func private @f(i1 {plain})
// -----
// error: `func.func` has an entry block that takes 0 values, but the type of `@f` has 1 input (`i1`)
"func.func"() <{sym_name = "f", function_type = (i1) -> ()}> ({
  "func.return"() : () -> ()
}) : () -> ()
// -----
// error: `func.func` is a symbol, but stands in `func.func`, which is no symbol table
func.func @f() {
  func.func private @inner()
  return
}
// -----
// error: `builtin.module` has the attribute `plain`, whose name must start with a dialect's, as in `my.plain`
module attributes {plain} {
}
// -----
// error: `arith.add` is not an op of the `arith` dialect; if your MLIR has it, import that dialect
"arith.add"() : () -> ()
// -----
// error: `arith.addi` takes 2 operands, but has 1
func.func @f(%a: i8) {
  %0 = "arith.addi"(%a) : (i8) -> i8
  return
}
// -----
// error: `arith.addi` needs operand `rhs` to have the type of operand `lhs` (`i8`), but it has `i16`
func.func @f(%a: i8, %b: i16) {
  %0 = "arith.addi"(%a, %b) : (i8, i16) -> i8
  return
}
// -----
// error: `arith.addf` needs operand `lhs` to be a float, or a vector or tensor of such, but its type is `i8`
func.func @f(%a: i8) {
  %0 = arith.addf %a, %a : i8
  return
}
// -----
// error: `arith.cmpi` needs the attribute `predicate`: an `i64` that stands for one of eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge
func.func @f(%a: i8) {
  %0 = "arith.cmpi"(%a, %a) : (i8, i8) -> i1
  return
}
// -----
// error: `arith.extsi` must cast to a wider type, but casts `i8` to `i8`
func.func @f(%a: i8) {
  %0 = arith.extsi %a : i8 to i8
  return
}
// -----
// error: `arith.extsi` works element by element, so its vector or tensor operands and its results need one shape, but it takes `i8` to `vector<2xi16>`
func.func @f(%a: i8) {
  %0 = arith.extsi %a : i8 to vector<2xi16>
  return
}
// -----
// error: `arith.constant` needs result `result` to have the type of attribute `value` (`i8`), but it has `i16`
%0 = "arith.constant"() <{value = 1 : i8}> : () -> i16
// -----
// error: `arith.constant` needs a signless integer type, but has `ui8`
%0 = arith.constant 1 : ui8
// -----
// error: `arith.constant` takes 0 regions, but has 1
%0 = "arith.constant"() <{value = 1 : i8}> ({}) : () -> i8
// -----
// error: `cf.br` passes a value of type `i8`, but successor #0 takes type `i16` for argument #0
func.func @f(%a: i8) {
  cf.br ^b(%a : i8)
^b(%c: i16):
  return
}
// -----
// error: `cf.cond_br` has 1 operand, but its `operandSegmentSizes` are [0, 0, 0]; they must add up to 1 and give one `condition`, any number of `then_arguments`, any number of `else_arguments`
func.func @f(%a: i1) {
  "cf.cond_br"(%a)[^b, ^b] : (i1) -> ()
^b:
  return
}
// -----
// error: `cf.switch` passes 1 value (`i8`), but successor #1 takes 0 arguments
func.func @f(%a: i8) {
  cf.switch %a : i8, [default: ^b, 1: ^b(%a : i8)]
^b:
  return
}
// -----
// error: `scf.if` has 1 result, so it needs an else block
func.func @f(%a: i1) {
  %0 = scf.if %a -> i1 { scf.yield %a : i1 }
  return
}
// -----
// error: `scf.yield` yields a value of type `index`, but its `scf.for` has type `i1` for result #0
func.func @f(%a: i1, %n: index) {
  %0 = scf.for %i = %n to %n step %n iter_args(%x = %a) -> i1 { scf.yield %i : index }
  return
}
// -----
// error: `scf.condition` yields 1 value (`i1`), but its `scf.while` has 0 results
func.func @f(%a: i1) {
  scf.while : () -> () { scf.condition(%a) %a : i1 } do { scf.yield }
  return
}
// -----
// error: `scf.index_switch` has the case 1 twice
func.func @f(%n: index) {
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default { }
  return
}
// -----
// error: `scf.yield` must be directly inside `scf.execute_region` or `scf.for` or `scf.if` or `scf.index_switch` or `scf.while`, but is in `func.func`
func.func @f() {
  scf.yield
}
// -----
// error: `pdl.pattern` needs attribute `benefit` to be an integer whose type is `i16`, but it is `1 : i32`
"pdl.pattern"() <{benefit = 1 : i32}> ({
  "pdl.rewrite"() ({}) : () -> ()
}) : () -> ()
