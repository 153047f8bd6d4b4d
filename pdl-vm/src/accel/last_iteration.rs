//! Spares the greedy driver its last iteration, which only shows that nothing is left to do.
//!
//! **Invariant:** an op that the iteration before [passed over](super::due) would be passed over again, or an edit would have
//! had it visited. So another iteration changes nothing unless an op that was searched at matches now, or one that lost a
//! nested op is dead. The worklist keeps those, and gives up after an edit that it cannot follow, or one that may
//! change the control flow.
//!
//! ```text
//! %a = arith.muli %x, %y    rewritten, which pushes `%b` but not `%c`
//! %b = arith.addi %a, %x    searched in vain, so it is searched once more
//! %c = arith.addi %b, %x    likewise, and if a pattern sees the change through `%b`, a whole iteration follows
//! %d = arith.divsi %c, %y   passed over, and not looked at again
//! ```

use crate::edit::Worklist;
use crate::host::Host;
use crate::host::walk::nested_ops;

/// Whether an iteration over `part` would find no op that `can_change`, given the `worklist` of the one that just ended.
pub(crate) fn is_needless<H: Host>(
    host: &mut H,
    worklist: &mut Worklist<H>,
    part: H::Op,
    mut can_change: impl FnMut(&mut H, H::Op) -> bool,
) -> bool {
    let is_needless = worklist.take_visited().is_some_and(|mut visited| !visited.any(|op| can_change(host, op)));
    debug_assert!(!is_needless || !nested_ops(host, part).into_iter().any(|op| can_change(host, op)));
    is_needless
}
