//! Choices that a fuzzer's bytes decide.
//!
//! When the bytes run out, the choices go on from a hash of them. So a short input still makes a whole case, and eight
//! bytes serve as a seed. The same bytes give the same choices on every machine.

use arbitrary::Unstructured;

/// A source of choices.
pub struct Dice<'u, 'data> {
    bytes: &'u mut Unstructured<'data>,
    state: u64,
}

impl<'u, 'data> Dice<'u, 'data> {
    /// Choices that these bytes decide.
    pub fn new(bytes: &'u mut Unstructured<'data>) -> Self {
        let all = bytes.peek_bytes(bytes.len()).unwrap_or_default();
        let state = all.iter().fold(0u64, |state, &byte| mix(state ^ u64::from(byte)));
        Self { bytes, state }
    }

    /// A number below `bound`, or 0 if that is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        if bound <= 1 {
            return 0;
        }
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let drawn = match self.bytes.len() > SEED_BYTES {
            true => self.bytes.int_in_range(0..=bound as u64 - 1).ok(),
            false => None,
        };
        drawn.unwrap_or_else(|| mix(self.state) % bound as u64) as usize
    }

    /// Whether an event with these odds happens.
    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) + 1 == odds
    }

    /// One of `items`, unless there are none.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).cloned()
    }

    /// Like [`Self::pick`], from a list that is never empty.
    pub fn among<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }
}

/// The last bytes are never drawn: they only seed the hash.
const SEED_BYTES: usize = 8;

/// The finaliser of SplitMix64.
fn mix(mut bits: u64) -> u64 {
    bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
