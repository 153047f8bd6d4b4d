//! Operands, which are also the nodes of their values' use lists.
//!
//! New uses go to the front because rewrite order follows use-list order, and that must equal MLIR's.

use super::Module;
use super::slots::FreeRuns;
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

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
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
    #[inline]
    pub(super) fn run(&self, first: UseId, count: u32) -> &[UseNode] {
        &self.nodes[first.index()..first.index() + count as usize]
    }

    #[inline]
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

    #[inline]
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

    #[inline]
    fn append(&mut self, count: usize) -> UseId {
        assert!(self.has_room(count), "the module's table of operands is full");
        let first = self.nodes.len();
        self.nodes.resize(first + count, UNUSED);
        UseId(first as u32)
    }
}

impl Module {
    #[inline]
    fn link_use(&mut self, id: UseId, user: Op, value: Value) {
        let next = std::mem::replace(&mut self.values[value].first_use, id);
        self.uses.nodes[id.index()] = UseNode { value, user, previous: UseId::END, next };
        self.uses.nodes[next.index()].previous = id;
    }

    #[inline]
    fn unlink_use(&mut self, id: UseId) {
        let UseNode { value, previous, next, .. } = self.uses.nodes[id.index()];
        self.uses.nodes[next.index()].previous = previous;
        self.uses.nodes[previous.index()].next = next;
        let first = &mut self.values.linked_mut(value).first_use;
        *first = std::hint::select_unpredictable(previous == UseId::END, next, *first);
    }

    /// Stores the operands of `user`, first to last, and returns where they start.
    #[inline(always)]
    pub(super) fn link_operands(&mut self, user: Op, operands: &[Value]) -> UseId {
        if operands.is_empty() {
            return UseId::END;
        }
        let first = self.uses.allocate(operands.len());
        self.link_run(first, user, operands);
        first
    }

    #[inline(always)]
    fn link_run(&mut self, first: UseId, user: Op, operands: &[Value]) {
        for (position, &value) in operands.iter().enumerate() {
            self.link_use(UseId(first.0 + position as u32), user, value);
        }
    }

    /// Ends `count` uses and stores the operands of `user`, in the same nodes if they are as many.
    #[inline(always)]
    pub(super) fn relink_operands(&mut self, mut first: UseId, count: u32, user: Op, operands: &[Value]) -> UseId {
        self.unlink_run(first, count);
        if operands.len() != count as usize {
            self.uses.release(first, count);
            first = if operands.is_empty() { UseId::END } else { self.uses.allocate(operands.len()) };
        }
        self.link_run(first, user, operands);
        first
    }

    /// Leaves `op` with no operands.
    #[inline]
    pub(super) fn unlink_operands(&mut self, op: Op) {
        let data = &mut self.ops[op];
        let (first, count) = (data.first_operand, std::mem::take(&mut data.operand_count));
        self.unlink_uses(first, count);
    }

    #[inline(always)]
    pub(super) fn unlink_uses(&mut self, first: UseId, count: u32) {
        self.unlink_run(first, count);
        self.uses.release(first, count);
    }

    #[inline(always)]
    fn unlink_run(&mut self, first: UseId, count: u32) {
        for position in 0..count {
            self.unlink_use(UseId(first.0 + position));
        }
    }

    /// Changes one operand.
    ///
    /// # Panics
    /// If `op` has no such operand.
    pub fn set_operand(&mut self, op: Op, position: usize, value: Value) {
        let data = &self.ops[op];
        assert!(position < data.operand_count as usize, "{op:?} has no operand {position}");
        let id = UseId(data.first_operand.0 + position as u32);
        self.assert_live(&[value]);
        self.unlink_use(id);
        self.link_use(id, op, value);
    }

    /// Changes all operands, and their number.
    pub fn set_operands(&mut self, op: Op, operands: &[Value]) {
        self.assert_live(operands);
        self.unlink_operands(op);
        let first = self.link_operands(op, operands);
        let data = &mut self.ops[op];
        (data.first_operand, data.operand_count) = (first, operands.len() as u32);
    }

    /// Panics before an edit begins, so that a stale handle cannot leave it half done.
    fn assert_live(&self, values: &[Value]) {
        for &value in values {
            self.value_type(value);
        }
    }

    /// Moves every use of `from` to `to`, one at a time, which reverses their order.
    #[inline]
    pub fn replace_uses(&mut self, from: Value, to: Value) {
        if from == to {
            return;
        }
        let front = self.values[to].first_use;
        let moved = std::mem::replace(&mut self.values[from].first_use, UseId::END);
        self.values.linked_mut(to).first_use = self.uses.move_to_front(moved, to, front);
    }

    #[inline]
    fn use_nodes(&self, value: Value) -> impl Iterator<Item = (UseId, Op)> {
        let mut id = self.values[value].first_use;
        std::iter::from_fn(move || {
            (id != UseId::END).then(|| {
                let node = &self.uses.nodes[id.index()];
                (std::mem::replace(&mut id, node.next), node.user)
            })
        })
    }

    /// The op of each use of `value`, newest use first. An op appears once for each of its uses.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        self.use_nodes(value).map(|(_, user)| user)
    }

    /// The uses of `value`, newest first.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        self.use_nodes(value).map(|(id, user)| Use { user, operand: id.index() - self.ops[user].first_operand.index() })
    }

    /// Whether anything uses `value`.
    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.values[value].first_use != UseId::END
    }
}
