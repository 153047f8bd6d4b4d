//! Makes [`pdlvm_ir::Module`] a host.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use pdlvm_ir::{
    Attr, Block, Location, Module, Name, Op, OpName, OpTemplate, OpTraits, Region, Retyping, Type, TypeKind, Typed,
    Value,
};

use super::{CastIr, Counts, EditIr, InsertPoint, NewOp, ReadIr, TypeChange, TypedPart, WalkIr, results};
use crate::error::HostError;

/// Implements trait methods by the module's own of the same name.
macro_rules! forward {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name(&self, $($parameter: $type),*) -> $result {
            Module::$name(self, $($parameter),*)
        }
    )*};
}

impl ReadIr for Module {
    type Op = Op;
    type Value = Value;
    type Type = Type;
    type Attr = Attr;
    type OpName = OpName;
    type AttrName = Name;

    forward! {
        fn op_name(op: Op) -> OpName;
        fn operand_count(op: Op) -> usize;
        fn operand(op: Op, position: usize) -> Option<Value>;
        fn operands(op: Op) -> impl Iterator<Item = Value>;
        fn result_count(op: Op) -> usize;
        fn result(op: Op, position: usize) -> Option<Value>;
        fn attr(op: Op, name: Name) -> Option<Attr>;
        fn defining_op(value: Value) -> Option<Op>;
        fn value_type(value: Value) -> Type;
        fn users(value: Value) -> impl Iterator<Item = Op>;
        fn operand_segments(op: Op) -> Option<impl Iterator<Item = Range<usize>>>;
        fn result_segments(op: Op) -> Option<impl Iterator<Item = Range<usize>>>;
    }

    fn resolve_op_name(&mut self, text: &str) -> Option<OpName> {
        Some(self.context_mut().op_name(text))
    }

    fn resolve_attr_name(&mut self, text: &str) -> Option<Name> {
        Some(self.context_mut().name(text))
    }

    fn resolve_type(&mut self, text: &str) -> Result<Type, HostError> {
        let text = self.import_constant(text).map_err(HostError::new)?;
        self.context_mut().parse_type(&text).map_err(|error| HostError::new(error.message()))
    }

    fn resolve_attr(&mut self, text: &str) -> Result<Attr, HostError> {
        let text = self.import_constant(text).map_err(HostError::new)?;
        self.context_mut().parse_attr(&text).map_err(|error| HostError::new(error.message()))
    }

    fn spell_op_name(&self, name: OpName) -> String {
        self.context().op_name_text(name).to_owned()
    }

    #[inline]
    fn definer(&self, value: Value) -> (Option<Op>, Option<(OpName, Counts)>) {
        let (op, name, operands, results) = Module::definer(self, value);
        (op, Some((name, Counts::new(operands as usize, results as usize))))
    }

    #[inline(always)]
    fn first_producers(&self, op: Op) -> Option<([usize; 2], bool)> {
        let (names, are_same) = Module::first_producers(self, op);
        Some((names.map(OpName::index), are_same))
    }

    #[inline]
    fn attr_type(&self, attr: Attr) -> Option<Type> {
        self.context().attr_type(attr)
    }

    #[inline]
    fn identity(&self) -> u64 {
        self.context().id()
    }

    #[inline]
    fn op_index(op: Op) -> Option<usize> {
        Some(op.index())
    }

    #[inline]
    fn op_name_index(name: OpName) -> Option<usize> {
        Some(name.index())
    }

    #[inline]
    fn type_index(ty: Type) -> Option<usize> {
        Some(ty.index())
    }

    #[inline]
    fn attr_index(attr: Attr) -> Option<usize> {
        Some(attr.index())
    }
}

impl WalkIr for Module {
    type Block = Block;

    forward! {
        fn first_op(block: Block) -> Option<Op>;
        fn next_op(op: Op) -> Option<Op>;
        fn parent_block(op: Op) -> Option<Block>;
        fn block_op(block: Block) -> Option<Op>;
        fn is_removable(op: Op) -> bool;
        fn is_standalone(op: Op) -> bool;
        fn read_ahead(op: Op) -> ();
        fn is_mergeable(op: Op) -> bool;
        fn is_commutative(op: Op) -> bool;
        fn is_isolated(op: Op) -> bool;
    }

    #[inline]
    fn region_count(&self, op: Op) -> usize {
        self.regions(op).len()
    }

    #[inline]
    fn blocks(&self, op: Op, region: usize) -> impl Iterator<Item = Block> {
        Module::blocks(self, self.regions(op)[region]).iter().copied()
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.last_op(block).map_or(&[][..], |last| Module::successors(self, last)).iter().copied()
    }

