// Runs the user's C++ for the matcher: natives, patterns and folders. The driver hears of their edits through a
// listener.
#include "Session.h"

using namespace mlir;

namespace pdlvm::detail {
namespace {

/// While it lives, it stands between the rewriter and its listener, and tells the matcher of each edit too.
class EditRelay : public RewriterBase::ForwardingListener {
public:
  EditRelay(Host &host, PdlvmCall *call)
      : ForwardingListener(host.rewriter->getListener()), host(host), call(call), usual(host.rewriter->getListener()) {
    // A conversion's rewriter must keep its own listener, and it erases nothing while a pattern runs.
    if (!host.isConverting())
      host.rewriter->setListener(this);
  }
  ~EditRelay() override { host.rewriter->setListener(usual); }

  bool hasErased = false;

private:
  void tell(PdlvmEdit edit, Operation *op) {
    host.hasChanged = true;
    pdlvm_call_notify(call, edit, wrap(op));
  }

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint previous) override {
    tell(previous.isSet() ? PDLVM_EDIT_MODIFIED : PDLVM_EDIT_CREATED, op);
    ForwardingListener::notifyOperationInserted(op, previous);
  }
  void notifyOperationModified(Operation *op) override {
    tell(PDLVM_EDIT_MODIFIED, op);
    ForwardingListener::notifyOperationModified(op);
  }
  void notifyOperationErased(Operation *op) override {
    hasErased = true;
    tell(PDLVM_EDIT_ERASED, op);
    ForwardingListener::notifyOperationErased(op);
  }
  void notifyBlockErased(Block *block) override {
    hasErased = host.hasChanged = true;
    pdlvm_call_notify_block_erased(call, wrap(block));
    ForwardingListener::notifyBlockErased(block);
  }

  Host &host;
  PdlvmCall *call;
  OpBuilder::Listener *usual;
};

class NativeResults : public PDLResultList {
public:
  /// The list keeps pointers into itself, so it has room to spare for a native that gives too much.
  explicit NativeResults(size_t expected) : PDLResultList(expected + 1) {}

  ArrayRef<PDLValue> all() const { return results; }
};

} // namespace

template <typename Handle, typename Range>
static void giveRange(PdlvmCall *call, PdlvmKind kind, Handle *const *PdlvmContent::*field, Range range) {
  SmallVector<Handle *> handles;
  for (auto item : range)
    handles.push_back(wrap(item));
  PdlvmEntity entity = {kind, {}, handles.size()};
  entity.content.*field = handles.data();
  pdlvm_call_give(call, entity);
}

static void giveResult(Host &host, PdlvmCall *call, PDLValue result) {
  PdlvmEntity entity = {};
  void *pointer = const_cast<void *>(result.getAsOpaquePointer());
  switch (result.getKind()) {
  case PDLValue::Kind::Attribute:
    if (!result && !host.absent)
      host.absent = DistinctAttr::create(UnitAttr::get(host.context));
    entity.kind = PDLVM_KIND_ATTR;
    entity.content.attr = result ? static_cast<PdlvmAttr *>(pointer) : wrap(host.absent);
    break;
  case PDLValue::Kind::Operation:
    entity.kind = PDLVM_KIND_OP;
    entity.content.op = static_cast<PdlvmOp *>(pointer);
    break;
  case PDLValue::Kind::Type:
    entity.kind = PDLVM_KIND_TYPE;
    entity.content.type = static_cast<PdlvmType *>(pointer);
    break;
  case PDLValue::Kind::Value:
    entity.kind = PDLVM_KIND_VALUE;
    entity.content.value = static_cast<PdlvmValue *>(pointer);
    break;
  case PDLValue::Kind::TypeRange:
    return giveRange(call, PDLVM_KIND_TYPES, &PdlvmContent::types, result.cast<TypeRange>());
  case PDLValue::Kind::ValueRange:
    return giveRange(call, PDLVM_KIND_VALUES, &PdlvmContent::values, result.cast<ValueRange>());
  }
  pdlvm_call_give(call, entity);
}

bool callConstraint(Host &host, const PDLConstraintFunction &native, PdlvmCall *call, ArrayRef<PdlvmEntity> arguments) {
  // A `PDLValue` points to its range, so these must not grow.
  SmallVector<ValueRange, 8> valueRanges;
  SmallVector<TypeRange, 8> typeRanges;
  valueRanges.reserve(arguments.size());
  typeRanges.reserve(arguments.size());
  SmallVector<PDLValue, 8> values;
  for (const auto &[kind, content, count] : arguments) {
    switch (kind) {
    case PDLVM_KIND_OP:
      values.emplace_back(unwrap(content.op));
      break;
    case PDLVM_KIND_VALUE:
      values.emplace_back(unwrap(content.value));
      break;
    case PDLVM_KIND_TYPE:
      values.emplace_back(unwrap(content.type));
      break;
    case PDLVM_KIND_ATTR:
      values.emplace_back(unwrap(content.attr) == host.absent ? Attribute() : unwrap(content.attr));
      break;
    case PDLVM_KIND_VALUES:
      values.emplace_back(&valueRanges.emplace_back(unwrap(content.values, count)));
      break;
    case PDLVM_KIND_TYPES:
      values.emplace_back(&typeRanges.emplace_back(unwrap(content.types, count)));
      break;
    case PDLVM_KIND_OPS:
      pdlvm_call_fail(call, "a native in MLIR cannot take a range of ops");
      return false;
    }
  }
  NativeResults results(pdlvm_call_result_count(call));
  if (failed(native(*host.rewriter, results, values)))
    return false;
  for (PDLValue result : results.all())
    giveResult(host, call, result);
  return true;
}

bool callRewrite(Host &host, const PDLRewriteFunction &native, PdlvmCall *call, ArrayRef<PdlvmEntity> arguments) {
  PatternRewriter &rewriter = *host.rewriter;
  PdlvmPosition position = pdlvm_call_position(call);
  if (position.before)
    rewriter.setInsertionPoint(unwrap(position.before));
  else if (position.block)
    rewriter.setInsertionPointToEnd(unwrap(position.block));
  else
    rewriter.clearInsertionPoint();

  EditRelay relay(host, call);
  bool hasSucceeded = callConstraint(host, native, call, arguments);
  // As in MLIR, the pattern's further ops go where the native has left off, unless that place may be gone.
  if (Block *block = rewriter.getInsertionBlock(); block && !relay.hasErased) {
    Block::iterator at = rewriter.getInsertionPoint();
    pdlvm_call_set_position(call, {at == block->end() ? nullptr : wrap(&*at), wrap(block)});
  }
  return hasSucceeded;
}

bool callPattern(Host &host, const RewritePattern &pattern, PdlvmCall *call, Operation *op) {
  EditRelay relay(host, call);
  host.rewriter->setInsertionPoint(op);
  if (host.listener)
    host.listener->notifyPatternBegin(pattern, op);
  LogicalResult outcome = pattern.matchAndRewrite(op, *host.rewriter);
  if (host.listener)
    host.listener->notifyPatternEnd(pattern, outcome);
  return succeeded(outcome);
}

bool callFolder(Host &host, PdlvmCall *call, Operation *op) {
  EditRelay relay(host, call);
  host.rewriter->setInsertionPoint(op);
  SmallVector<Value> values;
  if (failed(host.rewriter->tryFold(op, values)))
    return false;
  // A folder that gives no values has changed the op in place.
  if (values.empty())
    host.rewriter->modifyOpInPlace(op, [] {});
  else
    host.rewriter->replaceOp(op, values);
  return true;
}

} // namespace pdlvm::detail
