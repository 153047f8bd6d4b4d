// The passes `pdlvm-apply` and `pdlvm-explain`, for `mlir-opt --load-pass-plugin`.
#include "../lib/Session.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

#include <chrono>

using namespace mlir;
namespace cl = llvm::cl;

namespace {

class Stopwatch {
public:
  double milliseconds() const { return std::chrono::duration<double, std::milli>(Clock::now() - start).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

/// What a pass shares with its copies on other threads.
struct Shared {
  /// Reads the files, unless that has been done.
  LogicalResult read(ArrayRef<std::string> paths, ArrayRef<std::string> includeFolders, MLIRContext *context) {
    Stopwatch stopwatch;
    for (const std::string &path : std::exchange(isRead, true) ? ArrayRef<std::string>() : paths) {
      FailureOr<pdlvm::Patterns> set = pdlvm::Patterns::open(path, context, includeFolders);
      if (succeeded(set))
        sets.push_back(*set);
    }
    loadMilliseconds += stopwatch.milliseconds();
    return success(sets.size() == paths.size());
  }

  bool isRead = false;
  std::vector<pdlvm::Patterns> sets;
  std::mutex mutex;
  double loadMilliseconds = 0, applyMilliseconds = 0;
};

/// The options that name the patterns, and their reading.
template <typename Derived>
class PatternsPass : public PassWrapper<Derived, OperationPass<>> {
public:
  PatternsPass() = default;
  PatternsPass(const PatternsPass &other) : PassWrapper<Derived, OperationPass<>>(other), shared(other.shared) {}

  // The dialects that the patterns need are known only once those are read, and errors in them need a context.
  void getDependentDialects(DialectRegistry &registry) const final {
    std::vector<std::string> folders(includeFolders.begin(), includeFolders.end());
    pdlvm::detail::whenAddedToContext(
        registry, [weak = std::weak_ptr(shared), paths = paths(), folders](MLIRContext *context) {
          if (std::shared_ptr<Shared> shared = weak.lock(); shared && succeeded(shared->read(paths, folders, context)))
            for (const pdlvm::Patterns &set : shared->sets)
              (void)pdlvm::detail::BoundPatterns(set, context);
        });
  }

protected:
  LogicalResult read(MLIRContext *context) {
    if (paths().empty())
      return emitError(UnknownLoc::get(context)) << "`" << this->getArgument() << "` needs the option `patterns=FILE`";
    return shared->read(paths(), std::vector<std::string>(includeFolders.begin(), includeFolders.end()), context);
  }

  LogicalResult freeze(MLIRContext *context, pdlvm::FrozenPatterns &frozen) {
    FailureOr<pdlvm::FrozenPatterns> linked = pdlvm::FrozenPatterns::get(context, shared->sets);
    frozen = linked.value_or(frozen);
    return linked;
  }

  std::shared_ptr<Shared> shared = std::make_shared<Shared>();

private:
  std::vector<std::string> paths() const {
    std::vector<std::string> all(further.begin(), further.end());
    if (!patterns.empty())
      all.insert(all.begin(), patterns);
    return all;
  }

  Pass::Option<std::string> patterns{*this, "patterns",
                                     cl::desc("A file of PDLL, PDL or bytecode, or a shipped set such as std:arith")};
  Pass::ListOption<std::string> further{*this, "with", cl::desc("Further patterns; the earlier win ties")};
  Pass::ListOption<std::string> includeFolders{*this, "include", cl::desc("Where to look for what PDLL includes")};
};

enum class DriverName { Greedy, Walk, Mlir };

class ApplyPass : public PatternsPass<ApplyPass> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ApplyPass)

  ApplyPass() = default;
  ApplyPass(const ApplyPass &other) : PatternsPass(other), ours(other.ours), theirs(other.theirs) {}

  StringRef getArgument() const final { return "pdlvm-apply"; }
  StringRef getDescription() const final { return "Apply PDL or PDLL patterns with pdlvm"; }

  LogicalResult initialize(MLIRContext *context) final {
    if (maxIterations == 0)
      return emitError(UnknownLoc::get(context), "`max-iterations` must be at least 1");
    if (driver == DriverName::Walk && (topDown || fold || maxIterations.hasValue()))
      return emitError(UnknownLoc::get(context), "`top-down`, `fold` and `max-iterations` are not for the walk driver");
    if (failed(read(context)))
      return failure();
    Stopwatch stopwatch;
    LogicalResult outcome = driver == DriverName::Mlir ? freezeForMlir(context) : freeze(context, ours);
    shared->loadMilliseconds += stopwatch.milliseconds();
    return outcome;
  }

