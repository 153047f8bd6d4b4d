// Runs compiled patterns under MLIR's drivers, as one `RewritePattern` each, so that MLIR orders them among those in
// C++.
//
// The first of a root's patterns with one benefit leads the others: it runs the matcher for all of them, and they fail
// at once. Where a root has many benefits, a leader also takes over the lower ones, down to the next benefit of another
// pattern:
//
//   benefit   9     8     7     6     5     4
//   pattern   PDL   PDL   PDL   C++   PDL   PDL
//   tries     9 to 7                  5 to 4
//
// A dialect conversion tracks, rolls back and reorders each pattern by itself, so there each tries only itself.
#include "Session.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace pdlvm {
namespace detail {

/// With more benefits than this at one root, running the matcher for each costs more than it saves.
static constexpr size_t fewBenefits = 8;

/// The address of this text tells our patterns from others, in a build without RTTI too.
static constexpr char ourDebugName[] = "pdlvm";

/// The flag of the innermost `ErrorScope`.
static thread_local bool *scopeHasFailed = nullptr;

namespace {

/// What all patterns of one compiled set share.
struct Added {
  Added(std::shared_ptr<BoundPatterns> bound, MLIRContext *context) : bound(std::move(bound)) { relink(context); }

  void relink(MLIRContext *context) { pool = std::make_unique<SessionPool>(Plan{context, Driver::Mlir, {bound}}); }

  std::shared_ptr<BoundPatterns> bound;
  std::unique_ptr<SessionPool> pool;
};

class CompiledPattern : public RewritePattern {
public:
  template <typename Root>
  CompiledPattern(Root root, const PdlvmPatternInfo &info, ArrayRef<StringRef> creates, std::shared_ptr<Added> added,
                  MLIRContext *context)
      : RewritePattern(root, info.benefit, context, creates), added(std::move(added)), index(info.index),
        benefit(info.benefit), leastBenefit(info.benefit) {
    setDebugName(ourDebugName);
  }

  static std::unique_ptr<CompiledPattern> make(const PdlvmPatternInfo &info, std::shared_ptr<Added> added) {
    MLIRContext *context = added->pool->plan.context;
    SmallVector<StringRef> creates(info.creates, info.creates + info.create_count);
    if (info.root)
      return std::make_unique<CompiledPattern>(StringRef(info.root), info, creates, std::move(added), context);
    return std::make_unique<CompiledPattern>(MatchAnyOpTypeTag(), info, creates, std::move(added), context);
  }

  static CompiledPattern *from(const std::unique_ptr<RewritePattern> &pattern) {
    return pattern->getDebugName().data() == ourDebugName ? static_cast<CompiledPattern *>(pattern.get()) : nullptr;
  }

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const final {
    bool isConverting = rewriter.canRecoverFromRewriteFailure();
    if ((!leads && !isConverting) || (scopeHasFailed && *scopeHasFailed))
      return failure();
    PdlvmStatus status = PDLVM_STATUS_REFUSED;
    if (SessionPool::Lease session{*added->pool}) {
      PdlvmSelection selection = {leastBenefit, benefit, isConverting, index};
      session->host.rewriter = &rewriter;
      status = pdlvm_matcher_apply_at(session->matcher, wrap(op), &selection, session->listener(), &session->reporter);
      session->finishRewrite();
    }
    if (status != PDLVM_STATUS_OK && status != PDLVM_STATUS_NO_MATCH && scopeHasFailed)
      *scopeHasFailed = true;
    // After half a rewrite the op may be gone, so the driver must not try it again. A conversion rolls that half back.
    return success(status == PDLVM_STATUS_OK || (status == PDLVM_STATUS_FAILED && !isConverting));
  }

