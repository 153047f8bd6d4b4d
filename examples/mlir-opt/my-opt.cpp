// An `opt` tool with one pass, `--simplify`, whose patterns are compiled when the tool is built.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "pdlvm/MLIR.h"

#include "simplify.h.inc"

namespace {
struct Simplify : mlir::PassWrapper<Simplify, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Simplify)

  llvm::StringRef getArgument() const final { return "simplify"; }
  void getDependentDialects(mlir::DialectRegistry &registry) const final {
    registry.insert<mlir::arith::ArithDialect>();
  }

  mlir::LogicalResult initialize(mlir::MLIRContext *context) final {
    mlir::RewritePatternSet patterns(context);
    populateGeneratedPDLLPatterns(patterns);
    auto linked = pdlvm::FrozenPatterns::get(std::move(patterns));
    frozen = linked.value_or(frozen);
    return linked;
  }

  void runOnOperation() final {
    if (mlir::failed(pdlvm::applyPatternsGreedily(getOperation(), frozen)))
      signalPassFailure();
  }

  pdlvm::FrozenPatterns frozen;
};
} // namespace

int main(int argc, char **argv) {
  mlir::PassRegistration<Simplify>();
  mlir::DialectRegistry registry;
  registry.insert<mlir::arith::ArithDialect, mlir::func::FuncDialect>();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "my-opt", registry));
}
