//! Questions about the IR's structure.

use std::hint::select_unpredictable;

use prefetch_index::prefetch_index as prefetch;

use super::uses::UseId;
use super::{Module, RareId, RareParts};
use crate::{Attr, Block, Dict, Location, Name, Op, OpName, Region, Type, Value};

impl Module {
    /// Whether `op` still exists.
    #[inline(always)]
    pub fn contains_op(&self, op: Op) -> bool {
        self.nodes.contains(op)
    }

    /// Whether `value` still exists.
    #[inline(always)]
    pub fn contains_value(&self, value: Value) -> bool {
        self.nodes.contains(value.key())
    }

    /// Whether `block` still exists.
    #[inline(always)]
    pub fn contains_block(&self, block: Block) -> bool {
        self.blocks.contains(block)
    }

    /// A bound on the `index` of every op and value, and one on that of every block: the sizes for side tables.
    pub(crate) fn index_bounds(&self) -> (usize, usize) {
        (self.nodes.bound(), self.blocks.bound())
    }

    /// Prefetches the op that is stored some way after `op`, and the operands that are stored as far off. Ops that were
    /// parsed in order are stored in order.
    #[doc(hidden)]
    #[inline(always)]
    pub fn read_ahead(&self, op: Op) {
        const DISTANCE: usize = 48;
        prefetch(self.uses.nodes(), self.nodes[op].first_operand.index() + 2 * DISTANCE);
        prefetch(self.nodes.records(), op.index() + DISTANCE);
    }

    /// The op's name.
    #[inline(always)]
    pub fn op_name(&self, op: Op) -> OpName {
        self.nodes[op].name
    }

    /// The op's name, spelled out.
    #[inline(always)]
    pub fn op_name_text(&self, op: Op) -> &str {
        self.context.op_name_text(self.op_name(op))
    }

    /// The number of operands.
    #[inline(always)]
    pub fn operand_count(&self, op: Op) -> usize {
        self.nodes[op].operand_count as usize
    }

    /// One operand, if the op has that many.
    #[inline(always)]
    pub fn operand(&self, op: Op, position: usize) -> Option<Value> {
        let data = &self.nodes[op];
        (position < data.operand_count as usize).then(|| self.uses.value(data.first_operand, position))
    }

    /// All operands.
    #[inline(always)]
    pub fn operands(&self, op: Op) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone {
        let data = &self.nodes[op];
        self.uses.run(data.first_operand, data.operand_count).iter().map(|node| node.value)
    }

    /// The number of results.
    #[inline(always)]
    pub fn result_count(&self, op: Op) -> usize {
        self.nodes[op].result_count as usize
    }

    /// One result, if the op has that many.
    #[inline(always)]
    pub fn result(&self, op: Op, position: usize) -> Option<Value> {
        (position < self.result_count(op)).then(|| op.as_value().offset(position as u32))
    }

    /// All results.
    #[inline(always)]
    pub fn results(&self, op: Op) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + use<> {
        (0..self.nodes[op].result_count).map(move |position| op.as_value().offset(position))
    }

    /// The attributes in `<{...}>`.
    #[inline(always)]
    pub fn properties(&self, op: Op) -> Dict {
        self.nodes[op].properties
    }

    /// The discardable attributes, in `{...}`.
    #[inline(always)]
    pub fn attributes(&self, op: Op) -> Dict {
        self.nodes[op].attributes
    }

    /// The attribute called `name`, among the properties or else the discardable attributes.
    #[inline(always)]
    pub fn attr(&self, op: Op, name: Name) -> Option<Attr> {
        let data = &self.nodes[op];
        self.context.dict_get(data.properties, name).or_else(|| self.context.dict_get(data.attributes, name))
    }

    /// Like [`Self::attr`], for a name that is not interned yet.
    pub fn attr_named(&self, op: Op, name: &str) -> Option<Attr> {
        // An op has few attributes, so comparing their names costs less than hashing this one.
        let named = |dict| self.context.dict_entries(dict).iter().find(|entry| self.context.name_text(entry.0) == name);
        named(self.properties(op)).or_else(|| named(self.attributes(op))).map(|entry| entry.1)
    }

    /// Where the op comes from.
    #[inline(always)]
    pub fn location(&self, op: Op) -> Location {
        self.nodes[op].location
    }

    #[inline(always)]
    fn rare_parts(&self, op: Op) -> Option<&RareParts> {
        let rare = self.nodes[op].rare;
        (rare != RareId::NONE).then(|| &self.rare[rare.0 as usize])
    }

    /// Whether the op has, or once had, regions, successors or raw properties.
    #[inline(always)]
    pub(crate) fn has_rare_parts(&self, op: Op) -> bool {
        self.rare_parts(op).is_some()
    }

    /// The op's regions.
    #[inline(always)]
    pub fn regions(&self, op: Op) -> &[Region] {
        self.rare_parts(op).map_or(&[], |rare| &rare.regions)
    }

