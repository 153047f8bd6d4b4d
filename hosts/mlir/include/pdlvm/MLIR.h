// Runs PDL and PDLL patterns on MLIR's own IR with pdlvm. Every error is a diagnostic on the MLIR context.
#ifndef PDLVM_MLIR_H
#define PDLVM_MLIR_H

#include "mlir/IR/PatternMatch.h"
#include "pdlvm/Natives.h"

#include <memory>

struct PdlvmPatterns;

namespace pdlvm {
namespace detail {
struct BoundPatterns;
struct FrozenState;
} // namespace detail

/// Compiled patterns, and the natives in C++ that they call. They belong to no context, and copies share their
/// bytecode.
class Patterns {
public:
  /// Reads a file of PDLL, PDL, `pdl_interp` or bytecode, or takes a shipped set such as `std:arith`.
  static mlir::FailureOr<Patterns> open(llvm::StringRef path, mlir::MLIRContext *context,
                                        llvm::ArrayRef<std::string> includeFolders = {});

  /// Compiles a text that messages will call `name`. It is PDLL if that ends in `.pdll`.
  static mlir::FailureOr<Patterns> compile(llvm::StringRef name, llvm::StringRef text, mlir::MLIRContext *context,
                                           llvm::ArrayRef<std::string> includeFolders = {});

  /// Validates and copies the content of a `.pdlbc`.
  static mlir::FailureOr<Patterns> load(llvm::StringRef bytecode, mlir::MLIRContext *context);

  /// Adds a native, of any form that `mlir::PDLPatternModule` takes.
  template <typename Function>
  void registerConstraintFunction(llvm::StringRef name, Function &&function) {
    mlir::PDLPatternModule module;
    module.registerConstraintFunction(name, std::forward<Function>(function));
    constraints[name] = module.getConstraintFunctions().lookup(name);
  }
  template <typename Function>
  void registerRewriteFunction(llvm::StringRef name, Function &&function) {
    mlir::PDLPatternModule module;
    module.registerRewriteFunction(name, std::forward<Function>(function));
    rewrites[name] = module.getRewriteFunctions().lookup(name);
  }

  /// Adds the patterns to a set, for any driver. They can also call the natives that are registered with the set's PDL,
  /// and `configs` are those of `mlir::PDLPatternModule`. A missing native is reported by `accelerate`, or else at
  /// first use.
  template <typename... Configs>
  void addTo(mlir::RewritePatternSet &set, Configs &&...configs) const {
    addWithConfigs(set, sizeof...(configs) == 0
                            ? nullptr
                            : std::make_unique<mlir::PDLPatternConfigSet>(std::forward<Configs>(configs)...));
  }

  /// For a pass's `getDependentDialects`: has each dialect loaded that the patterns mention and the context knows.
  void getDependentDialects(mlir::DialectRegistry &registry) const;

private:
  friend struct detail::BoundPatterns;

  static mlir::FailureOr<Patterns> adopt(PdlvmPatterns *compiled);
  void addWithConfigs(mlir::RewritePatternSet &set, std::unique_ptr<mlir::PDLPatternConfigSet> configs) const;

  std::shared_ptr<const PdlvmPatterns> compiled;
  llvm::StringMap<mlir::PDLConstraintFunction> constraints;
  llvm::StringMap<mlir::PDLRewriteFunction> rewrites;
};

/// Moves the set's PDL patterns to pdlvm, with their natives and configs, for use in any of MLIR's drivers. Call it
/// when the set is complete. If it fails, MLIR keeps the PDL.
mlir::LogicalResult accelerate(mlir::RewritePatternSet &set);

/// Patterns that are ready for pdlvm's drivers. Any number of threads may use them at once, and copies share
/// everything.
class FrozenPatterns {
public:
  /// No patterns.
  FrozenPatterns() = default;

  /// All that is in `set`: patterns in C++, PDL, and what `Patterns::addTo` has added.
  static mlir::FailureOr<FrozenPatterns> get(mlir::RewritePatternSet &&set);

  /// Only these patterns, which is quicker than going through a set. Among equal benefits, the earlier wins.
  static mlir::FailureOr<FrozenPatterns> get(mlir::MLIRContext *context, llvm::ArrayRef<Patterns> patterns);

private:
  friend struct detail::FrozenState;

  std::shared_ptr<detail::FrozenState> state;
};

/// How pdlvm's greedy driver runs.
struct GreedyConfig {
  /// Whether it starts from the first op, and not the last.
  bool topDown = false;
  /// Whether it tries each op's folder before any pattern.
  bool fold = false;
  /// It fails if this iteration still changes something.
  uint32_t maxIterations = 10;
  /// It fails after this many rewrites. Zero stands for a million, and 20 more for each op.
  uint64_t maxRewrites = 0;
  /// Hears of each edit.
  mlir::RewriterBase::Listener *listener = nullptr;
};

/// Rewrites the ops in `root` and erases dead ones until nothing changes, in the order of MLIR's greedy driver. It does
/// not merge constants or simplify regions. It fails if a rewrite does, or if the patterns never settle.
mlir::LogicalResult applyPatternsGreedily(mlir::Operation *root, const FrozenPatterns &patterns,
                                          const GreedyConfig &config = {}, bool *changed = nullptr);
mlir::LogicalResult applyPatternsGreedily(mlir::Operation *root, mlir::RewritePatternSet &&patterns,
                                          const GreedyConfig &config = {}, bool *changed = nullptr);

/// Tries each op in `root` once, inner ops first.
mlir::LogicalResult walkAndApplyPatterns(mlir::Operation *root, const FrozenPatterns &patterns,
                                         mlir::RewriterBase::Listener *listener = nullptr);

/// Emits a remark for each PDL pattern whose root can be `op`, or only for the one called `name`: what it binds, or
/// which of its tests fails. It needs patterns that were read from their source, or a shipped set.
mlir::LogicalResult explain(mlir::Operation *op, const FrozenPatterns &patterns, llvm::StringRef name = {});

/// A pattern cannot stop one of MLIR's drivers. While a scope lives, the first error on its thread switches pdlvm's
/// patterns off, and the scope remembers it so that the pass can fail.
class ErrorScope {
public:
  ErrorScope();
  ~ErrorScope();
  ErrorScope(const ErrorScope &) = delete;
  ErrorScope &operator=(const ErrorScope &) = delete;

  bool failed() const { return hasFailed; }

private:
  bool hasFailed = false;
  bool *outer;
};

} // namespace pdlvm

#endif // PDLVM_MLIR_H
