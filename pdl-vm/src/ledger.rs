//! What edits keep track of, and the edits themselves where no listener or conversion needs to hear of them.

use crate::driver::Conversion;
use crate::worklist::Worklist;
use crate::{Host, NewOp, RewriteError};

/// What edits keep track of. It outlives a run, so that its buffers do.
pub(crate) struct Ledger<H: Host> {
    pub(crate) worklist: Worklist<H>,
    /// The ops that this rewrite created, to be erased again if a native fails.
    pub(crate) created: Vec<H::Op>,
    /// Whether this rewrite did more than create ops.
    pub(crate) committed: bool,
    /// Whether to list what is erased, because registers may still hold it.
    pub(crate) lists_erased: bool,
    pub(crate) erased_ops: Vec<H::Op>,
    pub(crate) erased_values: Vec<H::Value>,
    /// The size of all ops created less that of those erased. See [`size`].
    pub(crate) growth: i64,
    /// The size of all ops created, plus the number of uses moved.
    pub(crate) work: u64,
    /// Present under the convert driver.
    pub(crate) conversion: Option<Box<Conversion<H>>>,
}

impl<H: Host> Default for Ledger<H> {
    fn default() -> Self {
        Self {
            worklist: Worklist::default(),
            created: Vec::new(),
            committed: false,
            lists_erased: false,
            erased_ops: Vec::new(),
            erased_values: Vec::new(),
            growth: 0,
            work: 0,
            conversion: None,
        }
    }
}

/// An op's size, in units of about one operand.
#[inline(always)]
pub(crate) fn size<H: Host>(host: &H, op: H::Op) -> usize {
    4 + host.operand_count(op) + host.result_count(op)
}

// The next three are functions of the host and the ledger, and not methods, because the compiler then knows that those
// are apart and need not read their tables' addresses again after each store.

#[inline(never)]
pub(crate) fn create_op<H: Host>(host: &mut H, new: &NewOp<'_, H>) -> Result<H::Op, crate::HostError> {
    host.create_op(new)
}

#[inline(never)]
pub(crate) fn move_uses_unheard<H: Host>(host: &mut H, ledger: &mut Ledger<H>, from: H::Value, to: H::Value) {
    if ledger.worklist.revisits() {
        for user in host.users(from) {
            ledger.work += 1;
            ledger.worklist.revisit_changed(host, user);
        }
    }
    if from != to {
        host.replace_uses(from, to);
    }
}

#[inline(never)]
pub(crate) fn erase_unheard<H: Host>(host: &mut H, ledger: &mut Ledger<H>, op: H::Op) -> Result<(), RewriteError> {
    strike_off(host, ledger, op, true);
    Ok(host.erase_op(op)?)
}

/// Takes an op that is about to be erased out of the ledger.
#[inline(always)]
pub(crate) fn strike_off<H: Host>(host: &H, ledger: &mut Ledger<H>, op: H::Op, revisit_producers: bool) {
    let (operands, count, size) = (host.operands(op), host.operand_count(op), size(host, op));
    ledger.growth -= size as i64;
    if revisit_producers && ledger.worklist.revisits() {
        match count {
            ..=MANY_OPERANDS => {
                for value in operands {
                    revisit_producer(host, &mut ledger.worklist, op, value);
                }
            }
            _ => revisit_distinct_producers(host, &mut ledger.worklist, op),
        }
    }
    ledger.worklist.remove(op);
}

const MANY_OPERANDS: usize = 32;

/// A producer that is left with one user or none once `erased` is gone may now match, or be dead.
#[inline(always)]
fn revisit_producer<H: Host>(host: &H, worklist: &mut Worklist<H>, erased: H::Op, value: H::Value) {
    if let Some(producer) = host.defining_op(value)
        && !worklist.is_due(host, producer)
    {
        let mut others = host.users(value).filter(|&user| user != erased);
        if others.next().is_none_or(|other| others.all(|user| user == other)) {
            worklist.revisit(host, producer);
        }
    }
}

/// An op that repeats one value would otherwise go through that value's uses once for each of them.
#[cold]
fn revisit_distinct_producers<H: Host>(host: &H, worklist: &mut Worklist<H>, erased: H::Op) {
    let mut seen = hashbrown::HashSet::new();
    for value in host.operands(erased).filter(|&value| seen.insert(value)) {
        revisit_producer(host, worklist, erased, value);
    }
}
