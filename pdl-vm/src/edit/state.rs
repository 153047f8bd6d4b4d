//! What each edit means for the worklist, the limits and the registers. Ops come back to the worklist in MLIR's order.

use derive_where::derive_where;
use hashbrown::{HashMap, HashSet};

use super::{Conversion, NewOps, Worklist};
use crate::host::{Host, results};

/// What edits keep track of. It belongs to the matcher, so that its buffers serve many runs.
#[derive_where(Default)]
pub(crate) struct EditState<H: Host> {
    pub(crate) worklist: Worklist<H>,
    /// The ops that this rewrite created, to be erased again if a native fails.
    pub(super) created: Vec<H::Op>,
    /// Whether this rewrite did more than create ops.
    pub(crate) is_committed: bool,
    /// Whether to list what is erased, because registers may still hold it.
    pub(crate) lists_erased: bool,
    pub(crate) erased_ops: Vec<H::Op>,
    pub(crate) erased_values: Vec<H::Value>,
    pub(crate) erased_blocks: Vec<H::Block>,
    /// The ops that gave way to copies, for which the registers are to stand instead.
    pub(crate) substitutes: Vec<Substitute<H::Op, H::Value>>,
    /// The [`size`] of all ops created, less that of those erased.
    pub(crate) growth: i64,
    /// The size of all ops created, plus the number of uses moved.
    pub(crate) work: u64,
    /// For ops with many results, the position of one that was in use when they were last looked at.
    pub(super) used_results: HashMap<H::Op, usize>,
    /// Present under the convert driver.
    pub(crate) conversion: Option<Box<Conversion<H>>>,
    /// Present under the convert driver, if one of its options needs them.
    pub(crate) new_ops: Option<Box<NewOps<H>>>,
}

/// An op and its copy, and each result with that of the copy.
pub(crate) type Substitute<Op, Value> = ([Op; 2], Vec<(Value, Value)>);

/// About how much memory an op takes, in operands.
fn size<H: Host>(host: &H, op: H::Op) -> usize {
    5 + host.operand_count(op) + 4 * host.result_count(op).saturating_sub(1)
}

impl<H: Host> EditState<H> {
    pub(super) fn note_created(&mut self, host: &H, op: H::Op) {
        let size = size(host, op);
        (self.growth, self.work) = (self.growth + size as i64, self.work + size as u64);
        self.worklist.push(host, op);
        self.created.push(op);
        if self.new_ops.is_some() {
            self.note_new(op);
        }
    }

    #[cold]
    pub(super) fn note_new(&mut self, op: H::Op) {
        if let Some(new_ops) = &mut self.new_ops {
            new_ops.all.insert(op);
            new_ops.latest.extend((new_ops.latest.last() != Some(&op)).then_some(op));
        }
    }

    /// The uses of `value` are about to move to another.
    pub(super) fn note_uses_moved(&mut self, host: &H, value: H::Value) {
        for user in host.users(value) {
            self.work += u64::from(self.worklist.has_scope());
            self.worklist.push(host, user);
        }
    }

    /// `op` is about to be erased.
    pub(super) fn note_erased(&mut self, host: &H, op: H::Op, pushes_producers: bool) {
        self.growth -= size(host, op) as i64;
        if pushes_producers && self.worklist.has_scope() {
            push_producers(host, &mut self.worklist, op);
        }
        self.worklist.note_erased(host, op);
        self.conversion.iter_mut().for_each(|conversion| conversion.forget(op));
        self.new_ops.iter_mut().for_each(|new_ops| new_ops.forget(op));
        if self.lists_erased {
            self.erased_ops.push(op);
            self.erased_values.extend(results(host, op));
        }
    }
}

#[inline(always)]
fn push_producers<H: Host>(host: &H, worklist: &mut Worklist<H>, op: H::Op) {
    // An op that repeats one value would otherwise go through that value's uses once for each of them.
    const MANY_OPERANDS: usize = 32;
    if host.operand_count(op) < MANY_OPERANDS {
        for value in host.operands(op) {
            push_producer(host, worklist, op, value);
        }
    } else {
        let mut seen = HashSet::new();
        host.operands(op).filter(|&it| seen.insert(it)).for_each(|value| push_producer(host, worklist, op, value));
    }
}

/// A producer whose `value` is left with one user or none once `op` is gone may now match, or be dead.
#[inline(always)]
fn push_producer<H: Host>(host: &H, worklist: &mut Worklist<H>, op: H::Op, value: H::Value) {
    let Some(producer) = host.defining_op(value).filter(|&it| it != op && !worklist.is_due(host, it)) else { return };
    let mut others = host.users(value).filter(|&user| user != op);
    if others.next().is_none_or(|other| others.all(|user| user == other)) {
        worklist.push(host, producer);
    }
}
