%0 = "t.source"() : () -> tensor<?xf64>
%c = builtin.unrealized_conversion_cast %0 : tensor<?xf64> to tensor<?xf32>
%1:2 = "low.scope"(%c, %c) ({
^entry(%i: index):
  %j = builtin.unrealized_conversion_cast %i : index to i32
  "low.scope"(%j, %c) : (i32, tensor<?xf32>) -> ()
}) : (tensor<?xf32>, tensor<?xf32>) -> (i8, i32)
%2 = builtin.unrealized_conversion_cast %1#1 : i32 to index
"t.sink"(%1#0, %2) : (i8, index) -> ()
