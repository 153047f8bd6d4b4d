//! The shared parts of other dialects' types and attributes: as aliases in a file, and written out anywhere else.

use hashbrown::HashMap;

use super::Writer;
use crate::Context;
use crate::lex::parts::{Aliased, MARK, Part};
use crate::limits::MAX_UNALIASED_BYTES;
use crate::text::alias_names;

/// How a writer spells parts.
pub(super) enum PartStyle {
    /// As they are stored.
    References,
    /// In full, for at most this many more bytes.
    WrittenOut(usize),
    Aliases {
        numbers: HashMap<Part, u32>,
        /// Those that have a number but no definition yet. Each comes after the parts in it.
        undefined: Vec<Part>,
    },
}

impl PartStyle {
    pub(super) fn written_out(context: &Context) -> Self {
        Self::WrittenOut(if context.parts.are_aliased { MAX_UNALIASED_BYTES } else { usize::MAX })
    }
}

impl Context {
    /// The text of a type or an attribute, with references for the parts in it.
    pub(in crate::text) fn stored_text(&self, meaning: Aliased) -> String {
        let mut writer = Writer::new(self);
        writer.parts = PartStyle::References;
        match meaning {
            Aliased::Attr(attr) => writer.attr(attr),
            Aliased::Type(ty) => writer.ty(ty),
        }
        writer.into_string()
    }
}

impl<'a> Writer<'a> {
    /// Writes the data of another dialect's type or attribute.
    pub(super) fn data(&mut self, mut rest: &'a str) {
        let (parts, mut outer) = (&self.context.parts, Vec::new());
        loop {
            let found = parts.split_first(rest).filter(|_| !matches!(self.parts, PartStyle::References));
            let Some((before, part, after)) = found else {
                self.note_blobs_in(rest);
                self.put(rest);
                let Some(next) = outer.pop() else { return };
                rest = next;
                continue;
            };
            self.note_blobs_in(before);
            self.put(before);
            rest = after;
            if let Some(number) = self.number_part(part) {
                self.alias(alias_names::PART, number);
            } else if let PartStyle::WrittenOut(room) = &mut self.parts
                && let Some(left) = room.checked_sub(parts.text(part).len())
            {
                *room = left;
                outer.push(std::mem::replace(&mut rest, parts.text(part)));
            } else {
                // The mark keeps this from being read as some other attribute.
                self.put(&format!("<<too long{MARK}>>"));
            }
        }
    }

    /// The number of a part's alias, if parts get aliases.
    fn number_part(&mut self, part: Part) -> Option<u32> {
        let PartStyle::Aliases { numbers, undefined } = &mut self.parts else { return None };
        let parts = &self.context.parts;
        let mut path = Vec::from_iter((!numbers.contains_key(&part)).then(|| (part, parts.text(part))));
        while let Some((current, rest)) = path.pop() {
            if let Some((_, inner, after)) = parts.split_first(rest) {
                path.push((current, after));
                path.extend((!numbers.contains_key(&inner)).then(|| (inner, parts.text(inner))));
            } else {
                numbers.insert(current, numbers.len() as u32);
                undefined.push(current);
            }
        }
        Some(numbers[&part])
    }

    /// Defines the aliases that were used for the first time, ahead of the text from `start` on.
    pub(super) fn define_parts(&mut self, start: usize) {
        let PartStyle::Aliases { numbers, undefined } = &mut self.parts else { return };
        let first = (numbers.len() - undefined.len()) as u32;
        let (undefined, later) = (std::mem::take(undefined), self.out.split_off(start));
        for (part, number) in undefined.into_iter().zip(first..) {
            self.alias(alias_names::PART, number);
            self.enclosed(" = ", "\n", |writer| writer.data(writer.context.parts.text(part)));
        }
        self.out.extend(later);
    }
}
