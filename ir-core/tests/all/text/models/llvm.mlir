llvm.comdat @groups {
  llvm.comdat_selector @first any
}
llvm.mlir.global internal constant @text("ab\00") {addr_space = 0 : i32}
llvm.mlir.global weak hidden thread_local local_unnamed_addr @count(7 : i32) comdat(@groups::@first) {alignment = 4} : i32
llvm.mlir.global @outside() {addr_space = 3 : i32} : !llvm.array< 4 x i8 >
llvm.mlir.global private @pointer() : !llvm.ptr {
  %0 = llvm.mlir.addressof @text : !llvm.ptr<0>
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.alias external protected thread_local unnamed_addr @other {dso_local} : i32 {
  %0 = llvm.mlir.addressof @count : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.ifunc internal @chosen : !llvm.func<void (i32)>, !llvm.ptr @choose {dso_local}
llvm.mlir.ifunc external hidden @picked : !llvm.func<void (i32)>, !llvm.ptr @choose
llvm.func @choose() -> (!llvm.ptr {llvm.noalias}) {
  %0 = llvm.mlir.zero : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @printf(!llvm.ptr {llvm.nonnull}, ...) -> i32
llvm.func @any(...)
llvm.func extern_weak hidden unnamed_addr fastcc @quick(!llvm.struct<(i8, ptr)>) attributes {sym_visibility = "private"}
llvm.func @ranged(%x: i32, ...) vscale_range(1, 16) comdat(@groups::@first) attributes {no_unwind} {
  llvm.return
}
// -----
!pair = !llvm.struct<"pair", (i32, array<2 x struct<packed (f32, !llvm.ptr<1>)>>)>
llvm.func @values(%i: i32, %p: !llvm.ptr, %s: !pair, %f: f32, %v: vector<4xf32>, %w: vector<[4]xi8>, %t: !llvm.token) {
  %0 = llvm.add %i, %i overflow<nuw, nsw> : i32
  %1 = llvm.trunc %i overflow<nsw> : i32 to i8
  %2 = llvm.icmp "slt" %i, %0 : i32
  %3 = llvm.fcmp "_true" %v, %v {fastmathFlags = #llvm.fastmath<nnan, ninf>} : vector<4xf32>
  %4 = llvm.alloca %i x !pair {alignment = 8} : (i32) -> !llvm.ptr
  %5 = llvm.alloca inalloca %i x f32 {alignment = 0} : (i32) -> !llvm.ptr<5>
  %6 = llvm.getelementptr inbounds|nuw %p[%i, 1, -1] : (!llvm.ptr, i32) -> !llvm.ptr, !pair
  %7 = llvm.getelementptr nusw %p[2] : (!llvm.ptr) -> !llvm.ptr, i8
  %8 = llvm.extractvalue %s[1, 0, 1] : !pair
  %9 = llvm.insertvalue %f, %s[1, 1, 0] : !llvm.struct<"pair",(i32,array<2 x struct<packed(f32,ptr<1>)>>)>
  %10 = llvm.shufflevector %v, %v [0, -1] : vector<4xf32>
  %11 = llvm.shufflevector %w, %w [0, 0] : vector<[4]xi8>
  %12 = llvm.cmpxchg weak %p, %i, %0 syncscope("agent") acq_rel monotonic : !llvm.ptr, i32
  %13 = llvm.load %p : !llvm.ptr -> i32
  %14 = llvm.load volatile %p : !llvm.ptr -> i32
  %15 = llvm.load %p atomic unordered {alignment = 4} : !llvm.ptr -> i32
  %16 = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32
  %17 = llvm.inline_asm "mov $0, $1", "=r,r" %i : (i32) -> i32
  %18 = llvm.inline_asm has_side_effects asm_dialect = intel "nop", "=r" : () -> i32
  llvm.inline_asm tail_call_kind = <tail> "nop", "" : () -> ()
  %19 = llvm.intr.coro.suspend %t, %2 : i8
  llvm.intr.assume %2 : i1
  llvm.intr.assume %2 ["align"(%p, %i : !llvm.ptr, i32)] : i1
  llvm.return
}
// -----
llvm.func @callee(i32) -> i32
llvm.func fastcc @log(!llvm.ptr, ...)
llvm.func @personality(...) -> i32
llvm.func @calls(%i: i32, %p: !llvm.ptr, %f: f32) attributes {personality = @personality} {
  %null = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.constant(dense<0> : tensor<1xi8>) : !llvm.array<1 x i8>
  %0 = llvm.call @callee(%i) : (i32) -> i32
  %1 = llvm.call tail %p(%i) {no_unwind} : !llvm.ptr, (i32 {llvm.noundef}) -> (i32 {llvm.signext})
  llvm.call fastcc @log(%p, %i) vararg(!llvm.func<void (ptr, ...)>) ["a"(), "b"(%i, %f : i32, f32)] : (!llvm.ptr, i32) -> ()
  llvm.call %p() [] : !llvm.ptr, () -> ()
  %2 = llvm.call_intrinsic "llvm.sqrt.f32"(%f) {fastmathFlags = #llvm.fastmath<fast>} : (f32) -> f32
  llvm.switch %i : i32, ^done [
    -1: ^next(%i : i32),
    7: ^done
  ] {branch_weights = array<i32: 1, 2, 3>}
^next(%n: i32):
  %3 = llvm.invoke @callee(%n) to ^jump(%n : i32) unwind ^caught : (i32) -> i32
^jump(%j: i32):
  llvm.indirectbr %p : !llvm.ptr, [^empty, ^next(%j : i32)]
^empty:
  llvm.switch %i : i32, ^next(%i : i32) []
^caught:
  %4 = llvm.landingpad cleanup (catch %null : !llvm.ptr) (filter %none : !llvm.array<1 x i8>) : !llvm.struct<(ptr, i32)>
  llvm.resume %4 : !llvm.struct<(ptr, i32)>
^done:
  llvm.return
}
