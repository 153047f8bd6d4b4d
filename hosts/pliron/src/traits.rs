//! Answers the VM's questions from pliron's own ops, and makes its edits to them.
//!
//! pliron panics on an edit that would leave a use dangling, so each edit is checked here first and refused instead.

use std::collections::HashSet;
use std::ops::Range;

use pdl_vm::{EditIr, HostError, InsertPoint, NewOp, ReadIr, WalkIr};
use pliron::attribute::attr_cast;
use pliron::basic_block::BasicBlock;
use pliron::builtin::attr_interfaces::TypedAttrInterface;
use pliron::builtin::attributes::OperandSegmentSizesAttr;
use pliron::builtin::op_interfaces::{ATTR_KEY_OPERAND_SEGMENT_SIZES, IsTerminatorInterface, SymbolOpInterface};
use pliron::context::Ptr;
use pliron::identifier::Identifier;
use pliron::linked_list::{ContainsLinkedList, LinkedList};
use pliron::location::Location;
use pliron::op::{op_cast, op_impls};
use pliron::operation::Operation;
use pliron::opts::dce::SideEffects;
use pliron::r#type::{TypeHandle, Typed};
use pliron::value::Value;

use crate::{Attr, AttrName, OpName, PlironHost, Template, constants};

type Op = Ptr<Operation>;
type Block = Ptr<BasicBlock>;

/// The driver mostly reads no further than this into a list of uses.
const FIRST_USES: usize = 3;

impl ReadIr for PlironHost {
    type Op = Op;
    type Value = Value;
    type Type = TypeHandle;
    type Attr = Attr;
    type OpName = OpName;
    type AttrName = AttrName;

    fn resolve_op_name(&mut self, text: &str) -> Option<OpName> {
        Some(self.intern_op_name(text.to_owned()))
    }

    fn resolve_attr_name(&mut self, text: &str) -> Option<AttrName> {
        Some(AttrName(self.attr_names.insert_full(Identifier::try_from(text).ok()?).0))
    }

    fn resolve_type(&mut self, text: &str) -> Result<TypeHandle, HostError> {
        constants::read_type(&mut self.ctx, text)
    }

    fn resolve_attr(&mut self, text: &str) -> Result<Attr, HostError> {
        constants::read_attr(&mut self.ctx, text).map(|attr| self.intern_attr(attr))
    }

    fn spell_op_name(&self, name: OpName) -> String {
        self.op_names.borrow()[name.0].clone()
    }

    fn op_name(&self, op: Op) -> OpName {
        self.name_of(op)
    }

    fn operand_count(&self, op: Op) -> usize {
        op.deref(self).get_num_operands()
    }

    fn operand(&self, op: Op, position: usize) -> Option<Value> {
        (position < self.operand_count(op)).then(|| op.deref(self).get_operand(position))
    }

    fn result_count(&self, op: Op) -> usize {
        op.deref(self).get_num_results()
    }

    fn result(&self, op: Op, position: usize) -> Option<Value> {
        (position < self.result_count(op)).then(|| op.deref(self).get_result(position))
    }

    fn attr(&self, op: Op, name: AttrName) -> Option<Attr> {
        op.deref(self).attributes.0.get(&self.attr_names[name.0]).map(|attr| self.intern_borrowed(attr))
    }

    fn defining_op(&self, value: Value) -> Option<Op> {
        value.defining_op()
    }

    fn value_type(&self, value: Value) -> TypeHandle {
        value.get_type(self)
    }

    fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        // `Value::uses` copies the whole list, which would make a much-used constant cost quadratic time. An op with
        // one result lends its uses without that.
        let lender = value.defining_op().filter(|&op| self.result_count(op) == 1);
        let count = value.num_uses(self);
        let lent = lender.map_or(0, |_| count.min(FIRST_USES));
        let first = (0..lent).filter_map(move |position| lender?.deref(self).uses().nth(position));
        let rest = (lent < count).then_some(value).into_iter().flat_map(move |value| value.uses(self).split_off(lent));
        first.chain(rest).map(|operand| operand.user_op())
    }

    fn attr_type(&self, attr: Attr) -> Option<TypeHandle> {
        attr_cast::<dyn TypedAttrInterface>(&*self.attrs.borrow()[attr.0]).map(|typed| typed.get_type(self))
    }

    fn operand_segments(&self, op: Op) -> Option<impl Iterator<Item = Range<usize>>> {
        let sizes = op.deref(self).attributes.get::<OperandSegmentSizesAttr>(&ATTR_KEY_OPERAND_SEGMENT_SIZES)?.clone();
        Some(sizes.0.into_iter().scan(0, |end: &mut usize, size| {
            let start = std::mem::replace(end, end.saturating_add(size as usize));
            Some(start..*end)
        }))
    }

    fn identity(&self) -> u64 {
        self.identity
    }

    fn op_name_index(name: OpName) -> Option<usize> {
        Some(name.0)
    }

    fn attr_index(attr: Attr) -> Option<usize> {
        Some(attr.0)
    }
}

