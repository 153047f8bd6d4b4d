//! Creating, moving and erasing parts of the IR.
//!
//! After each call the links and use lists are whole. Whether the IR is valid is the verifier's question.

use hashbrown::HashSet;

use super::slots::Record;
use super::uses::UseId;
use super::{BlockData, Module, Node, RareId, RareParts, RegionData};
use crate::handles::Generational;
use crate::{Attr, Block, Dict, Location, Op, OpName, Region, Type, Value};

/// The parts of an op to create. They are taken as they are: no default is filled in and nothing is checked.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NewOp<'a> {
    /// The op's name.
    pub name: OpName,
    /// The values that it uses.
    pub operands: &'a [Value],
    /// The type of each result.
    pub result_types: &'a [Type],
    /// The attributes in `<{...}>`.
    pub properties: Dict,
    /// The discardable attributes.
    pub attributes: Dict,
    /// The blocks that it may branch to.
    pub successors: &'a [Block],
    /// Regions that no op has yet.
    pub regions: &'a [Region],
    /// Where it comes from.
    pub location: Location,
}

impl NewOp<'_> {
    /// An op with a name and nothing else.
    #[inline]
    pub fn new(name: OpName) -> Self {
        Self {
            name,
            operands: &[],
            result_types: &[],
            properties: Dict::EMPTY,
            attributes: Dict::EMPTY,
            successors: &[],
            regions: &[],
            location: Location::UNKNOWN,
        }
    }
}

/// Something was not erased, because an op that would remain uses one of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a value that would be erased still has uses")]
#[non_exhaustive]
pub struct StillUsed {
    /// The op that would be left with a missing operand.
    pub user: Op,
}

impl Module {
    /// Whether the tables can take one more op of this size. [`Self::create_op`] panics if they cannot.
    #[doc(hidden)]
    #[inline]
    pub fn has_room_for_op(&self, operands: usize, results: usize) -> bool {
        self.nodes.has_room(results.max(1)) && self.uses.has_room(operands)
    }

    /// Creates an op that is in no block yet.
    #[inline]
    pub fn create_op(&mut self, new: &NewOp<'_>) -> Op {
        self.create_linked(new, None, None, None)
    }

    /// Creates an op right before `anchor`. `None` if that is in no block.
    #[doc(hidden)]
    #[inline(always)]
    pub fn create_op_before(&mut self, new: &NewOp<'_>, anchor: Op) -> Option<Op> {
        let Node { block, previous, .. } = self.nodes[anchor];
        let block = block?;
        let op = self.create_linked(new, Some(block), previous, Some(anchor));
        *self.link_after(block, previous) = Some(op);
        self.nodes.linked_mut(anchor).previous = Some(op);
        Some(op)
    }

