// Lowers `arith.index_cast` to SPIR-V. On the command line this is `std:index_cast_to_spirv`.
//
// Run it with `--driver convert`, and a `--convert-type` rule that gives `index` its width. A cast stays if SPIR-V lacks
// one of its converted types, as it does tensors and vectors of five elements.

pdl.pattern @index_cast_same_width : benefit(4) {
  %from = type
  %to = type
  %in = operand : %from
  %root = operation "arith.index_cast"(%in : !pdl.value) -> (%to : !pdl.type)
  %new_from = apply_native_constraint "convertType"(%from : !pdl.type) : !pdl.type
  %new_t = apply_native_constraint "convertType"(%to : !pdl.type) : !pdl.type
  apply_native_constraint "fits_spirv"(%new_from : !pdl.type)
  apply_native_constraint "fits_spirv"(%new_t : !pdl.type)
  apply_native_constraint "same_type"(%new_from, %new_t : !pdl.type, !pdl.type)
  rewrite %root {
    %new_in = apply_native_rewrite "convertValue"(%in : !pdl.value) : !pdl.value
    replace %root with (%new_in : !pdl.value)
  }
}

pdl.pattern @index_cast_to_bool : benefit(3) {
  %from = type
  %to = type
  %in = operand : %from
  %root = operation "arith.index_cast"(%in : !pdl.value) -> (%to : !pdl.type)
  %new_from = apply_native_constraint "convertType"(%from : !pdl.type) : !pdl.type
  %new_t = apply_native_constraint "convertType"(%to : !pdl.type) : !pdl.type
  apply_native_constraint "fits_spirv"(%new_from : !pdl.type)
  apply_native_constraint "fits_spirv"(%new_t : !pdl.type)
  %element = apply_native_constraint "element_type"(%new_t : !pdl.type) : !pdl.type
  %width = apply_native_constraint "get_width"(%element : !pdl.type) : !pdl.attribute
  apply_native_constraint "is_one"(%width : !pdl.attribute)
  %zero = apply_native_constraint "get_zero_attr"(%new_from : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new_in = apply_native_rewrite "convertValue"(%in : !pdl.value) : !pdl.value
    %zero_op = operation "spirv.Constant" {"value" = %zero} -> (%new_from : !pdl.type)
    %zero_value = result 0 of %zero_op
    %new = operation "spirv.INotEqual"(%zero_value, %new_in : !pdl.value, !pdl.value) -> (%new_t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @index_cast_from_bool : benefit(2) {
  %from = type
  %to = type
  %in = operand : %from
  %root = operation "arith.index_cast"(%in : !pdl.value) -> (%to : !pdl.type)
  %new_from = apply_native_constraint "convertType"(%from : !pdl.type) : !pdl.type
  %new_t = apply_native_constraint "convertType"(%to : !pdl.type) : !pdl.type
  apply_native_constraint "fits_spirv"(%new_from : !pdl.type)
  apply_native_constraint "fits_spirv"(%new_t : !pdl.type)
  %element = apply_native_constraint "element_type"(%new_from : !pdl.type) : !pdl.type
  %width = apply_native_constraint "get_width"(%element : !pdl.type) : !pdl.attribute
  apply_native_constraint "is_one"(%width : !pdl.attribute)
  %zero = apply_native_constraint "get_zero_attr"(%new_t : !pdl.type) : !pdl.attribute
  %one = apply_native_constraint "get_one_attr"(%new_t : !pdl.type) : !pdl.attribute
  rewrite %root {
    %new_in = apply_native_rewrite "convertValue"(%in : !pdl.value) : !pdl.value
    %zero_op = operation "spirv.Constant" {"value" = %zero} -> (%new_t : !pdl.type)
    %zero_value = result 0 of %zero_op
    %one_op = operation "spirv.Constant" {"value" = %one} -> (%new_t : !pdl.type)
    %one_value = result 0 of %one_op
    %new = operation "spirv.Select"(%new_in, %one_value, %zero_value : !pdl.value, !pdl.value, !pdl.value)
        -> (%new_t : !pdl.type)
    replace %root with %new
  }
}

// Any cast that the patterns above leave.
pdl.pattern @index_cast_other_width : benefit(1) {
  %from = type
  %to = type
  %in = operand : %from
  %root = operation "arith.index_cast"(%in : !pdl.value) -> (%to : !pdl.type)
  %new_from = apply_native_constraint "convertType"(%from : !pdl.type) : !pdl.type
  %new_t = apply_native_constraint "convertType"(%to : !pdl.type) : !pdl.type
  apply_native_constraint "fits_spirv"(%new_from : !pdl.type)
  apply_native_constraint "fits_spirv"(%new_t : !pdl.type)
  rewrite %root {
    %new_in = apply_native_rewrite "convertValue"(%in : !pdl.value) : !pdl.value
    %new = operation "spirv.SConvert"(%new_in : !pdl.value) -> (%new_t : !pdl.type)
    replace %root with %new
  }
}
