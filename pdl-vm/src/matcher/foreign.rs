//! What a host needs of a matcher in order to run it under a driver that is not ours, such as one of MLIR's.

use std::ops::RangeInclusive;

use super::Matcher;
use crate::bytecode::PatternIndex;
use crate::edit::{Listener, Rewriter};
use crate::host::Host;

#[doc(hidden)]
impl<H: Host> Matcher<'_, H> {
    /// A quick test, which is false for most ops that no pattern matches.
    #[inline(always)]
    pub fn may_match(&self, host: &H, op: H::Op) -> bool {
        self.patterns.start(host, op).is_some()
    }

    /// Lets only the compiled patterns with one of these `benefits` match from now on, and with a `number` only the pattern
    /// that has that [index](crate::PatternId::index).
    #[inline]
    pub fn select(&mut self, benefits: RangeInclusive<u16>, number: Option<u32>) {
        let is_all = benefits == (0..=u16::MAX) && number.is_none();
        for linked in &mut self.patterns.programs {
            let pattern = number.map(|number| PatternIndex(number.wrapping_sub(linked.first)));
            linked.machine.excluded.selected = (!is_all).then(|| (benefits.clone(), pattern));
        }
    }

    /// Right after an [`ApplyError::Rewrite`](crate::ApplyError::Rewrite) in or at `root`, erases the ops that the failed
    /// rewrite created, if it made no other edit. Says whether the IR is as it was before that rewrite.
    pub fn undo(&mut self, host: &mut H, root: H::Op, listener: Option<&mut (dyn Listener<H> + '_)>) -> bool {
        !self.edits.is_committed && Rewriter::new(host, &mut self.edits, listener, root).roll_back().is_ok()
    }
}