  const std::shared_ptr<Added> added;
  const uint32_t index;
  const uint16_t benefit;
  /// Whether it runs the matcher, and down to which benefit.
  bool leads = true;
  uint16_t leastBenefit;
};

} // namespace

static const void *rootOf(const Pattern &pattern) {
  std::optional<OperationName> root = pattern.getRootKind();
  return root ? root->getAsOpaquePointer() : nullptr;
}

/// Chooses the leaders among the patterns of `added`. Only in a set that `isComplete` may one lead lower benefits.
static void chooseLeaders(RewritePatternSet &set, const Added *added, bool isComplete) {
  llvm::MapVector<const void *, SmallVector<CompiledPattern *>> byRoot;
  SmallVector<std::pair<const void *, unsigned>> others;
  for (const std::unique_ptr<RewritePattern> &pattern : set.getNativePatterns()) {
    if (CompiledPattern *ours = CompiledPattern::from(pattern); ours && ours->added.get() == added)
      byRoot[rootOf(*ours)].push_back(ours);
    else if (isComplete && !pattern->getBenefit().isImpossibleToMatch())
      others.emplace_back(rootOf(*pattern), pattern->getBenefit().getBenefit());
  }
  for (auto &[root, patterns] : byRoot) {
    llvm::stable_sort(patterns, [](auto *left, auto *right) { return left->benefit > right->benefit; });
    size_t benefits = 1;
    for (size_t position = 1; position < patterns.size(); ++position)
      benefits += patterns[position]->benefit != patterns[position - 1]->benefit;
    SmallVector<unsigned> rivals;
    for (auto [otherRoot, benefit] : others)
      if (!root || !otherRoot || otherRoot == root)
        rivals.push_back(benefit);

    CompiledPattern *leader = nullptr;
    for (CompiledPattern *pattern : patterns) {
      auto comesBetween = [&](unsigned rival) { return pattern->benefit <= rival && rival <= leader->benefit; };
      bool follows = leader && (leader->leastBenefit == pattern->benefit ||
                                (isComplete && benefits > fewBenefits && llvm::none_of(rivals, comesBetween)));
      leader = follows ? leader : pattern;
      pattern->leads = !follows;
      pattern->leastBenefit = leader->leastBenefit = pattern->benefit;
    }
  }
}

static void addPatterns(RewritePatternSet &set, const std::shared_ptr<Added> &added) {
  auto add = [&](const PdlvmPatternInfo &info) { set.add(CompiledPattern::make(info, added)); };
  auto visit = [](void *user, const PdlvmPatternInfo *info) { (*static_cast<decltype(add) *>(user))(*info); };
  pdlvm_patterns_describe(added->bound->compiled(), visit, &add);
  chooseLeaders(set, added.get(), /*isComplete=*/false);
}

static llvm::SetVector<Added *> addedTo(RewritePatternSet &set) {
  llvm::SetVector<Added *> all;
  for (const std::unique_ptr<RewritePattern> &pattern : set.getNativePatterns())
    if (CompiledPattern *ours = CompiledPattern::from(pattern))
      all.insert(ours->added.get());
  return all;
}

std::vector<std::shared_ptr<BoundPatterns>> takeAddedPatterns(RewritePatternSet &set) {
  std::vector<std::shared_ptr<BoundPatterns>> sets;
  for (Added *added : addedTo(set)) {
    added->bound->addNativesOf(set.getPDLPatterns());
    sets.push_back(added->bound);
  }
  llvm::erase_if(set.getNativePatterns(), CompiledPattern::from);
  return sets;
}

} // namespace detail

void Patterns::addWithConfigs(RewritePatternSet &set, std::unique_ptr<PDLPatternConfigSet> configs) const {
  auto bound = std::make_shared<detail::BoundPatterns>(*this, set.getContext());
  bound->addNativesOf(set.getPDLPatterns());
  if (configs) {
    bound->configsOfPattern.assign(pdlvm_patterns_count(bound->compiled()), configs.get());
    bound->configs.push_back(std::move(configs));
  }
  detail::addPatterns(set, std::make_shared<detail::Added>(bound, set.getContext()));
}

LogicalResult accelerate(RewritePatternSet &set) {
  using namespace detail;
  PDLPatternModule &pdl = set.getPDLPatterns();
  auto links = [&](Added &added) { return static_cast<bool>(SessionPool::Lease(*added.pool)); };
  bool areLinked = true;
  for (Added *added : addedTo(set)) {
    added->bound->addNativesOf(pdl);
    added->relink(set.getContext());
    areLinked &= links(*added);
  }
  if (areLinked && pdl.getModule()) {
    std::shared_ptr<BoundPatterns> bound = BoundPatterns::compile(pdl);
    std::shared_ptr<Added> added = bound ? std::make_shared<Added>(bound, set.getContext()) : nullptr;
    if (!added || !links(*added))
      return failure();
    bound->takeOver(pdl);
    // The session that has just shown that they link knows nothing of the configs.
    if (!bound->configsOfPattern.empty())
      added->relink(set.getContext());
    addPatterns(set, added);
  }
  for (Added *added : addedTo(set))
    chooseLeaders(set, added, /*isComplete=*/true);
  return success(areLinked);
}

ErrorScope::ErrorScope() : outer(std::exchange(detail::scopeHasFailed, &hasFailed)) {}

ErrorScope::~ErrorScope() { detail::scopeHasFailed = outer; }

} // namespace pdlvm
