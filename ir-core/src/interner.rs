//! Tables that hold each distinct item once.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::handles::Interned;

/// Finds handles by the hash of what they stand for. It keeps each hash, so growing never reads the items.
#[derive(Clone)]
pub(crate) struct HandleIndex<H> {
    table: HashTable<(H, u32)>,
    hasher: RandomState,
}

impl<H> Default for HandleIndex<H> {
    fn default() -> Self {
        Self { table: HashTable::new(), hasher: RandomState::default() }
    }
}

/// The table takes its bucket from the low bits and its tag from the high ones.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<H: Copy> HandleIndex<H> {
    #[inline]
    pub(crate) fn hash(&self, item: &(impl Hash + ?Sized)) -> u32 {
        self.hasher.hash_one(item) as u32
    }

    #[inline]
    pub(crate) fn find(&self, hash: u32, mut is_it: impl FnMut(H) -> bool) -> Option<H> {
        self.table.find(widen(hash), |entry| entry.1 == hash && is_it(entry.0)).map(|entry| entry.0)
    }

    pub(crate) fn insert(&mut self, hash: u32, handle: H) {
        self.table.insert_unique(widen(hash), (handle, hash), |entry| widen(entry.1));
    }
}

/// Gives each distinct `T` one handle `H`. Handles count up from zero in the order of first use.
#[derive(Clone)]
pub(crate) struct Interner<H, T> {
    items: Vec<T>,
    index: HandleIndex<H>,
}

impl<H, T> Default for Interner<H, T> {
    fn default() -> Self {
        Self { items: Vec::new(), index: HandleIndex::default() }
    }
}

impl<H: Interned, T> Interner<H, T> {
    #[inline]
    pub(crate) fn get(&self, handle: H) -> &T {
        &self.items[handle.to_index()]
    }

    #[inline]
    pub(crate) fn find<K: Hash + Eq + ?Sized>(&self, key: &K) -> Option<H>
    where
        T: Borrow<K>,
    {
        self.index.find(self.index.hash(key), |handle| self.get(handle).borrow() == key)
    }

    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    /// Adds an item that [`Self::find`] did not find.
    pub(crate) fn add(&mut self, item: T) -> H
    where
        T: Hash,
    {
        self.add_hashed(self.index.hash(&item), item)
    }

    #[inline(never)]
    fn add_hashed(&mut self, hash: u32, item: T) -> H {
        let handle = H::from_index(self.items.len());
        self.index.insert(hash, handle);
        self.items.push(item);
        handle
    }

    /// Interns what `make` would give, which `key` stands for and `is_it` tells. Such items must always be interned so.
    #[inline(always)]
    pub(crate) fn intern_by(&mut self, key: impl Hash, is_it: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> H {
        let hash = self.index.hash(&key);
        self.index.find(hash, |handle| is_it(self.get(handle))).unwrap_or_else(|| self.add_hashed(hash, make()))
    }

    #[inline]
    pub(crate) fn intern(&mut self, item: T) -> H
    where
        T: Hash + Eq,
    {
        let hash = self.index.hash(&item);
        self.index.find(hash, |handle| *self.get(handle) == item).unwrap_or_else(|| self.add_hashed(hash, item))
    }
}
