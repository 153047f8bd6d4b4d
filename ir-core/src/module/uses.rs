//! Operands, which are also the nodes of their values' use lists.
//!
//! New uses go to the front because rewrite order follows use-list order, and that must equal MLIR's.

use super::slots::{FreeRuns, stale};
use super::{Module, Node};
use crate::{Op, Value};

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Use {
    /// The op that has the operand.
    pub user: Op,
    /// The operand's position.
    pub operand: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct UseId(u32);

impl UseId {
    /// Ends a list. Its node exists, so that unlinking can write to a neighbour without testing for the end.
    pub(super) const END: UseId = UseId(0);

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub(super) fn offset(self, position: u32) -> UseId {
        UseId(self.0 + position)
    }
}

#[derive(Clone, Copy)]
pub(super) struct UseNode {
    pub(super) value: Value,
    user: Op,
    previous: UseId,
    next: UseId,
}

const UNUSED: UseNode = UseNode { value: Value::NONE, user: Op::NONE, previous: UseId::END, next: UseId::END };

pub(super) struct UsePool {
    nodes: Vec<UseNode>,
    free: FreeRuns<UseId>,
}

impl Default for UsePool {
    fn default() -> Self {
        Self { nodes: vec![UNUSED], free: FreeRuns::default() }
    }
}

impl UsePool {
    #[inline(always)]
    pub(super) fn run(&self, first: UseId, count: u32) -> &[UseNode] {
        &self.nodes[first.index()..first.index() + count as usize]
    }

    #[inline(always)]
    pub(super) fn value(&self, first: UseId, position: usize) -> Value {
        self.nodes[first.index() + position].value
    }

    #[inline(always)]
    pub(super) fn nodes(&self) -> &[UseNode] {
        &self.nodes
    }

    pub(super) fn reserve(&mut self, count: usize) {
        let _ = self.nodes.try_reserve(count);
    }

    #[inline(always)]
    pub(super) fn has_room(&self, count: usize) -> bool {
        self.nodes.len().saturating_add(count) <= u32::MAX as usize
    }

    /// Gives the uses from `id` on to `value`, whose list starts at `front`, and returns where it starts then.
    #[inline(always)]
    pub(super) fn move_to_front(&mut self, mut id: UseId, value: Value, mut front: UseId) -> UseId {
        while id != UseId::END {
            let node = &mut self.nodes[id.index()];
            let rest = node.next;
            *node = UseNode { value, user: node.user, previous: UseId::END, next: front };
            self.nodes[front.index()].previous = id;
            (front, id) = (id, rest);
        }
        front
    }

    #[inline(always)]
    fn release(&mut self, first: UseId, count: u32) {
        if count > 0 {
            self.free.of_length(count as usize).push(first);
        }
    }

    #[inline(always)]
    fn allocate(&mut self, count: usize) -> UseId {
        self.free.of_length(count).pop().unwrap_or_else(|| self.append(count))
    }

    #[inline(always)]
    fn append(&mut self, count: usize) -> UseId {
        assert!(self.has_room(count), "the module's table of operands is full");
        let first = self.nodes.len();
        self.nodes.resize(first + count, UNUSED);
        UseId(first as u32)
    }
}

/// The two tables that use lists run through. Held apart from the module, their addresses stay in the processor's registers.
struct Lists<'a> {
    nodes: &'a mut [Node],
    uses: &'a mut [UseNode],
}

impl Lists<'_> {
    #[inline(always)]
    fn link(&mut self, id: UseId, user: Op, value: Value) {
        let Some(node) = self.nodes.get_mut(value.index()).filter(|node| node.id == Some(value.key())) else {
            stale(value)
        };
        let next = std::mem::replace(&mut node.first_use, id);
        self.uses[id.index()] = UseNode { value, user, previous: UseId::END, next };
        self.uses[next.index()].previous = id;
    }

    #[inline(always)]
    fn unlink(&mut self, id: UseId) {
        let UseNode { value, previous, next, .. } = self.uses[id.index()];
        self.uses[next.index()].previous = previous;
        self.uses[previous.index()].next = next;
        let first = &mut self.nodes[value.index()].first_use;
        *first = std::hint::select_unpredictable(previous == UseId::END, next, *first);
    }
}

impl Module {
    #[inline(always)]
    fn lists(&mut self) -> Lists<'_> {
        Lists { nodes: self.nodes.records_mut(), uses: &mut self.uses.nodes }
    }

    /// Stores the operands of `user`, first to last, and returns where they start.
    #[inline(always)]
    pub(super) fn link_operands(&mut self, user: Op, operands: &[Value]) -> UseId {
        if operands.is_empty() {
            return UseId::END;
        }
        let first = self.uses.allocate(operands.len());
        let mut lists = self.lists();
        for (position, &value) in operands.iter().enumerate() {
            lists.link(first.offset(position as u32), user, value);
        }
        first
    }

    #[inline(always)]
    pub(super) fn unlink_uses(&mut self, first: UseId, count: u32) {
        let mut lists = self.lists();
        for position in 0..count {
            lists.unlink(first.offset(position));
        }
        self.uses.release(first, count);
    }

    /// Changes one operand.
    ///
    /// # Panics
    /// If `op` has no such operand.
    pub fn set_operand(&mut self, op: Op, position: usize, value: Value) {
        let data = &self.nodes[op];
        assert!(position < data.operand_count as usize, "{op:?} has no operand {position}");
        let id = data.first_operand.offset(position as u32);
        self.assert_live(&[value]);
        self.lists().unlink(id);
        self.lists().link(id, op, value);
    }

    /// Changes all operands, and their number.
    pub fn set_operands(&mut self, op: Op, operands: &[Value]) {
        self.assert_live(operands);
        let Node { first_operand, operand_count, .. } = self.nodes[op];
        self.unlink_uses(first_operand, operand_count);
        self.nodes[op].first_operand = self.link_operands(op, operands);
        for position in 0..self.nodes[op].result_count.max(1) {
            self.nodes.linked_mut(op.as_value().offset(position).key()).operand_count = operands.len() as u32;
        }
    }

    /// Panics before an edit begins, so that a stale handle cannot leave it half done.
    fn assert_live(&self, values: &[Value]) {
        for &value in values {
            self.value_type(value);
        }
    }

    /// Moves every use of `from` to `to`, one at a time, which reverses their order.
    #[inline(always)]
    pub fn replace_uses(&mut self, from: Value, to: Value) {
        if from == to {
            return;
        }
        let front = self.nodes.value(to).first_use;
        let moved = std::mem::replace(&mut self.nodes.value_mut(from).first_use, UseId::END);
        self.nodes.linked_mut(to.key()).first_use = self.uses.move_to_front(moved, to, front);
    }

    #[inline(always)]
    fn use_nodes(&self, value: Value) -> impl Iterator<Item = (UseId, Op)> {
        let mut id = self.nodes.value(value).first_use;
        std::iter::from_fn(move || {
            (id != UseId::END).then(|| {
                let node = &self.uses.nodes[id.index()];
                (std::mem::replace(&mut id, node.next), node.user)
            })
        })
    }

    /// The op of each use of `value`, newest use first. An op appears once for each of its uses.
    #[inline(always)]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        self.use_nodes(value).map(|(_, user)| user)
    }

    /// The uses of `value`, newest first.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        self.use_nodes(value)
            .map(|(id, user)| Use { user, operand: id.index() - self.nodes[user].first_operand.index() })
    }

    /// Whether anything uses `value`.
    #[inline(always)]
    pub fn is_used(&self, value: Value) -> bool {
        self.nodes.value(value).first_use != UseId::END
    }
}
