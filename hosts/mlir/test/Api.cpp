// Tests the C++ interface. `.ci/hosts` runs it with assertions, under ThreadSanitizer.
#include "../lib/Host.h"
#include "pdlvm/MLIR.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/PDLInterp/IR/PDLInterp.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/ThreadPool.h"

#include <set>
#include <thread>

using namespace mlir;

template <typename Op, typename... Parts>
static Op make(OpBuilder &builder, Location location, Parts... parts) {
  OperationState state(location, Op::getOperationName());
  Op::build(builder, state, parts...);
  return cast<Op>(builder.create(state));
}

static Value integer(OpBuilder &builder, Location location, Type type, int64_t number) {
  return make<arith::ConstantOp>(builder, location, builder.getIntegerAttr(type, number));
}

namespace theirs {
#include "by-mlir-pdll.h.inc"
}
namespace ours {
#include "natives.h.inc"
}
namespace classes {
#include "classes.h.inc"
}

static int failures = 0;
static MLIRContext *context;
/// Each diagnostic since the last `parse`, with its place.
static std::string said;

#define CHECK(condition)                                                                                               \
  ((condition) ? void() : void((++failures, llvm::errs() << "line " << __LINE__ << ": " #condition "\n" << said)))

static bool says(StringRef words) { return StringRef(said).contains(words); }

static OwningOpRef<ModuleOp> parse(const Twine &text) {
  said.clear();
  return parseSourceString<ModuleOp>(text.str(), context, "input.mlir");
}

/// A function of `%x: i32` that returns `%r`.
static OwningOpRef<ModuleOp> functionOf(const Twine &body) {
  return parse("func.func @f(%x: i32) -> i32 {" + body + " return %r : i32 }");
}

static std::string textOf(Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op->print(stream);
  return text;
}

/// The names of the ops in the functions, but for the returns.
static std::string opsOf(ModuleOp module) {
  std::string names;
  module.walk([&](Operation *op) {
    if (!isa<ModuleOp, func::FuncOp, func::ReturnOp>(op))
      names += (op->getName().getStringRef() + " ").str();
  });
  said += "the ops are: " + names + "\n";
  return succeeded(verify(module)) ? names : "invalid";
}

static pdlvm::Patterns compile(StringRef pdll) { return *pdlvm::Patterns::compile("test.pdll", pdll, context); }

/// PDL that turns the op `from` with the attribute `when` into `to`.
static std::string renaming(StringRef from, StringRef to, int benefit, StringRef when = "k") {
  return ("pdl.pattern : benefit(" + Twine(benefit) + ") { %t = types %a = attribute\n %root = operation \"" + from +
          "\" {\"" + when + "\" = %a} -> (%t : !pdl.range<type>)\n rewrite %root { %new = operation \"" + to +
          "\" {\"k\" = %a} -> (%t : !pdl.range<type>)\n replace %root with %new } }\n")
      .str();
}

namespace {
struct Rename : RewritePattern {
  Rename(MLIRContext *context, StringRef from, StringRef to, int benefit)
      : RewritePattern(from, benefit, context), to(to) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const final {
    rewriter.replaceOp(op, rewriter.create(op->getLoc(), rewriter.getStringAttr(to), {}, op->getResultTypes()));
    return success();
  }

  StringRef to;
};

enum class Engine { Mlir, Accelerated, Pdlvm };
} // namespace

static constexpr Engine engines[] = {Engine::Mlir, Engine::Accelerated, Engine::Pdlvm};

static LogicalResult applyWith(Engine engine, ModuleOp module, RewritePatternSet set) {
  pdlvm::GreedyConfig folding;
  folding.fold = true;
  if (engine == Engine::Pdlvm)
    return pdlvm::applyPatternsGreedily(module, std::move(set), folding);
  if (engine == Engine::Accelerated && (failed(pdlvm::accelerate(set)) || set.getPDLPatterns().getModule()))
    return failure();
  pdlvm::ErrorScope errors;
  return failure(failed(mlir::applyPatternsGreedily(module, std::move(set))) || errors.failed());
}

static void theHostKeepsTheRules() {
  auto module = parse(R"(func.func @f(%x: i32) -> i32 {
    %0 = arith.addi %x, %x : i32
    %1:2 = "t.hold"(%0, %x) <{operandSegmentSizes = array<i32: 1, 1>}> ({
      "t.branch"(%0)[^next] : (i32) -> ()
    ^next(%y: i32):
      "t.end"(%y, %0) : (i32, i32) -> ()
    ^unreachable:
      "t.branch"(%x)[^next] : (i32) -> ()
    }, {}) : (i32, i32) -> (i32, i1)
    return %1#0 : i32 })");
  pdlvm::detail::UniqueConstants constants;
  pdlvm::detail::Host host(context, constants, pdlvm::detail::Driver::Pdlvm);
  PatternRewriter rewriter(context);
  host.rewriter = &rewriter;
  PdlvmHost table = pdlvm::detail::makeTable(host.driver);
  PdlvmPatterns *patterns = pdlvm_patterns_open("std:arith", nullptr, nullptr);
  CHECK(pdlvm_check_host(&table, &host, pdlvm::detail::wrap(module->getOperation()), patterns, nullptr));
  pdlvm_patterns_free(patterns);
}

// Twelve benefits at one root are enough for leaders to take lower ones over.
static void benefitsKeepTheirOrderAgainstCpp() {
  std::string pdl;
  for (int benefit = 2; benefit <= 24; benefit += 2)
    pdl += renaming("t.a", "t.pdl" + std::to_string(benefit), benefit, benefit > 12 ? "high" : "k");
  for (Engine engine : engines) {
    for (auto [benefit, expected] : {std::pair(25, "t.cpp t.cpp "), std::pair(13, "t.pdl24 t.cpp "),
                                     std::pair(12, "t.pdl24 t.cpp "), std::pair(11, "t.pdl24 t.pdl12 ")}) {
      RewritePatternSet set{PDLPatternModule(parse(pdl))};
      set.add<Rename>(context, "t.a", "t.cpp", benefit);
      auto module = parse(R"("t.a"() {high, k} : () -> ()  "t.a"() {k} : () -> ())");
      CHECK(succeeded(applyWith(engine, *module, std::move(set))) && opsOf(*module) == expected);
    }
  }
  RewritePatternSet set(context);
  compile("Pattern A with benefit(3) => replace op<t.a> {high} with op<t.high>;"
          "Pattern B with benefit(1) => replace op<t.a> with op<t.low>;")
      .addTo(set);
  set.add<Rename>(context, "t.a", "t.cpp", 2);
  auto module = parse(R"("t.a"() {high} : () -> ()  "t.a"() : () -> ())");
  CHECK(succeeded(applyWith(Engine::Mlir, *module, std::move(set))) && opsOf(*module) == "t.high t.cpp ");
}

static void generatedNativesWorkUnchanged() {
  for (Engine engine : engines) {
    for (auto populate : {theirs::populateGeneratedPDLLPatterns<>, ours::populateGeneratedPDLLPatterns<>}) {
      RewritePatternSet set(context);
      populate(set);
      auto module = functionOf("%0 = arith.addi %x, %x : i32  %r = arith.addi %0, %0 overflow<nsw> : i32");
      CHECK(succeeded(applyWith(engine, *module, std::move(set))));
      CHECK(opsOf(*module) == "arith.constant arith.muli arith.addi ");
    }
    RewritePatternSet set(context);
    classes::populateGeneratedPDLLPatterns(set);
    auto module = functionOf(R"(%r = arith.addi %x, %x : i32  %other = "t.other"() : () -> i32
      "t.halve"(%r) {number = 6 : i32} : (i32) -> ()  "t.halve"(%r) {number = 7 : i32} : (i32) -> ()
      "t.halve"(%r) {number = "six"} : (i32) -> ()  "t.halve"(%other) {number = 6 : i32} : (i32) -> ()
      %swapped = "t.swap"(%r) : (i32) -> i32  "t.use"(%swapped) : (i32) -> ())");
    CHECK(succeeded(applyWith(engine, *module, std::move(set))));
    CHECK(opsOf(*module) == "arith.addi t.other t.half t.halve t.halve t.halve arith.muli t.use ");
    CHECK(StringRef(textOf(*module)).contains("{number = 3 : i32}"));
  }
}

// One name is a constraint and a rewrite. The rewrite gives a null attribute and a range, and the last one erases the
// root.
static void registeredNativesWorkUnchanged() {
  std::set<std::string> results;
  for (Engine engine : engines) {
    PDLPatternModule pdl(parse(R"(pdl.pattern : benefit(1) {
      %all = operands  %t = types
      %root = operation "t.a"(%all : !pdl.range<value>) -> (%t : !pdl.range<type>)
      apply_native_constraint "twice"(%all : !pdl.range<value>)
      rewrite %root {
        %none, %more = apply_native_rewrite "twice"(%all : !pdl.range<value>) : !pdl.attribute, !pdl.range<value>
        %new = operation "t.b"(%more : !pdl.range<value>) {"note" = %none} -> (%t : !pdl.range<type>)
        apply_native_rewrite "finish"(%root, %new : !pdl.operation, !pdl.operation)
      }})"));
    pdl.registerConstraintFunction("twice", [](PatternRewriter &, ValueRange all) { return success(all.size() == 1); });
    pdl.registerRewriteFunction("twice", [](PatternRewriter &, ValueRange all) {
      return std::pair(Attribute(), SmallVector<Value>{all[0], all[0]});
    });
    pdl.registerRewriteFunction("finish", [](PatternRewriter &rewriter, Operation *root, Operation *made) {
      rewriter.replaceOp(root, rewriter.create(root->getLoc(), rewriter.getStringAttr("t.a"), made->getResults(),
                                               made->getResultTypes()));
    });
    RewritePatternSet set(std::move(pdl));
    set.add<Rename>(context, "t.b", "t.c", 1);
    // The new `t.a` is told from the old by its operand, which a pattern in C++ must then see.
    struct Stop : RewritePattern {
      Stop(MLIRContext *context) : RewritePattern("t.a", 2, context) {}
      LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const final {
        Operation *made = op->getOperand(0).getDefiningOp();
        if (!made || made->getNumOperands() != 2 || made->hasAttr("note"))
          return failure();
        rewriter.replaceOp(op, made);
        return success();
      }
    };
    set.add<Stop>(context);
    auto module = functionOf(R"(%r = "t.a"(%x) : (i32) -> i32)");
    CHECK(succeeded(applyWith(engine, *module, std::move(set))) && opsOf(*module) == "t.c ");
    results.insert(textOf(*module));
  }
  CHECK(results.size() == 1);
}

static void uniqueConstantsKeepTheirIdentity() {
  for (Engine engine : engines) {
    auto module = parse(R"("t.a"() {k = distinct[0]<>} : () -> ()  "t.a"() {k = distinct[1]<>} : () -> ()
      module { pdl.pattern : benefit(1) { %a = attribute = distinct[0]<>
        %root = operation "t.a" {"k" = %a}  rewrite %root { erase %root } } })");
    auto pdl = cast<ModuleOp>(module->getBody()->back());
    pdl->remove();
    CHECK(succeeded(applyWith(engine, *module, RewritePatternSet(PDLPatternModule(OwningOpRef<ModuleOp>(pdl))))));
    CHECK(opsOf(*module) == "t.a ");
  }
  RewritePatternSet set(context);
  compile(R"(Pattern => replace op<t.a> with op<t.b> {one = attr<"distinct[0]<>">, all = attr<"[distinct[0]<>]">};)")
      .addTo(set);
  auto module = parse(R"("t.a"() : () -> ())");
  CHECK(succeeded(applyWith(Engine::Pdlvm, *module, std::move(set))));
  Operation &made = module->getBody()->front();
  CHECK(made.hasAttr("all") && made.getAttr("one") == cast<ArrayAttr>(made.getAttr("all"))[0]);
}

// The best pattern leads to an op that cannot be made legal, so the conversion must roll it back and take the next.
static void dialectConversionWorks() {
  TypeConverter converter;
  converter.addConversion([](Type) { return IntegerType::get(context, 64); });
  auto cast = [](OpBuilder &builder, Type type, ValueRange inputs, Location location) {
    return make<UnrealizedConversionCastOp>(builder, location, TypeRange(type), inputs).getResult(0);
  };
  converter.addSourceMaterialization(cast);
  converter.addTargetMaterialization(cast);
  ConversionTarget target(*context);
  target.addLegalOp<UnrealizedConversionCastOp>();
  target.setOpAction(OperationName("t.low", context), ConversionTarget::LegalizationAction::Legal);
  target.setOpAction(OperationName("t.high", context), ConversionTarget::LegalizationAction::Illegal);
  target.addDynamicallyLegalOp(OperationName("t.dead_end", context), [](Operation *) { return false; });

  auto lowering = [](StringRef to, int benefit) {
    return ("pdl.pattern : benefit(" + Twine(benefit) + R"() { %x = operand  %t = type
      %root = operation "t.high"(%x : !pdl.value) -> (%t : !pdl.type)
      rewrite %root {
        %wide = apply_native_rewrite "convertValue"(%x : !pdl.value) : !pdl.value
        %type = apply_native_rewrite "convertType"(%t : !pdl.type) : !pdl.type
        %new = operation ")" +
            to + R"("(%wide : !pdl.value) -> (%type : !pdl.type)
        replace %root with %new } })")
        .str();
  };
  std::string pdl = lowering("t.dead_end", 2) + lowering("t.low", 1);
  std::set<std::string> results;
  for (Engine engine : engines) {
    RewritePatternSet set(context);
    if (engine == Engine::Pdlvm)
      pdlvm::Patterns::compile("test.mlir", pdl, context)->addTo(set, PDLConversionConfig(&converter));
    else
      set.add(PDLPatternModule(parse(pdl), PDLConversionConfig(&converter)));
    registerConversionPDLFunctions(set);
    CHECK(engine == Engine::Mlir || succeeded(pdlvm::accelerate(set)));
    auto module = functionOf(R"(%0 = "t.high"(%x) : (i32) -> i32  %r = "t.high"(%0) : (i32) -> i32)");
    CHECK(succeeded(applyPartialConversion(*module, target, std::move(set))));
    CHECK(opsOf(*module) == "builtin.unrealized_conversion_cast t.low t.low builtin.unrealized_conversion_cast ");
    results.insert(textOf(*module));
  }
  CHECK(results.size() == 1);
}

namespace {
struct Log : RewriterBase::Listener {
  void note(StringRef edit, Operation *op) { text += (edit + op->getName().getStringRef() + " ").str(); }
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) final { note("+", op); }
  void notifyOperationModified(Operation *op) final { note("~", op); }
  void notifyOperationReplaced(Operation *op, ValueRange) final { note(">", op); }
  using Listener::notifyOperationReplaced;
  void notifyOperationErased(Operation *op) final { note("-", op); }

  std::string text;
};
} // namespace

static void ourDriverFoldsOnRequestAndTellsItsListener() {
  const char *body = R"(%one = arith.constant 1 : i32  %two = arith.addi %one, %one : i32
    %r = "t.a"(%two) ({ "t.inner"(%x) : (i32) -> () }) : (i32) -> i32)";
  RewritePatternSet set(context);
  compile("Pattern => replace op<t.a>(y: Value) -> (t: Type) with op<t.b>(op<t.keep>(y) -> (t)) -> (t);").addTo(set);
  set.add<Rename>(context, "t.b", "t.c", 1);
  pdlvm::FrozenPatterns frozen = *pdlvm::FrozenPatterns::get(std::move(set));

  Log log;
  pdlvm::GreedyConfig config;
  config.listener = &log;
  bool changed = false;
  auto module = functionOf(body);
  CHECK(succeeded(pdlvm::applyPatternsGreedily(*module, frozen, config, &changed)) && changed);
  CHECK(opsOf(*module) == "arith.constant arith.addi t.keep t.c ");
  CHECK(log.text == "+t.keep +t.b >t.a ~func.return -t.inner -t.a +t.c >t.b ~func.return -t.b ");
  CHECK(succeeded(pdlvm::applyPatternsGreedily(*module, frozen, config, &changed)) && !changed);

  log.text.clear();
  config.fold = true;
  CHECK(succeeded(pdlvm::applyPatternsGreedily(*module, frozen, config, &changed)) && changed);
  CHECK(log.text == "+arith.constant >arith.addi ~t.keep -arith.addi -arith.constant ");
  CHECK(StringRef(textOf(*module)).contains("arith.constant 2 : i32"));

  module = functionOf(body);
  CHECK(succeeded(pdlvm::walkAndApplyPatterns(*module, frozen)));
  CHECK(opsOf(*module) == "arith.constant arith.addi t.keep t.b ");
}

static void errorsAreDiagnosticsAtThePattern() {
  for (Engine engine : {Engine::Accelerated, Engine::Pdlvm}) {
    auto fails = [&](StringRef pdll) {
      RewritePatternSet set(context);
      compile(pdll).addTo(set);
      auto module = functionOf(R"(%r = "t.a"(%x) : (i32) -> i32)");
      return failed(applyWith(engine, *module, std::move(set)));
    };
    CHECK(fails("Constraint odd(x: Value);\nPattern P => erase op<t.a>(_: odd);"));
    CHECK(says("\"test.pdll\":2:") && says("pattern @P calls `odd`, which is not registered"));
    CHECK(fails("\n\nPattern Drop => erase op<t.a>;"));
    CHECK(says("\"test.pdll\":3:1") && says("still has uses") && says("\"input.mlir\":1:"));
    CHECK(fails("Pattern => replace op<t.a>(x: Value) with op<arith.addi>(x, x) {overflowFlags = 1 : i8};"));
    CHECK(says("cannot have `1 : i8` as its attribute `overflowFlags`"));
    CHECK(fails("Pattern => replace op<t.a>(x: Value) with op<arith.nothing>(x);") && says("no such op"));
    CHECK(fails("Pattern { let root = op<t.a>; replace root with root; }") && says("still has uses"));
  }
  RewritePatternSet set{PDLPatternModule(parse(R"(pdl.pattern : benefit(1) {
    %root = operation "t.a"  rewrite %root with "missing" })"))};
  CHECK(failed(pdlvm::accelerate(set)) && says("\"input.mlir\":2:") && set.getPDLPatterns().getModule());
}

namespace {
/// Runs one frozen set on many functions at once, under either driver.
struct Parallel : PassWrapper<Parallel, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Parallel)

  void runOnOperation() final {
    if (failed(engine == Engine::Pdlvm ? pdlvm::applyPatternsGreedily(getOperation(), frozen)
                                       : mlir::applyPatternsGreedily(getOperation(), accelerated)))
      signalPassFailure();
  }

  Engine engine = Engine::Pdlvm;
  pdlvm::FrozenPatterns frozen;
  FrozenRewritePatternSet accelerated;
};
} // namespace

