//! Tables whose slots are used again, and whose handles notice.

use std::ops::{Index, IndexMut};

use hashbrown::HashMap;

use crate::handles::{Generational, SLOTS};

/// A table's entry, which knows the one handle that may read it.
pub(super) trait Record: Clone {
    type Handle: Generational;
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
        Self { records: Vec::new(), free: Vec::new() }
    }
}

impl<R: Record> Slots<R> {
    /// One more than the highest slot in use so far.
    #[inline]
    pub(super) fn bound(&self) -> usize {
        self.records.len().max(1)
    }

    /// Every record, in use or not.
    #[inline(always)]
    pub(super) fn records(&self) -> &[R] {
        &self.records
    }

    pub(super) fn reserve(&mut self, count: usize) {
        // It is only a guess, so being refused is no error.
        let _ = self.records.try_reserve(count.min(SLOTS));
    }

    /// Whether `count` more slots exist. The last slot is kept for the handles that stand for nothing.
    #[inline]
    pub(super) fn has_room(&self, count: usize) -> bool {
        self.bound().saturating_add(count) < SLOTS
    }

    #[inline]
    pub(super) fn contains(&self, handle: R::Handle) -> bool {
        self.records.get(handle.slot()).is_some_and(|record| record.id() == Some(handle))
    }

    /// The handle for the next record, which the caller must [`Self::fill`] before it claims another.
    #[inline]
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

    #[inline]
    fn append(&mut self, record: R) {
        assert!(self.has_room(1), "the module is full");
        if self.records.is_empty() {
            self.records.push(record.clone());
            self.records[0].set_id(None);
        }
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
fn stale(handle: impl Generational) -> ! {
    panic!("{handle:?} was erased, or belongs to another module")
}

impl<R: Record> Index<R::Handle> for Slots<R> {
    type Output = R;

    #[inline]
    fn index(&self, handle: R::Handle) -> &R {
        match self.records.get(handle.slot()) {
            Some(record) if record.id() == Some(handle) => record,
            _ => stale(handle),
        }
    }
}

impl<R: Record> IndexMut<R::Handle> for Slots<R> {
    #[inline]
    fn index_mut(&mut self, handle: R::Handle) -> &mut R {
        match self.records.get_mut(handle.slot()) {
            Some(record) if record.id() == Some(handle) => record,
            _ => stale(handle),
        }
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
    #[inline]
    pub(super) fn of_length(&mut self, length: usize) -> &mut Vec<T> {
        if length < SHORT_RUNS { &mut self.short[length] } else { self.of_long_length(length) }
    }

    #[cold]
    fn of_long_length(&mut self, length: usize) -> &mut Vec<T> {
        self.long.entry(length).or_default()
    }
}
