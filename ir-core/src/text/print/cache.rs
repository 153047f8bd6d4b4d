//! The text of what was written before, so that most printing is copying.

use super::{Printer, Writer};
use crate::{Module, Op};

/// Text is copied in blocks of this size, since a copy of fixed size needs no call.
pub(super) const BLOCK: usize = 32;
const LONGEST_SNIPPET: usize = 1024;
const MOST_BYTES: usize = 1 << 20;
/// Handles past this are rarely repeated: they come from a module with very many distinct constants.
const MOST_INDEXED: usize = 1 << 15;
const SHAPES: usize = 2048;

/// A part of [`Cache::bytes`]. One that is empty stands for nothing.
#[derive(Clone, Copy, Default)]
struct Snippet {
    start: u32,
    length: u32,
}

/// What is found by the index of its handle.
#[derive(Clone, Copy)]
pub(super) enum Cached {
    Type,
    Attr,
    Dict,
    GenericName,
}

/// An op's dictionaries and types, which decide all of its generic form after the operands.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape([u64; 3]);

impl Shape {
    /// The shape of an op that has few values, and no regions or successors.
    #[inline(always)]
    pub(super) fn of(module: &Module, op: Op) -> Option<Self> {
        let (operands, results) = (module.operands(op), module.results(op));
        let is_plain =
            module.regions(op).is_empty() && module.successors(op).is_empty() && module.raw_properties(op).is_none();
        if !is_plain || operands.len() > 3 || results.len() > 1 {
            return None;
        }
        let number = |value| module.value_type(value).index() as u64 + 1;
        let mut types = u128::from(module.result(op, 0).map_or(0, number));
        let mut shift = 0;
        for operand in operands {
            shift += 32;
            types |= u128::from(number(operand)) << shift;
        }
        let dicts = (module.properties(op).index() as u64) << 32 | module.attributes(op).index() as u64;
        Some(Self([dicts, types as u64, (types >> 64) as u64]))
    }

    /// A derived comparison would go through memory, and wait there for the words that were just stored.
    #[inline(always)]
    fn is(self, other: Self) -> bool {
        (self.0[0] ^ other.0[0]) | (self.0[1] ^ other.0[1]) | (self.0[2] ^ other.0[2]) == 0
    }

    #[inline]
    fn place(self) -> usize {
        let mixed = self.0[0].rotate_left(13) ^ self.0[1] ^ self.0[2].rotate_left(7);
        (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SHAPES.ilog2())) as usize
    }
}

#[derive(Default)]
pub(super) struct Cache {
    /// Ends with one block of padding.
    bytes: Vec<u8>,
    snippets: [Vec<Snippet>; 4],
    /// Empty until the first is added. A shape takes the place of any other with its hash.
    shapes: Vec<(Shape, Snippet)>,
}

impl Cache {
    fn add(&mut self, text: &[u8]) -> Option<Snippet> {
        if text.len() > LONGEST_SNIPPET {
            return None;
        } else if self.bytes.len() > MOST_BYTES {
            self.bytes.clear();
            self.shapes.clear();
            self.snippets.iter_mut().for_each(Vec::clear);
        }
        self.bytes.truncate(self.bytes.len().saturating_sub(BLOCK));
        let snippet = Snippet { start: self.bytes.len() as u32, length: text.len() as u32 };
        self.bytes.extend_from_slice(text);
        self.bytes.extend([0; BLOCK]);
        Some(snippet)
    }
}

impl<'a> Printer<'a> {
    #[inline(always)]
    fn paste(&mut self, snippet: Snippet) {
        let (out, mut start) = (&mut self.writer.out, snippet.start as usize);
        let end = out.len() + snippet.length as usize;
        while out.len() < end {
            out.extend_from_slice(&self.cache.bytes[start..start + BLOCK]);
            start += BLOCK;
        }
        out.truncate(end);
    }

    /// Has `write` write the text for `index`, or copies what it wrote before.
    #[inline(always)]
    pub(super) fn cached(&mut self, table: Cached, index: usize, write: impl FnOnce(&mut Writer<'a>)) {
        match self.cache.snippets[table as usize].get(index) {
            Some(&snippet) if snippet.length > 0 => self.paste(snippet),
            _ => self.write_and_cache(table, index, write),
        }
    }

    #[inline(never)]
    fn write_and_cache(&mut self, table: Cached, index: usize, write: impl FnOnce(&mut Writer<'a>)) {
        let start = self.out.len();
        write(&mut self.writer);
        if index < MOST_INDEXED
            && let Some(snippet) = self.cache.add(&self.writer.out[start..])
        {
            let snippets = &mut self.cache.snippets[table as usize];
            snippets.resize(snippets.len().max(index + 1), Snippet::default());
            snippets[index] = snippet;
        }
    }

    /// Has `write` write the text for `shape`, or copies what it wrote before.
    #[inline(always)]
    pub(super) fn cached_by_shape(&mut self, shape: Shape, write: impl FnOnce(&mut Self)) {
        match self.cache.shapes.get(shape.place()) {
            Some(&(known, snippet)) if known.is(shape) && snippet.length > 0 => self.paste(snippet),
            _ => {
                let start = self.out.len();
                write(self);
                self.cache_shape(shape, start);
            }
        }
    }

    #[inline(never)]
    fn cache_shape(&mut self, shape: Shape, start: usize) {
        if let Some(snippet) = self.cache.add(&self.writer.out[start..]) {
            self.cache.shapes.resize(SHAPES, Default::default());
            self.cache.shapes[shape.place()] = (shape, snippet);
        }
    }
}