    fn arguments(&self, block: Block) -> impl Iterator<Item = Value> {
        Module::arguments(self, block).iter().copied()
    }

    fn supports_regions(&self) -> bool {
        true
    }

    fn op_successors(&self, op: Op) -> impl Iterator<Item = Block> {
        Module::successors(self, op).iter().copied()
    }

    fn argument_block(&self, value: Value) -> Option<Block> {
        self.defining_block(value).filter(|_| self.defining_op(value).is_none())
    }

    fn may_be_terminator(&self, op: Op) -> bool {
        let traits = self.context().op_traits(self.op_name(op));
        traits.contains(OpTraits::TERMINATOR) || !traits.contains(OpTraits::DEFINED)
    }

    #[inline]
    fn have_same_attrs(&self, first: Op, second: Op) -> bool {
        self.properties(first) == self.properties(second) && self.attributes(first) == self.attributes(second)
    }

    #[inline]
    fn hash_attrs(&self, op: Op, hasher: &mut impl Hasher) {
        (self.properties(op), self.attributes(op)).hash(hasher);
    }

    #[inline]
    fn is_constant_like(&self, op: Op) -> bool {
        self.context().op_traits(self.op_name(op)).contains(OpTraits::CONSTANT_LIKE)
    }

    fn dominator_tree(&self, op: Op, region: usize) -> Vec<(Block, usize)> {
        Module::dominator_tree(self, self.regions(op)[region])
    }
}

impl EditIr for Module {
    type Template = OpTemplate;
    type Location = Location;

    forward! {
        fn location(op: Op) -> Location;
    }

    fn template(&mut self, name: &str, attr_names: &[&str]) -> Result<OpTemplate, HostError> {
        if name.is_empty() || name.contains('\0') || attr_names.contains(&"") {
            return Err(HostError::new("the names of an op and of its attributes cannot be empty"));
        }
        let context = self.context_mut();
        let attr_names: Vec<Name> = attr_names.iter().map(|text| context.name(text)).collect();
        let name = context.op_name(name);
        Ok(context.op_template(name, &attr_names))
    }

    #[inline]
    fn create_op(&mut self, new: &NewOp<'_, Self>) -> Result<Op, HostError> {
        let mut parts = pdlvm_ir::NewOp::new(new.template.name());
        (parts.properties, parts.attributes) =
            self.context_mut().fill_template(new.template, new.attrs).map_err(HostError::new)?;
        (parts.operands, parts.location) = (new.operands, *new.location);
        let inferred;
        parts.result_types = match new.result_types {
            Some(types) => types,
            None => {
                inferred =
                    self.infer_result_types(parts.name, parts.operands, parts.properties).map_err(HostError::new)?;
                &inferred
            }
        };
        if !self.has_room_for_op(parts.operands.len(), parts.result_types.len()) {
            return Err(HostError::new("the module is full"));
        }
        let regions: Vec<Region>;
        if new.regions > 0 {
            regions = (0..new.regions).map(|_| self.create_region()).collect();
            parts.regions = &regions;
        }
        parts.successors = new.successors;
        let implied = self.fill_in_implied_parts(&mut parts).map_err(HostError::new)?;
        parts.regions = implied.as_ref().map_or(parts.regions, std::slice::from_ref);
        match new.at {
            InsertPoint::Before(anchor) => self
                .create_op_before(&parts, anchor)
                .ok_or_else(|| HostError::new("nothing can go before the top-level op")),
            InsertPoint::End(block) => Ok(self.create_op_at_end(&parts, block)),
        }
    }

    #[inline]
    fn replace_uses(&mut self, from: Value, to: Value) {
        Module::replace_uses(self, from, to);
    }

    #[inline]
    fn erase_op(&mut self, op: Op) -> Result<(), HostError> {
        if op == self.root() {
            return Err(HostError::new("the top-level op cannot be erased"));
        }
        Module::erase_op(self, op).map_err(HostError::new)
    }

    #[inline]
    fn fuse_locations(&mut self, matched: &[Op]) -> Location {
        Module::fuse_locations(self, matched)
    }

    #[inline]
    fn infers_types(&self, template: &OpTemplate) -> bool {
        self.context().op_traits(template.name()).contains(OpTraits::INFERS_TYPES)
    }

    fn drop_operands(&mut self, op: Op) {
        self.set_operands(op, &[]);
    }

    fn erase_blocks(&mut self, blocks: &[Block]) -> bool {
        Module::erase_blocks(self, blocks).is_ok()
    }

