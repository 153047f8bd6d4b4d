//! The text of what was written before, so that most printing is copying.

use super::{Printer, Writer};
use crate::memo::{Memo, OpKey};

/// Text is copied in blocks of this size, since a copy of fixed size needs no call.
pub(super) const BLOCK: usize = 32;
const LONGEST_SNIPPET: usize = 1024;
const MOST_BYTES: usize = 1 << 20;
/// Handles past this are rarely repeated: they come from a module with very many distinct constants.
const MOST_INDEXED: usize = 1 << 15;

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

#[derive(Default)]
pub(super) struct Cache {
    /// Ends with a block of padding.
    bytes: Vec<u8>,
    snippets: [Vec<Snippet>; 4],
    /// The generic form after the operands, by an op's dictionaries and types.
    tails: Memo<Snippet>,
}

impl Cache {
    #[inline(always)]
    fn get(&self, table: Cached, index: usize) -> Option<Snippet> {
        self.snippets[table as usize].get(index).copied().filter(|snippet| snippet.length > 0)
    }

    #[inline(always)]
    fn tail(&self, key: OpKey) -> Option<Snippet> {
        self.tails.get(key).copied()
    }

    fn add(&mut self, text: &[u8]) -> Option<Snippet> {
        if text.len() > LONGEST_SNIPPET {
            return None;
        } else if self.bytes.len() > MOST_BYTES {
            self.bytes.clear();
            self.tails = Memo::default();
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
        match self.cache.get(table, index) {
            Some(snippet) => self.paste(snippet),
            None => self.write_and_cache(table, index, write),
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

    /// Has `write` write the generic form after the operands, or copies what it wrote before for `key`.
    #[inline(always)]
    pub(super) fn cached_tail(&mut self, key: OpKey, write: impl FnOnce(&mut Self)) {
        if let Some(snippet) = self.cache.tail(key) {
            return self.paste(snippet);
        }
        let start = self.out.len();
        write(self);
        if let Some(snippet) = self.cache.add(&self.writer.out[start..]) {
            *self.cache.tails.claim(key) = snippet;
        }
    }
}
