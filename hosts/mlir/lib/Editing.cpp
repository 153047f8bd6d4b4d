// The host's functions that change the IR. Each refuses what would crash MLIR, and tells the rewriter's listener.
#include "Host.h"

#include "mlir/IR/Dialect.h"

#include <map>

using namespace mlir;

namespace pdlvm::detail {

/// Writes why an edit is refused, and converts to what says so.
template <typename Result = bool>
static Result refuse(PdlvmBuffer *error, const Twine &reason) {
  write(error, reason);
  return {};
}

static std::string quoted(OperationName name) { return ("`" + name.getStringRef() + "`").str(); }

static unsigned leastOperands(OperationName name) {
  using namespace OpTrait;
  if (name.hasTrait<NOperands<3>::Impl>() || name.hasTrait<AtLeastNOperands<3>::Impl>())
    return 3;
  if (name.hasTrait<NOperands<2>::Impl>() || name.hasTrait<AtLeastNOperands<2>::Impl>())
    return 2;
  return name.hasTrait<OneOperand>() || name.hasTrait<AtLeastNOperands<1>::Impl>();
}

static bool prepareTemplate(void *ir, PdlvmTemplate *given, PdlvmBuffer *error) {
  Host &host = hostOf(ir);
  OperationName name = unwrap(given->name);
  Recipe recipe;
  NamedAttrList defaults;
  if (name.isRegistered()) {
    name.populateDefaultAttrs(defaults);
    recipe.inference = name.getInterface<InferTypeOpInterface>();
    recipe.leastOperands = leastOperands(name);
    recipe.hasTypeOfOperands = recipe.leastOperands > 0 && name.hasTrait<OpTrait::SameOperandsAndResultType>() &&
                               name.hasTrait<OpTrait::OneResult>();
  } else if (Dialect *dialect = name.getDialect(); dialect && !dialect->allowsUnknownOperations()) {
    return refuse(error, "its dialect has no such op");
  } else if (!dialect && !host.context->allowsUnregisteredDialects()) {
    return refuse(error, "its dialect is not registered with the context");
  }
  recipe.defaults = defaults.getDictionary(host.context);
  for (StringAttr attrName : unwrap(given->attr_names, given->attr_count))
    recipe.isProperty.push_back(name.getOpPropertyByteSize() > 0 &&
                                llvm::is_contained(name.getAttributeNames(), attrName));
  if (llvm::is_contained(recipe.isProperty, false)) {
    std::map<StringRef, Recipe::Entry> byName;
    for (NamedAttribute attr : recipe.defaults)
      byName[attr.getName()] = {attr.getName(), std::nullopt, attr.getValue()};
    for (auto [position, attrName] : llvm::enumerate(unwrap(given->attr_names, given->attr_count)))
      if (!recipe.isProperty[position])
        byName[attrName] = {attrName, position, recipe.defaults.get(attrName)};
    llvm::append_range(recipe.entries, llvm::make_second_range(byName));
  }
  given->infers_types = recipe.inference;
  given->prepared = new (host.recipes.Allocate()) Recipe(std::move(recipe));
  return true;
}

/// MLIR drops an inherent attribute of the wrong class without a word.
static bool setProperty(Operation *op, StringAttr name, Attribute value, PdlvmBuffer *error) {
  op->setInherentAttr(name, value);
  if (op->getInherentAttr(name) == value)
    return true;
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return refuse(error,
                quoted(op->getName()) + " cannot have `" + text + "` as its attribute `" + name.getValue() + "`");
}

static DictionaryAttr dictionaryOf(Host &host, ArrayRef<NamedAttribute> sorted) {
  if (sorted.size() != 1)
    return DictionaryAttr::getWithSorted(host.context, sorted);
  DictionaryAttr &known = host.dictionaries[sorted.front()];
  return known ? known : known = DictionaryAttr::getWithSorted(host.context, sorted);
}

/// An op that is in no block yet, or null.
static Operation *build(Host &host, const PdlvmNewOp &parts, TypeRange types, PdlvmBuffer *error) {
  const PdlvmTemplate &given = *parts.op_template;
  const Recipe &recipe = *static_cast<const Recipe *>(given.prepared);
  ArrayRef<StringAttr> names = unwrap(given.attr_names, given.attr_count);
  ArrayRef<Attribute> attrs = unwrap(parts.attrs, given.attr_count);

  DictionaryAttr dictionary = recipe.defaults;
  if (!recipe.entries.empty()) {
    SmallVector<NamedAttribute, 4> entries;
    for (const Recipe::Entry &entry : recipe.entries) {
      bool isGiven = entry.position && attrs[*entry.position] != host.absent;
      if (Attribute value = isGiven ? attrs[*entry.position] : entry.fallback)
        entries.emplace_back(entry.name, value);
    }
    dictionary = dictionaryOf(host, entries);
  }
  Operation *op = Operation::create(unwrap(parts.location), unwrap(given.name), types,
                                    unwrap(parts.operands, parts.operand_count), dictionary, /*properties=*/nullptr,
                                    unwrap(parts.successors, parts.successor_count), parts.region_count);
  for (auto [name, attr, isProperty] : llvm::zip_equal(names, attrs, recipe.isProperty)) {
    if (isProperty && attr != host.absent && !setProperty(op, name, attr, error)) {
      op->erase();
      return nullptr;
    }
  }
  return op;
}

static bool inferTypes(Host &host, const PdlvmNewOp &parts, SmallVectorImpl<Type> &types, PdlvmBuffer *error) {
  const Recipe &recipe = *static_cast<const Recipe *>(parts.op_template->prepared);
  if (parts.operand_count < recipe.leastOperands)
    return refuse(error, "it has too few operands for its result types to be inferred");
  if (recipe.hasTypeOfOperands) {
    types.push_back(unwrap(parts.operands[0]).getType());
    return true;
  }
  // Inference reads the op's properties, which only an op can hold.
  OwningOpRef<Operation *> draft = build(host, parts, {}, error);
  if (!draft)
    return false;
  return succeeded(recipe.inference->inferReturnTypes(host.context, draft->getLoc(), draft->getOperands(),
                                                      draft->getAttrDictionary(), draft->getPropertiesStorage(),
                                                      draft->getRegions(), types)) ||
         refuse(error, "its result types cannot be inferred");
}

static PdlvmOp *createOp(void *ir, const PdlvmNewOp *parts, PdlvmBuffer *error) {
  Host &host = hostOf(ir);
  Operation *anchor = unwrap(parts->before);
  if (anchor && (!anchor->getBlock() || anchor == host.root))
    return refuse<PdlvmOp *>(error, "nothing can go before the top-level op");
  if (parts->successor_count > 0 && !host.traitsOf(unwrap(parts->op_template->name)).mayBeTerminator)
    return refuse<PdlvmOp *>(error, "it is no terminator, and so cannot have successors");
  SmallVector<Type, 2> inferred;
  if (!parts->result_types && !inferTypes(host, *parts, inferred, error))
    return nullptr;
  ArrayRef<Type> types = parts->result_types ? unwrap(parts->result_types, parts->result_count) : inferred;
  Operation *op = build(host, *parts, types, error);
  if (!op)
    return nullptr;
  if (anchor)
    host.rewriter->setInsertionPoint(anchor);
  else
    host.rewriter->setInsertionPointToEnd(unwrap(parts->block));
  return wrap(host.rewriter->insert(op));
}

static PdlvmLocation *fuseLocations(void *ir, PdlvmOp *const *ops, size_t count) {
  SmallVector<Location, 8> locations;
  bool arePlain = count > 0;
  for (Operation *op : unwrap(ops, count)) {
    arePlain = arePlain && !isa<FusedLoc, UnknownLoc>(op->getLoc());
    if (!arePlain || !llvm::is_contained(locations, op->getLoc()))
      locations.push_back(op->getLoc());
  }
  // These need no flattening, which is much of the general way's time.
  if (arePlain)
    return wrapLocation(locations.size() == 1 ? locations.front()
                                              : Location(FusedLoc::get(hostOf(ir).context, locations, Attribute())));
  return wrapLocation(FusedLoc::get(hostOf(ir).context, locations));
}

/// An op outside `holder` that uses one of `values`, or null.
static Operation *findUserOutside(Operation *holder, ValueRange values) {
  for (Value value : values)
    for (Operation *user : value.getUsers())
      if (!holder->isAncestor(user))
        return user;
  return nullptr;
}

/// Whether erasing `op` leaves no other op with a missing operand. Its own results count only `withResults`.
static bool checkErasable(Host &host, Operation *op, bool withResults, PdlvmBuffer *error) {
  if (!op->getBlock() || (host.root && op->getNumRegions() > 0 && op->isAncestor(host.root)))
    return refuse(error, "the top-level op cannot be erased");
  if (host.isConverting())
    return true;
  Operation *user = withResults && !op->use_empty() ? findUserOutside(op, op->getResults()) : nullptr;
  if (op->getNumRegions() > 0) {
    op->walk([&](Block *block) {
      user = user ? user : findUserOutside(op, block->getArguments());
      for (Operation &nested : *block)
        user = user ? user : findUserOutside(op, nested.getResults());
    });
  }
  return !user ||
         refuse(error, quoted(op->getName()) + " is erased but still has uses, such as by " + quoted(user->getName()));
}

/// Under MLIR's drivers, whose rewriter erases nested ops in its own order.
static bool eraseThroughRewriter(void *ir, PdlvmOp *op, PdlvmBuffer *error) {
  if (!checkErasable(hostOf(ir), unwrap(op), /*withResults=*/true, error))
    return false;
  hostOf(ir).rewriter->eraseOp(unwrap(op));
  return true;
}

static bool replaceThroughRewriter(void *ir, PdlvmOp *handle, PdlvmValue *const *handles, PdlvmBuffer *error) {
  Host &host = hostOf(ir);
  Operation *op = unwrap(handle);
  ArrayRef<Value> values = unwrap(handles, op->getNumResults());
  for (auto [result, value] : llvm::zip_equal(op->getResults(), values)) {
    Operation *definer =
        isa<OpResult>(value) ? value.getDefiningOp() : cast<BlockArgument>(value).getOwner()->getParentOp();
    bool goesWithOp = definer == op || (op->getNumRegions() > 0 && definer && op->isAncestor(definer));
    if (goesWithOp && !result.use_empty())
      return refuse(error, quoted(op->getName()) + " is replaced with a value of its own, and so still has uses");
  }
  if (!checkErasable(host, op, /*withResults=*/false, error))
    return false;
  host.rewriter->replaceOp(op, values);
  return true;
}

/// Under pdlvm's driver, for each op that is nested in one to be erased. The listener hears of it while it is still
/// whole.
static void dropOperands(void *ir, PdlvmOp *handle) {
  if (RewriterBase::Listener *listener = hostOf(ir).listener)
    listener->notifyOperationErased(unwrap(handle));
  for (OpOperand &operand : unwrap(handle)->getOpOperands())
    operand.drop();
}

static bool eraseDirectly(void *ir, PdlvmOp *handle, PdlvmBuffer *error) {
  Host &host = hostOf(ir);
  Operation *op = unwrap(handle);
  if (!checkErasable(host, op, /*withResults=*/false, error))
    return false;
  if (host.listener) {
    op->walk([&](Block *block) { host.listener->notifyBlockErased(block); });
    host.listener->notifyOperationErased(op);
  }
  // In a graph region an op may use its own results.
  if (!op->use_empty())
    op->dropAllUses();
  op->erase();
  host.hasChanged = true;
  return true;
}

static void eraseBlocks(void *ir, PdlvmBlock *const *blocks, size_t count) {
  for (Block *block : unwrap(blocks, count)) {
    block->dropAllDefinedValueUses();
    hostOf(ir).rewriter->eraseBlock(block);
  }
  hostOf(ir).hasChanged = true;
}

static PdlvmBlock *addBlock(void *ir, PdlvmOp *op, size_t position, PdlvmType *const *types, size_t count,
                            PdlvmLocation *location) {
  Region &region = unwrap(op)->getRegion(position);
  SmallVector<Location> locations(count, unwrap(location));
  return wrap(hostOf(ir).rewriter->createBlock(&region, region.end(), unwrap(types, count), locations));
}

/// An op's number of regions is fixed when it is created, so this makes a copy.
static PdlvmOp *addRegions(void *ir, PdlvmOp *handle, size_t count) {
  PatternRewriter &rewriter = *hostOf(ir).rewriter;
  Operation *op = unwrap(handle);
  Operation *copy =
      Operation::create(op->getLoc(), op->getName(), op->getResultTypes(), op->getOperands(),
                        op->getRawDictionaryAttrs(), op->getPropertiesStorage(), op->getSuccessors(), count);
  rewriter.setInsertionPoint(op);
  rewriter.insert(copy);
  for (auto [from, to] : llvm::zip(op->getRegions(), copy->getRegions()))
    rewriter.inlineRegionBefore(from, to, to.end());
  return wrap(copy);
}

/// The properties of an op with no definition, which are one attribute.
static DictionaryAttr looseProperties(Operation *op) {
  return op->isRegistered() ? nullptr : dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
}

static bool copyAttrs(void *ir, PdlvmOp *fromHandle, PdlvmOp *toHandle, PdlvmBuffer *error) {
  Operation *from = unwrap(fromHandle), *to = unwrap(toHandle);
  OwningOpRef<Operation *> plain = Operation::create(OperationState(to->getLoc(), to->getName()));
  NamedAttrList attrs(from->getAttrDictionary()), properties(looseProperties(to));
  DictionaryAttr theirProperties = looseProperties(from);
  for (NamedAttribute property : theirProperties ? theirProperties.getValue() : ArrayRef<NamedAttribute>())
    attrs.set(property.getName(), property.getValue());

  bool fits = true;
  hostOf(ir).rewriter->modifyOpInPlace(to, [&] {
    for (NamedAttribute attr : attrs) {
      StringAttr name = attr.getName();
      if (Attribute own = to->getAttr(name); own && own != plain->getAttr(name))
        continue;
      if (to->isRegistered() && to->getPropertiesStorage() && to->getInherentAttr(name))
        fits = fits && setProperty(to, name, attr.getValue(), error);
      else if (!to->isRegistered() && theirProperties && theirProperties.contains(name))
        properties.set(name, attr.getValue());
      else
        to->setDiscardableAttr(name, attr.getValue());
    }
    if (!properties.empty())
      (void)to->setPropertiesFromAttribute(properties.getDictionary(to->getContext()), [&] { return to->emitError(); });
  });
  return fits;
}

void addEditing(PdlvmHost &table, Driver driver) {
  table.prepare_template = prepareTemplate;
  table.create_op = createOp;
  table.fuse_locations = fuseLocations;
  table.replace_uses = [](void *ir, PdlvmValue *from, PdlvmValue *to) {
    hostOf(ir).rewriter->replaceAllUsesWith(unwrap(from), unwrap(to));
  };
  table.add_block = addBlock;
  table.add_regions = addRegions;
  table.move_op = [](void *ir, PdlvmOp *op, PdlvmOp *anchor) {
    hostOf(ir).rewriter->moveOpBefore(unwrap(op), unwrap(anchor));
  };
  table.move_blocks = [](void *ir, PdlvmOp *from, size_t source, PdlvmOp *to, size_t target) {
    Region &destination = unwrap(to)->getRegion(target);
    hostOf(ir).rewriter->inlineRegionBefore(unwrap(from)->getRegion(source), destination, destination.end());
  };
  table.copy_attrs = copyAttrs;
  if (driver == Driver::Mlir) {
    table.erase_op = eraseThroughRewriter;
    table.replace_op = replaceThroughRewriter;
  } else {
    table.erase_op = eraseDirectly;
    table.drop_operands = dropOperands;
    table.erase_blocks = eraseBlocks;
  }
}

} // namespace pdlvm::detail
