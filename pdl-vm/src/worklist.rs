//! The ops that a driver has yet to visit: a stack without duplicates.
//!
//! It also knows which ops are *settled*: the last visit changed nothing, and neither has anything that the visit could
//! see. Visiting such an op again would change nothing, so it is passed over when it pops. It keeps its place in the
//! stack, since a change may unsettle it before then. The order of rewrites is thus the same as without this.

use std::hint::select_unpredictable;

use crate::WalkIr;
use crate::key_map::KeyMap;

#[derive(Clone, Copy, Default)]
struct Marks(u8);

const WAITING: u8 = 1;
const SETTLED: u8 = 2;
/// Unsettled since its last visit.
const DISTURBED: u8 = 4;
/// Visited, but never settled, because it has regions.
const HOLDER: u8 = 8;
/// Known to be an op at which no visit can do anything.
const INERT: u8 = 16;

/// The marks of all ops.
struct MarkTable<H: WalkIr> {
    marks: KeyMap<H::Op, Marks>,
    /// The ops that this iteration has disturbed, some of which it has visited since.
    disturbed: Vec<H::Op>,
}

impl<H: WalkIr> MarkTable<H> {
    #[inline(always)]
    fn get(&self, op: H::Op) -> u8 {
        self.marks.get(op, H::op_index(op)).0
    }

    #[inline(always)]
    fn slot(&mut self, op: H::Op) -> &mut Marks {
        self.marks.slot(op, H::op_index(op))
    }

    #[inline(always)]
    fn disturb(&mut self, op: H::Op) {
        let marks = self.slot(op);
        let before = std::mem::replace(marks, Marks(marks.0 & !SETTLED | DISTURBED));
        if before.0 & DISTURBED == 0 {
            self.disturbed.push(op);
        }
    }
}

/// How far below an op the patterns look.
pub(crate) struct Sight<H: WalkIr> {
    /// The most steps from the root to an op whose operands are read.
    pub(crate) depth: u8,
    /// Whether a pattern can match at an op whose name is not among `names`.
    pub(crate) matches_others: bool,
    /// Whether that is all that they see and change: their natives look at types and attributes alone.
    pub(crate) is_whole: bool,
    /// The names that an op must have for its operands to be read.
    pub(crate) names: KeyMap<H::OpName, bool>,
}

/// Past this many users above one changed op, it is cheaper to visit everything again.
const MOST_UNSETTLED: usize = 256;

/// About this many ops stay in the cache from when they are pushed until they pop.
const CACHED_OPS: usize = 1024;

pub(crate) struct StackPlace(usize);

pub(crate) struct Worklist<H: WalkIr> {
    /// Erased ops stay here, but are no longer waiting. A later op in the same slot lies above them and pops first.
    stack: Vec<H::Op>,
    marks: MarkTable<H>,
    /// The op that holds everything to visit, if edits are to bring ops back.
    scope: Option<H::Op>,
    /// Whether edits can reach the scope itself, or ops outside it.
    scope_is_open: bool,
    /// Whether no op in the scope has regions, and edits can reach no others.
    is_flat: bool,
    /// A block whose op, and every op around that, is waiting.
    covered: Option<H::Block>,
    /// `None` if the patterns may look anywhere, so that no op is ever settled.
    sight: Option<Sight<H>>,
    /// [`SETTLED`] while that mark is to be believed, and else nothing.
    trusted: u8,
    /// Whether this iteration has seen a change whose reach is unknown.
    is_spoiled: bool,
    /// Whether the ops pop in the order of the text.
    in_order: bool,
    /// The ops with regions that this iteration has visited. Erasing one spoils the iteration.
    holders: Vec<H::Op>,
}

