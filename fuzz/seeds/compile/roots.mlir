pdl.pattern @roots : benefit(2) {
  %t = type : i32
  %k = attribute : %t
  %x = operand : %t
  %a = operation "t.a"(%x : !pdl.value) {"k" = %k} -> (%t : !pdl.type)
  %rest = operands
  %first = operand
  %ts = types
  %b = operation(%first, %x, %rest : !pdl.value, !pdl.value, !pdl.range<value>) -> (%ts : !pdl.range<type>)
  apply_native_constraint "is_argument"(%first : !pdl.value) {isNegated = true}
  %u = apply_native_constraint "type_of"(%x : !pdl.value) : !pdl.type
  rewrite %a {
    %all = range %x, %rest : !pdl.value, !pdl.range<value>
    %new = operation "out.new"(%all : !pdl.range<value>) {"k" = %k} -> (%u : !pdl.type)
    %value = result 0 of %new
    %other = operation "out.other"
    replace %b with %other
    replace %a with (%value : !pdl.value)
  }
}
