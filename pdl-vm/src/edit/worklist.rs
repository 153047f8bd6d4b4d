//! The ops that a driver has yet to visit, in the order in which MLIR's worklist gives them.
//!
//! MLIR's is a stack without duplicates, which starts with every op. Here those first ops stay in a list that is read from
//! one end, and only an op that comes back after its turn goes on the stack, which is read first.
//!
//! The driver says which listed ops are *due*, and where the search at each starts. The others are passed over, but they
//! hold their places. Every edit makes the ops that it affects due, from the first instruction.

use std::ops::Range;

use derive_where::derive_where;

use crate::bytecode::Target;
use crate::host::walk::{Order, ancestors, list_ops};
use crate::host::{HandleMap, WalkIr};

/// Where an op is: on the stack, among the visited, or at this number in the lists of all passes so far. An op with no place
/// has 0, and one whose number is not among the waiting ones has had its turn.
type Place = u32;
const ON_STACK: Place = Place::MAX;
const VISITED: Place = Place::MAX - 1;

/// These stand in place of a start, and no program is long enough to have them.
const NOT_DUE: Target = Target(u32::MAX);
const ERASED: Target = Target(u32::MAX - 1);

#[derive_where(Default)]
pub(crate) struct Worklist<H: WalkIr> {
    /// Each with where its search starts.
    list: Vec<(H::Op, Target)>,
    /// The positions in the list that have not had their turn.
    waiting: Range<usize>,
    is_forwards: bool,
    /// Whether all waiting ops were made due, because something may have changed unnoticed.
    visits_all: bool,
    /// Erased ops stay here, but have no place. A later op with the same handle lies above them.
    stack: Vec<H::Op>,
    /// The ops that may be worth another look when the pass is over. Erased ops stay here likewise.
    visited: Vec<H::Op>,
    /// Whether an edit may have left a block unreachable.
    pub(super) has_new_control_flow: bool,
    places: HandleMap<H::Op, Place>,
    /// Whether `places` has the waiting ops. They are entered at the first edit, since many passes make none.
    has_places: bool,
    /// The number of ops in all earlier lists.
    listed_before: Place,
    /// The op that holds all ops to visit, if edits bring ops back after their turn.
    scope: Option<H::Op>,
    /// Names at which no search starts. An op of such a name is not pushed if it can never be dead either.
    pub(crate) idle_names: HandleMap<H::OpName, bool>,
    /// A block whose surrounding ops are all due.
    pushed_around: Option<H::Block>,
}

impl<H: WalkIr> Worklist<H> {
    /// Empties the list. Edits will bring back the ops in `scope`, or without one none.
    pub(crate) fn reset(&mut self, scope: Option<H::Op>) {
        for op in self.stack.drain(..).chain(self.visited.drain(..)) {
            self.places.remove(op, H::op_index(op));
        }
        self.places.clear_hashed();
        self.listed_before += self.list.len() as Place;
        if self.listed_before > Place::MAX / 2 {
            (self.places, self.listed_before) = Default::default();
        }
        self.list.clear();
        (self.waiting, self.scope, self.pushed_around) = (0..0, scope, None);
        (self.visits_all, self.has_places, self.has_new_control_flow) = (false, false, false);
    }

    /// Lists the ops in `root`, after a [`Self::reset`]. It leaves out those of the blocks that it adds to `unreachable`.
    #[inline(never)]
    pub(crate) fn fill(
        &mut self,
        host: &H,
        (root, order): (H::Op, Order),
        unreachable: &mut Vec<H::Block>,
        start_if_due: impl Fn(&H, H::Op) -> Option<Target>,
    ) {
        let mut list = std::mem::take(&mut self.list);
        list_ops(
            host,
            (root, order),
            Some(unreachable),
            #[inline(always)]
            |op| list.push((op, start_if_due(host, op).unwrap_or(NOT_DUE))),
        );
        (self.waiting, self.is_forwards, self.list) = (0..list.len(), order != Order::AfterFirst, list);
    }

    /// The number of ops that it was filled with.
    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    /// The next op to visit, and where the search at it starts.
    #[inline(always)]
    pub(crate) fn pop(&mut self, host: &H) -> Option<(H::Op, Target)> {
        let (op, start) = loop {
            let Some(op) = self.stack.pop() else {
                let position = self.next_due()?;
                self.waiting = if self.is_forwards { position + 1..self.waiting.end } else { 0..position };
                break self.list[position];
            };
            if self.place(op) == ON_STACK {
                self.places.remove(op, H::op_index(op));
                break (op, Target::FIRST);
            }
        };
        if self.pushed_around.is_some() && host.region_count(op) > 0 {
            self.pushed_around = None;
        }
        Some((op, start))
    }

    /// The ops that the next [`Self::pop`] will pass over, for assertions.
    pub(crate) fn passed_over(&self) -> impl Iterator<Item = H::Op> {
        let Range { start, end } = self.waiting;
        let positions = match self.stack.is_empty().then(|| self.next_due()) {
            None => 0..0,
            Some(Some(next)) if self.is_forwards => start..next,
            Some(next) => next.map_or(start, |next| next + 1)..end,
        };
        self.list[positions].iter().filter(|listed| listed.1 == NOT_DUE).map(|listed| listed.0)
    }

    #[inline]
    fn next_due(&self) -> Option<usize> {
        let (mut ops, is_due) = (self.list[self.waiting.clone()].iter(), |(_, start): &(_, Target)| start.0 < ERASED.0);
        Some(self.waiting.start + if self.is_forwards { ops.position(is_due) } else { ops.rposition(is_due) }?)
    }

