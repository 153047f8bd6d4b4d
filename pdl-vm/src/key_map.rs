//! A map from a host's handles, which is a plain table where the host numbers them.

use hashbrown::HashMap;

use crate::Handle;

/// Every method takes the key's number, if the host gives one. That is known when the call is compiled, so only one of
/// the two stores is ever touched. A missing key reads as the default value.
pub(crate) struct KeyMap<K, V> {
    table: Vec<V>,
    hashed: HashMap<K, V>,
}

impl<K, V> Default for KeyMap<K, V> {
    fn default() -> Self {
        Self { table: Vec::new(), hashed: HashMap::new() }
    }
}

impl<K: Handle, V: Copy + Default> KeyMap<K, V> {
    #[inline(always)]
    pub(crate) fn get(&self, key: K, number: Option<usize>) -> V {
        self.find(key, number).copied().unwrap_or_default()
    }

    /// Like [`Self::get`], but it may give `None` in place of the default value.
    #[inline(always)]
    pub(crate) fn find(&self, key: K, number: Option<usize>) -> Option<&V> {
        match number {
            Some(number) => self.table.get(number),
            None => self.hashed.get(&key),
        }
    }

    /// Like [`Self::find`], with no branch on whether the key is past the table's end. It needs [`Self::pad`].
    #[inline(always)]
    pub(crate) fn find_in_padded(&self, key: K, number: Option<usize>) -> Option<&V> {
        self.find(key, number.map(|number| number.min(self.table.len().wrapping_sub(1))))
    }

    /// Ends the table with a default value. No key may be added after that.
    pub(crate) fn pad(&mut self) {
        self.table.push(V::default());
    }

    /// Sets the key's value, and returns the old one.
    #[inline(always)]
    pub(crate) fn replace(&mut self, key: K, number: Option<usize>, value: V) -> V {
        std::mem::replace(self.slot(key, number), value)
    }

    /// Where the key's value is kept.
    #[inline(always)]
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

    /// Forgets the keys that have no number, which would otherwise pile up as the host makes new handles.
    pub(crate) fn release_hashed(&mut self) {
        if !self.hashed.is_empty() {
            self.hashed = HashMap::new();
        }
    }

    /// Removes the key, and returns its value.
    #[inline(always)]
    pub(crate) fn take(&mut self, key: K, number: Option<usize>) -> V {
        match number {
            Some(number) => self.table.get_mut(number).map(std::mem::take),
            None => self.hashed.remove(&key),
        }
        .unwrap_or_default()
    }
}
