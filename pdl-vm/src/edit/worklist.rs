//! The ops that a driver has yet to visit, in the order in which MLIR's worklist gives them.
//!
//! MLIR's is a stack without duplicates, which starts with every op. Here those first ops stay in a list that is read from
//! one end, and only an op that comes back after its turn goes on the stack, which is read first.
//!
//! Each listed op is *due* or not. One that is not is passed over, which costs nothing, but it still holds its place. The
//! driver says which ops are due at first, and every edit makes the ops that it affects due.

use std::ops::Range;

use crate::host::walk::{Order, ancestors, list_ops};
use crate::host::{HandleMap, WalkIr};

/// Where an op is: nowhere, on the stack, or else at this number in the lists of all passes so far. An op whose number is
/// not among the waiting ones has had its turn.
type Place = u32;
const NOWHERE: Place = 0;
const ON_STACK: Place = Place::MAX;

const WORD: usize = u64::BITS as usize;

pub(crate) struct Worklist<H: WalkIr> {
    list: Vec<H::Op>,
    /// A bit for each listed op.
    due: Vec<u64>,
    /// The positions in the list that have not had their turn.
    waiting: Range<usize>,
    is_forwards: bool,
    /// Whether ops that are not due are visited too, because something may have changed unnoticed.
    visits_all: bool,
    /// Erased ops stay here, but their place is [`NOWHERE`]. A later op with the same handle lies above them.
    stack: Vec<H::Op>,
    places: HandleMap<H::Op, Place>,
    /// The place of the first op in the list.
    first_place: Place,
    /// The op that holds all ops to visit, if edits bring ops back after their turn.
    scope: Option<H::Op>,
    /// A block whose surrounding ops have all been pushed since the last visit began.
    pushed_around: Option<H::Block>,
}

impl<H: WalkIr> Default for Worklist<H> {
    fn default() -> Self {
        let (list, due, waiting, stack, places) = Default::default();
        let (is_forwards, visits_all, first_place) = (true, false, NOWHERE + 1);
        Self {
            list,
            due,
            waiting,
            is_forwards,
            visits_all,
            stack,
            places,
            first_place,
            scope: None,
            pushed_around: None,
        }
    }
}

impl<H: WalkIr> Worklist<H> {
    /// Empties the list. Edits will bring back the ops in `scope`, or without one none.
    pub(crate) fn reset(&mut self, scope: Option<H::Op>) {
        while let Some(op) = self.stack.pop() {
            self.remove(op);
        }
        self.places.clear_hashed();
        self.first_place += self.list.len() as Place;
        if self.first_place > Place::MAX / 2 {
            (self.places, self.first_place) = (HandleMap::default(), NOWHERE + 1);
        }
        self.list.clear();
        (self.waiting, self.visits_all, self.scope, self.pushed_around) = (0..0, false, scope, None);
    }

    /// Lists the ops in `root`, after a [`Self::reset`]. [`list_ops`] says what becomes of `unreachable` blocks.
    pub(crate) fn fill(
        &mut self,
        host: &H,
        (root, order): (H::Op, Order),
        unreachable: Option<&mut Vec<H::Block>>,
        mut is_due: impl FnMut(H::Op) -> bool,
    ) {
        list_ops(host, root, order, &mut self.list, unreachable);
        (self.waiting, self.is_forwards) = (0..self.list.len(), order != Order::AfterFirst);
        for (&op, place) in self.list.iter().zip(self.first_place..) {
            self.places.replace(op, H::op_index(op), place);
        }
        let bits = |ops: &[H::Op]| ops.iter().enumerate().fold(0, |bits, (at, &op)| bits | u64::from(is_due(op)) << at);
        self.due.clear();
        self.due.extend(self.list.chunks(WORD).map(bits));
    }

