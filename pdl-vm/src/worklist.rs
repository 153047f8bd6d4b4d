//! The ops that a driver has yet to visit: a stack without duplicates.
//!
//! It also knows which ops are *settled*: the last visit changed nothing, and neither has anything that the visit could
//! see. Visiting such an op again would change nothing, so it is passed over when it pops. It keeps its place in the
//! stack, since a change may unsettle it before then. The order of rewrites is thus the same as without this.

use crate::WalkIr;
use crate::key_map::KeyMap;

#[derive(Clone, Copy, Default)]
struct Marks(u8);

const WAITING: u8 = 1;
const SETTLED: u8 = 2;
/// Unsettled since its last visit.
const DISTURBED: u8 = 4;

impl Marks {
    #[inline(always)]
    fn disturb(&mut self) {
        self.0 = self.0 & !SETTLED | DISTURBED;
    }
}

/// How far below an op the patterns look.
pub(crate) struct Sight<H: WalkIr> {
    /// The most steps from the root to an op whose operands are read.
    pub(crate) depth: u8,
    /// Whether a pattern can match at an op whose name is not among `names`.
    pub(crate) matches_others: bool,
    /// The names that an op must have for its operands to be read.
    pub(crate) names: KeyMap<H::OpName, bool>,
}

/// Past this many users above one changed op, it is cheaper to visit everything again.
const MOST_UNSETTLED: usize = 256;

pub(crate) struct StackPlace(usize);

pub(crate) struct Worklist<H: WalkIr> {
    /// Erased ops stay here, but are no longer waiting. A later op in the same slot lies above them and pops first.
    stack: Vec<H::Op>,
    marks: KeyMap<H::Op, Marks>,
    /// The op that holds everything to visit, if edits are to bring ops back.
    scope: Option<H::Op>,
    /// Whether edits can reach ops outside the scope.
    scope_is_nested: bool,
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
        let (stack, marks) = Default::default();
        Self {
            stack,
            marks,
            scope: None,
            scope_is_nested: false,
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
    /// Empties the list. With a `scope`, [`Self::revisit`] brings back the ops in it; without, none.
    pub(crate) fn reset(&mut self, host: &H, scope: Option<H::Op>) {
        for op in self.stack.drain(..) {
            self.marks.take(op, H::op_index(op));
        }
        self.marks.release_hashed();

        self.scope = scope;
        self.scope_is_nested = scope.is_some_and(|scope| host.parent_block(scope).is_some());
        self.unsettle_all();
    }

    pub(crate) fn set_sight(&mut self, sight: Option<Sight<H>>) {
        self.sight = sight;
    }

    /// Must be called before the list is filled with every op.
    pub(crate) fn begin_iteration(&mut self) {
        self.covered = None;
        self.holders.clear();
        // An iteration that trusts no mark visits every op, and so makes all marks right again.
        let is_sound = !std::mem::replace(&mut self.is_spoiled, self.sight.is_none());
        self.trusted = if is_sound { SETTLED } else { 0 };
    }

    /// At the end of an iteration: the ops with regions, if every other op is settled.
    pub(crate) fn sole_unsettled(&self) -> Option<&[H::Op]> {
        let is_calm = !self.is_spoiled && self.marks.values().fold(0, |all, marks| all | marks.0) & DISTURBED == 0;
        is_calm.then_some(&self.holders)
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

    #[inline(always)]
    fn push_keeping(&mut self, op: H::Op, kept: u8) {
        let marks = self.marks.slot(op, H::op_index(op));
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
        self.covered.is_some() && host.parent_block(op) == self.covered
    }

    /// Whether revisiting an op beside `op` would push no other.
    #[inline(always)]
    pub(crate) fn needs_no_ancestors(&self, host: &H, op: H::Op) -> bool {
        self.is_covered(host, op) || !self.revisits()
    }

    /// Whether [`Self::revisit`] would change nothing.
    #[inline(always)]
    pub(crate) fn is_due(&self, host: &H, op: H::Op) -> bool {
        self.marks.get(op, H::op_index(op)).0 & !DISTURBED == WAITING && self.is_covered(host, op)
    }

    /// Keeps the top of the stack for the op that will stand in for `op`, which must be removed before the next pop.
    #[inline(always)]
    pub(crate) fn hold_place(&mut self, op: H::Op) -> StackPlace {
        self.stack.push(op);
        StackPlace(self.stack.len() - 1)
    }

    /// Puts a new op where it would be had it been pushed at [`Self::hold_place`].
    #[inline(always)]
    pub(crate) fn take_place(&mut self, host: &H, place: StackPlace, op: H::Op) {
        if !self.is_inert(host, op, self.knows_name(host, op)) {
            self.stack[place.0] = op;
            *self.marks.slot(op, H::op_index(op)) = Marks(WAITING);
        } else if place.0 + 1 == self.stack.len() {
            self.stack.pop();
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
        if op == scope || (self.scope_is_nested && !lineage().any(|ancestor| ancestor == scope)) {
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
            let marks = self.marks.slot(op, H::op_index(op));
            if marks.0 & WAITING == 0 || std::mem::replace(marks, Marks(SETTLED)).0 & self.trusted != 0 {
                continue;
            }
            if self.trusted == 0 {
                host.read_ahead(op, self.in_order, true);
            }
            // Whether it is dead depends on all that is in it.
            if host.region_count(op) > 0 {
                (*marks, self.covered) = (Marks(0), None);
                if !self.is_spoiled {
                    self.holders.push(op);
                }
            }
            return Some(op);
        }
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, op: H::Op) {
        self.marks.take(op, H::op_index(op));
    }

    #[inline(always)]
    pub(crate) fn unsettle(&mut self, op: H::Op) {
        self.marks.slot(op, H::op_index(op)).disturb();
    }

    /// Notes a change whose reach is unknown, such as a native's, or one that moves or erases blocks.
    #[inline(always)]
    pub(crate) fn unsettle_all(&mut self) {
        (self.trusted, self.is_spoiled, self.covered) = (0, true, None);
    }

    #[inline(always)]
    fn knows_name(&self, host: &H, op: H::Op) -> bool {
        self.sight.as_ref().is_none_or(|sight| sight.matches_others || sight.knows_name(host, op))
    }

    /// Whether no visit can do anything at `op`: no pattern knows its name, and it cannot be dead.
    #[inline(always)]
    fn is_inert(&self, host: &H, op: H::Op, is_known: bool) -> bool {
        !(is_known || self.is_spoiled || host.region_count(op) > 0 || host.is_removable(op))
    }

    /// Like [`Self::revisit`], but it spares an op that is inert. Says whether a pattern knows the op's name.
    #[inline(always)]
    pub(crate) fn revisit_unless_inert(&mut self, host: &H, op: H::Op) -> bool {
        let is_known = self.knows_name(host, op);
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
        marks: &mut KeyMap<H::Op, Marks>,
        mut budget: usize,
    ) -> Option<usize> {
        for position in 0..host.result_count(op) {
            budget = budget.checked_sub(1)?;
            for user in host.users(host.result(op, position)?) {
                budget = budget.checked_sub(1)?;
                marks.slot(user, H::op_index(user)).disturb();
                if depth > 1 && self.knows_name(host, user) {
                    budget = self.unsettle_users(host, user, depth - 1, marks, budget)?;
                }
            }
        }
        Some(budget)
    }
}
