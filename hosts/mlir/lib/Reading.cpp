// The host's functions that read ops, values and blocks.
#include "Host.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;

namespace pdlvm::detail {

const Traits &Host::traitsOf(OperationName name) {
  auto [entry, isNew] = traits.try_emplace(name);
  if (isNew) {
    // An op with no definition has segments if their sizes are among its properties.
    entry->second = {name.mightHaveTrait<OpTrait::IsTerminator>(), name.hasTrait<OpTrait::ConstantLike>(),
                     name.mightHaveTrait<OpTrait::AttrSizedOperandSegments>(),
                     name.mightHaveTrait<OpTrait::AttrSizedResultSegments>()};
    if (!name.hasInterface<SymbolOpInterface>() && !name.hasTrait<OpTrait::HasRecursiveMemoryEffects>())
      entry->second.effects = name.getInterface<MemoryEffectOpInterface>();
  }
  return entry->second;
}

static Operation *producerOf(Value value) {
  auto result = dyn_cast_if_present<OpResult>(value);
  return result ? result.getOwner() : nullptr;
}

static void readOp(void *, PdlvmOp *handle, PdlvmOpInfo *info) {
  Operation *op = unwrap(handle);
  Block *block = op->getBlock();
  Block::iterator next = std::next(op->getIterator());
  *info = {wrap(op->getName()),  wrap(block),         block && next != block->end() ? wrap(&*next) : nullptr,
           op->getNumOperands(), op->getNumResults(), op->getNumRegions()};
}

/// MLIR reads an op's location to find its context, which it does for every attribute, and a rewrite fuses locations.
static void prefetchLocation(Operation *op) { LLVM_PREFETCH(op->getLoc().getAsOpaquePointer(), 0, 3); }

static bool readFirstProducers(void *, PdlvmOp *handle, PdlvmOpName **names) {
  MutableArrayRef<OpOperand> operands = unwrap(handle)->getOpOperands();
  Value values[2];
  prefetchLocation(unwrap(handle));
  for (size_t position = 0; position < 2 && position < operands.size(); ++position) {
    values[position] = operands[position].get();
    if (Operation *producer = producerOf(values[position])) {
      names[position] = wrap(producer->getName());
      prefetchLocation(producer);
    }
  }
  return values[0] == values[1];
}

static PdlvmOp *nextUser(void *, PdlvmValue *value, void **cursor) {
  Value::use_iterator use =
      *cursor ? std::next(Value::use_iterator(static_cast<OpOperand *>(*cursor))) : unwrap(value).use_begin();
  *cursor = use.getOperand();
  return *cursor ? wrap(use->getOwner()) : nullptr;
}

static const int32_t *readSegmentSizes(void *ir, PdlvmOp *handle, bool ofResults, size_t *count) {
  Operation *op = unwrap(handle);
  const Traits &traits = hostOf(ir).traitsOf(op->getName());
  if (!(ofResults ? traits.hasResultSegments : traits.hasOperandSegments))
    return nullptr;
  StringRef name = ofResults ? "resultSegmentSizes" : "operandSegmentSizes";
  Attribute found = op->isRegistered() ? op->getAttr(name) : op->getInherentAttr(name).value_or(nullptr);
  auto sizes = dyn_cast_if_present<DenseI32ArrayAttr>(found);
  *count = sizes ? sizes.size() : 0;
  return sizes ? sizes.asArrayRef().data() : nullptr;
}

static PdlvmBlock *nextBlock(void *, PdlvmOp *op, size_t position, PdlvmBlock *previous) {
  if (previous)
    return wrap(unwrap(previous)->getNextNode());
  MutableArrayRef<Region> regions = unwrap(op)->getRegions();
  return position < regions.size() && !regions[position].empty() ? wrap(&regions[position].front()) : nullptr;
}

static void readBlock(void *, PdlvmBlock *handle, PdlvmBlockInfo *info) {
  Block *block = unwrap(handle);
  info->op = wrap(block->getParentOp());
  if (!block->empty()) {
    info->first = wrap(&block->front());
    info->last = wrap(&block->back());
  }
}

static bool mayBeTerminator(void *ir, PdlvmOp *op) {
  return hostOf(ir).traitsOf(unwrap(op)->getName()).mayBeTerminator;
}

static bool isRemovable(void *ir, PdlvmOp *handle) {
  Operation *op = unwrap(handle);
  const Traits &traits = hostOf(ir).traitsOf(op->getName());
  if (traits.mayBeTerminator)
    return false;
  if (traits.effects) {
    SmallVector<MemoryEffects::EffectInstance, 1> effects;
    traits.effects->getEffects(traits.effects, op, effects);
    if (effects.empty())
      return true;
  }
  return wouldOpBeTriviallyDead(op);
}

void addReading(PdlvmHost &table) {
  table.resolve_op_name = [](void *ir, const char *text) {
    return *text ? wrap(OperationName(text, hostOf(ir).context)) : nullptr;
  };
  table.resolve_attr_name = [](void *ir, const char *text) {
    return *text ? wrapName(StringAttr::get(hostOf(ir).context, text)) : nullptr;
  };
  table.print_op_name = [](void *, PdlvmOpName *name, PdlvmBuffer *out) { write(out, unwrap(name).getStringRef()); };
  table.read_op = readOp;
  table.first_producers = readFirstProducers;
  table.operand = [](void *, PdlvmOp *op, size_t position) {
    MutableArrayRef<OpOperand> operands = unwrap(op)->getOpOperands();
    return position < operands.size() ? wrap(operands[position].get()) : nullptr;
  };
  table.result = [](void *, PdlvmOp *op, size_t position) {
    return position < unwrap(op)->getNumResults() ? wrap(unwrap(op)->getResult(position)) : nullptr;
  };
  table.attr = [](void *, PdlvmOp *op, PdlvmAttrName *name) { return wrap(unwrap(op)->getAttr(unwrap(name))); };
  table.segment_sizes = readSegmentSizes;
  table.location = [](void *, PdlvmOp *op) { return wrapLocation(unwrap(op)->getLoc()); };
  table.read_value = [](void *, PdlvmValue *value) {
    return PdlvmValueInfo{wrap(unwrap(value).getType()), wrap(producerOf(unwrap(value)))};
  };
  table.next_user = nextUser;

  table.next_block = nextBlock;
  table.read_block = readBlock;
  table.successor = [](void *, PdlvmOp *op, size_t position) {
    return position < unwrap(op)->getNumSuccessors() ? wrap(unwrap(op)->getSuccessor(position)) : nullptr;
  };
  table.argument = [](void *, PdlvmBlock *block, size_t position) {
    return position < unwrap(block)->getNumArguments() ? wrap(unwrap(block)->getArgument(position)) : nullptr;
  };
  table.argument_block = [](void *, PdlvmValue *value) {
    auto argument = dyn_cast<BlockArgument>(unwrap(value));
    return argument ? wrap(argument.getOwner()) : nullptr;
  };

  table.may_be_terminator = mayBeTerminator;
  table.is_removable = isRemovable;
  table.is_standalone = [](void *ir, PdlvmOp *op) {
    return unwrap(op)->hasTrait<OpTrait::IsIsolatedFromAbove>() && !isRemovable(ir, op);
  };
  table.is_pure = [](void *ir, PdlvmOp *op) { return !mayBeTerminator(ir, op) && isPure(unwrap(op)); };
  table.is_before = [](void *, PdlvmOp *first, PdlvmOp *second) {
    return unwrap(first)->isBeforeInBlock(unwrap(second));
  };
  table.constant = [](void *ir, PdlvmOp *op) {
    Attribute value;
    if (hostOf(ir).traitsOf(unwrap(op)->getName()).isConstantLike)
      matchPattern(unwrap(op), m_Constant(&value));
    return wrap(value);
  };
}

} // namespace pdlvm::detail
