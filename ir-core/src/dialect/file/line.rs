//! The words and marks of one line of a `.dialect` file, each with its place.

use std::ops::Range;

use super::DialectError;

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

fn is_word_byte(byte: u8) -> bool {
    crate::text::continues_keyword(byte) || byte == b'-'
}

impl<'a> Line<'a> {
    /// The lines in `range` that are neither blank nor comments.
    pub(crate) fn all(text: &'a str, range: Range<usize>) -> impl Iterator<Item = Self> + Clone {
        let mut start = range.start;
        let ends = memchr::memchr_iter(b'\n', &text.as_bytes()[range.clone()]).map(move |end| range.start + end);
        ends.chain([range.end]).filter_map(move |end| {
            let start = std::mem::replace(&mut start, end + 1);
            let end = start + text.as_bytes()[start..end].trim_ascii_end().len();
            let mut line = Self { text, start, at: start, last: (start, start), end };
            line.advance(0);
            (!line.at_end() && !line.rest().starts_with("//")).then_some(line)
        })
    }

    pub(super) fn is_indented(&self) -> bool {
        self.text.as_bytes()[self.start].is_ascii_whitespace()
    }

    /// Whether this is an `op` line right below `previous`, and so shares its body.
    pub(super) fn follows_op_line(&self, previous: &Self) -> bool {
        self.clone().eat_word("op") && self.text[previous.end..self.start].matches('\n').count() == 1
    }

    pub(super) fn end(&self) -> usize {
        self.end
    }

    pub(crate) fn at_end(&self) -> bool {
        self.at == self.end
    }

    pub(crate) fn rest(&self) -> &'a str {
        &self.text[self.at..self.end]
    }

    /// Takes the next `length` bytes as one item, and skips the spaces after it.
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
        let length = self.word_length().max(self.rest().chars().next().map_or(0, char::len_utf8));
        DialectError::new(self.at..self.at + length, message)
    }

    pub(crate) fn error_at_last(&self, message: impl Into<String>) -> DialectError {
        DialectError::new(self.last_span(), message)
    }

    fn word_length(&self) -> usize {
        self.rest().bytes().take_while(|&byte| is_word_byte(byte)).count()
    }

    /// The next word, which a message calls `what`.
    pub(crate) fn word(&mut self, what: &str) -> Result<&'a str, DialectError> {
        match self.word_length() {
            0 => Err(self.error(format!("expected {what}"))),
            length => Ok(self.advance(length)),
        }
    }

    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        self.rest().starts_with(word) && self.word_length() == word.len() && self.eat(word)
    }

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
    pub(crate) fn quoted(&mut self, quote: char) -> Result<Option<&'a str>, DialectError> {
        let Some(rest) = self.rest().strip_prefix(quote) else { return Ok(None) };
        let length = rest.find(quote).ok_or_else(|| self.error(format!("this {quote} is not closed on its line")))?;
        self.advance(length + 2);
        Ok(Some(&rest[..length]))
    }

    /// A name such as `arith.addi`, split at its first dot.
    pub(super) fn dotted(&mut self, what: &str) -> Result<(&'a str, &'a str), DialectError> {
        let parts = self.word(what)?.split_once('.').filter(|(dialect, name)| !dialect.is_empty() && !name.is_empty());
        parts.ok_or_else(|| self.error_at_last(format!("expected {what}")))
    }

    pub(super) fn op_name(&mut self) -> Result<&'a str, DialectError> {
        self.dotted("an op's full name, such as `toy.add`")?;
        Ok(&self.text[self.last_span()])
    }
}
