//! Tables whose slots are used again, and whose handles notice.

use std::ops::{Index, IndexMut};

use hashbrown::HashMap;

use super::Node;
use crate::Value;
use crate::handles::{Generational, SLOTS};

/// A table's entry, which knows the one handle that may read it.
pub(super) trait Record {
    type Handle: Generational;
    /// What fills the first slot.
    fn vacant() -> Self;
    fn id(&self) -> Option<Self::Handle>;
    fn set_id(&mut self, id: Option<Self::Handle>);
}

pub(super) struct Slots<R: Record> {
    records: Vec<R>,
    /// The handles that free slots give out next.
    free: Vec<R::Handle>,
}

impl<R: Record> Default for Slots<R> {
    fn default() -> Self {
        Self { records: vec![R::vacant()], free: Vec::new() }
    }
}

impl<R: Record> Slots<R> {
    /// One more than the highest slot in use so far.
    #[inline(always)]
    pub(super) fn bound(&self) -> usize {
        self.records.len()
    }

    /// Every record, in use or not.
    #[inline(always)]
    pub(super) fn records(&self) -> &[R] {
        &self.records
    }

    #[inline(always)]
    pub(super) fn records_mut(&mut self) -> &mut [R] {
        &mut self.records
    }

    pub(super) fn reserve(&mut self, count: usize) {
        // It is only a guess, so being refused is no error.
        let _ = self.records.try_reserve(count.min(SLOTS));
    }

    /// Whether `count` more slots exist. The last slot is kept for the handles that stand for nothing.
    #[inline(always)]
    pub(super) fn has_room(&self, count: usize) -> bool {
        self.bound().saturating_add(count) < SLOTS
    }

    #[inline(always)]
    pub(super) fn contains(&self, handle: R::Handle) -> bool {
        self.records.get(handle.slot()).is_some_and(|record| record.id() == Some(handle))
    }

    /// The handle for the next record, which the caller must [`Self::fill`] before it claims another.
    #[inline(always)]
    pub(super) fn claim(&mut self) -> R::Handle {
        self.free.pop().unwrap_or_else(|| R::Handle::first_in(self.bound()))
    }

    /// Stores `record` under `handle`, whose slot is free or the next at the end.
    #[inline(always)]
    pub(super) fn fill(&mut self, handle: R::Handle, mut record: R) {
        record.set_id(Some(handle));
        match self.records.get_mut(handle.slot()) {
            Some(slot) => *slot = record,
            None => self.append(record),
        }
    }

    #[inline(always)]
    fn append(&mut self, record: R) {
        assert!(self.has_room(1), "the module is full");
        self.records.push(record);
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, record: R) -> R::Handle {
        let handle = self.claim();
        self.fill(handle, record);
        handle
    }

    /// The record of a handle that the module's own links hold, which is live and needs no check.
    #[inline(always)]
    pub(super) fn linked_mut(&mut self, handle: R::Handle) -> &mut R {
        debug_assert!(self.contains(handle));
        &mut self.records[handle.slot()]
    }

    /// Frees the slot of a handle that is known to be live.
    #[inline(always)]
    pub(super) fn remove(&mut self, handle: R::Handle) {
        self.linked_mut(handle).set_id(None);
        if let Some(next) = handle.successor() {
            self.free.push(next);
        }
    }
}

#[cold]
#[inline(never)]
pub(super) fn stale(handle: impl Generational) -> ! {
    panic!("{handle:?} was erased, or belongs to another module")
}

impl<R: Record> Index<R::Handle> for Slots<R> {
    type Output = R;

    #[inline(always)]
    fn index(&self, handle: R::Handle) -> &R {
        match self.records.get(handle.slot()) {
            Some(record) if record.id() == Some(handle) => record,
            _ => stale(handle),
        }
    }
}

impl<R: Record> IndexMut<R::Handle> for Slots<R> {
    #[inline(always)]
    fn index_mut(&mut self, handle: R::Handle) -> &mut R {
        match self.records.get_mut(handle.slot()) {
            Some(record) if record.id() == Some(handle) => record,
            _ => stale(handle),
        }
    }
}

impl Slots<Node> {
    #[inline(always)]
    pub(super) fn value(&self, value: Value) -> &Node {
        match self.records.get(value.slot()) {
            Some(record) if record.id == Some(value.key()) => record,
            _ => stale(value),
        }
    }

    #[inline(always)]
    pub(super) fn value_mut(&mut self, value: Value) -> &mut Node {
        self.value(value);
        self.linked_mut(value.key())
    }
}

const SHORT_RUNS: usize = 16;

/// The starts of free runs of neighbouring slots, by length.
pub(super) struct FreeRuns<T> {
    short: [Vec<T>; SHORT_RUNS],
    long: HashMap<usize, Vec<T>>,
}

impl<T> Default for FreeRuns<T> {
    fn default() -> Self {
        Self { short: Default::default(), long: HashMap::new() }
    }
}

impl<T> FreeRuns<T> {
    #[inline(always)]
    pub(super) fn of_length(&mut self, length: usize) -> &mut Vec<T> {
        if length < SHORT_RUNS { &mut self.short[length] } else { self.of_long_length(length) }
    }

    #[cold]
    fn of_long_length(&mut self, length: usize) -> &mut Vec<T> {
        self.long.entry(length).or_default()
    }
}