impl<H: WalkIr> Default for Worklist<H> {
    fn default() -> Self {
        Self {
            stack: Vec::new(),
            marks: MarkTable { marks: KeyMap::default(), disturbed: Vec::new() },
            is_flat: false,
            scope: None,
            scope_is_open: false,
            covered: None,
            sight: None,
            trusted: 0,
            is_spoiled: true,
            in_order: false,
            holders: Vec::new(),
        }
    }
}

pub(crate) fn parent_op<H: WalkIr>(host: &H, op: H::Op) -> Option<H::Op> {
    host.block_op(host.parent_block(op)?)
}

impl<H: WalkIr> Worklist<H> {
    /// Empties the list. With a `scope`, [`Self::revisit`] brings back the ops in it; without, none. `is_standalone` says
    /// that no edit can reach outside it.
    pub(crate) fn reset(&mut self, host: &H, scope: Option<H::Op>, is_standalone: bool) {
        while let Some(op) = self.stack.pop() {
            self.remove(op);
        }
        self.marks.marks.release_hashed();
        self.marks.disturbed.clear();
        self.scope = scope;
        let is_linked = |op| host.parent_block(op).is_some() || host.operand_count(op) + host.result_count(op) > 0;
        self.scope_is_open = !is_standalone && scope.is_some_and(is_linked);
        self.unsettle_all();
    }

    pub(crate) fn set_sight(&mut self, sight: Option<Sight<H>>) {
        self.sight = sight;
    }

    pub(crate) fn sight(&self) -> Option<&Sight<H>> {
        self.sight.as_ref()
    }

    /// Must be called before the list is filled with every op.
    pub(crate) fn begin_iteration(&mut self) {
        self.covered = None;
        self.is_flat = !self.scope_is_open && self.sight.is_some();
        self.holders.clear();
        self.marks.disturbed.clear();
        // An iteration that trusts no mark visits every op, and so makes all marks right again.
        let is_sound = !std::mem::replace(&mut self.is_spoiled, self.sight.is_none());
        self.trusted = if is_sound { SETTLED } else { 0 };
    }

    /// At the end of an iteration: the ops with regions, if it is known which others are unsettled.
    pub(crate) fn holders(&self) -> Option<&[H::Op]> {
        (!self.is_spoiled).then_some(&self.holders)
    }

    /// At the end of an iteration: takes one of the ops that were disturbed after their visit. It stays unsettled.
    pub(crate) fn take_disturbed(&mut self) -> Option<H::Op> {
        // Last first, because an earlier entry may be an erased op whose slot a later one has.
        while let Some(op) = self.marks.disturbed.pop() {
            if self.marks.get(op) & DISTURBED != 0 {
                self.marks.slot(op).0 &= !DISTURBED;
                return Some(op);
            }
        }
        None
    }

    #[inline(always)]
    pub(crate) fn revisits(&self) -> bool {
        self.scope.is_some()
    }

    pub(crate) fn len(&self) -> usize {
        self.stack.len()
    }

    /// Pushes `op`, settled or not.
    #[inline(always)]
    pub(crate) fn push(&mut self, op: H::Op) {
        self.push_keeping(op, SETTLED);
    }

    /// Pushes `next` and the ops after it, up to the first that has regions, which it returns.
    #[inline(never)]
    pub(crate) fn push_plain_ops(&mut self, host: &H, mut next: Option<H::Op>) -> Option<H::Op> {
        while let Some(op) = next.filter(|&op| host.region_count(op) == 0) {
            next = host.next_op(op);
            host.read_ahead(op, true, self.stack.len() < CACHED_OPS);
            self.push(op);
        }
        next
    }

    /// Must be called if the list is filled with an op that has regions.
    pub(crate) fn note_holder(&mut self) {
        self.is_flat = false;
    }

    #[inline(always)]
    fn push_keeping(&mut self, op: H::Op, kept: u8) {
        let marks = self.marks.slot(op);
        if std::mem::replace(marks, Marks(marks.0 & kept | WAITING)).0 & WAITING == 0 {
            self.stack.push(op);
        }
    }

