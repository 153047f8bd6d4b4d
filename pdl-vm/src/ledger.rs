//! What edits keep track of, and the edits themselves where no listener or conversion needs to hear of them.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use hashbrown::{HashMap, HashSet};

use crate::driver::Conversion;
use crate::worklist::Worklist;
use crate::{Handle, Host, HostError, InsertPoint, NewOp, RewriteError};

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
    /// The operands of the op that is being substituted.
    lost_operands: Vec<H::Value>,
    /// For ops with many results, the position of one that was in use when they were last looked at.
    pub(crate) used_results: RefCell<HashMap<H::Op, usize>>,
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
            lost_operands: Vec::new(),
            used_results: RefCell::default(),
            conversion: None,
        }
    }
}

impl<H: Host> Ledger<H> {
    /// Counts an op that was created, and has it visited.
    #[inline(always)]
    pub(crate) fn enter(&mut self, host: &H, op: H::Op) {
        let size = size(host, op);
        self.growth += size as i64;
        self.work += size as u64;
        self.worklist.revisit_unless_inert(host, op);
    }

    /// Whether [`substitute`] can take `op`.
    #[inline(always)]
    pub(crate) fn can_substitute(&self, host: &H, op: H::Op) -> bool {
        host.result_count(op) == 1 && host.region_count(op) == 0 && self.worklist.needs_no_ancestors(host, op)
    }
}

/// The size of an op with no operands and at most one result, in units of about one operand.
const BASE_SIZE: usize = 5;
const RESULT_SIZE: usize = 4;

#[inline(always)]
fn size<H: Host>(host: &H, op: H::Op) -> usize {
    BASE_SIZE + host.operand_count(op) + RESULT_SIZE * host.result_count(op).saturating_sub(1)
}

// The edits below are functions of the host and the ledger, and not methods, because the compiler then knows that those
// are apart and need not read their tables' addresses again after each store.

#[inline(never)]
pub(crate) fn create_op<H: Host>(host: &mut H, new: &NewOp<'_, H>) -> Result<H::Op, HostError> {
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

#[inline(never)]
pub(crate) fn substitute_unheard<H: Host>(
    host: &mut H,
    ledger: &mut Ledger<H>,
    op: H::Op,
    kind: (&H::Template, &H::Location),
    operands: &[H::Value],
    attrs: &[H::Attr],
    ty: H::Type,
) -> Result<(), HostError> {
    substitute(host, ledger, op, kind, operands, attrs, ty)
}

/// Leaves the ledger as creating an op with one result, moving the uses of `op` to it and erasing `op` would.
#[inline(always)]
pub(crate) fn substitute<H: Host>(
    host: &mut H,
    ledger: &mut Ledger<H>,
    op: H::Op,
    (template, location): (&H::Template, &H::Location),
    operands: &[H::Value],
    attrs: &[H::Attr],
    ty: H::Type,
) -> Result<(), HostError> {
    let Ledger { worklist, lost_operands, work, growth, .. } = ledger;
    *work += (BASE_SIZE + operands.len()) as u64;
    *growth += operands.len() as i64 - host.operand_count(op) as i64;
    let (revisits, place) = (worklist.revisits(), worklist.top());
    let frees_producers = revisits && !worklist.producers_are_due(host, op);
    if frees_producers {
        note_idle_producers(host, worklist, op, lost_operands);
    }
    if let Some(result) = host.result(op, 0).filter(|_| revisits) {
        for user in host.users(result).filter(|&user| user != op) {
            *work += 1;
            worklist.revisit_changed(host, user);
        }
    }
    worklist.remove(op);
    let at = InsertPoint::Before(op);
    let heir = host.substitute_op(op, &NewOp { template, operands, attrs, result_types: Some(&[ty]), location, at })?;
    if revisits {
        worklist.insert_new(host, place, heir);
    }
    if frees_producers {
        revisit_lost_producers(host, worklist, heir, lost_operands);
    }
    Ok(())
}

#[inline(never)]
fn note_idle_producers<H: Host>(host: &H, worklist: &Worklist<H>, op: H::Op, operands: &mut Vec<H::Value>) {
    operands.clear();
    for value in host.operands(op).filter(|&value| idle_producer(host, worklist, op, value).is_some()) {
        operands.push(value);
    }
}

#[inline(never)]
fn revisit_lost_producers<H: Host>(host: &H, worklist: &mut Worklist<H>, heir: H::Op, operands: &[H::Value]) {
    revisit_producers(host, worklist, (heir, false), operands.iter().copied());
}

/// Takes an op that is about to be erased out of the ledger.
#[inline(always)]
pub(crate) fn strike_off<H: Host>(host: &H, ledger: &mut Ledger<H>, op: H::Op, revisits_producers: bool) {
    let (operands, size) = (host.operands(op), size(host, op));
    ledger.growth -= size as i64;
    if revisits_producers && ledger.worklist.revisits() && !ledger.worklist.producers_are_due(host, op) {
        revisit_producers(host, &mut ledger.worklist, (op, true), operands);
    }
    ledger.worklist.remove(op);
}

/// The producer of an operand of `user`, unless it is due for a visit or is `user` itself.
#[inline(always)]
fn idle_producer<H: Host>(host: &H, worklist: &Worklist<H>, user: H::Op, value: H::Value) -> Option<H::Op> {
    // Whether a value is an argument is hard to predict, and the answer is not, so it costs no branch of its own.
    let producer = host.defining_op(value);
    let producer = select_unpredictable(producer.is_some(), producer, Some(user))?;
    ((producer != user) & !worklist.is_due(host, producer)).then_some(producer)
}

/// A producer that is left with one user or none, once `op` has lost its `operands`, may now match, or be dead.
#[inline(always)]
fn revisit_producers<H: Host>(
    host: &H,
    worklist: &mut Worklist<H>,
    (op, is_erased): (H::Op, bool),
    operands: impl Iterator<Item = H::Value>,
) {
    // An op that repeats one value would otherwise go through that value's uses once for each of them.
    const MANY_OPERANDS: usize = 32;
    let mut seen = None;
    for (position, value) in operands.enumerate() {
        if let Some(producer) = idle_producer(host, worklist, op, value)
            && (position < MANY_OPERANDS || is_first_time(&mut seen, value))
        {
            let mut others = host.users(value).filter(|&user| !is_erased || user != op);
            if others.next().is_none_or(|other| others.all(|user| user == other)) {
                worklist.revisit(host, producer);
            }
        }
    }
}

#[cold]
fn is_first_time<V: Handle>(seen: &mut Option<HashSet<V>>, value: V) -> bool {
    seen.get_or_insert_default().insert(value)
}
