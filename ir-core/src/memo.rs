//! Remembers what was found out about ops, by their names, properties and types. Most ops repeat an earlier one.

use crate::{Dict, Module, Op, Value};

/// An op's name, properties, counts and types. Two ops have one key only if they agree in all of those.
#[derive(Clone, Copy)]
pub(crate) struct OpKey([u64; 3]);

impl OpKey {
    const TYPE_BITS: u32 = 15;
    /// Of operands and results together.
    const MOST_VALUES: usize = 8;
    /// No op has so many results.
    const UNUSED: Self = Self([u64::MAX; 3]);

    /// The key of an op that has few values, and no regions, successors or properties that are not a dictionary.
    #[inline(always)]
    pub(crate) fn of(module: &Module, op: Op) -> Option<Self> {
        if module.has_rare_parts(op) { None } else { Self::of_values(module, op, |_| true) }
    }

    /// The key of any op that has few values, if `accept` takes each operand in turn. That spares the caller a second
    /// loop, whose length is hard to predict.
    #[inline(always)]
    pub(crate) fn of_values(module: &Module, op: Op, mut accept: impl FnMut(Value) -> bool) -> Option<Self> {
        let (mut operands, results) = (module.operands(op), module.result_count(op));
        if operands.len() + results > Self::MOST_VALUES {
            return None;
        }
        let mut all_bits = 0;
        let mut pack = |packed: u128, value: Value| {
            let ty = module.value_type(value).index();
            all_bits |= ty;
            packed << Self::TYPE_BITS | ty as u128
        };
        // The highest field is never 0, so it shows how many follow.
        let packed = match results {
            1 => module.result(op, 0).into_iter().fold(2, &mut pack),
            _ => module.results(op).fold(results as u128 + 1, &mut pack),
        };
        let packed = operands.try_fold(packed, |packed, value| accept(value).then(|| pack(packed, value)))?;
        let names = (module.op_name(op).index() as u64) << 32 | module.properties(op).index() as u64;
        (all_bits >> Self::TYPE_BITS == 0).then_some(Self([names, packed as u64, (packed >> 64) as u64]))
    }

    /// The key that has `attributes` in place of the op's name.
    #[inline(always)]
    pub(crate) fn by_attributes(self, attributes: Dict) -> Self {
        let [names, low, high] = self.0;
        Self([(attributes.index() as u64) << 32 | u64::from(names as u32), low, high])
    }

    /// A derived comparison would go through memory, and wait there for the words that were just stored.
    #[inline(always)]
    fn is(self, other: Self) -> bool {
        (self.0[0] ^ other.0[0]) | (self.0[1] ^ other.0[1]) | (self.0[2] ^ other.0[2]) == 0
    }

    #[inline(always)]
    fn place(self) -> usize {
        let mixed = self.0[0] ^ self.0[1].rotate_left(11) ^ self.0[2].rotate_left(47);
        (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SIZES[2].ilog2())) as usize
    }
}

/// Making the largest table would take longer than all the work on a small module.
const SIZES: [usize; 3] = [32, 512, 4096];

/// A table that starts again at the next size when it gets crowded. An entry whose place is taken displaces the neighbour,
/// so the earliest ones, which tend to be the most frequent, are found at the first try.
pub(crate) struct Memo<T> {
    entries: Vec<(OpKey, T)>,
    claims: usize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), claims: 0 }
    }
}

impl<T: Default> Memo<T> {
    #[inline(always)]
    fn place(&self, key: OpKey) -> usize {
        key.place() & self.entries.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: OpKey) -> Option<&T> {
        let at = |place: usize| self.entries.get(place).filter(|entry| entry.0.is(key));
        at(self.place(key)).or_else(|| at(self.place(key) ^ 1)).map(|entry| &entry.1)
    }

    /// The entry for `key`. A new one still holds whatever it displaces.
    pub(crate) fn claim(&mut self, key: OpKey) -> &mut T {
        self.claims += 1;
        let size = SIZES.into_iter().find(|size| self.claims <= size / 2).unwrap_or(SIZES[2]);
        if size != self.entries.len() {
            self.entries.clear();
            self.entries.resize_with(size, || (OpKey::UNUSED, T::default()));
        }
        let first = self.entries[self.place(key)].0;
        let place = self.place(key) ^ usize::from(!first.is(OpKey::UNUSED) && !first.is(key));
        self.entries[place].0 = key;
        &mut self.entries[place].1
    }
}