    /// Gives `op` this `start` if it is waiting in the list, and says whether it will be visited.
    #[inline]
    fn set_start(&mut self, op: H::Op, start: Target) -> bool {
        let place = self.place(op);
        self.position(place).map(|position| self.list[position].1 = start).is_some() || place == ON_STACK
    }

    #[inline]
    fn place(&self, op: H::Op) -> Place {
        self.places.get(op, H::op_index(op))
    }

    /// The position in the list of the op that is waiting at `place`.
    #[inline]
    fn position(&self, place: Place) -> Option<usize> {
        Some(place.wrapping_sub(self.listed_before + 1) as usize).filter(|position| self.waiting.contains(position))
    }

    #[inline]
    fn enter_places(&mut self) {
        if !std::mem::replace(&mut self.has_places, true) {
            let first = self.listed_before + 1 + self.waiting.start as Place;
            let are_numbered = self.list.first().is_none_or(|listed| H::op_index(listed.0).is_some());
            self.places.reserve(self.waiting.len(), are_numbered);
            for (&(op, _), place) in self.list[self.waiting.clone()].iter().zip(first..) {
                self.places.replace(op, H::op_index(op), place);
            }
        }
    }

    /// Has `op` visited again, and the ops around it, innermost first. One that is still waiting keeps its place.
    #[inline(always)]
    pub(crate) fn push(&mut self, host: &H, op: H::Op) {
        let name = host.op_name(op);
        if !self.has_pushed_around(host, op) {
            self.push_with_ancestors(host, op);
        } else if !self.idle_names.get(name, H::op_name_index(name))
            || host.region_count(op) > 0
            || host.is_removable(op)
        {
            self.push_one(op);
        }
    }

    /// Whether `op` and the ops around it are due already, which is quicker to tell than whether they should be.
    #[inline(always)]
    pub(crate) fn is_due(&self, host: &H, op: H::Op) -> bool {
        self.has_pushed_around(host, op) && self.position(self.place(op)).is_some_and(|at| self.list[at].1 != NOT_DUE)
    }

    #[inline(always)]
    fn has_pushed_around(&self, host: &H, op: H::Op) -> bool {
        self.pushed_around.is_some() && host.parent_block(op) == self.pushed_around
    }

    #[inline(always)]
    fn push_one(&mut self, op: H::Op) {
        if !self.set_start(op, Target::FIRST) {
            self.places.replace(op, H::op_index(op), ON_STACK);
            self.stack.push(op);
        }
    }

    #[inline(never)]
    fn push_with_ancestors(&mut self, host: &H, op: H::Op) {
        self.enter_places();
        let Some(scope) = self.scope else {
            self.set_start(op, Target::FIRST);
            return;
        };
        let Some(depth) = ancestors(host, op).position(|ancestor| ancestor == scope) else { return };
        self.push_one(op);
        if depth > 0 {
            ancestors(host, op).take(depth).for_each(|ancestor| self.push_one(ancestor));
        }
        self.pushed_around = host.parent_block(op);
    }

    /// Must be called before `op` is erased. The ops around it may be dead without it.
    #[inline(always)]
    pub(crate) fn note_erased(&mut self, host: &H, op: H::Op) {
        if !self.has_pushed_around(host, op) {
            self.note_ancestors(host, op);
        }
        self.remove(op);
    }

    #[inline(never)]
    fn note_ancestors(&mut self, host: &H, op: H::Op) {
        self.enter_places();
        let scope = self.scope;
        for ancestor in ancestors(host, op).take_while(|&ancestor| scope.is_some_and(|scope| scope != ancestor)) {
            if !self.set_start(ancestor, Target::FIRST) {
                self.note_visited(ancestor);
            }
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, op: H::Op) {
        let place = self.places.remove(op, H::op_index(op));
        if let Some(position) = self.position(place) {
            self.list[position].1 = ERASED;
        }
    }

    /// Notes that `op` has had its turn, but may match or be dead when the pass is over.
    #[inline]
    pub(crate) fn note_visited(&mut self, op: H::Op) {
        if self.places.replace(op, H::op_index(op), VISITED) != VISITED {
            self.visited.push(op);
        }
    }

    /// The ops so noted, unless it may take more than those to find what is left to do.
    pub(crate) fn take_visited(&mut self) -> Option<impl Iterator<Item = H::Op>> {
        let (visited, places) = (&mut self.visited, &mut self.places);
        let remains = move |&op: &H::Op| places.remove(op, H::op_index(op)) == VISITED;
        (!self.visits_all && !self.has_new_control_flow).then(|| std::iter::from_fn(|| visited.pop()).filter(remains))
    }

    /// Must be called when blocks are erased, since the host may give their handles to others.
    pub(crate) fn forget_blocks(&mut self) {
        self.pushed_around = None;
    }

    /// Notes a change whose reach is unknown.
    pub(crate) fn visit_all(&mut self) {
        self.forget_blocks();
        if !std::mem::replace(&mut self.visits_all, true) {
            let waiting = self.list[self.waiting.clone()].iter_mut();
            waiting.filter(|listed| listed.1 != ERASED).for_each(|listed| listed.1 = Target::FIRST);
        }
    }

    /// Whether edits bring ops back after their turn.
    #[inline]
    pub(crate) fn has_scope(&self) -> bool {
        self.scope.is_some()
    }
}