    fn add_block(&mut self, op: Op, region: usize, types: &[Type], location: &Location) -> Result<Block, HostError> {
        if !self.has_room_for_op(0, types.len()) {
            return Err(HostError::new("the module is full"));
        }
        let block = self.create_block();
        self.append_block(self.regions(op)[region], block);
        types.iter().for_each(|&ty| _ = self.append_argument(block, ty, *location));
        Ok(block)
    }

    fn move_op(&mut self, op: Op, anchor: Op) -> Result<(), HostError> {
        self.detach_op(op);
        self.insert_before(op, anchor);
        Ok(())
    }

    fn move_blocks(&mut self, (from, source): (Op, usize), (to, target): (Op, usize)) -> Result<(), HostError> {
        if target >= self.regions(to).len().max(u8::MAX.into()) {
            return Err(HostError::new(format!("`{}` has no region {target}", self.op_name_text(to))));
        }
        while self.regions(to).len() <= target {
            let region = self.create_region();
            self.append_region(to, region);
        }
        Module::move_blocks(self, self.regions(from)[source], self.regions(to)[target]);
        Ok(())
    }
}

const CAST: &str = "builtin.unrealized_conversion_cast";

impl CastIr for Module {
    fn create_cast(&mut self, value: Value, ty: Type) -> Result<Op, HostError> {
        let block = self.defining_block(value).ok_or_else(|| HostError::new("no block has a place for the cast"))?;
        if !self.has_room_for_op(1, 1) {
            return Err(HostError::new("the module is full"));
        }
        let next = self.defining_op(value).map_or(self.first_op(block), |definition| self.next_op(definition));
        let (operands, result_types) = ([value], [ty]);
        let mut parts = pdlvm_ir::NewOp::new(self.context_mut().op_name(CAST));
        (parts.operands, parts.result_types, parts.location) = (&operands, &result_types, self.value_location(value));
        let cast = Module::create_op(self, &parts);
        match next {
            Some(next) => self.insert_before(cast, next),
            None => self.append_op(block, cast),
        }
        Ok(cast)
    }

    fn is_cast(&self, op: Op) -> bool {
        self.op_name_text(op) == CAST
    }

    fn spell_type(&self, ty: Type) -> String {
        self.context().type_text(ty)
    }

    fn inner_types(&self, ty: Type) -> Vec<Type> {
        match self.context().type_kind(ty) {
            TypeKind::Complex(part) => vec![*part],
            TypeKind::Tuple(items) => items.to_vec(),
            TypeKind::Function { inputs, results } => [&inputs[..], results].concat(),
            _ => Vec::from_iter(Some(self.context().element_type(ty)).filter(|&element| element != ty)),
        }
    }

    fn signature_changes(
        &mut self,
        root: Op,
        new_ops: &[Op],
        convert: &mut dyn FnMut(&mut Self, Op, Type) -> Type,
    ) -> Vec<TypeChange<Self>> {
        let (mut retyping, ops) = (Retyping::default(), self.signature_ops(root));
        ops.iter().for_each(|&op| retyping.add_signature(self, op, &mut |module, ty| convert(module, op, ty)));
        let done: hashbrown::HashSet<Op> = ops.into_iter().collect();
        for &op in new_ops.iter().filter(|&op| !done.contains(op)) {
            // The blocks that a pattern has moved follow their new op, if the pattern has converted that.
            let types = Vec::from_iter(self.operands(op).chain(results(self, op)).map(|value| self.value_type(value)));
            if !self.regions(op).is_empty() && types.into_iter().all(|ty| convert(self, op, ty) == ty) {
                retyping.add_regions(self, op, &mut |module, ty| convert(module, op, ty));
            }
        }
        retyping.changes.into_iter().map(TypeChange::from).collect()
    }

    fn set_type(&mut self, change: &TypeChange<Self>) -> Result<(), HostError> {
        match change.part {
            TypedPart::Value(value) => self.set_value_type(value, change.ty),
            TypedPart::Function => self.set_function_type(change.op, change.ty),
            TypedPart::Operand(_) => return Err(HostError::new("an operand has the type of its value")),
        }
        Ok(())
    }

    fn set_operand(&mut self, op: Op, position: usize, value: Value) -> Result<(), HostError> {
        Module::set_operand(self, op, position, value);
        Ok(())
    }
}

#[doc(hidden)]
impl From<(Op, Typed, Type)> for TypeChange<Module> {
    fn from((op, typed, ty): (Op, Typed, Type)) -> Self {
        let part = match typed {
            Typed::Operand(position) => TypedPart::Operand(position),
            Typed::Value(value) => TypedPart::Value(value),
            Typed::Function => TypedPart::Function,
        };
        Self { op, part, ty }
    }
}
