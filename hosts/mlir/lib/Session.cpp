// Links a matcher, and lends one to each thread.
#include "Session.h"

using namespace mlir;

namespace pdlvm::detail {

Session::Session(const Plan &plan, UniqueConstants &constants)
    : host(plan.context, constants, plan.driver), reporter(reporterFor(plan.context)) {
  PdlvmHost table = makeTable(plan.driver);
  matcher = pdlvm_matcher_new(&table, &host, &reporter);
  relay.size = sizeof relay;
  relay.user = this;
  relay.rewrite_started = [](void *user, size_t pattern, PdlvmOp *) {
    Session &self = *static_cast<Session *>(user);
    self.activeConfigs = pattern < self.configsOfPattern.size() ? self.configsOfPattern[pattern] : nullptr;
    if (self.activeConfigs)
      self.activeConfigs->notifyRewriteBegin(*self.host.rewriter);
  };
  relay.rewrite_finished = [](void *user, size_t, bool) { static_cast<Session *>(user)->finishRewrite(); };
  // The listener hears of every other edit from the rewriter, or from the host's functions.
  relay.op_replaced = [](void *user, PdlvmOp *op, PdlvmValue *const *values, size_t count) {
    if (RewriterBase::Listener *listener = static_cast<Session *>(user)->host.listener)
      listener->notifyOperationReplaced(unwrap(op), ValueRange(unwrap(values, count)));
  };
}

void Session::finishRewrite() {
  if (PDLPatternConfigSet *configs = std::exchange(activeConfigs, nullptr))
    configs->notifyRewriteEnd(*host.rewriter);
}

std::unique_ptr<Session> Session::link(const Plan &plan, UniqueConstants &constants) {
  std::unique_ptr<Session> session(new Session(plan, constants));
  if (!session->matcher)
    return nullptr;
  session->addCppPatterns(plan);
  bool areLinked = true;
  for (const std::shared_ptr<BoundPatterns> &set : plan.sets)
    areLinked &= session->addPatterns(*set);
  return areLinked ? std::move(session) : nullptr;
}

// Among equal benefits MLIR tries the patterns for one op name, then those for any op, then PDL. So they are added in
// that order.
void Session::addCppPatterns(const Plan &plan) {
  if (plan.folds) {
    PdlvmFunction fold = [](void *user, PdlvmCall *call, const PdlvmEntity *root, size_t) {
      return callFolder(hostOf(user), call, unwrap(root->content.op));
    };
    pdlvm_matcher_add_function(matcher, "fold", std::numeric_limits<uint16_t>::max(), nullptr, fold, &host);
    ++patternCount;
  }
  auto add = [&](const RewritePattern &pattern, PdlvmOpName *rootName) {
    if (pattern.getBenefit().isImpossibleToMatch())
      return;
    PdlvmFunction function = [](void *user, PdlvmCall *call, const PdlvmEntity *root, size_t) {
      const Callee &callee = *static_cast<Callee *>(user);
      return callPattern(*callee.host, *callee.pattern, call, unwrap(root->content.op));
    };
    pdlvm_matcher_add_function(matcher, pattern.getDebugName().str().c_str(), pattern.getBenefit().getBenefit(),
                               rootName, function, &callees.emplace_back(Callee{&host, nullptr, nullptr, &pattern}));
    ++patternCount;
  };
  for (const auto &[name, patterns] : plan.cppPatterns.getOpSpecificNativePatterns())
    for (const RewritePattern *pattern : patterns)
      add(*pattern, wrap(name));
  for (const RewritePattern &pattern : plan.cppPatterns.getMatchAnyOpNativePatterns())
    add(pattern, nullptr);
}

bool Session::addPatterns(const BoundPatterns &set) {
  PdlvmFunction constraint = [](void *user, PdlvmCall *call, const PdlvmEntity *arguments, size_t count) {
    const Callee &callee = *static_cast<Callee *>(user);
    return callConstraint(*callee.host, *callee.constraint, call, {arguments, count});
  };
  PdlvmFunction rewrite = [](void *user, PdlvmCall *call, const PdlvmEntity *arguments, size_t count) {
    const Callee &callee = *static_cast<Callee *>(user);
    return callRewrite(*callee.host, *callee.rewrite, call, {arguments, count});
  };
  // In MLIR a constraint and a rewrite may share a name.
  llvm::StringMap<Callee> byName;
  for (const auto &entry : set.constraints())
    byName.try_emplace(entry.getKey(), Callee{&host}).first->second.constraint = &entry.getValue();
  for (const auto &entry : set.rewrites())
    byName.try_emplace(entry.getKey(), Callee{&host}).first->second.rewrite = &entry.getValue();
  std::vector<PdlvmNative> natives;
  for (const auto &entry : byName) {
    Callee &callee = callees.emplace_back(entry.getValue());
    natives.push_back({entry.getKeyData(), nullptr, callee.constraint ? constraint : nullptr,
                       callee.rewrite ? rewrite : nullptr, &callee});
  }

  if (!set.configsOfPattern.empty()) {
    configsOfPattern.resize(patternCount);
    llvm::append_range(configsOfPattern, set.configsOfPattern);
  }
  patternCount += pdlvm_patterns_count(set.compiled());
  return pdlvm_matcher_add_patterns(matcher, set.compiled(), natives.data(), natives.size(), &reporter);
}

SessionPool::SessionPool(Plan given) : plan(std::move(given)) {
  for (const std::shared_ptr<BoundPatterns> &set : plan.sets)
    constants.originals.insert(set->originals.begin(), set->originals.end());
}

SessionPool::Lease::Lease(SessionPool &pool) : spares(pool.spares.get()) {
  if (!spares.empty())
    session = spares.pop_back_val();
  else if (!pool.isBroken && !(session = Session::link(pool.plan, pool.constants)))
    pool.isBroken = true;
}

} // namespace pdlvm::detail
