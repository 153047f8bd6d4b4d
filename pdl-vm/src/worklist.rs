//! The ops that a driver has yet to visit: a stack without duplicates.

use crate::WalkIr;
use crate::key_map::KeyMap;

pub(crate) struct Worklist<H: WalkIr> {
    /// Erased ops stay here, but are no longer waiting. A later op in the same slot lies above them and pops first.
    stack: Vec<H::Op>,
    waiting: KeyMap<H::Op, bool>,
    /// The op that holds everything to visit, if edits are to bring ops back.
    scope: Option<H::Op>,
    /// Whether edits can reach ops outside the scope.
    scope_is_nested: bool,
    /// A block whose op, and every op around that, is waiting.
    covered: Option<H::Block>,
}

impl<H: WalkIr> Default for Worklist<H> {
    fn default() -> Self {
        Self { stack: Vec::new(), waiting: KeyMap::default(), scope: None, scope_is_nested: false, covered: None }
    }
}

pub(crate) fn parent_op<H: WalkIr>(host: &H, op: H::Op) -> Option<H::Op> {
    host.block_op(host.parent_block(op)?)
}

impl<H: WalkIr> Worklist<H> {
    /// Empties the list. With a `scope`, [`Self::revisit`] brings back the ops in it; without, none.
    pub(crate) fn reset(&mut self, host: &H, scope: Option<H::Op>) {
        for op in self.stack.drain(..) {
            self.waiting.take(op, H::op_index(op));
        }
        self.scope = scope;
        self.scope_is_nested = scope.is_some_and(|scope| host.parent_block(scope).is_some());
        self.covered = None;
    }

    #[inline(always)]
    pub(crate) fn revisits(&self) -> bool {
        self.scope.is_some()
    }

    pub(crate) fn len(&self) -> usize {
        self.stack.len()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, op: H::Op) {
        if !self.waiting.replace(op, H::op_index(op), true) {
            self.stack.push(op);
        }
    }

    pub(crate) fn reverse(&mut self) {
        self.stack.reverse();
    }

    /// Pushes `op` and the ops around it, innermost first.
    #[inline(always)]
    pub(crate) fn revisit(&mut self, host: &H, op: H::Op) {
        if self.covered.is_some() && host.parent_block(op) == self.covered {
            self.push(op);
        } else {
            self.revisit_with_ancestors(host, op);
        }
    }

    #[inline(never)]
    fn revisit_with_ancestors(&mut self, host: &H, op: H::Op) {
        let Some(scope) = self.scope else { return };
        let lineage = || std::iter::successors(Some(op), |&op| parent_op(host, op));
        if op == scope || (self.scope_is_nested && !lineage().any(|ancestor| ancestor == scope)) {
            return;
        }
        for ancestor in lineage().take_while(|&ancestor| ancestor != scope) {
            self.push(ancestor);
        }
        self.covered = host.parent_block(op);
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self, host: &H) -> Option<H::Op> {
        loop {
            let op = self.stack.pop()?;
            if self.waiting.take(op, H::op_index(op)) {
                if host.region_count(op) > 0 {
                    self.forget_structure();
                }
                return Some(op);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, op: H::Op) {
        self.waiting.take(op, H::op_index(op));
    }

    /// Must be called when blocks may have moved or gone.
    #[inline(always)]
    pub(crate) fn forget_structure(&mut self) {
        self.covered = None;
    }
}
