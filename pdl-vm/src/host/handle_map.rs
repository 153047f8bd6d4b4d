//! A map from a host's handles, which is a plain table where the host numbers them.

use derive_where::derive_where;
use hashbrown::HashMap;

use super::Handle;

/// Every method takes the key's number, if the host gives one. That is known when the call is compiled, so only one of
/// the two stores is ever touched. A missing key reads as the default value.
#[derive_where(Default)]
pub(crate) struct HandleMap<K, V> {
    table: Vec<V>,
    hashed: HashMap<K, V>,
}

impl<K: Handle, V: Copy + Default> HandleMap<K, V> {
    #[inline]
    pub(crate) fn get(&self, key: K, number: Option<usize>) -> V {
        self.find(key, number).copied().unwrap_or_default()
    }

    /// Like [`Self::get`], but it may give `None` in place of the default value.
    #[inline]
    pub(crate) fn find(&self, key: K, number: Option<usize>) -> Option<&V> {
        match number {
            Some(number) => self.table.get(number),
            None => self.hashed.get(&key),
        }
    }

    /// Sets the key's value, and returns the old one.
    #[inline]
    pub(crate) fn replace(&mut self, key: K, number: Option<usize>, value: V) -> V {
        std::mem::replace(self.slot(key, number), value)
    }

    /// Where the key's value is kept.
    #[inline]
    pub(crate) fn slot(&mut self, key: K, number: Option<usize>) -> &mut V {
        match number {
            Some(number) if number < self.table.len() => &mut self.table[number],
            Some(number) => self.grow(number),
            None => self.hashed.entry(key).or_default(),
        }
    }

    #[cold]
    fn grow(&mut self, number: usize) -> &mut V {
        self.table.resize((number + 1).max(self.table.len() * 2), V::default());
        &mut self.table[number]
    }

    pub(crate) fn clear(&mut self) {
        self.table.clear();
        self.hashed.clear();
    }

    /// Forgets the keys that have no number, which would otherwise pile up as the host makes new handles.
    pub(crate) fn clear_hashed(&mut self) {
        // Clearing takes time in proportion to the room, which one large function would otherwise leave for all later ones.
        const KEPT_ROOM: usize = 4096;
        if self.hashed.capacity() > KEPT_ROOM {
            self.hashed = HashMap::new();
        }
        self.hashed.clear();
    }

    /// Makes room for `more` keys, if they have no numbers.
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize, are_numbered: bool) {
        if !are_numbered {
            self.hashed.reserve(more);
        }
    }

    /// Forgets the key's value, and returns it.
    #[inline]
    pub(crate) fn remove(&mut self, key: K, number: Option<usize>) -> V {
        match number {
            Some(number) => self.table.get_mut(number).map(std::mem::take),
            None => self.hashed.remove(&key),
        }
        .unwrap_or_default()
    }
}
