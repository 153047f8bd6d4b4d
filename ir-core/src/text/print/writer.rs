//! The buffer that text goes to, and the tokens that need more than copying.

use std::io;

use hashbrown::HashMap;
use num_bigint::BigUint;

use super::parts::PartStyle;
use crate::lex::{hex, is_keyword};
use crate::limits::MAX_NESTING;
use crate::{Attr, Bits, Context};

/// At most seven bytes of text, the first lowest, and in the highest byte their number.
///
/// A copy of fixed size is a few instructions, and one of varying size is a call.
#[derive(Clone, Copy)]
pub(super) struct Packed(pub(super) u64);

impl Packed {
    const EMPTY: Self = Self(0);
    const LENGTH_SHIFT: u32 = 56;

    /// The decimal digits of a number below 10^7.
    #[inline(always)]
    pub(super) fn digits(number: u64) -> Self {
        static SMALL: [Packed; 1000] = {
            let (mut table, mut number) = ([Packed::EMPTY; _], 0);
            while number < table.len() {
                table[number] = Packed::by_division(number as u64);
                number += 1;
            }
            table
        };
        SMALL.get(number as usize).copied().unwrap_or_else(|| Self::by_division(number))
    }

    #[inline]
    const fn by_division(mut number: u64) -> Self {
        let (mut digits, mut length) = (0, 0);
        while number > 0 || length == 0 {
            (digits, length, number) = (digits << 8 | (b'0' as u64 + number % 10), length + 1, number / 10);
        }
        Self(length << Self::LENGTH_SHIFT | digits)
    }

    /// With `prefix` before it, for which there must be room.
    #[inline(always)]
    pub(super) fn after(self, prefix: &str) -> Self {
        let text = prefix.bytes().rfold(self.0, |text, byte| text << 8 | u64::from(byte));
        Self(((self.length() + prefix.len()) as u64) << Self::LENGTH_SHIFT | text)
    }

    #[inline(always)]
    pub(super) fn length(self) -> usize {
        (self.0 >> Self::LENGTH_SHIFT) as usize % 8
    }
}

/// Where full chunks go. With `None`, all text stays in the buffer.
pub(super) type Sink<'a> = Option<&'a mut dyn io::Write>;

const CHUNK: usize = 64 << 10;

/// Writes names, numbers, types and attributes. What it holds is always UTF-8.
pub(crate) struct Writer<'a> {
    pub(super) context: &'a Context,
    pub(crate) out: Vec<u8>,
    /// The attributes that have an alias, with its number.
    pub(super) aliases: HashMap<Attr, u32>,
    /// While this is set, each affine map and set that is written gets an alias, and is listed by its kind.
    pub(super) discovered: Option<[Vec<Attr>; 2]>,
    pub(super) parts: PartStyle,
    /// While this is set, the key of each blob that is written is added to it.
    pub(super) blobs: Option<Vec<Box<str>>>,
    depth: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Self {
            context,
            out: Vec::new(),
            aliases: HashMap::new(),
            discovered: None,
            parts: PartStyle::written_out(context),
            blobs: None,
            depth: 0,
        }
    }

    pub(super) fn into_string(self) -> String {
        String::from_utf8(self.out).expect("only whole strings and ASCII are written")
    }

    #[inline]
    pub(crate) fn context(&self) -> &'a Context {
        self.context
    }

    /// Writes `text` as it is.
    #[inline]
    pub(crate) fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Hands the text so far to `sink`, once there is enough of it.
    #[inline]
    pub(super) fn flush_if_full(&mut self, sink: &mut Sink<'_>) -> io::Result<()> {
        if self.out.len() >= CHUNK
            && let Some(sink) = sink
        {
            // A file system takes whole, aligned chunks in about half the time.
            let whole = self.out.len() / CHUNK * CHUNK;
            sink.write_all(&self.out[..whole])?;
            self.out.drain(..whole);
        }
        Ok(())
    }

    /// The length of the text that is still in the buffer, which holds at least the whole of the current op.
    #[inline]
    pub(crate) fn length(&self) -> usize {
        self.out.len()
    }

    /// Drops the text after an earlier [`Self::length`]. No region may have been written since.
    pub(crate) fn rewind(&mut self, length: usize) {
        self.out.truncate(length);
    }

    /// Runs `write` one level deeper. What a host has nested far past the parser's limit is left out.
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self)) {
        if self.depth > 4 * MAX_NESTING {
            return self.put("<<too deep>>");
        }
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }

    /// Writes the items with commas between them.
    pub(crate) fn each<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.put(", ");
            }
            write(self, item);
        }
    }

    #[inline(always)]
    pub(super) fn packed(&mut self, text: Packed) {
        let end = self.out.len() + text.length();
        self.out.extend_from_slice(&text.0.to_le_bytes());
        self.out.truncate(end);
    }

    #[inline]
    pub(crate) fn unsigned(&mut self, number: u64) {
        if number < 10_000_000 { self.packed(Packed::digits(number)) } else { self.long_unsigned(number) }
    }

    #[inline(never)]
    fn long_unsigned(&mut self, number: u64) {
        self.put(&number.to_string());
    }

    pub(crate) fn integer(&mut self, number: i64) {
        if number < 0 {
            self.put("-");
        }
        self.unsigned(number.unsigned_abs());
    }

    /// Writes `bits` in decimal, as two's complement if there is a `signed_width`.
    pub(super) fn wide_integer(&mut self, bits: &Bits, signed_width: Option<u32>) {
        match (bits.to_u64(), signed_width) {
            (Some(word), Some(width @ 1..=64)) => self.integer((word << (64 - width)) as i64 >> (64 - width)),
            (Some(word), _) => self.unsigned(word),
            (None, _) => {
                let number = bits.to_biguint();
                self.put(&match signed_width.filter(|&width| number.bits() == u64::from(width)) {
                    Some(width) => format!("-{}", (BigUint::from(1u8) << width) - number),
                    None => number.to_string(),
                });
            }
        }
    }

    /// Writes `bytes` in quotes. As in MLIR, all but printable ASCII is escaped.
    pub(crate) fn string(&mut self, bytes: &[u8]) {
        self.put("\"");
        for &byte in bytes {
            match byte {
                b'\\' => self.put("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte),
                _ => {
                    self.put("\\");
                    hex::encode(&[byte], &mut self.out);
                }
            }
        }
        self.put("\"");
    }

    pub(crate) fn keyword_or_string(&mut self, text: &str) {
        if is_keyword(text) { self.put(text) } else { self.string(text.as_bytes()) }
    }

    /// `@name`
    pub(crate) fn symbol_name(&mut self, name: &str) {
        self.put("@");
        self.keyword_or_string(name);
    }
}
