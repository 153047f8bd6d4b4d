//! A short cut for types, dictionaries and signatures that are written just like an earlier one.
//!
//! Such a phrase ends with a bracket or with its line, so what follows cannot change it, and its meaning depends only on
//! its text and on the aliases that are defined. A phrase that is found here is charged to the limits on nesting and on
//! aliases as if it were read, and one that would pass a limit is left to the parser.
//!
//! The end of a phrase is not known before it is read. So `memref<4xf32, strided<[2]>>` is filed under its text up to
//! the first `>`, and is found if all of it comes next.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

use super::Parser;
use crate::lex::Parsed;
use crate::limits::MAX_NESTING;
use crate::{Attr, Dict, Name, Type};

/// A phrase is looked for only if its first closing byte is this near.
const LONGEST_KEY: usize = 512;
const MOST_ENTRIES: usize = 2048;

#[derive(Clone, Copy)]
enum Phrase {
    Type(Type),
    Dict(Dict),
    /// The input types and then the result types lie between these offsets of [`Cache::types`].
    Signature([u32; 3]),
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    text: &'a [u8],
    phrase: Phrase,
    /// How many aliases were defined when it was read.
    aliases: u32,
    /// How deep it nests.
    levels: u32,
    /// The bytes that the aliases in it stand for.
    expanded: usize,
}

/// A new entry replaces the one with the same hash, so no input can make a search long.
#[derive(Default)]
pub(super) struct Cache<'a> {
    /// Their number is a power of two, or zero.
    entries: Vec<Option<Entry<'a>>>,
    types: Vec<Type>,
}

impl Cache<'_> {
    pub(super) fn for_text(text: &str) -> Self {
        Self { entries: vec![None; (text.len() / 128).next_power_of_two().min(MOST_ENTRIES)], types: Vec::new() }
    }

    /// The position of the entry for the phrase that starts `rest`.
    #[inline]
    fn position(&self, rest: &[u8], closer: u8) -> Option<usize> {
        let mask = self.entries.len().checked_sub(1)?;
        let mut hasher = FixedState::default().build_hasher();
        hasher.write(&rest[..memchr::memchr(closer, &rest[..rest.len().min(LONGEST_KEY)])?]);
        Some(hasher.finish() as usize & mask)
    }
}

impl Parser<'_> {
    /// A type such as `tensor<4xf32>`, which `read` reads if it is new.
    #[inline]
    pub(super) fn cached_type(&mut self, read: fn(&mut Self) -> Parsed<Type>) -> Parsed<Type> {
        match self.cached(b'>', |parser| read(parser).map(|ty| Some(Phrase::Type(ty))))? {
            Some(Phrase::Type(ty)) => Ok(ty),
            _ => unreachable!("only a type starts with a keyword"),
        }
    }

    /// `{a = 1, b}`. If a name is there twice, the entries are left in `entries` instead, which must be empty.
    pub(crate) fn cached_dict(&mut self, entries: &mut Vec<(Name, Attr)>) -> Parsed<Option<Dict>> {
        let phrase = self.cached(b'}', |parser| {
            parser.attr_dict(entries)?;
            Ok(parser.intern_dict(entries, 0).ok().map(Phrase::Dict))
        })?;
        let Some(Phrase::Dict(dict)) = phrase else { return Ok(None) };
        entries.clear();
        Ok(Some(dict))
    }

    /// Like [`Self::signature`], for lists that are empty.
    pub(super) fn cached_signature(&mut self, inputs: &mut Vec<Type>, results: &mut Vec<Type>) -> Parsed {
        if self.peek() != b'(' {
            return self.signature(inputs, results);
        }
        let mut is_read = false;
        let phrase = self.cached(b'\n', |parser| {
            parser.signature(inputs, results)?;
            is_read = true;
            let ends_line = parser.byte_at(parser.span_from(0).end) == b'\n';
            let types = &mut parser.cache.types;
            let offset_after = |list: &[Type]| {
                types.extend_from_slice(list);
                types.len() as u32
            };
            Ok(ends_line.then(|| Phrase::Signature([&[][..], inputs, results].map(offset_after))))
        })?;
        if let Some(Phrase::Signature(offsets)) = phrase.filter(|_| !is_read) {
            let [start, middle, end] = offsets.map(|offset| offset as usize);
            inputs.extend_from_slice(&self.cache.types[start..middle]);
            results.extend_from_slice(&self.cache.types[middle..end]);
        }
        Ok(())
    }

    /// Takes the phrase that is next and ends with `closer`, or else has `read` take it.
    #[inline]
    fn cached(&mut self, closer: u8, read: impl FnOnce(&mut Self) -> Parsed<Option<Phrase>>) -> Parsed<Option<Phrase>> {
        let (start, rest, aliases) = (self.position(), self.rest(), self.aliases.count() as u32);
        let Some(position) = self.cache.position(rest, closer) else { return read(self) };
        // The end of a line is compared, but is no part of the last token.
        let extra = usize::from(closer == b'\n');
        if let Some(entry) = self.cache.entries[position]
            && entry.aliases == aliases
            && rest.starts_with(entry.text)
            && self.depth + entry.levels as usize <= MAX_NESTING
            && self.can_expand(entry.expanded)
        {
            self.reach(self.depth + entry.levels as usize)?;
            self.aliases.expanded += entry.expanded;
            self.advance(entry.text.len() - extra);
            return Ok(Some(entry.phrase));
        }
        let (expanded, element_bytes) = (self.aliases.expanded, self.element_bytes);
        let deepest = std::mem::replace(&mut self.aliases.deepest, self.depth);
        let phrase = read(self);
        let levels = (self.aliases.deepest - self.depth) as u32;
        self.aliases.deepest = self.aliases.deepest.max(deepest);
        let phrase = phrase?;
        let text = rest.get(..self.span_from(start).len() + extra).filter(|text| text.ends_with(&[closer]));
        // Each wide integer must count against its limit.
        if let Some((text, phrase)) = text.zip(phrase).filter(|_| self.element_bytes == element_bytes) {
            let expanded = self.aliases.expanded - expanded;
            self.cache.entries[position] = Some(Entry { text, phrase, aliases, levels, expanded });
        }
        Ok(phrase)
    }
}
