//! Seeded numbers, most of them at the edges of their types.

use num_bigint::BigInt;

use crate::integer_model::wrap;

pub(crate) struct Random(pub(crate) u64);

impl Random {
    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.word() as usize % items.len()].clone()
    }

    pub(crate) fn bits(&mut self, width: u32) -> u128 {
        (u128::from(self.word()) << 64 | u128::from(self.word())) >> (128 - width)
    }

    pub(crate) fn integer(&mut self, width: u32) -> BigInt {
        let (top, any) = (1u128 << (width - 1), self.bits(width));
        let small = any % u128::from(width + 2);
        let edges =
            [0, 1, 2, u128::MAX, top, top - 1, top + 1, small, small, small.wrapping_neg(), any >> (width / 2), any];
        wrap(&self.pick(&edges).into(), width)
    }

    /// The bits of a float.
    pub(crate) fn float(&mut self, width: u32, fraction: u32) -> u128 {
        let infinity = (1u128 << (width - 1)) - (1 << fraction);
        let (one, any) = (infinity >> 1 & infinity, self.bits(width - 1));
        let near_one = one + (any & ((4 << fraction) - 1));
        let nans = [infinity + 1, infinity | 1 << (fraction - 1)];
        let edges = [0, 1, one, infinity, infinity - 1, self.pick(&nans), any, any, near_one, near_one];
        self.pick(&edges) | self.bits(1) << (width - 1)
    }
}
