//! The words and marks of one line of a `.dialect` file, each with its place.

use std::ops::Range;

use super::error::DialectError;
use crate::lex::window::Window;

/// What is left of a line. Positions count from the start of the file.
#[derive(Clone)]
pub(crate) struct Line<'a> {
    text: &'a str,
    start: usize,
    at: usize,
    /// Where the last item that was read starts and ends.
    last: (usize, usize),
    end: usize,
}

/// For a short name, this is quicker than `split_once`.
fn split_at_dot(name: &str) -> Option<(&str, &str)> {
    name.bytes().position(|byte| byte == b'.').map(|dot| (&name[..dot], &name[dot + 1..]))
}

fn is_word_byte(byte: u8) -> bool {
    crate::lex::continues_keyword(byte) || byte == b'-'
}

/// The offset of the next line of `text` that does not start with a space.
fn unindented_line(text: &[u8]) -> Option<usize> {
    let mut offset = 0;
    while let Some(bytes) = text[offset..].first_chunk() {
        let window = Window::new(bytes);
        // The last byte has no neighbour here, and is the first of the next window.
        let found = (window.find(b'\n') | window.find(b'\r')) & (!window.find(b' ') as u16 >> 1) as u32;
        if found != 0 {
            return Some(offset + found.trailing_zeros() as usize + 1);
        }
        offset += Window::LENGTH - 1;
    }
    Some(
        offset + text[offset..].windows(2).position(|pair| matches!(pair, [b'\n' | b'\r', next] if *next != b' '))? + 1,
    )
}

/// The lines that are still to be read.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    text: &'a str,
    range: Range<usize>,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        while !self.range.is_empty() {
            let start = self.range.start;
            let whole = self.take_line();
            let (end, content) = (start + whole.trim_ascii_end().len(), whole.trim_ascii());
            if !content.is_empty() && !content.starts_with(b"//") {
                let at = end - content.len();
                return Some(Line { text: self.text, start, at, last: (at, at), end });
            }
        }
        None
    }
}

impl<'a> Lines<'a> {
    fn take_line(&mut self) -> &'a [u8] {
        let rest = &self.text.as_bytes()[self.range.clone()];
        let length = memchr::memchr2(b'\n', b'\r', rest).map_or(rest.len(), |end| end + 1);
        self.range.start += length;
        &rest[..length]
    }

    /// The next line, if it is `wanted`.
    pub(super) fn next_if(&mut self, wanted: impl FnOnce(&Line<'a>) -> bool) -> Option<Line<'a>> {
        let mut ahead = self.clone();
        let line = ahead.next().filter(wanted)?;
        *self = ahead;
        Some(line)
    }

    /// Skips to the next line that has something other than a comment in its first column, and says what it skipped.
    pub(super) fn skip_indented(&mut self) -> Range<usize> {
        let start = self.range.start;
        while let rest @ [first, ..] = &self.text.as_bytes()[self.range.clone()]
            && (first.is_ascii_whitespace() || rest.starts_with(b"//"))
        {
            self.range.start += unindented_line(rest).unwrap_or(rest.len());
        }
        start..self.range.start
    }
}

impl<'a> Line<'a> {
    /// The lines in `range` that are neither blank nor comments.
    pub(crate) fn all(text: &'a str, range: Range<usize>) -> Lines<'a> {
        Lines { text, range }
    }

    pub(super) fn is_indented(&self) -> bool {
        self.text[self.start..].starts_with(char::is_whitespace)
    }

    /// Whether this is an `op` line right below `previous`, and so shares its body.
    pub(super) fn follows_op_line(&self, previous: &Self) -> bool {
        let count = |end| self.text[previous.end..self.start].bytes().filter(|&byte| byte == end).count();
        self.clone().eat_word("op") && count(b'\n').max(count(b'\r')) == 1
    }

    pub(crate) fn at_end(&self) -> bool {
        self.at == self.end
    }

    pub(crate) fn rest(&self) -> &'a str {
        &self.text[self.at..self.end]
    }

    /// Takes the next `length` bytes as one item, and skips the spaces after it.
    #[inline]
    pub(crate) fn advance(&mut self, length: usize) -> &'a str {
        let item = &self.rest()[..length];
        self.last = (self.at, self.at + length);
        self.at += length;
        while self.at < self.end && self.text.as_bytes()[self.at].is_ascii_whitespace() {
            self.at += 1;
        }
        item
    }

    pub(crate) fn last_span(&self) -> Range<usize> {
        self.last.0..self.last.1
    }

    /// An error about what comes next.
    pub(crate) fn error(&self, message: impl Into<String>) -> DialectError {
        let next = self.rest().chars().next();
        let span = self.at..self.at + self.word_length().max(next.map_or(0, char::len_utf8));
        match next.filter(|next| next.is_whitespace()) {
            Some(blank) => {
                DialectError::new(span, format!("U+{:04X} looks like a space, but is none", u32::from(blank)))
            }
            None => DialectError::new(span, message),
        }
    }

    pub(crate) fn error_at_last(&self, message: impl Into<String>) -> DialectError {
        DialectError::new(self.last_span(), message)
    }

    fn word_length(&self) -> usize {
        let rest = &self.text.as_bytes()[self.at..self.end];
        rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len())
    }

    /// The next word, which a message calls `what`.
    pub(crate) fn word(&mut self, what: &str) -> Result<&'a str, DialectError> {
        match self.word_length() {
            0 => Err(self.error(format!("expected {what}"))),
            length => Ok(self.advance(length)),
        }
    }

    #[inline]
    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        self.rest().starts_with(word) && self.word_length() == word.len() && self.eat(word)
    }

    #[inline]
    pub(crate) fn eat(&mut self, mark: &str) -> bool {
        let found = self.rest().starts_with(mark);
        if found {
            self.advance(mark.len());
        }
        found
    }

    pub(crate) fn expect(&mut self, mark: &str) -> Result<(), DialectError> {
        if self.eat(mark) { Ok(()) } else { Err(self.error(format!("expected `{mark}`"))) }
    }

    pub(crate) fn finish(&self) -> Result<(), DialectError> {
        if self.at_end() { Ok(()) } else { Err(self.error("expected the end of the line")) }
    }

    pub(super) fn number(&mut self) -> Result<u64, DialectError> {
        self.word("a number")?.parse().map_err(|_| self.error_at_last("expected a number that fits 64 bits"))
    }

    /// The text between two `quote`s, if one comes next.
    #[inline]
    pub(crate) fn quoted(&mut self, quote: char) -> Result<Option<&'a str>, DialectError> {
        let Some(rest) = self.rest().strip_prefix(quote) else { return Ok(None) };
        let length = rest.find(quote).ok_or_else(|| self.error(format!("this {quote} is not closed on its line")))?;
        self.advance(length + 2);
        Ok(Some(&rest[..length]))
    }

    /// A name such as `arith.addi`, split at its first dot.
    pub(super) fn dotted(&mut self, what: &str) -> Result<(&'a str, &'a str), DialectError> {
        let parts = split_at_dot(self.word(what)?).filter(|(dialect, name)| !dialect.is_empty() && !name.is_empty());
        parts.ok_or_else(|| self.error_at_last(format!("expected {what}")))
    }

    pub(super) fn op_name(&mut self) -> Result<&'a str, DialectError> {
        self.dotted("an op's full name, such as `toy.add`")?;
        Ok(&self.text[self.last_span()])
    }
}