    /// The number of ops that it was filled with.
    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    /// The next op to visit.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<H::Op> {
        self.pushed_around = None;
        while let Some(op) = self.stack.pop() {
            if self.place(op) == ON_STACK {
                self.remove(op);
                return Some(op);
            }
        }
        loop {
            let position = self.next_due();
            self.waiting = match position {
                Some(position) if self.is_forwards => position + 1..self.waiting.end,
                position => 0..position.unwrap_or(0),
            };
            if let Some(op) = self.listed(position?) {
                return Some(op);
            }
        }
    }

    /// The ops that the next [`Self::pop`] will pass over, for assertions.
    pub(crate) fn passed_over(&self) -> impl Iterator<Item = H::Op> {
        let Range { start, end } = self.waiting;
        let positions = match self.next_due() {
            _ if !self.stack.is_empty() => 0..0,
            Some(next) if self.is_forwards => start..next,
            next => next.map_or(start, |next| next + 1)..end,
        };
        positions.filter_map(|position| self.listed(position))
    }

    #[inline]
    fn next_due(&self) -> Option<usize> {
        let Range { mut start, mut end } = self.waiting;
        let bits = |position: usize| if self.visits_all { u64::MAX } else { self.due[position / WORD] };
        while start < end {
            if self.is_forwards {
                match bits(start) >> (start % WORD) {
                    0 => start = (start + 1).next_multiple_of(WORD),
                    ahead => return Some(start + ahead.trailing_zeros() as usize),
                }
            } else {
                match bits(end - 1) << (WORD - 1 - (end - 1) % WORD) {
                    0 => end = (end - 1) / WORD * WORD,
                    behind => return Some(end - 1 - behind.leading_zeros() as usize),
                }
            }
        }
        None
    }

    /// The op at a position in the list, unless it was erased.
    #[inline]
    fn listed(&self, position: usize) -> Option<H::Op> {
        Some(self.list[position]).filter(|&op| self.place(op) == self.first_place + position as Place)
    }

    #[inline]
    fn place(&self, op: H::Op) -> Place {
        self.places.get(op, H::op_index(op))
    }

    /// Makes `op` due if it is waiting in the list, and says whether it will be visited.
    #[inline]
    fn make_due(&mut self, op: H::Op) -> bool {
        let place = self.place(op);
        let position = place.wrapping_sub(self.first_place) as usize;
        let is_waiting = self.waiting.contains(&position);
        if is_waiting {
            self.due[position / WORD] |= 1 << (position % WORD);
        }
        is_waiting || place == ON_STACK
    }

    /// Has `op` visited again, and the ops around it, innermost first. One that is still waiting keeps its place.
    #[inline]
    pub(crate) fn push(&mut self, host: &H, op: H::Op) {
        if self.pushed_around.is_some() && host.parent_block(op) == self.pushed_around {
            self.push_one(op);
        } else {
            self.push_with_ancestors(host, op);
        }
    }

    #[inline]
    fn push_one(&mut self, op: H::Op) {
        if !self.make_due(op) {
            self.places.replace(op, H::op_index(op), ON_STACK);
            self.stack.push(op);
        }
    }

    #[inline(never)]
    fn push_with_ancestors(&mut self, host: &H, op: H::Op) {
        let Some(scope) = self.scope else {
            self.make_due(op);
            return;
        };
        let Some(depth) = ancestors(host, op).position(|ancestor| ancestor == scope) else { return };
        self.push_one(op);
        ancestors(host, op).take(depth).for_each(|ancestor| self.push_one(ancestor));
        self.pushed_around = host.parent_block(op);
    }

    /// Must be called before `op` is erased. The ops around it may be dead without it.
    #[inline]
    pub(crate) fn note_erased(&mut self, host: &H, op: H::Op) {
        if self.scope.is_some() && host.parent_block(op) != self.pushed_around {
            ancestors(host, op).for_each(|ancestor| _ = self.make_due(ancestor));
        }
        self.remove(op);
    }

    #[inline]
    pub(crate) fn remove(&mut self, op: H::Op) {
        self.places.remove(op, H::op_index(op));
    }

    /// Notes a change whose reach is unknown.
    pub(crate) fn visit_all(&mut self) {
        (self.visits_all, self.pushed_around) = (true, None);
    }

    /// Whether edits bring ops back after their turn.
    #[inline]
    pub(crate) fn has_scope(&self) -> bool {
        self.scope.is_some()
    }
}
