//! Long attributes inside the text of other dialects' types and attributes, each stored once.
//!
//! LLVM's debug information is a graph of such attributes, whose text would grow exponentially. Which parts are shared
//! depends only on the text with its aliases written out, so equal texts still have equal data.

use super::lexer::is_pretty_data;
use super::{Lexer, is_keyword};
use crate::interner::Interner;
use crate::{Attr, Context, Name, Type};

/// Stands on both sides of a part's index. Unicode keeps it for such uses, and the parser refuses it.
pub(crate) const MARK: char = '\u{ffff}';

/// An attribute is shared if it is longer than this, once the parts inside it are.
pub(crate) const LONGEST_UNSHARED: usize = 1024;

/// What an alias stands for.
#[derive(Clone, Copy)]
pub(crate) enum Aliased {
    Attr(Attr),
    Type(Type),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Part(usize);

#[derive(Default)]
pub(crate) struct Parts {
    /// Each refers to earlier ones only.
    texts: Interner<Name, Box<str>>,
    /// Whether an alias has stood for a part. Until then, no text is longer than the limits on aliases allow.
    pub(crate) are_aliased: bool,
}

impl Parts {
    pub(crate) fn texts(&self) -> &[Box<str>] {
        self.texts.items()
    }

    pub(crate) fn text(&self, part: Part) -> &str {
        &self.texts.items()[part.0]
    }

    /// The text before the first part in `data`, that part, and the text after it.
    #[inline]
    pub(crate) fn split_first<'t>(&self, data: &'t str) -> Option<(&'t str, Part, &'t str)> {
        let last = self.texts.items().len().checked_sub(1)?;
        let (before, rest) = data.split_once(MARK)?;
        let (index, after) = rest.split_once(MARK)?;
        Some((before, Part(index.parse().ok().filter(|&index| index <= last)?), after))
    }
}

/// Whether an alias would mean the same as the attribute that `rest` follows. A colon, for one, may give it a type.
pub(crate) fn ends_attr(rest: &str) -> bool {
    rest.trim_ascii_start().bytes().next().is_none_or(|next| b",>)]}".contains(&next))
}

impl Context {
    /// `text`, whose brackets are balanced, with a reference in the place of each long attribute.
    pub(crate) fn share_parts(&mut self, text: String) -> String {
        if text.len() <= LONGEST_UNSHARED {
            return text;
        }
        let (lexer, mut shared, mut copied, mut offset) = (Lexer::new(&text), String::new(), 0, 0);
        // Each open bracket, with where in `shared` the attribute starts whose body it opens.
        let mut open: Vec<(u8, Option<usize>)> = Vec::new();
        while let Some(&byte) = text.as_bytes().get(offset) {
            let at = offset;
            offset += 1;
            match byte {
                b'#' => {
                    let end = lexer.sigil_name_end(at);
                    if lexer.byte_at(end) == b'<' && self.is_kept_as_written(&text[offset..end]) {
                        open.push((b'<', Some(shared.len() + at - copied)));
                        offset = end + 1;
                    }
                }
                b'<' | b'[' | b'{' | b'(' => open.push((byte, None)),
                b'-' if lexer.byte_at(offset) == b'>' => offset += 1,
                b'"' => offset = lexer.string_end(at).map_or(text.len(), |(end, _)| end),
                b'>' if matches!(open.last(), Some((b'(', _))) && lexer.byte_at(offset) == b'=' => {}
                b'>' | b']' | b'}' | b')' => {
                    if let Some((_, Some(start))) = open.pop()
                        && shared.len() + offset - copied - start > LONGEST_UNSHARED
                        && ends_attr(&text[offset..])
                    {
                        shared.push_str(&text[copied..offset]);
                        let index = self.parts.texts.intern(shared[start..].into()).index();
                        // References are all of one length, so that what is shared does not depend on their order.
                        shared.replace_range(start.., &format!("{MARK}{index:010}{MARK}"));
                        copied = offset;
                    }
                }
                _ => {}
            }
        }
        shared + &text[copied..]
    }

    /// Whether `#name<...>` has the same text after it has been read as an alias's definition.
    fn is_kept_as_written(&self, name: &str) -> bool {
        name.split_once('.').is_some_and(|(dialect, mnemonic)| {
            is_keyword(dialect) && is_pretty_data(mnemonic) && self.dialects().stored_enum(dialect, mnemonic).is_none()
        })
    }
}