  void runOnOperation() final {
    // MLIR's driver has no limit of its own, and would take all memory on patterns that never settle.
    int64_t mostRewrites = 1'000'000;
    if (driver == DriverName::Mlir)
      getOperation()->walk([&](Operation *) { mostRewrites += 20; });
    Stopwatch stopwatch;
    LogicalResult outcome = driver == DriverName::Mlir   ? runMlirDriver(mostRewrites)
                            : driver == DriverName::Walk ? pdlvm::walkAndApplyPatterns(getOperation(), ours)
                                                         : runGreedyDriver();
    if (failed(outcome) || failed(record(stopwatch.milliseconds())))
      signalPassFailure();
  }

private:
  LogicalResult freezeForMlir(MLIRContext *context) {
    RewritePatternSet set(context);
    for (const pdlvm::Patterns &patterns : shared->sets)
      patterns.addTo(set);
    LogicalResult outcome = pdlvm::accelerate(set);
    theirs = std::move(set);
    return outcome;
  }

  LogicalResult runGreedyDriver() {
    pdlvm::GreedyConfig config;
    config.topDown = topDown;
    config.fold = fold;
    config.maxIterations = maxIterations;
    return pdlvm::applyPatternsGreedily(getOperation(), ours, config);
  }

  LogicalResult runMlirDriver(int64_t mostRewrites) {
    GreedyRewriteConfig config;
#if LLVM_VERSION_MAJOR >= 21
    config.setUseTopDownTraversal(topDown).enableFolding(fold).enableConstantCSE(false);
    config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
    config.setMaxIterations(maxIterations).setMaxNumRewrites(mostRewrites);
#else
    config.useTopDownTraversal = topDown;
    config.fold = fold;
    config.cseConstants = false;
    config.enableRegionSimplification = GreedySimplifyRegionLevel::Disabled;
    config.maxIterations = maxIterations;
    config.maxNumRewrites = mostRewrites;
#endif
    pdlvm::ErrorScope errors;
    if (failed(mlir::applyPatternsGreedily(getOperation(), theirs, config)) && !errors.failed())
      return emitError(getOperation()->getLoc(), "the patterns did not converge");
    return failure(errors.failed());
  }

  /// Writes the times so far, over all ops that the pass has run on.
  LogicalResult record(double milliseconds) {
    if (timings.empty())
      return success();
    std::lock_guard<std::mutex> lock(shared->mutex);
    shared->applyMilliseconds += milliseconds;
    llvm::Error error = llvm::writeToOutput(timings, [&](raw_ostream &out) {
      out << "{\"load_ms\": " << shared->loadMilliseconds << ", \"apply_ms\": " << shared->applyMilliseconds << "}\n";
      return llvm::Error::success();
    });
    if (error)
      return emitError(UnknownLoc::get(&getContext()), "cannot write the timings: " + toString(std::move(error)));
    return success();
  }

  Option<DriverName> driver{
      *this, "driver", cl::desc("Where and how often patterns are tried"), cl::init(DriverName::Greedy),
      cl::values(clEnumValN(DriverName::Greedy, "greedy", "Rewrite and erase dead ops until nothing changes"),
                 clEnumValN(DriverName::Walk, "walk", "Try each op once, inner ops first"),
                 clEnumValN(DriverName::Mlir, "mlir", "As greedy, with MLIR's own driver"))};
  Option<bool> topDown{*this, "top-down", cl::desc("Start from the first op, not the last")};
  Option<bool> fold{*this, "fold", cl::desc("Also run each op's folder")};
  Option<unsigned> maxIterations{*this, "max-iterations", cl::desc("Fail if this iteration still changes something"),
                                 cl::init(10)};
  Option<std::string> timings{*this, "timings", cl::desc("Write load_ms and apply_ms to this file, as JSON")};

  pdlvm::FrozenPatterns ours;
  FrozenRewritePatternSet theirs;
};

class ExplainPass : public PatternsPass<ExplainPass> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExplainPass)

  ExplainPass() = default;
  ExplainPass(const ExplainPass &other) : PatternsPass(other), frozen(other.frozen) {}

  StringRef getArgument() const final { return "pdlvm-explain"; }
  StringRef getDescription() const final { return "Say why patterns match, or what they wanted and did not find"; }

  LogicalResult initialize(MLIRContext *context) final {
    return failed(read(context)) ? failure() : freeze(context, frozen);
  }

  void runOnOperation() final {
    WalkResult outcome = getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
      auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
      if (op == getOperation() || (line != 0 && !(place && place.getLine() == line)))
        return WalkResult::advance();
      return pdlvm::explain(op, frozen, name);
    });
    markAllAnalysesPreserved();
    if (outcome.wasInterrupted())
      signalPassFailure();
  }

private:
  Option<std::string> name{*this, "pattern", cl::desc("Only the pattern of this name")};
  Option<unsigned> line{*this, "at", cl::desc("Only the ops on this line of the input")};

  pdlvm::FrozenPatterns frozen;
};

} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "pdlvm", pdlvm_version(), [] {
            PassRegistration<ApplyPass>();
            PassRegistration<ExplainPass>();
          }};
}
