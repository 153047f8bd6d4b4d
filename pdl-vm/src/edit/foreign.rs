//! Follows the edits that code in another language makes through its own IR's functions, such as a pattern in C++.
//!
//! Such code says what it does as MLIR's listeners are told: of a new or a changed op afterwards, and of an erased one
//! beforehand, each nested op first. What else it has touched is unknown, so the short cuts are given up.

use super::Rewriter;
use crate::error::RewriteError;
use crate::host::{Host, InsertPoint, results};

#[doc(hidden)]
impl<H: Host> Rewriter<'_, H> {
    /// `op` was created and is in its place.
    pub fn note_created(&mut self, op: H::Op) {
        self.state.worklist.visit_all();
        // Ops in and around regions may come in any order, and so cannot be erased again one by one.
        self.state.is_committed |= self.host.region_count(op) > 0 || self.host.parent_block(op) != self.insert_block();
        self.adopt(op);
    }

    /// `op` was changed or moved.
    pub fn note_modified(&mut self, op: H::Op) {
        self.modify(op, |_| ());
    }

    /// `op` is about to be erased.
    pub fn note_erased(&mut self, op: H::Op) {
        self.state.worklist.visit_all();
        self.state.is_committed = true;
        self.step_past(op, false);
        self.forget(op, true);
    }

    /// `block` is about to be erased.
    pub fn note_block_erased(&mut self, block: H::Block) {
        self.state.worklist.visit_all();
        self.state.is_committed = true;
        self.at.take_if(|at| *at == InsertPoint::End(block));
        if self.state.lists_erased {
            self.state.erased_values.extend(self.host.arguments(block));
            self.state.erased_blocks.push(block);
        }
    }

    /// Lets the edits so far stay, even if the pattern then says that it did not apply. MLIR's drivers allow that.
    pub fn keep_edits(&mut self) {
        self.state.created.clear();
        self.state.is_committed = false;
    }

    /// Replaces `old` with its copy `new`, which the pattern's variables then stand for too. This serves an IR whose ops
    /// cannot get more regions.
    ///
    /// # Errors
    /// As for [`Self::replace`].
    pub fn substitute(&mut self, old: H::Op, new: H::Op) -> Result<(), RewriteError> {
        let values = Vec::from_iter(results(self.host, new));
        self.state.substitutes.push(([old, new], results(self.host, old).zip(values.iter().copied()).collect()));
        self.adopt(new);
        self.replace(old, &values)
    }

    fn insert_block(&self) -> Option<H::Block> {
        match self.at? {
            InsertPoint::Before(anchor) => self.host.parent_block(anchor),
            InsertPoint::End(block) => Some(block),
        }
    }
}
