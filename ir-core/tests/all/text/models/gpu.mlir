module attributes {gpu.container_module} {
  gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
    gpu.func @scale(%m: memref<?xf32> {my.tag}, %x: f32) workgroup(%w: memref<8xf32, 3>) private(%p: memref<1xf32, 5>) kernel
        attributes {known_block_size = array<i32: 8, 1, 1>} {
      %i = gpu.thread_id x upper_bound 8
      %t = nvvm.read.ptx.sreg.tid.y range <i32, 0, 8> : i32
      %s, %valid = gpu.shuffle xor %x, %t, %t : f32
      %r = gpu.all_reduce add %x uniform {} : (f32) -> f32
      %q = gpu.subgroup_reduce mul %x cluster(size = 4, stride = 2) : (f32) -> f32
      %o = nvvm.shfl.sync bfly %t, %x, %t, %t : f32 -> f32
      gpu.barrier
      gpu.printf "%f\n", %x : f32
      gpu.return
    }
    gpu.func @same(%x: f32) -> f32 {
      gpu.return %x : f32
    }
  }
  func.func @host(%n: index, %x: f32, %bytes: i32, %k: i64) {
    %ready = gpu.wait async
    %m, %made = gpu.alloc async [%ready] (%n) : memref<?xf32>
    %h = gpu.alloc host_shared () : memref<4xf32>
    gpu.memset %m, %x : memref<?xf32>, f32
    %ran = gpu.launch_func async [%made] @kernels::@scale blocks in (%n, %n, %n) threads in (%n, %n, %n)
      dynamic_shared_memory_size %bytes args(%m : memref<?xf32>, %x : f32)
    gpu.launch_func @kernels::@scale clusters in (%k, %k, %k) blocks in (%k, %k, %k) threads in (%k, %k, %k) : i64
      args(%m : memref<?xf32>, %x : f32) {tag}
    gpu.wait [%ran]
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
      memref.store %x, %m[%tx] : memref<?xf32>
      gpu.terminator
    }
    %done = gpu.launch async [%ready] clusters(%cx, %cy, %cz) in (%ax = %n, %ay = %n, %az = %n)
        blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
        dynamic_shared_memory_size %bytes module(@kernels) function(@body) workgroup(%w: memref<8xf32, 3>) private(%p: memref<1xf32, 5>) {
      %sum = arith.addi %cy, %sz : index
      %more = arith.addi %ax, %gy : index
      gpu.terminator
    } {tag}
    %lane = gpu.warp_execute_on_lane_0(%n)[32] args(%x : f32) -> (f32) {
    ^bb0(%y: f32):
      gpu.yield %y : f32
    }
    gpu.warp_execute_on_lane_0(%n)[32] {
    }
    gpu.dealloc %m : memref<?xf32>
    return
  }
}
