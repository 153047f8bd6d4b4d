pdl_interp.func @matcher(%root: !pdl.operation) {
  pdl_interp.switch_operation_name of %root to ["t.a", "t.b", "t.c"](^a, ^b, ^c) -> ^end
^a:
  pdl_interp.switch_operand_count of %root to dense<[1, 3]> : vector<2xi32>(^one, ^three) -> ^end
^one:
  %k = pdl_interp.get_attribute "k" of %root
  %kt = pdl_interp.get_attribute_type of %k
  pdl_interp.switch_type %kt to [i32, i64](^value, ^end) -> ^end
^value:
  pdl_interp.switch_attribute %k to [0 : i32, 1 : i32](^end, ^users) -> ^end
^users:
  %result = pdl_interp.get_result 0 of %root
  %users = pdl_interp.get_users of %result : !pdl.value
  pdl_interp.foreach %user : !pdl.operation in %users {
    pdl_interp.check_operation_name of %user is "t.b" -> ^found, ^next
  ^found:
    pdl_interp.record_match @rewriters::@wrap(%user : !pdl.operation) : benefit(2), loc([%root, %user]) -> ^next
  ^next:
    pdl_interp.continue
  } -> ^end
^three:
  %all = pdl_interp.get_operands of %root : !pdl.range<value>
  pdl_interp.foreach %operand : !pdl.value in %all {
    %last = pdl_interp.extract 2 of %all : !pdl.value
    pdl_interp.are_equal %operand, %last : !pdl.value -> ^found, ^next
  ^found:
    pdl_interp.record_match @rewriters::@drop(%root : !pdl.operation) : benefit(1), loc([%root]) -> ^next
  ^next:
    pdl_interp.continue
  } -> ^end
^b:
  pdl_interp.switch_result_count of %root to dense<[0, 2]> : vector<2xi32>(^end, ^types) -> ^end
^types:
  %results = pdl_interp.get_results of %root : !pdl.range<value>
  %types = pdl_interp.get_value_type of %results : !pdl.range<type>
  pdl_interp.switch_types %types to [[i32, f32], []](^each, ^end) -> ^end
^each:
  pdl_interp.foreach %type : !pdl.type in %types {
    pdl_interp.check_type %type is f32 -> ^found, ^next
  ^found:
    pdl_interp.record_match @rewriters::@wrap(%root : !pdl.operation) : benefit(1), loc([%root]) -> ^next
  ^next:
    pdl_interp.continue
  } -> ^end
^c:
  pdl_interp.check_operand_count of %root is at_least 1 -> ^group, ^end
^group:
  %group = pdl_interp.get_operands 0 of %root : !pdl.range<value>
  %producer = pdl_interp.get_defining_op of %group : !pdl.range<value>
  pdl_interp.is_not_null %producer : !pdl.operation -> ^native, ^end
^native:
  %first = pdl_interp.apply_constraint "first_operand"(%producer : !pdl.operation) : !pdl.value -> ^record, ^end
^record:
  pdl_interp.record_match @rewriters::@wrap(%root : !pdl.operation) : benefit(1), loc([%root]), root("t.c") -> ^end
^end:
  pdl_interp.finalize
}
module @rewriters {
  pdl_interp.func @drop(%op: !pdl.operation) {
    pdl_interp.erase %op
    pdl_interp.finalize
  }
  pdl_interp.func @wrap(%op: !pdl.operation) {
    %operands = pdl_interp.get_operands of %op : !pdl.range<value>
    %old = pdl_interp.get_results of %op : !pdl.range<value>
    %types = pdl_interp.get_value_type of %old : !pdl.range<type>
    %one = pdl_interp.create_attribute 1 : i32
    %constant = pdl_interp.create_operation "arith.constant" {"value" = %one} -> <inferred>
    %value = pdl_interp.get_result 0 of %constant
    %all = pdl_interp.create_range %value, %operands : !pdl.value, !pdl.range<value>
    %new = pdl_interp.create_operation "out.new"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>)
    %results = pdl_interp.get_results of %new : !pdl.range<value>
    pdl_interp.replace %op with (%results : !pdl.range<value>)
    pdl_interp.finalize
  }
}
