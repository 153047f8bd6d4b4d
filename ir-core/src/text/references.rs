//! Finds the parts of a text that mean something only in their own file, without parsing it.
//!
//! Another dialect's types and attributes are kept as text, and may hold such parts too, so a parser would miss some.

use std::borrow::Cow;
use std::ops::Range;

use crate::lex::{Lexer, continues_keyword};

/// Something that a text mentions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mention<'t> {
    /// `#name` or `!name`, with its sigil.
    Alias(&'t str),
    /// The number in `distinct[0]`.
    Distinct(u64),
    /// The key in `dense_resource<key>`.
    Blob(Cow<'t, str>),
    /// The `<...>` of a type or an attribute of this dialect. What is mentioned inside it follows.
    Body(&'t str),
    /// `loc(...)`, up to its opening parenthesis.
    Location,
    /// The `{-#` that opens a section of resources.
    Resources,
}

/// What the text of a type or an attribute mentions, and where. Such a text has no comments.
pub(crate) fn in_constant(text: &str) -> impl Iterator<Item = (Range<usize>, Mention<'_>)> {
    Scanner { lexer: Lexer::new(text), offset: 0, comments_from: text.len() }
}

/// What a whole file mentions, and where.
pub(crate) fn in_file(text: &str) -> impl Iterator<Item = (Range<usize>, Mention<'_>)> {
    Scanner { lexer: Lexer::new(text), offset: 0, comments_from: 0 }
}

/// A quick test that is true of every text that mentions a distinct attribute or a blob.
pub(crate) fn may_need_its_file(text: &str) -> bool {
    text.contains("distinct") || text.contains("dense_resource")
}

/// `text` with each span replaced. The spans are in order, and do not overlap.
pub(crate) fn replace(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, new) in edits {
        result.extend([&text[copied..span.start], &new]);
        copied = span.end;
    }
    result + &text[copied..]
}

struct Scanner<'t> {
    lexer: Lexer<'t>,
    offset: usize,
    /// Before this offset `//` starts no comment, because it is inside a dialect's body.
    comments_from: usize,
}

impl<'t> Iterator for Scanner<'t> {
    type Item = (Range<usize>, Mention<'t>);

    fn next(&mut self) -> Option<Self::Item> {
        let text = self.lexer.text();
        loop {
            let start = self.offset;
            let rest = text.as_bytes().get(start..)?;
            self.offset += 1;
            let found = match rest {
                [] => return None,
                [b'{', b'-', b'#', ..] => {
                    self.offset = start + 3;
                    Some((start..self.offset, Mention::Resources))
                }
                [b'#' | b'!', ..] => self.after_sigil(start),
                [first, ..] if continues_keyword(*first) => self.word(start),
                _ => {
                    self.offset = match rest {
                        [b'"', ..] => self.lexer.string_end(start).map_or(start + 1, |(end, _)| end),
                        [b'%' | b'^' | b'@', ..] => self.lexer.sigil_name_end(start),
                        [b'/', b'/', ..] if start >= self.comments_from => self.lexer.line_end(start),
                        _ => start + 1,
                    };
                    None
                }
            };
            if found.is_some() {
                return found;
            }
        }
    }
}

impl<'t> Scanner<'t> {
    fn after_sigil(&mut self, start: usize) -> Option<(Range<usize>, Mention<'t>)> {
        self.offset = self.lexer.sigil_name_end(start);
        let name = &self.lexer.text()[start..self.offset];
        if self.lexer.byte_at(self.offset) != b'<' {
            return (name.len() > 1 && !name.contains('.')).then_some((start..self.offset, Mention::Alias(name)));
        }
        let end = self.lexer.body_end(self.offset).ok()?;
        self.comments_from = self.comments_from.max(end);
        Some((self.offset..end, Mention::Body(name[1..].split('.').next()?)))
    }

    fn word(&mut self, start: usize) -> Option<(Range<usize>, Mention<'t>)> {
        let lexer = &mut self.lexer;
        self.offset = start + lexer.text()[start..].bytes().take_while(|&byte| continues_keyword(byte)).count();
        let word = &lexer.text()[start..self.offset];
        lexer.seek(self.offset);
        match (word, lexer.peek()) {
            ("loc", b'(') => Some((start..lexer.position(), Mention::Location)),
            ("distinct", b'[') => {
                lexer.advance(1);
                let (start, id) = (lexer.position(), lexer.integer().ok()?);
                Some((lexer.span_from(start), Mention::Distinct(id))).filter(|_| lexer.eat(b']') && lexer.eat(b'<'))
            }
            ("dense_resource", b'<') => {
                lexer.advance(1);
                let (start, key) = (lexer.position(), lexer.keyword_or_string("a key").ok()?);
                Some((lexer.span_from(start), Mention::Blob(key))).filter(|_| lexer.eat(b'>'))
            }
            _ => None,
        }
    }
}
