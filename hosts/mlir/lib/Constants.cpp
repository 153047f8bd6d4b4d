// The host's functions that parse, print and take apart types and attributes.
#include "Host.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace pdlvm::detail {

static constexpr llvm::StringLiteral sectionOpening = " {-#";

OpPrintingFlags exactPrinting() {
  OpPrintingFlags flags;
  flags.elideLargeElementsAttrs(std::numeric_limits<int64_t>::max());
  return flags.printGenericOpForm().enableDebugInfo().useLocalScope().assumeVerified().skipRegions(false);
}

static SmallVector<Attribute> distinctIn(Attribute attr) {
  SmallVector<Attribute> found;
  attr.walk([&](DistinctAttr distinct) { found.push_back(distinct); });
  return found;
}

Attribute UniqueConstants::parse(StringRef text, MLIRContext *context) {
  std::lock_guard<std::mutex> lock(mutex);
  if (Attribute known = parsed.lookup(text))
    return known;

  // `distinct[N]` is one attribute only within one text, so the earlier constants of the same file are read along.
  auto [body, section] = text.rsplit(sectionOpening);
  std::string list = body.str();
  SmallVector<Attribute> earlier;
  for (const auto &entry : parsed) {
    auto [otherBody, otherSection] = entry.getKey().rsplit(sectionOpening);
    if (otherSection == section && otherBody.contains("distinct[")) {
      list += ", " + otherBody.str();
      earlier.push_back(entry.getValue());
    }
  }
  ParserConfig config(context);
  config.attachResourceParser("pdlvm", [](AsmParsedResourceEntry &) { return success(); });
  std::string source = "module attributes {pdlvm.all = [" + list + "]} {}" + (sectionOpening + section).str();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(source, config);
  if (!module)
    return nullptr;

  ArrayRef<Attribute> all = module.get()->getAttrOfType<ArrayAttr>("pdlvm.all").getValue();
  DenseMap<Attribute, Attribute> firstOf;
  for (auto [again, first] : llvm::zip(all.drop_front(), earlier))
    for (auto [copy, original] : llvm::zip(distinctIn(again), distinctIn(first)))
      firstOf[copy] = original;
  return parsed[text] = Attribute(all.front()).replace([&](DistinctAttr distinct) -> std::optional<Attribute> {
    Attribute original = firstOf.lookup(distinct);
    return original ? original : distinct;
  });
}

template <typename Constant>
static auto orRefusal(Constant constant, PdlvmBuffer *error) {
  if (!constant)
    write(error, "MLIR refuses it");
  return wrap(constant);
}

static PdlvmAttr *parseAttr(void *ir, const char *characters, PdlvmBuffer *error) {
  Host &host = hostOf(ir);
  StringRef text = characters;
  if (text.ends_with("#-}"))
    return orRefusal(host.constants.parse(text, host.context), error);
  Attribute attr = parseAttribute(text, host.context);
  Attribute original = attr ? host.constants.originals.lookup(attr) : nullptr;
  return orRefusal(original ? original : attr, error);
}

static PdlvmType *parseTypeText(void *ir, const char *characters, PdlvmBuffer *error) {
  Host &host = hostOf(ir);
  StringRef text = characters;
  if (!text.ends_with("#-}"))
    return orRefusal(parseType(text, host.context), error);
  auto holder = dyn_cast_if_present<TypeAttr>(host.constants.parse(text, host.context));
  return orRefusal(holder ? holder.getValue() : Type(), error);
}

template <typename Handle>
static void printConstant(void *ir, Handle *handle, PdlvmBuffer *out) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  AsmState state(hostOf(ir).context, exactPrinting());
  unwrap(handle).print(stream, state);
  write(out, text);
}

/// The width of an integer type or of `index`, if that is from 1 to 64, and else zero.
static unsigned wordWidth(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  unsigned width = integer ? integer.getWidth() : isa<IndexType>(type) ? IndexType::kInternalStorageBitWidth : 0;
  return width <= 64 ? width : 0;
}

/// The bytes that all elements of a constant of this type take, if MLIR lays them out as pdlvm does, and else zero.
static size_t sizeOfElements(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasStaticShape() || llvm::endianness::native != llvm::endianness::little)
    return 0;
  Type element = shaped.getElementType();
  bool isPlainFloat = isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
                      (isa<FloatType>(element) && element.getIntOrFloatBitWidth() == 8);
  unsigned width = isPlainFloat ? element.getIntOrFloatBitWidth() : wordWidth(element);
  return width % 8 == 0 ? shaped.getNumElements() * (width / 8) : 0;
}

static const uint8_t *readElements(void *, PdlvmAttr *handle, size_t *size) {
  ArrayRef<char> bytes;
  Attribute attr = unwrap(handle);
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attr); dense && !dense.isSplat())
    bytes = dense.getRawData();
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(attr))
    bytes = resource.getData();
  if (bytes.empty() || bytes.size() != sizeOfElements(cast<TypedAttr>(attr).getType()))
    return nullptr;
  *size = bytes.size();
  return reinterpret_cast<const uint8_t *>(bytes.data());
}

void addConstants(PdlvmHost &table) {
  table.parse_type = parseTypeText;
  table.parse_attr = parseAttr;
  table.print_type = printConstant<PdlvmType>;
  table.print_attr = printConstant<PdlvmAttr>;
  table.attr_type = [](void *, PdlvmAttr *attr) {
    auto typed = dyn_cast<TypedAttr>(unwrap(attr));
    return typed ? wrap(typed.getType()) : nullptr;
  };
  table.read_integer = [](void *, PdlvmAttr *attr, uint64_t *bits) -> PdlvmType * {
    auto integer = dyn_cast<IntegerAttr>(unwrap(attr));
    if (!integer || wordWidth(integer.getType()) == 0)
      return nullptr;
    *bits = integer.getValue().getZExtValue();
    return wrap(integer.getType());
  };
  table.make_integer = [](void *, PdlvmType *type, uint64_t bits) {
    unsigned width = wordWidth(unwrap(type));
    return width ? wrap(IntegerAttr::get(unwrap(type), APInt(width, bits))) : nullptr;
  };
  table.read_elements = readElements;
  table.make_elements = [](void *, PdlvmType *type, const uint8_t *bytes, size_t size) -> PdlvmAttr * {
    if (size == 0 || size != sizeOfElements(unwrap(type)))
      return nullptr;
    ArrayRef<char> raw(reinterpret_cast<const char *>(bytes), size);
    return wrap(DenseElementsAttr::getFromRawBuffer(cast<ShapedType>(unwrap(type)), raw));
  };
}

} // namespace pdlvm::detail
