//! Searches sixteen bytes of text at once.
//!
//! What is sought here is a few bytes away, where a call to `memchr` would cost several times the search.

use wide::u8x16;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Window(u8x16);

impl Window {
    pub(crate) const LENGTH: usize = 16;

    #[inline(always)]
    pub(crate) fn new(bytes: &[u8; Self::LENGTH]) -> Self {
        Self(u8x16::from_array(*bytes))
    }

    /// A bit for each position that holds `byte`, the first lowest.
    #[inline(always)]
    pub(crate) fn find(self, byte: u8) -> u32 {
        self.0.simd_eq(u8x16::splat(byte)).to_bitmask()
    }

    /// The first position that holds one of two bytes, or else [`Self::LENGTH`].
    #[inline(always)]
    pub(crate) fn first_of(self, [one, other]: [u8; 2]) -> usize {
        let found = self.0.simd_eq(u8x16::splat(one)) | self.0.simd_eq(u8x16::splat(other));
        (found.to_bitmask() as u16).trailing_zeros() as usize
    }

    /// With zeros after `position`, which is at most [`Self::LENGTH`].
    #[inline(always)]
    pub(crate) fn through(self, position: usize) -> Self {
        static MASKS: [u8; 2 * Window::LENGTH] = {
            let (mut masks, mut position) = ([0; _], 0);
            while position <= Window::LENGTH {
                masks[position] = u8::MAX;
                position += 1;
            }
            masks
        };
        let mask = MASKS[Self::LENGTH - position..].first_chunk().expect("a window's length is left");
        Self(self.0 & u8x16::from_array(*mask))
    }

    #[inline(always)]
    pub(crate) fn words(self) -> [u64; 2] {
        let all = u128::from_le_bytes(self.0.to_array());
        [all as u64, (all >> 64) as u64]
    }
}