    /// The blocks that the op may branch to.
    #[inline(always)]
    pub fn successors(&self, op: Op) -> &[Block] {
        self.rare_parts(op).map_or(&[], |rare| &rare.successors)
    }

    /// The properties of an op with no definition, where they are not a dictionary with entries.
    #[inline(always)]
    pub(crate) fn raw_properties(&self, op: Op) -> Option<Attr> {
        self.rare_parts(op)?.raw_properties
    }

    /// The block that holds the op.
    #[inline(always)]
    pub fn parent_block(&self, op: Op) -> Option<Block> {
        self.nodes[op].block
    }

    /// The op in whose region the op is.
    #[inline(always)]
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.block_op(self.parent_block(op)?)
    }

    /// The next op in the block.
    #[inline(always)]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.nodes[op].next
    }

    /// The previous op in the block.
    #[inline(always)]
    pub fn previous_op(&self, op: Op) -> Option<Op> {
        self.nodes[op].previous
    }

    /// Whether two ops share a block in which `first` is the earlier. The time taken grows with their distance.
    pub fn is_before(&self, first: Op, second: Op) -> bool {
        if first == second || self.parent_block(first) != self.parent_block(second) {
            return false;
        }
        let (mut ahead, mut behind) = (first, first);
        loop {
            match (self.next_op(ahead), self.previous_op(behind)) {
                (None, _) => return false,
                (Some(next), _) if next == second => return true,
                (_, None) => return true,
                (_, Some(previous)) if previous == second => return false,
                (Some(next), Some(previous)) => (ahead, behind) = (next, previous),
            }
        }
    }

    /// The value's type.
    #[inline(always)]
    pub fn value_type(&self, value: Value) -> Type {
        self.nodes.value(value).ty
    }

    /// The op whose result the value is.
    #[inline(always)]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        self.nodes.value(value).op
    }

    /// The op whose result the value is, its name, and its numbers of operands and results. For an argument, the name is
    /// one that no op has.
    #[doc(hidden)]
    #[inline(always)]
    pub fn definer(&self, value: Value) -> (Option<Op>, OpName, u32, u32) {
        let node = self.nodes.value(value);
        (node.op, node.name, node.operand_count, node.result_count)
    }

    /// For each of the first two operands, the name of its producer or one that no op has; and whether both are equal or
    /// missing. It has no branch that depends on the op.
    #[doc(hidden)]
    #[inline(always)]
    pub fn first_producers(&self, op: Op) -> ([OpName; 2], bool) {
        let node = &self.nodes[op];
        let value = |position: u32| {
            let id =
                select_unpredictable(position < node.operand_count, node.first_operand.offset(position), UseId::END);
            self.uses.value(id, 0)
        };
        let values = [value(0), value(1)];
        (values.map(|value| self.nodes.records()[value.index()].name), values[0] == values[1])
    }

    /// The block that has the value as an argument, or that holds its defining op.
    #[inline(always)]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.defining_op(value) {
            Some(op) => self.parent_block(op),
            None => self.nodes.value(value).block,
        }
    }

    /// The value's position among its op's results or its block's arguments.
    pub fn value_position(&self, value: Value) -> usize {
        match self.defining_op(value) {
            Some(op) => value.index() - op.index(),
            None => self
                .defining_block(value)
                .and_then(|block| self.arguments(block).iter().position(|&argument| argument == value))
                .unwrap_or(0),
        }
    }

    /// Where the value's op, or the argument, comes from.
    pub fn value_location(&self, value: Value) -> Location {
        match self.defining_op(value) {
            Some(op) => self.location(op),
            None => self.nodes.value(value).location,
        }
    }

    /// The block's arguments.
    #[inline(always)]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block].arguments
    }

    /// The block's first op.
    #[inline(always)]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].first
    }

    /// The block's last op.
    #[inline(always)]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].last
    }

    /// The block's ops, without those nested in them.
    #[inline(always)]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + Clone {
        std::iter::successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The region that holds the block.
    #[inline(always)]
    pub fn block_region(&self, block: Block) -> Option<Region> {
        self.blocks[block].region
    }

    /// The op whose region holds the block.
    #[inline(always)]
    pub fn block_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].op
    }

    /// The region's blocks. The first is its entry.
    #[inline(always)]
    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.regions[region].blocks
    }

    /// The op that has the region.
    #[inline(always)]
    pub fn region_op(&self, region: Region) -> Option<Op> {
        self.regions[region].op
    }

    /// `op` and every op nested in it, in the order of the text.
    pub fn walk(&self, op: Op) -> impl Iterator<Item = Op> {
        let (mut next, mut pending) = (Some(op), Vec::new());
        std::iter::from_fn(move || {
            let current = next.or_else(|| pending.pop())?;
            next = self.next_op(current).filter(|_| current != op);
            for &region in self.regions(current).iter().rev() {
                pending.extend(next.take());
                pending.extend(self.blocks(region).iter().rev().filter_map(|&block| self.first_op(block)));
            }
            Some(current)
        })
    }
}
