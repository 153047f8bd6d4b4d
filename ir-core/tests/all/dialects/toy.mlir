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
  func.func @rest(%arg0: (f32) -> i1, %arg1: f32, %arg2: memref<2xi8>, %arg3: index, %arg4: vector<2xi1>) {
    %1 = toy.call %arg0(%arg1) : (f32) -> i1
    %2:2 = toy.release %arg2, %arg1 (%arg3, 2) : memref<2xi8>
    %3 = toy.pick %1 : !toy.token
    %4 = toy.pick %arg4 : vector<2xi1>, si4
    toy.sorts 5.000000e-01, #toy.layout<rows>, @a::@b
     {anything = 1 : i8, dialect = #toy.other, flag = true, flat = @a, list = [["a"]], table = {a}, type = i8, values = dense<1> : vector<2xi8>}
    %5 = toy.fork %1 to ^bb1 {
      "t.end"() : () -> ()
    }, {
    } : (i1) -> i8
  ^bb1:
    return
  }
  %0 = toy.thread x
}
