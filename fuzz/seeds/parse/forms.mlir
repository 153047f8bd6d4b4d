module @all attributes {t.mark} {
  func.func private @declared(i32 {t.a}, f32) -> (i1 {t.b = 1 : i64}) attributes {no_inline}
  func.func @loops(%arg0: index, %arg1: i32, %arg2: tensor<?xf32>) -> i32 {
    %c1 = arith.constant 1 : index
    %c-1_i32 = arith.constant -1 : i32
    %c1_0 = arith.constant 1 : index
    %true = arith.constant true
    %cst = arith.constant 2.500000e+00 : f32
    scf.for %arg3 = %c1 to %arg0 step %c1_0 {
      %7 = func.call @declared(%arg1, %cst) : (i32, f32) -> i1
    } {t.unroll}
    %0 = scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %cst) -> (f32) : i32 {
      scf.yield %arg4 : f32
    }
    %1:2 = scf.while (%arg3 = %arg1) : (i32) -> (i32, f32) {
      scf.condition(%true) %arg3, %0 : i32, f32
    } do {
    ^bb0(%arg3: i32, %arg4: f32):
      scf.yield %arg3 : i32
    }
    %2 = scf.if %true -> (i32) {
      scf.yield %1#0 : i32
    } else {
      scf.yield %c-1_i32 : i32
    }
    scf.if %true {
    }
    %3 = scf.parallel (%arg3) = (%c1) to (%arg0) step (%c1) init (%cst) -> f32 {
      scf.reduce(%cst : f32) {
      ^bb0(%arg4: f32, %arg5: f32):
        scf.reduce.return %arg5 : f32
      }
    }
    scf.forall (%arg3, %arg4) in (%arg0, 4) {
    }
    %4 = scf.forall (%arg3) = (2) to (%arg0) step (%c1) shared_outs(%arg4 = %arg2) -> (tensor<?xf32>) {
    }
    %5 = scf.index_switch %arg0 -> i32
    case -2 {
      scf.yield %2 : i32
    }
    default {
      scf.yield %arg1 : i32
    }
    scf.execute_region no_inline {
      scf.yield
    }
    cf.switch %5 : i32, [
      default: ^bb1(%2 : i32),
      -1: ^bb2,
      7: ^bb1(%5 : i32)
    ]
  ^bb1(%6: i32):
    return %6 : i32
  ^bb2:
    return %arg1 : i32
  }
  pdl.pattern @every : benefit(2) {
    %0 = type : i32
    %1 = types : [i1, i8]
    %2 = operand : %0
    %3 = operands : %1
    %4 = attribute : %0
    %5 = attribute = 1 : i32 attributes {t.a}
    %6 = operation "t.a"(%2, %3 : !pdl.value, !pdl.range<value>) {"a" = %4, "b" = %5} -> (%0 : !pdl.type)
    %7 = result 0 of %6
    %8 = results of %6
    %9 = results 1 of %6 -> !pdl.value
    %10 = operation(%7, %8, %9 : !pdl.value, !pdl.range<value>, !pdl.value)
    apply_native_constraint "no"(%4 : !pdl.attribute) {isNegated = true}
    %11 = apply_native_constraint "yes"(%4 : !pdl.attribute) : !pdl.type
    rewrite %10 {
      %12 = range %2, %3 : !pdl.value, !pdl.range<value>
      %13 = range : !pdl.range<type>
      %14 = apply_native_rewrite "make"(%11 : !pdl.type) : !pdl.operation
      replace %6 with (%2 : !pdl.value)
      replace %10 with %14
      erase %6
    }
  }
  pdl.pattern : benefit(0) {
    %0 = operation
    rewrite %0 with "native"(%0 : !pdl.operation)
  }
  pdl_interp.func @matcher(%arg0: !pdl.operation) {
    %0 = pdl_interp.get_operand 0 of %arg0
    %1 = pdl_interp.get_results of %arg0 : !pdl.range<value>
    %2 = pdl_interp.get_value_type of %1 : !pdl.range<type>
    %3 = pdl_interp.extract 1 of %2 : !pdl.type
    %4 = pdl_interp.get_attribute "a" of %arg0
    %5 = pdl_interp.get_attribute_type of %4
    %6 = pdl_interp.get_defining_op of %0 : !pdl.value
    %7 = pdl_interp.get_users of %0 : !pdl.value
    pdl_interp.foreach %arg1 : !pdl.operation in %7 {
      pdl_interp.continue
    } -> ^bb1
  ^bb1:
    pdl_interp.are_equal %3, %5 : !pdl.type -> ^bb2, ^bb8
  ^bb2:
    pdl_interp.check_operand_count of %6 is at_least 2 -> ^bb3, ^bb8
  ^bb3:
    pdl_interp.check_types %2 are [i1] -> ^bb4, ^bb8
  ^bb4:
    pdl_interp.switch_result_count of %arg0 to dense<[0, 2]> : vector<2xi32>(^bb5, ^bb6) -> ^bb8
  ^bb5:
    pdl_interp.switch_attribute %4 to [1 : i32, "a"](^bb6, ^bb7) -> ^bb8
  ^bb6:
    pdl_interp.apply_constraint "no"(%0 : !pdl.value) {isNegated = true} -> ^bb7, ^bb8
  ^bb7:
    pdl_interp.record_match @rewriters::@a(%0 : !pdl.value) : benefit(3), generatedOps(["t.b"]), loc([%arg0, %6]), root("t.a") -> ^bb8
  ^bb8:
    pdl_interp.finalize
  }
  module @rewriters {
    pdl_interp.func @a(%arg0: !pdl.value) {
      %0 = pdl_interp.create_attribute 1 : i8
      %1 = pdl_interp.create_type i8
      %2 = pdl_interp.create_operation "t.b"(%arg0 : !pdl.value) {"a" = %0} -> (%1 : !pdl.type)
      %3 = pdl_interp.create_operation "arith.addi" -> <inferred>
      %4 = builtin.unrealized_conversion_cast %arg0 : !pdl.value to i8
      pdl_interp.replace %2 with (%arg0 : !pdl.value)
      pdl_interp.finalize
    }
  }
}