    /// Must be called after the list is filled. The ops then pop last first, or if `in_order` first first.
    pub(crate) fn end_filling(&mut self, in_order: bool) {
        if in_order {
            self.stack.reverse();
        }
        self.in_order = in_order;
    }

    /// Whether the ops around `op` are known to be waiting.
    #[inline(always)]
    fn is_covered(&self, host: &H, op: H::Op) -> bool {
        self.is_flat || self.covered.is_some() && host.parent_block(op) == self.covered
    }

    /// Whether revisiting an op beside `op` would push no other.
    #[inline(always)]
    pub(crate) fn needs_no_ancestors(&self, host: &H, op: H::Op) -> bool {
        self.is_covered(host, op) || !self.revisits()
    }

    /// Whether [`Self::revisit`] would change nothing.
    #[inline(always)]
    pub(crate) fn is_due(&self, host: &H, op: H::Op) -> bool {
        (self.marks.get(op) & !DISTURBED == WAITING) & self.is_covered(host, op)
    }

    /// Whether it is plain that [`Self::is_due`] holds for the producers of all operands of `op`.
    #[inline(always)]
    pub(crate) fn producers_are_due(&self, host: &H, op: H::Op) -> bool {
        let mut idle = 0;
        for value in host.operands(op) {
            // Whether a value is an argument is hard to predict, and the answer is not, so it costs no branch of its own.
            let producer = host.defining_op(value);
            let marks = self.marks.get(select_unpredictable(producer.is_some(), producer, Some(op)).unwrap_or(op));
            idle |= select_unpredictable(producer.is_some(), marks ^ WAITING, 0);
        }
        self.is_flat && idle & !DISTURBED == 0
    }

    /// Where the next op would be pushed.
    #[inline(always)]
    pub(crate) fn top(&self) -> StackPlace {
        StackPlace(self.stack.len())
    }

    /// Puts a new op where it would be had it been pushed when `place` was the [top](Self::top).
    #[inline(always)]
    pub(crate) fn insert_new(&mut self, host: &H, place: StackPlace, op: H::Op) {
        let is_inert = self.is_inert(host, op, self.may_match(host, op));
        *self.marks.slot(op) = Marks(if is_inert { INERT } else { WAITING });
        if !is_inert {
            self.stack.insert(place.0, op);
        }
    }

    /// Unsettles `op`, and pushes it and the ops around it, innermost first.
    #[inline(always)]
    pub(crate) fn revisit(&mut self, host: &H, op: H::Op) {
        if self.is_covered(host, op) {
            self.push_keeping(op, 0);
        } else {
            self.revisit_with_ancestors(host, op);
        }
    }

    #[inline(never)]
    fn revisit_with_ancestors(&mut self, host: &H, op: H::Op) {
        let Some(scope) = self.scope else { return };
        let lineage = || std::iter::successors(Some(op), |&op| parent_op(host, op));
        if op == scope || (self.scope_is_open && !lineage().any(|ancestor| ancestor == scope)) {
            return;
        }
        for ancestor in lineage().take_while(|&ancestor| ancestor != scope) {
            self.push_keeping(ancestor, 0);
        }
        self.covered = host.parent_block(op);
    }

    /// The next op to visit. It counts as settled from now on, unless it has regions or [`Self::unsettle`] is called.
    #[inline(always)]
    pub(crate) fn pop(&mut self, host: &H) -> Option<H::Op> {
        loop {
            let op = self.stack.pop()?;
            let marks = self.marks.slot(op);
            if marks.0 & WAITING == 0 || std::mem::replace(marks, Marks(SETTLED)).0 & self.trusted != 0 {
                continue;
            }
            if self.stack.len() > CACHED_OPS && self.trusted == 0 {
                host.read_ahead(op, self.in_order, true);
            }
            // Whether it is dead depends on all that is in it.
            if !self.is_flat && host.region_count(op) > 0 {
                (*marks, self.covered) = (Marks(HOLDER), None);
                if !self.is_spoiled {
                    self.holders.push(op);
                }
            }
            return Some(op);
        }
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, op: H::Op) {
        self.marks.marks.take(op, H::op_index(op));
    }

