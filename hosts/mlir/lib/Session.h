// Patterns that are bound to a context, and the matchers that run them, one for each thread.
#ifndef PDLVM_SESSION_H
#define PDLVM_SESSION_H

#include "Host.h"
#include "pdlvm/MLIR.h"

#include "mlir/Rewrite/FrozenRewritePatternSet.h"
#include "mlir/Support/ThreadLocalCache.h"

#include <atomic>
#include <deque>

namespace pdlvm::detail {

/// Has pdlvm's messages become diagnostics on `context`.
PdlvmReporter reporterFor(mlir::MLIRContext *context);

/// Has `action` run when `registry` is added to a context. That is the last moment at which a pass may load dialects.
void whenAddedToContext(mlir::DialectRegistry &registry, std::function<void(mlir::MLIRContext *)> action);

/// One set of compiled patterns, with all that it has taken from a `RewritePatternSet`.
struct BoundPatterns {
  BoundPatterns(const Patterns &patterns, mlir::MLIRContext *context) : patterns(patterns) { loadDialects(context); }

  /// Compiles the PDL of `module`, which is left as it is. Null after an error.
  static std::shared_ptr<BoundPatterns> compile(mlir::PDLPatternModule &module);

  /// Takes over the configs of the `module` that this was compiled from, and leaves that only its natives.
  void takeOver(mlir::PDLPatternModule &module);

  /// Adds the natives of `module` whose names are still free.
  void addNativesOf(const mlir::PDLPatternModule &module);

  void loadDialects(mlir::MLIRContext *context) const;

  const PdlvmPatterns *compiled() const { return patterns.compiled.get(); }
  const llvm::StringMap<mlir::PDLConstraintFunction> &constraints() const { return patterns.constraints; }
  const llvm::StringMap<mlir::PDLRewriteFunction> &rewrites() const { return patterns.rewrites; }

  Patterns patterns;
  llvm::SmallVector<std::unique_ptr<mlir::PDLPatternConfigSet>> configs;
  /// By pattern, or empty if none has any.
  std::vector<mlir::PDLPatternConfigSet *> configsOfPattern;
  /// See `UniqueConstants::originals`.
  llvm::DenseMap<mlir::Attribute, mlir::Attribute> originals;
};

/// All that a matcher is made from.
struct Plan {
  mlir::MLIRContext *context;
  Driver driver;
  std::vector<std::shared_ptr<BoundPatterns>> sets;
  /// Only pdlvm's drivers need these two.
  mlir::FrozenRewritePatternSet cppPatterns = {};
  bool folds = false;
};

/// A matcher, and the host that it is linked to.
class Session {
public:
  /// Null after an error.
  static std::unique_ptr<Session> link(const Plan &plan, UniqueConstants &constants);
  ~Session() { pdlvm_matcher_free(matcher); }

  /// What the matcher must tell the patterns' configs and the host's listener, or null if there are none.
  const PdlvmListener *listener() const { return configsOfPattern.empty() && !host.listener ? nullptr : &relay; }

  /// Ends the rewrite that an error has cut short, for its configs.
  void finishRewrite();

  Host host;
  PdlvmMatcher *matcher = nullptr;
  const PdlvmReporter reporter;

private:
  /// What the matcher passes to a native or a pattern in C++.
  struct Callee {
    Host *host;
    const mlir::PDLConstraintFunction *constraint = nullptr;
    const mlir::PDLRewriteFunction *rewrite = nullptr;
    const mlir::RewritePattern *pattern = nullptr;
  };

  Session(const Plan &plan, UniqueConstants &constants);
  void addCppPatterns(const Plan &plan);
  bool addPatterns(const BoundPatterns &set);

  std::deque<Callee> callees;
  size_t patternCount = 0;
  std::vector<mlir::PDLPatternConfigSet *> configsOfPattern;
  mlir::PDLPatternConfigSet *activeConfigs = nullptr;
  PdlvmListener relay = {};
};

/// Lends each thread a session of its own. A native that starts a driver itself gets a further one.
class SessionPool {
  using Spares = llvm::SmallVector<std::unique_ptr<Session>, 1>;

public:
  /// Gives its session back when it ends. It has none if linking has failed, which is reported once.
  class Lease {
  public:
    explicit Lease(SessionPool &pool);
    ~Lease() {
      if (session)
        spares.push_back(std::move(session));
    }

    explicit operator bool() const { return session != nullptr; }
    Session *operator->() const { return session.get(); }

  private:
    Spares &spares;
    std::unique_ptr<Session> session;
  };

  explicit SessionPool(Plan plan);

  const Plan plan;

private:
  UniqueConstants constants;
  std::atomic<bool> isBroken = false;
  mlir::ThreadLocalCache<Spares> spares;
};

/// Removes from `set` what `Patterns::addTo` and `accelerate` have added, and gives the patterns behind it, in order.
std::vector<std::shared_ptr<BoundPatterns>> takeAddedPatterns(mlir::RewritePatternSet &set);

/// Calls a native as MLIR's own interpreter would.
bool callConstraint(Host &host, const mlir::PDLConstraintFunction &native, PdlvmCall *call,
                    llvm::ArrayRef<PdlvmEntity> arguments);
bool callRewrite(Host &host, const mlir::PDLRewriteFunction &native, PdlvmCall *call,
                 llvm::ArrayRef<PdlvmEntity> arguments);

/// Tries a pattern in C++ at `op`, or the op's folder.
bool callPattern(Host &host, const mlir::RewritePattern &pattern, PdlvmCall *call, mlir::Operation *op);
bool callFolder(Host &host, PdlvmCall *call, mlir::Operation *op);

} // namespace pdlvm::detail

#endif // PDLVM_SESSION_H
