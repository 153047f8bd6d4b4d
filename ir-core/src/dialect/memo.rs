//! Remembers what was found out about small ops, by their names, properties and types. Most ops repeat an earlier one.

use crate::{Module, Op, Value};

/// An op's name, properties, counts and types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Likeness([u64; 3]);

impl Likeness {
    const TYPE_BITS: u32 = 20;
    const MOST_OPERANDS: usize = 3;
    const MOST_RESULTS: usize = 2;
    /// No op has so many operands.
    const UNUSED: Self = Self([u64::MAX; 3]);

    /// The likeness of an op that has few values, and no regions or successors.
    #[inline(always)]
    pub(crate) fn of(module: &Module, op: Op) -> Option<Self> {
        let (operands, results) = (module.operands(op), module.results(op));
        let is_small = operands.len() <= Self::MOST_OPERANDS && results.len() <= Self::MOST_RESULTS;
        if !is_small || !module.regions(op).is_empty() || !module.successors(op).is_empty() {
            return None;
        }
        let mut all_bits = 0;
        let mut pack = |word: u64, value: Value| {
            let ty = module.value_type(value).index() as u64;
            all_bits |= ty;
            word << Self::TYPE_BITS | ty
        };
        // The leading one shows how many types follow.
        let types = [operands.fold(1, &mut pack), results.fold(1, &mut pack)];
        let names = (module.op_name(op).index() as u64) << 32 | module.properties(op).index() as u64;
        (all_bits >> Self::TYPE_BITS == 0).then_some(Self([names, types[0], types[1]]))
    }

    #[inline(always)]
    fn place(self) -> usize {
        let mixed = self.0[0] ^ self.0[1].rotate_left(11) ^ self.0[2].rotate_left(47);
        (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SIZE.ilog2())) as usize
    }
}

const SIZE: usize = 4096;

/// A table of fixed size, in which an entry takes the place of any other with its hash. It is made at its first use.
pub(crate) struct Memo<T>(Vec<(Likeness, T)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Default> Memo<T> {
    #[inline(always)]
    pub(crate) fn get(&self, likeness: Likeness) -> Option<&T> {
        let (known, value) = self.0.get(likeness.place())?;
        let [a, b, c] = known.0;
        ((a ^ likeness.0[0]) | (b ^ likeness.0[1]) | (c ^ likeness.0[2]) == 0).then_some(value)
    }

    /// The entry for `likeness`, which still holds whatever it displaces.
    #[inline]
    pub(crate) fn claim(&mut self, likeness: Likeness) -> &mut T {
        self.0.resize_with(SIZE, || (Likeness::UNUSED, T::default()));
        let entry = &mut self.0[likeness.place()];
        entry.0 = likeness;
        &mut entry.1
    }
}