    #[inline(always)]
    pub(crate) fn unsettle(&mut self, op: H::Op) {
        self.marks.disturb(op);
    }

    /// Unsettles the op that popped last, unless it was erased or pushed again since.
    #[inline(always)]
    pub(crate) fn unsettle_if_left(&mut self, op: H::Op) {
        if self.marks.get(op) & (SETTLED | HOLDER) != 0 {
            self.marks.disturb(op);
        }
    }

    /// Notes a change whose reach is unknown, such as a native's, or one that moves or erases blocks.
    #[inline(always)]
    pub(crate) fn unsettle_all(&mut self) {
        (self.trusted, self.is_spoiled, self.covered, self.is_flat) = (0, true, None, false);
    }

    #[inline(always)]
    fn may_match(&self, host: &H, op: H::Op) -> bool {
        let Some(sight) = &self.sight else { return true };
        sight.may_match(host, op)
    }

    /// Whether no visit can do anything at `op`: no pattern knows its name, and it cannot be dead.
    #[inline(always)]
    fn is_inert(&self, host: &H, op: H::Op, is_known: bool) -> bool {
        !(is_known || self.is_spoiled || host.region_count(op) > 0 || host.is_removable(op))
    }

    /// Like [`Self::revisit`], but it spares an op that is inert. Says whether a pattern knows the op's name.
    #[inline(always)]
    pub(crate) fn revisit_unless_inert(&mut self, host: &H, op: H::Op) -> bool {
        let is_known = self.may_match(host, op);
        if !self.is_covered(host, op) {
            self.revisit_with_ancestors(host, op);
        } else if !self.is_inert(host, op, is_known) {
            self.push_keeping(op, 0);
        }
        is_known
    }

    /// Revisits an op whose operands change, and unsettles every op from which a pattern can see them.
    #[inline(always)]
    pub(crate) fn revisit_changed(&mut self, host: &H, op: H::Op) {
        if !self.is_flat || self.marks.get(op) & INERT == 0 {
            self.revisit_with_users(host, op);
        }
    }

    #[inline(never)]
    fn revisit_with_users(&mut self, host: &H, op: H::Op) {
        let is_seen = self.revisit_unless_inert(host, op);
        if let Some(sight) = self.sight.as_ref().filter(|sight| is_seen && sight.depth > 0 && !self.is_spoiled)
            && sight.unsettle_users(host, op, sight.depth, &mut self.marks, MOST_UNSETTLED).is_none()
        {
            self.unsettle_all();
        }
    }
}

impl<H: WalkIr> Sight<H> {
    #[inline(always)]
    pub(crate) fn may_match(&self, host: &H, op: H::Op) -> bool {
        self.matches_others || self.knows_name(host, op)
    }

    #[inline(always)]
    fn knows_name(&self, host: &H, op: H::Op) -> bool {
        let name = host.op_name(op);
        self.names.get(name, H::op_name_index(name))
    }

    /// Returns what is left of `budget`, or `None` if it ran out.
    fn unsettle_users(
        &self,
        host: &H,
        op: H::Op,
        depth: u8,
        marks: &mut MarkTable<H>,
        mut budget: usize,
    ) -> Option<usize> {
        for position in 0..host.result_count(op) {
            budget = budget.checked_sub(1)?;
            for user in host.users(host.result(op, position)?) {
                budget = budget.checked_sub(1)?;
                marks.disturb(user);
                if depth > 1 && self.knows_name(host, user) {
                    budget = self.unsettle_users(host, user, depth - 1, marks, budget)?;
                }
            }
        }
        Some(budget)
    }
}
