// mlir-ref: MLIR's own PDL engine behind a small command line. It is the peer in the
// benchmarks, and supplies the result that pdlvm must give.
#include "reference.h"

#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"

#include <chrono>
#include <cmath>

using namespace mlir;
namespace cl = llvm::cl;

static cl::opt<std::string> command(cl::Positional, cl::Required,
                                    cl::desc("apply|print|bench"));
static cl::list<std::string> files(cl::Positional, cl::OneOrMore,
                                   cl::desc("[PATTERNS] INPUT"));
static cl::opt<int> runs("runs", cl::init(5), cl::desc("repetitions for bench"));
static cl::opt<std::string> statsPath("timings", cl::desc("write JSON timings here"));

/// Stands in for a pattern file to select the hand-written C++ peepholes.
static constexpr StringLiteral kCppPeepholes = "cpp:peephole";

static llvm::json::Object stats;

/// Runs `work` and keeps the shortest time seen under `key`.
template <typename Work> static auto timed(StringRef key, Work &&work) {
  auto start = std::chrono::steady_clock::now();
  auto result = work();
  std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  stats[key] = std::min(elapsed.count(), stats.getNumber(key).value_or(HUGE_VAL));
  return result;
}

static OwningOpRef<ModuleOp> parse(StringRef path, MLIRContext &context) {
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(path, &context);
  if (!module)
    std::exit(1);
  return module;
}

static FrozenRewritePatternSet loadPatterns(StringRef path, MLIRContext &context) {
  RewritePatternSet patterns(&context);
  if (path == kCppPeepholes) {
    addCppPeepholes(patterns);
  } else {
    PDLPatternModule module(
        timed("parse_patterns_ms", [&] { return parse(path, context); }));
    addStandardNatives(module);
    patterns.add(std::move(module));
  }
  return timed("compile_ms",
               [&] { return FrozenRewritePatternSet(std::move(patterns)); });
}

/// Patterns and dead-op removal only: no folding, constant CSE or region cleanup.
static bool apply(ModuleOp input, const FrozenRewritePatternSet &patterns) {
  GreedyRewriteConfig config;
  config.enableFolding(false)
      .enableConstantCSE(false)
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
  return succeeded(applyPatternsGreedily(input, patterns, config));
}

/// Counts the ops at which some pattern matches, and rewrites nothing.
static int64_t countMatchedOps(ModuleOp input, const FrozenRewritePatternSet &patterns) {
  PatternApplicator applicator(patterns);
  applicator.applyDefaultCostModel();
  PatternRewriter rewriter(input.getContext());
  int64_t matchedOps = 0;
  input.getBody()->walk([&](Operation *op) {
    bool matched = false;
    (void)applicator.matchAndRewrite(op, rewriter, [&](const Pattern &) {
      matched = true;
      return false;
    });
    matchedOps += matched;
  });
  return matchedOps;
}

static bool print(ModuleOp module, raw_ostream &out) {
  OpPrintingFlags flags;
  flags.printGenericOpForm();
  module.print(out, flags.assumeVerified());
  out << "\n";
  out.flush();
  return true;
}

/// Times every phase `runs` times against one compiled pattern set; prints the first result.
static int bench(StringRef path, const FrozenRewritePatternSet &patterns,
                 MLIRContext &context) {
  std::string first;
  for (int run = 0; run < runs; ++run) {
    auto input = timed("parse_ms", [&] { return parse(path, context); });
    stats["matched_ops"] =
        timed("match_ms", [&] { return countMatchedOps(*input, patterns); });
    timed("apply_ms", [&] { return apply(*input, patterns); });
    std::string text;
    llvm::raw_string_ostream out(text);
    timed("print_ms", [&] { return print(*input, out); });
    // Later runs rename resources, because the context still holds those of the first.
    if (run == 0)
      first = std::move(text);
  }
  llvm::outs() << first;
  llvm::outs().flush();
  return 0;
}

static int run(MLIRContext &context) {
  if (command == "print" && files.size() == 1)
    return !print(*parse(files[0], context), llvm::outs());
  if (!llvm::is_contained({"apply", "bench"}, command) || files.size() != 2) {
    cl::PrintHelpMessage();
    return 2;
  }
  FrozenRewritePatternSet patterns = loadPatterns(files[0], context);
  if (command == "bench")
    return bench(files[1], patterns, context);

  ModuleOp input = parse(files[1], context).release();
  bool converged = timed("apply_ms", [&] { return apply(input, patterns); });
  if (failed(verify(input)))
    return 1;
  print(input, llvm::outs());
  return converged ? 0 : 3;
}

int main(int argc, char **argv) {
  cl::ParseCommandLineOptions(argc, argv, "MLIR's PDL engine as a reference\n");
  DialectRegistry registry;
  registerAllDialects(registry);
  // One thread, so that the peer pays for no locks.
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  context.loadAllAvailableDialects();
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);

  int status = run(context);
  if (!statsPath.empty()) {
    std::error_code error;
    llvm::raw_fd_ostream out(statsPath, error);
    out << llvm::json::Value(std::move(stats)) << "\n";
  }
  std::_Exit(status);
}
