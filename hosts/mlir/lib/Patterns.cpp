// Reads patterns, from a file or from MLIR's own PDL, and reports what pdlvm says as diagnostics.
#include "Session.h"

#include "mlir/IR/BuiltinDialect.h"

using namespace mlir;

namespace pdlvm {
namespace detail {

static void emitMessage(void *user, const PdlvmMessage *message) {
  auto *context = static_cast<MLIRContext *>(user);
  auto placeOf = [&](const PdlvmLine &line) -> std::optional<Location> {
    if (!line.file)
      return std::nullopt;
    return FileLineColLoc::get(context, line.file, line.line, line.column);
  };
  std::optional<Location> inPatterns = placeOf(message->headline), inIr;
  if (message->location)
    inIr = unwrap(message->location);

  // An explanation is about an op, and a fault about a pattern.
  bool explains = message->severity == PDLVM_SEVERITY_MATCH || message->severity == PDLVM_SEVERITY_MISS;
  std::optional<Location> main = explains || !inPatterns ? inIr : inPatterns;
  Location location = main.value_or(UnknownLoc::get(context));
  InFlightDiagnostic diagnostic = explains                                      ? emitRemark(location)
                                  : message->severity == PDLVM_SEVERITY_WARNING ? emitWarning(location)
                                                                                : emitError(location);
  diagnostic << Twine(message->headline.text);
  if (inPatterns && inIr)
    diagnostic.attachNote(explains ? inPatterns : inIr) << (explains ? "in the pattern" : "it matched here");
  for (const PdlvmLine &note : ArrayRef(message->notes, message->note_count))
    diagnostic.attachNote(placeOf(note)) << Twine(*note.text ? note.text : "and here");
}

PdlvmReporter reporterFor(MLIRContext *context) { return {emitMessage, context}; }

namespace {
/// Every context has the builtin dialect, so an extension of that is applied at once.
struct ContextAction : DialectExtension<ContextAction, BuiltinDialect> {
  void apply(MLIRContext *context, BuiltinDialect *) const final { action(context); }

