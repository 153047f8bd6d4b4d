// Runs pdlvm's own drivers on MLIR's IR.
#include "Session.h"

using namespace mlir;

namespace pdlvm {
namespace detail {

struct FrozenState {
  /// The folder counts as a pattern in C++, and with one of those a matcher takes no short cuts. So it has its own
  /// matchers.
  explicit FrozenState(const Plan &plan)
      : plain(plan), folding(Plan{plan.context, plan.driver, plan.sets, plan.cppPatterns, /*folds=*/true}) {}

  static FailureOr<FrozenPatterns> link(const Plan &plan) {
    FrozenPatterns patterns;
    patterns.state = std::make_shared<FrozenState>(plan);
    if (!SessionPool::Lease(patterns.state->plain))
      return failure();
    return patterns;
  }

  /// Gives `work` a session whose rewriter has `listener`.
  static LogicalResult use(const FrozenPatterns &patterns, Operation *root, bool folds,
                           RewriterBase::Listener *listener, function_ref<bool(const SessionPool::Lease &)> work) {
    std::shared_ptr<FrozenState> state = patterns.state;
    if (!state)
      state = std::make_shared<FrozenState>(Plan{root->getContext(), Driver::Pdlvm, {}});
    if (state->plain.plan.context != root->getContext())
      return emitError(root->getLoc(), "the patterns were frozen for another context");
    SessionPool::Lease session(folds ? state->folding : state->plain);
    if (!session)
      return failure();
    PatternRewriter rewriter(root->getContext());
    rewriter.setListener(listener);
    Host &host = session->host;
    host.rewriter = &rewriter;
    host.root = root;
    host.listener = listener;
    host.hasChanged = false;
    return success(work(session));
  }

  SessionPool plain;
  SessionPool folding;
};

static LogicalResult run(Operation *root, const FrozenPatterns &patterns, PdlvmDriver driver,
                         const GreedyConfig &config, bool *changed) {
  return FrozenState::use(patterns, root, config.fold, config.listener, [&](const SessionPool::Lease &session) {
    PdlvmOptions options = {};
    options.size = sizeof options;
    options.driver = driver;
    options.top_down = config.topDown;
    options.max_iterations = config.maxIterations;
    options.max_rewrites = config.maxRewrites;
    options.listener = session->listener();
    PdlvmSummary summary = {};
    PdlvmStatus status = pdlvm_matcher_run(session->matcher, wrap(root), &options, &summary, &session->reporter);
    session->finishRewrite();
    if (changed)
      *changed = status != PDLVM_STATUS_OK || summary.rewrites > 0 || session->host.hasChanged;
    return status == PDLVM_STATUS_OK;
  });
}

} // namespace detail

FailureOr<FrozenPatterns> FrozenPatterns::get(RewritePatternSet &&set) {
  detail::Plan plan{set.getContext(), detail::Driver::Pdlvm, detail::takeAddedPatterns(set)};
  if (PDLPatternModule &pdl = set.getPDLPatterns(); pdl.getModule()) {
    if (!plan.sets.emplace_back(detail::BoundPatterns::compile(pdl)))
      return failure();
    plan.sets.back()->takeOver(pdl);
  }
  plan.cppPatterns = std::move(set);
  return detail::FrozenState::link(plan);
}

FailureOr<FrozenPatterns> FrozenPatterns::get(MLIRContext *context, ArrayRef<Patterns> patterns) {
  detail::Plan plan{context, detail::Driver::Pdlvm, {}};
  for (const Patterns &set : patterns)
    plan.sets.push_back(std::make_shared<detail::BoundPatterns>(set, context));
  return detail::FrozenState::link(plan);
}

LogicalResult applyPatternsGreedily(Operation *root, const FrozenPatterns &patterns, const GreedyConfig &config,
                                    bool *changed) {
  if (changed)
    *changed = false;
  return detail::run(root, patterns, PDLVM_DRIVER_GREEDY, config, changed);
}

LogicalResult applyPatternsGreedily(Operation *root, RewritePatternSet &&patterns, const GreedyConfig &config,
                                    bool *changed) {
  FailureOr<FrozenPatterns> frozen = FrozenPatterns::get(std::move(patterns));
  if (changed)
    *changed = false;
  return failed(frozen) ? failure() : pdlvm::applyPatternsGreedily(root, *frozen, config, changed);
}

LogicalResult walkAndApplyPatterns(Operation *root, const FrozenPatterns &patterns, RewriterBase::Listener *listener) {
  GreedyConfig config;
  config.listener = listener;
  return detail::run(root, patterns, PDLVM_DRIVER_WALK, config, nullptr);
}

LogicalResult explain(Operation *op, const FrozenPatterns &patterns, StringRef name) {
  auto work = [&](const detail::SessionPool::Lease &session) {
    return pdlvm_matcher_explain(session->matcher, detail::wrap(op), name.empty() ? nullptr : name.str().c_str(),
                                 &session->reporter) != PDLVM_STATUS_REFUSED;
  };
  return detail::FrozenState::use(patterns, op, /*folds=*/false, /*listener=*/nullptr, work);
}

} // namespace pdlvm
