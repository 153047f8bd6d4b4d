//! Passes over the ops at which a visit would do nothing, by one quick pass over all of them before the first visit.
//!
//! **Invariant:** an op that is not due is not dead, and the [prefilter](super::Prefilter) lets no search start there. Both
//! depend only on the op, its operands' producers, its uses and the ops in it. The rewriter makes an op due when it edits
//! one of those, and has every op visited after an edit that it cannot follow.
//!
//! ```text
//! %a = arith.muli %x, %y    not due: it is used, and no pattern starts at `arith.muli`
//! %b = arith.addi %a, %x    due: a pattern wants an `arith.addi` of an `arith.muli`
//! %c = arith.addi %x, %y    not due, until a rewrite replaces `%x` or `%y`
//! %d = arith.subi %b, %c    due: nothing uses it
//! ```
//!
//! An op that can never be due, because no search starts at its name and it cannot be erased, is not pushed again at all.

use crate::host::{Host, is_result_used};

/// Whether `op` is dead, as far as its first result tells.
#[inline(always)]
pub(crate) fn may_be_dead<H: Host>(host: &H, op: H::Op) -> bool {
    !is_result_used(host, op, 0) && host.is_removable(op)
}