impl WalkIr for PlironHost {
    type Block = Block;

    fn region_count(&self, op: Op) -> usize {
        op.deref(self).num_regions()
    }

    fn blocks(&self, op: Op, region: usize) -> impl Iterator<Item = Block> {
        let entry = op.deref(self).get_region(region).deref(self).get_head();
        std::iter::successors(entry, |block| block.deref(self).get_next())
    }

    fn first_op(&self, block: Block) -> Option<Op> {
        block.deref(self).get_head()
    }

    fn next_op(&self, op: Op) -> Option<Op> {
        op.deref(self).get_next()
    }

    fn parent_block(&self, op: Op) -> Option<Block> {
        op.deref(self).get_parent_block()
    }

    fn block_op(&self, block: Block) -> Option<Op> {
        block.deref(self).get_parent_op(self)
    }

    fn is_removable(&self, op: Op) -> bool {
        let op = &*Operation::get_op_dyn(op, self);
        op_cast::<dyn SideEffects>(op).is_some_and(|effects| !effects.has_side_effects(self))
            && !op_impls::<dyn IsTerminatorInterface>(op)
            && !op_impls::<dyn SymbolOpInterface>(op)
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let last = block.deref(self).get_tail();
        last.map_or_else(Vec::new, |last| last.deref(self).successors().collect()).into_iter()
    }

    fn arguments(&self, block: Block) -> impl Iterator<Item = Value> {
        block.deref(self).arguments().collect::<Vec<_>>().into_iter()
    }
}

impl EditIr for PlironHost {
    type Template = Template;
    type Location = Location;

    fn template(&mut self, name: &str, attr_names: &[&str]) -> Result<Template, HostError> {
        let kind = *self.kinds.get(name).ok_or_else(|| HostError::new("pass its Rust type to `register` first"))?;
        let identifier = |&name: &&str| {
            Identifier::try_from(name)
                .map_err(|_| HostError::new(format!("`{name}` cannot name an attribute in pliron")))
        };
        Ok(Template { kind, attr_names: attr_names.iter().map(identifier).collect::<Result<_, _>>()? })
    }

    fn create_op(&mut self, new: &NewOp<'_, Self>) -> Result<Op, HostError> {
        if matches!(new.at, InsertPoint::Before(anchor) if self.parent_block(anchor).is_none()) {
            return Err(HostError::new("nothing can go before the top-level op"));
        }
        let types = new.result_types.unwrap_or_default().to_vec();
        let op = Operation::new(self, new.template.kind, types, new.operands.to_vec(), Vec::new(), 0);
        for (name, &attr) in new.template.attr_names.iter().zip(new.attrs) {
            op.deref_mut(self).attributes.0.insert(name.clone(), self.attr_obj(attr));
        }
        op.deref_mut(self).set_loc(new.location.clone());
        match new.at {
            InsertPoint::Before(anchor) => op.insert_before(self, anchor),
            InsertPoint::End(block) => op.insert_at_back(block, self),
        }
        Ok(op)
    }

    fn replace_uses(&mut self, from: Value, to: Value) {
        from.replace_all_uses_with(self, &to);
    }

    fn erase_op(&mut self, op: Op) -> Result<(), HostError> {
        let is_simple = self.region_count(op) == 0 && !op.deref(self).has_use();
        if !is_simple && self.is_used_outside(vec![op], Vec::new()) {
            return Err(HostError::new("a value that it defines still has uses"));
        }
        Operation::erase(op, self);
        Ok(())
    }

    fn location(&self, op: Op) -> Location {
        op.deref(self).loc().clone()
    }

    fn drop_operands(&mut self, op: Op) {
        for _ in 0..self.operand_count(op) {
            Operation::pop_operand(op, self);
        }
    }

    fn erase_blocks(&mut self, blocks: &[Block]) -> bool {
        if self.is_used_outside(Vec::new(), blocks.to_vec()) {
            return false;
        }
        blocks.iter().for_each(|&block| BasicBlock::drop_all_uses(block, self));
        blocks.iter().for_each(|&block| BasicBlock::erase(block, self));
        true
    }
}

impl PlironHost {
    /// Whether anything outside these ops and blocks uses a value or a block in them.
    fn is_used_outside(&self, mut ops: Vec<Op>, mut blocks: Vec<Block>) -> bool {
        let (mut inside, mut users) = (HashSet::new(), Vec::new());
        loop {
            if let Some(op) = ops.pop() {
                inside.insert(op);
                users.extend(op.deref(self).uses().map(|operand| operand.user_op()));
                blocks.extend((0..self.region_count(op)).flat_map(|region| self.blocks(op, region)));
            } else if let Some(block) = blocks.pop() {
                users.extend(self.arguments(block).flat_map(|argument| self.users(argument)));
                users.extend(block.uses(self).iter().map(|branch| branch.user_op()));
                ops.extend(block.deref(self).iter(self));
            } else {
                return users.iter().any(|user| !inside.contains(user));
            }
        }
    }
}
