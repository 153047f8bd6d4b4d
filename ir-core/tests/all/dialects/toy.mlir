module {
  toy.library @outer <{version = 2 : i16}> attributes {toy.note} {
    %1 = thread y
  }
  func.func @all(%arg0: f32, %arg1: vector<4xf32>, %arg2: memref<?x4xf32>, %arg3: vector<4xi1>) {
    %1 = toy.constant 2.500000e+00 : f32
    %2 = toy.add %arg0, %1 hints<hot> round nearest exact : f32
    %3 = toy.mul %arg1, %arg1 round "to zero" {toy.note} : vector<4xf32>
    %4 = toy.less %3, %3 : vector<4xf32>
    %5 = toy.thread x
    %6 = toy.alloc [2, -1] layout <rows> : !toy.buffer<i8, 4>
    %7 = toy.get %6 : !toy.buffer<i8, 4>
    toy.store %2, %arg2[%5, 3] if %4 : memref<?x4xf32>
    %8 = toy.pack %7, %7 : tensor<2xi8>
    %9:3 = toy.split %8 -> (i8, i8) (i1) : tensor<2xi8>
    %10 = toy.scope -> i8 {
      toy.yield %7 : i8
    }
    toy.scope {
    } rescue {
      toy.trace %10 : i8
    }
    toy.jump weakly ^bb1[^bb1, ^bb2]
  ^bb1:
    toy.jump strongly ^bb2[]
  ^bb2:
    return
  }
  %0 = toy.thread x
}