static void manyThreadsShareOneSet() {
  std::string text;
  for (int number = 0; number < 200; ++number)
    text += ("func.func @f" + Twine(number) + "(%x: i32) -> i32 { %c = arith.constant " + Twine(number) +
             R"( : i32  %r = "t.a"(%c) : (i32) -> i32  return %r : i32 })")
                .str();
  for (Engine engine : {Engine::Accelerated, Engine::Pdlvm}) {
    // The first calls wait for each other, so that they surely overlap.
    std::atomic<int> calls = 0;
    pdlvm::Patterns patterns = compile(R"(Constraint meet(a: Attr);
      Pattern { let root = op<t.a>(constant(c: Attr)); meet(c);
        replace root with op<t.b>(constant(c * c + 1)) {all = permute([c, 2], [1, 0]), id = attr<"distinct[0]<>">}; })");
    patterns.registerConstraintFunction("meet", [&](PatternRewriter &, Attribute) {
      for (calls.fetch_add(1, std::memory_order_relaxed); calls.load(std::memory_order_relaxed) < 4;)
        std::this_thread::yield();
      return success();
    });
    RewritePatternSet set(context);
    patterns.addTo(set);
    auto pass = std::make_unique<Parallel>();
    pass->engine = engine;
    if (engine == Engine::Pdlvm)
      pass->frozen = *pdlvm::FrozenPatterns::get(std::move(set));
    else if (succeeded(pdlvm::accelerate(set)))
      pass->accelerated = std::move(set);
    PassManager manager(context);
    manager.addNestedPass<func::FuncOp>(std::move(pass));
    auto module = parse(text);
    CHECK(succeeded(manager.run(*module)));

    int64_t number = 0;
    DenseSet<Attribute> ids;
    module->walk([&](func::ReturnOp end) {
      Operation *made = end.getOperand(0).getDefiningOp();
      auto constant = made->getOperand(0).getDefiningOp<arith::ConstantOp>();
      CHECK(cast<IntegerAttr>(constant.getValue()).getInt() == number * number + 1);
      ids.insert(made->getAttr("id"));
      ++number;
    });
    CHECK(number == 200 && ids.size() == 1);
  }
}

int main() {
  llvm::DefaultThreadPool threads(llvm::hardware_concurrency(4));
  MLIRContext owner(MLIRContext::Threading::DISABLED);
  context = &owner;
  owner.setThreadPool(threads);
  owner.allowUnregisteredDialects();
  owner.loadDialect<arith::ArithDialect, func::FuncDialect, pdl::PDLDialect, pdl_interp::PDLInterpDialect>();
  ScopedDiagnosticHandler handler(context, [](Diagnostic &diagnostic) {
    llvm::raw_string_ostream out(said);
    out << diagnostic.getLocation() << ": " << diagnostic << "\n";
    for (Diagnostic &note : diagnostic.getNotes())
      out << note.getLocation() << ": " << note << "\n";
  });

  theHostKeepsTheRules();
  benefitsKeepTheirOrderAgainstCpp();
  generatedNativesWorkUnchanged();
  registeredNativesWorkUnchanged();
  uniqueConstantsKeepTheirIdentity();
  dialectConversionWorks();
  ourDriverFoldsOnRequestAndTellsItsListener();
  errorsAreDiagnosticsAtThePattern();
  manyThreadsShareOneSet();
  llvm::outs() << failures << " failures\n";
  return failures != 0;
}