    /// Creates an op at the end of `block`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn create_op_at_end(&mut self, new: &NewOp<'_>, block: Block) -> Op {
        let previous = self.last_op(block);
        let op = self.create_linked(new, Some(block), previous, None);
        *self.link_after(block, previous) = Some(op);
        self.blocks.linked_mut(block).last = Some(op);
        op
    }

    /// Creates an op that points at its neighbours, which do not point back yet.
    #[inline(always)]
    fn create_linked(&mut self, new: &NewOp<'_>, block: Option<Block>, previous: Option<Op>, next: Option<Op>) -> Op {
        let results = new.result_types.len();
        let op = if results > 1 { self.claim_run(results) } else { self.nodes.claim() };
        let node = Node {
            op: Some(op),
            name: new.name,
            operand_count: new.operands.len() as u32,
            result_count: results as u32,
            first_operand: self.link_operands(op, new.operands),
            properties: new.properties,
            attributes: new.attributes,
            block,
            previous,
            next,
            location: new.location,
            ..Node::value(new.result_types.first().copied().unwrap_or(Type::NONE))
        };
        self.nodes.fill(op, node);
        if results > 1 {
            self.create_further_results(op, new.result_types);
        }
        if !new.regions.is_empty() || !new.successors.is_empty() {
            self.give_rare_parts(op, new.successors, new.regions);
        }
        op
    }

    #[inline(never)]
    fn give_rare_parts(&mut self, op: Op, successors: &[Block], regions: &[Region]) {
        self.rare_parts_mut(op).successors.extend_from_slice(successors);
        for &region in regions {
            self.append_region(op, region);
        }
    }

    #[inline(never)]
    fn claim_run(&mut self, length: usize) -> Op {
        self.node_runs.of_length(length).pop().unwrap_or_else(|| Op::first_in(self.nodes.bound()))
    }

    #[inline(never)]
    fn create_further_results(&mut self, op: Op, types: &[Type]) {
        let Node { name, operand_count, result_count, .. } = self.nodes[op];
        for (position, &ty) in types.iter().enumerate().skip(1) {
            let node = Node { op: Some(op), name, operand_count, result_count, ..Node::value(ty) };
            self.nodes.fill(op.as_value().offset(position as u32).key(), node);
        }
    }

    fn rare_parts_mut(&mut self, op: Op) -> &mut RareParts {
        if self.nodes[op].rare == RareId::NONE {
            self.nodes[op].rare = self.free_rare.pop().unwrap_or_else(|| {
                self.rare.push(RareParts::default());
                RareId(self.rare.len() as u32 - 1)
            });
        }
        &mut self.rare[self.nodes[op].rare.0 as usize]
    }

    /// Puts `op`, which is in no block, right before `anchor`.
    #[inline]
    pub fn insert_before(&mut self, op: Op, anchor: Op) {
        let Node { block, previous, .. } = self.nodes[anchor];
        self.link(op, block.expect("the anchor is in no block"), previous, Some(anchor));
    }

    /// Puts `op`, which is in no block, at the end of `block`.
    #[inline]
    pub fn append_op(&mut self, block: Block, op: Op) {
        self.link(op, block, self.last_op(block), None);
    }

    #[inline(always)]
    fn link(&mut self, op: Op, block: Block, previous: Option<Op>, next: Option<Op>) {
        let data = &mut self.nodes[op];
        assert!(data.block.is_none(), "{op:?} is already in a block");
        (data.block, data.previous, data.next) = (Some(block), previous, next);
        *self.link_after(block, previous) = Some(op);
        *self.link_before(block, next) = Some(op);
    }

    #[inline(always)]
    fn link_after(&mut self, block: Block, previous: Option<Op>) -> &mut Option<Op> {
        match previous {
            Some(previous) => &mut self.nodes.linked_mut(previous).next,
            None => &mut self.blocks[block].first,
        }
    }

    #[inline(always)]
    fn link_before(&mut self, block: Block, next: Option<Op>) -> &mut Option<Op> {
        match next {
            Some(next) => &mut self.nodes.linked_mut(next).previous,
            None => &mut self.blocks[block].last,
        }
    }

    /// Takes `op` out of its block, if it is in one. It keeps its operands and its uses.
    #[inline]
    pub fn detach_op(&mut self, op: Op) {
        let data = &mut self.nodes[op];
        let (previous, next) = (data.previous.take(), data.next.take());
        if let Some(block) = data.block.take() {
            *self.link_after(block, previous) = next;
            *self.link_before(block, next) = previous;
        }
    }

    /// Erases `op` and all that is nested in it.
    ///
    /// # Errors
    /// If an op that would remain uses an erased value. Nothing is changed then.
    #[inline(always)]
    pub fn erase_op(&mut self, op: Op) -> Result<(), StillUsed> {
        let Node { result_count, rare, first_use, first_operand, operand_count, block, previous, next, .. } =
            self.nodes[op];
        let is_used = if result_count > 1 {
            self.results(op).any(|result| self.is_used(result))
        } else {
            first_use != UseId::END
        };
        if rare != RareId::NONE || is_used {
            return self.erase_with_nested(op);
        }
        self.unlink_uses(first_operand, operand_count);
        if let Some(block) = block {
            *self.link_after(block, previous) = next;
            *self.link_before(block, next) = previous;
        }
        self.free_op(op, result_count);
        Ok(())
    }

    #[inline(never)]
    fn erase_with_nested(&mut self, op: Op) -> Result<(), StillUsed> {
        self.erase_together(self.walk(op).collect(), &[])
    }

    /// Erases `blocks` and all that is in them. They may use each other's values, and branch to each other.
    ///
    /// # Errors
    /// If an op that would remain uses an erased value or branches to an erased block. Nothing is changed then.
    pub fn erase_blocks(&mut self, blocks: &[Block]) -> Result<(), StillUsed> {
        let ops = blocks.iter().flat_map(|&block| self.ops(block)).flat_map(|op| self.walk(op)).collect();
        let regions: HashSet<Region> = blocks.iter().filter_map(|&block| self.block_region(block)).collect();
        let doomed: HashSet<Block> = blocks.iter().copied().collect();
        let others = regions.iter().flat_map(|&region| self.blocks(region)).filter(|block| !doomed.contains(*block));
        let branches = |&op: &Op| self.successors(op).iter().any(|target| doomed.contains(target));
        if let Some(user) = others.flat_map(|&block| self.ops(block)).find(branches) {
            return Err(StillUsed { user });
        }
        self.erase_together(ops, blocks)?;
        for region in regions {
            self.regions[region].blocks.retain(|block| self.blocks.contains(*block));
        }
        Ok(())
    }

    /// Erases `ops`, which include all ops nested in them and in `blocks`.
    #[inline(never)]
    fn erase_together(&mut self, ops: Vec<Op>, blocks: &[Block]) -> Result<(), StillUsed> {
        let regions: Vec<Region> = ops.iter().flat_map(|&op| self.regions(op)).copied().collect();
        let blocks: Vec<Block> =
            regions.iter().flat_map(|&region| self.blocks(region)).chain(blocks).copied().collect();
        let doomed: HashSet<Op> = ops.iter().copied().collect();
        let arguments = blocks.iter().flat_map(|&block| self.arguments(block)).copied();
        let values = ops.iter().flat_map(|&op| self.results(op)).chain(arguments);
        if let Some(user) = values.flat_map(|value| self.users(value)).find(|user| !doomed.contains(user)) {
            return Err(StillUsed { user });
        }
        for &op in &ops {
            self.set_operands(op, &[]);
            self.detach_op(op);
        }
        for op in ops {
            let Node { rare, result_count, .. } = self.nodes[op];
            if rare != RareId::NONE {
                self.rare[rare.0 as usize] = RareParts::default();
                self.free_rare.push(rare);
            }
            self.free_op(op, result_count);
        }
        for block in blocks {
            for argument in std::mem::take(&mut self.blocks[block].arguments) {
                self.nodes.remove(argument.key());
            }
            self.blocks.remove(block);
        }
        for region in regions {
            self.regions.remove(region);
        }
        Ok(())
    }

    #[inline(always)]
    fn free_op(&mut self, op: Op, result_count: u32) {
        if result_count > 1 { self.free_run(op, result_count) } else { self.nodes.remove(op) }
    }

    #[inline(never)]
    fn free_run(&mut self, op: Op, length: u32) {
        for position in 0..length {
            self.nodes.value_mut(op.as_value().offset(position)).set_id(None);
        }
        self.node_runs.of_length(length as usize).extend(op.successor());
    }

    /// Changes the attributes in `<{...}>`.
    pub fn set_properties(&mut self, op: Op, properties: Dict) {
        self.nodes[op].properties = properties;
    }

    /// Changes the discardable attributes.
    pub fn set_attributes(&mut self, op: Op, attributes: Dict) {
        self.nodes[op].attributes = attributes;
    }

    pub(crate) fn set_raw_properties(&mut self, op: Op, properties: Attr) {
        self.rare_parts_mut(op).raw_properties = Some(properties);
    }

    /// Changes the type of a result or an argument, and not what its users expect.
    #[doc(hidden)]
    pub fn set_value_type(&mut self, value: Value, ty: Type) {
        self.nodes.value_mut(value).ty = ty;
    }

    /// Changes where the op comes from.
    pub fn set_location(&mut self, op: Op, location: Location) {
        self.nodes[op].location = location;
    }

    /// Creates a region that no op has yet.
    pub fn create_region(&mut self) -> Region {
        self.regions.insert(RegionData::default())
    }

    /// Gives `op` one more region, which no op has yet.
    pub fn append_region(&mut self, op: Op, region: Region) {
        self.rare_parts_mut(op).regions.push(region);
        let data = &mut self.regions[region];
        assert!(data.op.replace(op).is_none(), "{region:?} already belongs to an op");
        for &block in &data.blocks {
            self.blocks[block].op = Some(op);
        }
    }

    /// Takes all regions away from `op`, to be given to another.
    pub fn take_regions(&mut self, op: Op) -> Vec<Region> {
        let regions = std::mem::take(&mut self.rare_parts_mut(op).regions);
        for &region in &regions {
            self.regions[region].op = None;
            for &block in &self.regions[region].blocks {
                self.blocks[block].op = None;
            }
        }
        regions.into_vec()
    }

    /// Creates a block that is in no region yet.
    pub fn create_block(&mut self) -> Block {
        self.blocks.insert(BlockData::default())
    }

    /// Puts `block`, which is in no region, at the end of `region`.
    pub fn append_block(&mut self, region: Region, block: Block) {
        let data = &mut self.blocks[block];
        assert!(data.region.is_none(), "{block:?} is already in a region");
        (data.region, data.op) = (Some(region), self.regions[region].op);
        self.regions[region].blocks.push(block);
    }

    /// Moves all blocks of `from` to the end of `to`.
    pub fn move_blocks(&mut self, from: Region, to: Region) {
        for block in std::mem::take(&mut self.regions[from].blocks) {
            self.blocks[block].region = None;
            self.append_block(to, block);
        }
    }

    /// Gives `block` one more argument.
    pub fn append_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        let arguments = &mut self.blocks[block].arguments;
        let value = self.nodes.insert(Node { block: Some(block), location, ..Node::value(ty) }).as_value();
        arguments.push(value);
        value
    }

    pub(crate) fn set_argument_location(&mut self, argument: Value, location: Location) {
        self.nodes.value_mut(argument).location = location;
    }

    /// A value that nothing defines, to stand for one that is used before its definition.
    pub(crate) fn create_placeholder(&mut self, ty: Type) -> Value {
        self.nodes.insert(Node::value(ty)).as_value()
    }

    /// Gives a placeholder's uses to the value that it stood for, and erases it.
    pub(crate) fn resolve_placeholder(&mut self, placeholder: Value, value: Value) {
        self.replace_uses(placeholder, value);
        self.nodes.remove(placeholder.key());
    }
}
