// Turns a `t.pick` of a `t.source` result into its second operand, if that is an i32.

pdl_interp.func @matcher(%root: !pdl.operation) {
  pdl_interp.switch_operation_name of %root to ["t.pick", "t.choose"](^named, ^named) -> ^end
^named:
  pdl_interp.check_operand_count of %root is at_least 2 -> ^operands, ^end
^operands:
  pdl_interp.check_result_count of %root is 1 -> ^results, ^end
^results:
  %first = pdl_interp.get_operands 0 of %root : !pdl.range<value>
  %producer = pdl_interp.get_defining_op of %first : !pdl.range<value>
  pdl_interp.is_not_null %producer : !pdl.operation -> ^produced, ^end
^produced:
  pdl_interp.check_operation_name of %producer is "t.source" -> ^source, ^end
^source:
  %all = pdl_interp.get_operands of %root : !pdl.range<value>
  %second = pdl_interp.extract 1 of %all : !pdl.value
  %type = pdl_interp.get_value_type of %second : !pdl.type
  pdl_interp.switch_type %type to [i32, f32](^typed, ^end) -> ^end
^typed:
  %result = pdl_interp.get_results 0 of %root : !pdl.value
  %result_type = pdl_interp.get_value_type of %result : !pdl.type
  pdl_interp.are_equal %type, %result_type : !pdl.type -> ^equal, ^end
^equal:
  %label = pdl_interp.get_attribute "label" of %root
  pdl_interp.is_not_null %label : !pdl.attribute -> ^end, ^unlabelled
^unlabelled:
  %far_operand = pdl_interp.get_operand 300 of %root
  %far_result = pdl_interp.get_result 300 of %root
  pdl_interp.are_equal %far_operand, %far_result : !pdl.value -> ^record, ^end
^record:
  pdl_interp.record_match @rewriters::@pick(%root, %second : !pdl.operation, !pdl.value) : benefit(1), loc([%root]) -> ^end
^end:
  pdl_interp.finalize
}

module @rewriters {
  pdl_interp.func @pick(%root: !pdl.operation, %value: !pdl.value) {
    pdl_interp.replace %root with (%value : !pdl.value)
    pdl_interp.finalize
  }
}