  std::function<void(MLIRContext *)> action;
};
} // namespace

void whenAddedToContext(DialectRegistry &registry, std::function<void(MLIRContext *)> action) {
  // A context ignores an extension whose ID it has seen, so each gets a new one.
  static std::mutex mutex;
  static TypeIDAllocator ids;
  auto extension = std::make_unique<ContextAction>();
  extension->action = std::move(action);
  std::lock_guard<std::mutex> lock(mutex);
  registry.addExtension(ids.allocate(), std::move(extension));
}

void BoundPatterns::loadDialects(MLIRContext *context) const {
  auto load = [](void *user, const char *name) { static_cast<MLIRContext *>(user)->getOrLoadDialect(name); };
  pdlvm_patterns_dialects(compiled(), load, context);
}

static bool isPattern(Operation *op) { return op->getName().getStringRef() == "pdl.pattern"; }

std::shared_ptr<BoundPatterns> BoundPatterns::compile(PDLPatternModule &module) {
  MLIRContext *context = module.getContext();
  OwningOpRef<ModuleOp> copy = module.getModule().clone();
  DenseMap<Attribute, Attribute> originals;
  DenseSet<Attribute> names;
  llvm::StringMap<PDLRewriteFunction> renamed;
  copy->walk([&](Operation *op) {
    // A set may hold one pattern twice, or patterns of one name from several files.
    if (Attribute name = isPattern(op) ? op->getAttr("sym_name") : nullptr; name && !names.insert(name).second)
      op->removeAttr("sym_name");
    // MLIR keeps constraints and rewrites apart, so one name may have two signatures. Bytecode needs two names for
    // that.
    StringRef kind = op->getName().getStringRef();
    auto native =
        kind == "pdl.apply_native_rewrite" || kind == "pdl.rewrite" ? op->getAttrOfType<StringAttr>("name") : nullptr;
    if (native && module.getConstraintFunctions().contains(native) && module.getRewriteFunctions().contains(native)) {
      std::string apart = native.str() + " (rewrite)";
      renamed[apart] = module.getRewriteFunctions().lookup(native);
      op->setAttr("name", StringAttr::get(context, apart));
    }
    Attribute value = kind == "pdl.attribute" ? op->getAttr("value") : nullptr;
    auto findUnique = [](Attribute part) {
      return isa<DistinctAttr, DenseResourceElementsAttr>(part) ? WalkResult::interrupt() : WalkResult::advance();
    };
    if (value && value.walk(findUnique).wasInterrupted()) {
      auto address = reinterpret_cast<uintptr_t>(value.getAsOpaquePointer());
      Attribute standIn = FlatSymbolRefAttr::get(context, "pdlvm.constant." + std::to_string(address));
      originals[standIn] = value;
      op->setAttr("value", standIn);
    }
  });
  std::string text;
  llvm::raw_string_ostream stream(text);
  copy->print(stream, exactPrinting());

  FailureOr<Patterns> patterns = Patterns::compile("<PDL>", text, context);
  if (failed(patterns))
    return nullptr;
  patterns->rewrites = std::move(renamed);
  auto bound = std::make_shared<BoundPatterns>(*patterns, context);
  bound->originals = std::move(originals);
  bound->addNativesOf(module);
  return bound;
}

void BoundPatterns::takeOver(PDLPatternModule &module) {
  configs = module.takeConfigs();
  DenseMap<Operation *, PDLPatternConfigSet *> byOp = module.takeConfigMap();
  if (!byOp.empty()) {
    module.getModule().walk([&](Operation *op) {
      if (isPattern(op))
        configsOfPattern.push_back(byOp.lookup(op));
    });
  }
  // Patterns that are added later may call the same natives.
  module.clear();
  for (const auto &entry : constraints())
    module.registerConstraintFunction(entry.getKey(), PDLConstraintFunction(entry.getValue()));
  for (const auto &entry : rewrites())
    module.registerRewriteFunction(entry.getKey(), PDLRewriteFunction(entry.getValue()));
}

void BoundPatterns::addNativesOf(const PDLPatternModule &module) {
  for (const auto &entry : module.getConstraintFunctions())
    patterns.constraints.try_emplace(entry.getKey(), entry.getValue());
  for (const auto &entry : module.getRewriteFunctions())
    patterns.rewrites.try_emplace(entry.getKey(), entry.getValue());
}

/// A list that ends in null, and points into `strings`.
static std::vector<const char *> listForC(ArrayRef<std::string> strings) {
  std::vector<const char *> list;
  for (const std::string &string : strings)
    list.push_back(string.c_str());
  list.push_back(nullptr);
  return list;
}

} // namespace detail

FailureOr<Patterns> Patterns::adopt(PdlvmPatterns *compiled) {
  if (!compiled)
    return failure();
  Patterns patterns;
  patterns.compiled.reset(compiled, pdlvm_patterns_free);
  return patterns;
}

FailureOr<Patterns> Patterns::open(StringRef path, MLIRContext *context, ArrayRef<std::string> includeFolders) {
  PdlvmReporter reporter = detail::reporterFor(context);
  return adopt(pdlvm_patterns_open(path.str().c_str(), detail::listForC(includeFolders).data(), &reporter));
}

FailureOr<Patterns> Patterns::compile(StringRef name, StringRef text, MLIRContext *context,
                                      ArrayRef<std::string> includeFolders) {
  PdlvmReporter reporter = detail::reporterFor(context);
  return adopt(pdlvm_patterns_compile(name.str().c_str(), text.data(), text.size(),
                                      detail::listForC(includeFolders).data(), &reporter));
}

FailureOr<Patterns> Patterns::load(StringRef bytecode, MLIRContext *context) {
  PdlvmReporter reporter = detail::reporterFor(context);
  return adopt(pdlvm_patterns_load(bytecode.data(), bytecode.size(), &reporter));
}

void Patterns::getDependentDialects(DialectRegistry &registry) const {
  detail::whenAddedToContext(
      registry, [patterns = *this](MLIRContext *context) { (void)detail::BoundPatterns(patterns, context); });
}

} // namespace pdlvm
