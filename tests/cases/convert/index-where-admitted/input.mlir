// Only `scf.for` can count in `i32`. The values that a loop carries convert everywhere.
func.func @f(%n: index, %m: memref<?xindex>) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }
  %b = affine.for %i = 0 to %n iter_args(%sum = %c0) -> index {
    %x = affine.load %m[%i] : memref<?xindex>
    %y = affine.if affine_set<(d)[s] : (s - d - 2 >= 0)>(%i)[%n] -> index { affine.yield %x : index } else { affine.yield %sum : index }
    affine.yield %y : index
  }
  %c = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%l: index, %r: index):
      %s = arith.addi %l, %r : index
      scf.reduce.return %s : index
    }
  }
  return %a, %b, %c : index, index, index
}
