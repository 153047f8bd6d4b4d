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

/// Appends the offset after each `\n` in `text`.
pub(crate) fn append_line_starts(text: &[u8], starts: &mut Vec<u32>) {
    // A guess from the start of the text spares most of the growing, and a pass to count.
    let sample = &text[..text.len().min(1 << 16)];
    let guess = memchr::memchr_iter(b'\n', sample).count() * text.len().div_ceil(sample.len().max(1));
    starts.reserve((guess + guess / 16).min(text.len() / 8));
    let (blocks, rest) = text.as_chunks::<{ 4 * Window::LENGTH }>();
    let mut offset = 1;
    for block in blocks {
        let windows = block.as_chunks().0.iter();
        let mut ends =
            windows.rfold(0, |ends, bytes| ends << Window::LENGTH | u64::from(Window::new(bytes).find(b'\n')));
        while ends != 0 {
            starts.push(offset + ends.trailing_zeros());
            ends &= ends - 1;
        }
        offset += block.len() as u32;
    }
    starts.extend(memchr::memchr_iter(b'\n', rest).map(|end| offset + end as u32));
}
