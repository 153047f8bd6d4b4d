//! Reads tokens straight from the bytes, as the parser asks for them.
//!
//! The position is always at the start of a token: each method that takes one also skips the blanks and comments after
//! it. No token is built, so going back is only [`Lexer::seek`].

use std::borrow::Cow;
use std::ops::Range;

use super::{ParseError, Parsed, hex};

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
/// `$` and `.`
const JOINER: u8 = 4;
const DASH: u8 = 8;
const HASH: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => LETTER,
            b'0'..=b'9' => DIGIT,
            b'$' | b'.' => JOINER,
            b'-' => DASH,
            b'#' => HASH,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(byte: u8, classes: u8) -> bool {
    CLASSES[usize::from(byte)] & classes != 0
}

/// Whether `byte` can be part of a keyword, after its first character.
#[inline]
pub(crate) fn continues_keyword(byte: u8) -> bool {
    is(byte, LETTER | DIGIT | JOINER)
}

/// Whether `byte` may make the name of a value before it another: it can be part of a name, or it is `#`.
#[inline]
pub(crate) fn extends_name(byte: u8) -> bool {
    is(byte, LETTER | DIGIT | JOINER | DASH | HASH)
}

/// Whether `text` needs no quotes as an attribute's or a symbol's name.
pub(crate) fn is_keyword(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| is(first, LETTER)) && text.bytes().all(continues_keyword)
}

/// Whether `dialect.data` is read back as the same data: it is a name, with or without one body in angle brackets.
pub(crate) fn is_pretty_data(data: &str) -> bool {
    let body = data.trim_start_matches(|character: char| character.is_ascii_alphanumeric() || "._".contains(character));
    let is_one_body = || Lexer::new(body).body_end(0) == Ok(body.len());
    data.starts_with(|first: char| first.is_ascii_alphabetic())
        && (body.is_empty() || (body.starts_with('<') && is_one_body()))
}

/// How a number is spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    Decimal,
    Hex,
    Float,
}

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub(crate) struct Number<'a> {
    pub(crate) negative: bool,
    pub(crate) notation: Notation,
    /// Without the sign and `0x`.
    pub(crate) digits: &'a str,
    start: usize,
    end: usize,
}

impl Number<'_> {
    pub(crate) fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError::new(self.start..self.end, message)
    }

    /// The magnitude of an integer that fits a word.
    #[inline]
    pub(crate) fn magnitude(&self) -> Option<u64> {
        match self.notation {
            Notation::Decimal => self.digits.parse().ok(),
            Notation::Hex => u64::from_str_radix(self.digits, 16).ok(),
            Notation::Float => None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    position: usize,
    /// Where the last token ended.
    end: usize,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut lexer = Self { text, position: 0, end: 0 };
        lexer.seek(if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
        lexer
    }

    #[inline]
    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    /// Where the next token starts.
    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// From `start` to the end of the last token.
    #[inline]
    pub(crate) fn span_from(&self, start: usize) -> Range<usize> {
        start..self.end.max(start)
    }

    /// The byte at `offset`, or 0 past the end.
    #[inline]
    pub(crate) fn byte_at(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub(crate) fn peek(&self) -> u8 {
        self.byte_at(self.position)
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    #[inline]
    pub(crate) fn at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    /// Whether a line ends between the last token and the next.
    #[inline]
    pub(crate) fn starts_line(&self) -> bool {
        self.text.as_bytes()[self.end..self.position].contains(&b'\n')
    }

    /// Moves to the first token at or after `offset`.
    #[inline]
    pub(crate) fn seek(&mut self, mut offset: usize) {
        self.end = offset;
        loop {
            let byte = self.byte_at(offset);
            if byte == b' ' {
                offset += 1;
            } else if byte > b' ' && byte != b'/' {
                break;
            } else if matches!(byte, b'\n' | b'\r' | b'\t') || (byte == 0 && offset < self.text.len()) {
                offset += 1;
            } else if byte == b'/' && self.byte_at(offset + 1) == b'/' {
                offset = self.line_end(offset);
            } else {
                break;
            }
        }
        self.position = offset;
    }

    /// Moves to a token that is known to start at `position`, after one that ends at `end`.
    #[inline]
    pub(crate) fn jump(&mut self, end: usize, position: usize) {
        (self.end, self.position) = (end, position);
    }

    #[inline(never)]
    pub(crate) fn line_end(&self, offset: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[offset..]).map_or(self.text.len(), |length| offset + length)
    }

    /// Takes the next `length` bytes as a token.
    #[inline]
    pub(crate) fn advance(&mut self, length: usize) {
        self.seek(self.position + length);
    }

    #[inline]
    fn run_end(&self, mut offset: usize, classes: u8) -> usize {
        while is(self.byte_at(offset), classes) {
            offset += 1;
        }
        offset
    }

    /// Takes the one-character token `mark`, if it is next. For `-`, which also starts `->`, use [`Self::eat_mark`].
    #[inline]
    pub(crate) fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == mark;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline]
    pub(crate) fn expect(&mut self, mark: u8) -> Parsed {
        if self.eat(mark) { Ok(()) } else { Err(self.expected_byte(mark)) }
    }

    #[cold]
    fn expected_byte(&self, mark: u8) -> ParseError {
        self.expected(&format!("`{}`", char::from(mark)))
    }

    /// Whether punctuation of any length, such as `->` or `...`, is next.
    #[inline]
    pub(crate) fn at_mark(&self, mark: &str) -> bool {
        self.rest().starts_with(mark.as_bytes()) && !(mark == "-" && self.rest().starts_with(b"->"))
    }

    #[inline]
    pub(crate) fn eat_mark(&mut self, mark: &str) -> bool {
        let found = self.at_mark(mark);
        if found {
            self.advance(mark.len());
        }
        found
    }

    #[inline]
    pub(crate) fn expect_mark(&mut self, mark: &str) -> Parsed {
        if self.eat_mark(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    /// The next token if it is a bare identifier, and else the empty string.
    #[inline]
    pub(crate) fn peek_keyword(&self) -> &'a str {
        if !is(self.peek(), LETTER) {
            return "";
        }
        &self.text[self.position..self.run_end(self.position + 1, LETTER | DIGIT | JOINER)]
    }

    #[inline]
    pub(crate) fn at_keyword(&self, keyword: &str) -> bool {
        self.rest().starts_with(keyword.as_bytes()) && !continues_keyword(self.byte_at(self.position + keyword.len()))
    }

    #[inline]
    pub(crate) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.advance(keyword.len());
        }
        found
    }

    #[inline]
    pub(crate) fn expect_keyword(&mut self, keyword: &str) -> Parsed {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.expected(&format!("`{keyword}`"))) }
    }

    /// Takes any bare identifier. `what` says what it stands for, such as "a predicate".
    #[inline]
    pub(crate) fn keyword(&mut self, what: &str) -> Parsed<&'a str> {
        let keyword = self.peek_keyword();
        if keyword.is_empty() {
            return Err(self.expected(what));
        }
        self.advance(keyword.len());
        Ok(keyword)
    }

    /// The end of the name that follows a `%`, `^`, `#` or `!` at `offset`.
    #[inline]
    pub(crate) fn sigil_name_end(&self, offset: usize) -> usize {
        let classes = if is(self.byte_at(offset + 1), DIGIT) { DIGIT } else { LETTER | DIGIT | JOINER | DASH };
        self.run_end(offset + 1, classes)
    }

    /// Takes a name that starts with `sigil`, and returns it with the sigil.
    pub(crate) fn sigil_name(&mut self, sigil: u8, what: &str) -> Parsed<&'a str> {
        let (start, end) = (self.position, self.sigil_name_end(self.position));
        if self.peek() != sigil || end == start + 1 {
            return Err(self.expected(what));
        }
        self.seek(end);
        Ok(&self.text[start..end])
    }

    /// The offset after the string whose opening quote is at `start`, and whether the string has escapes.
    pub(crate) fn string_end(&self, start: usize) -> Parsed<(usize, bool)> {
        let (bytes, mut offset, mut escaped) = (self.text.as_bytes(), start + 1, false);
        loop {
            let length = bytes.get(offset..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest));
            match length.map(|length| (offset + length, bytes[offset + length])) {
                Some((quote, b'"')) => return Ok((quote + 1, escaped)),
                Some((backslash, b'\\')) => (offset, escaped) = (backslash + 2, true),
                _ => return Err(ParseError::new(start..start + 1, "this string has no closing `\"` on its line")),
            }
        }
    }

    /// Takes a string, and returns its bytes with escapes undone.
    pub(crate) fn string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (end, escaped) = self.string_end(self.position)?;
        let inside = self.position + 1..end - 1;
        let bytes = if escaped { self.unescape(inside)?.into() } else { self.text.as_bytes()[inside].into() };
        self.seek(end);
        Ok(bytes)
    }

    fn unescape(&self, Range { start: mut offset, end }: Range<usize>) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::with_capacity(end - offset);
        while offset < end {
            let (byte, length) = match [0, 1, 2].map(|ahead| self.byte_at(offset + ahead)) {
                [b'\\', byte @ (b'"' | b'\\'), _] => (byte, 2),
                [b'\\', b'n', _] => (b'\n', 2),
                [b'\\', b't', _] => (b'\t', 2),
                [b'\\', high, low] => match hex::byte([high, low]) {
                    Some(byte) => (byte, 3),
                    None => {
                        return Err(ParseError::new(offset..offset + 1, "unknown escape in a string")
                            .with_help(r#"the escapes are \", \\, \n, \t and two hexadecimal digits"#));
                    }
                },
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            offset += length;
        }
        Ok(bytes)
    }

    /// Takes a bare identifier, or a string that is UTF-8.
    pub(crate) fn keyword_or_string(&mut self, what: &str) -> Parsed<Cow<'a, str>> {
        let start = self.position;
        if self.peek() != b'"' {
            return self.keyword(what).map(Cow::Borrowed);
        }
        match self.string()? {
            Cow::Borrowed(bytes) => Ok(self.text[start + 1..start + 1 + bytes.len()].into()),
            Cow::Owned(bytes) => {
                String::from_utf8(bytes).map(Cow::Owned).map_err(|_| self.error_from(start, "a name must be UTF-8"))
            }
        }
    }

    /// Takes `@name` or `@"name"`, and returns the name.
    pub(crate) fn symbol_name(&mut self) -> Parsed<Cow<'a, str>> {
        let next = self.byte_at(self.position + 1);
        if self.peek() != b'@' || !(next == b'"' || is(next, LETTER)) {
            return Err(self.expected("a symbol, such as `@name`"));
        }
        self.position += 1;
        self.keyword_or_string("a symbol's name")
    }

    /// Whether a number is next, with or without a sign.
    #[inline]
    pub(crate) fn at_number(&self) -> bool {
        is(self.peek(), DIGIT) || self.at_mark("-")
    }

    /// Takes the digits that are next, even if letters follow, as in `4x4xf32`.
    pub(crate) fn digits(&mut self) -> &'a str {
        let digits = &self.text[self.position..self.run_end(self.position, DIGIT)];
        self.advance(digits.len());
        digits
    }

    /// Takes an integer or a float, with its sign.
    #[inline]
    pub(crate) fn number(&mut self) -> Parsed<Number<'a>> {
        let start = self.position;
        let negative = self.eat_mark("-");
        let (mut first, mut notation) = (self.position, Notation::Decimal);
        let mut end = self.run_end(first, DIGIT);
        if end == first {
            return Err(self.expected("a number"));
        } else if self.byte_at(end) == b'.' {
            (end, notation) = (self.run_end(end + 1, DIGIT), Notation::Float);
            let exponent = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
            if matches!(self.byte_at(end), b'e' | b'E') && is(self.byte_at(exponent), DIGIT) {
                end = self.run_end(exponent, DIGIT);
            }
        } else if self.rest().starts_with(b"0x") && self.byte_at(first + 2).is_ascii_hexdigit() {
            (first, end, notation) = (first + 2, first + 2, Notation::Hex);
            while self.byte_at(end).is_ascii_hexdigit() {
                end += 1;
            }
        }
        self.seek(end);
        Ok(Number { negative, notation, digits: &self.text[first..end], start, end })
    }

    /// Takes an integer that fits `T`.
    pub(crate) fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        if !self.at_number() {
            return Err(self.expected("an integer"));
        }
        let number = self.number()?;
        if number.notation == Notation::Float {
            return Err(number.error("expected an integer, found a float"));
        }
        let value = number.magnitude().map(|size| if number.negative { -i128::from(size) } else { i128::from(size) });
        value.and_then(|value| T::try_from(value).ok()).ok_or_else(|| number.error("this integer is out of range"))
    }

    /// The offset after the `>` that matches the `<` at `start`.
    pub(crate) fn body_end(&self, start: usize) -> Parsed<usize> {
        let (mut open, mut offset) = (smallvec::SmallVec::<[u8; 16]>::new(), start);
        while let Some(&byte) = self.text().as_bytes().get(offset) {
            offset += 1;
            match byte {
                b'<' | b'[' | b'{' => open.push(byte + 2),
                b'(' => open.push(b')'),
                b'-' if self.byte_at(offset) == b'>' => offset += 1,
                b'"' => offset = self.string_end(offset - 1)?.0,
                // This is a comparison in an affine set.
                b'>' if open.last() == Some(&b')') && self.byte_at(offset) == b'=' => {}
                b'>' | b']' | b'}' | b')' if open.pop() != Some(byte) => {
                    return Err(ParseError::new(
                        offset - 1..offset,
                        format!("this `{}` closes nothing", char::from(byte)),
                    ));
                }
                _ if open.is_empty() => return Ok(offset),
                _ => {}
            }
        }
        Err(ParseError::new(start..start + 1, "this `<` is never closed"))
    }

    /// The next token, roughly, to point at.
    fn token_span(&self) -> Range<usize> {
        let start = self.position;
        start..match self.peek() {
            b'"' => self.string_end(start).map_or(start + 1, |(end, _)| end),
            b'%' | b'^' | b'#' | b'!' | b'@' => self.sigil_name_end(start),
            b'-' if self.at_mark("->") => start + 2,
            byte if continues_keyword(byte) => self.run_end(start, LETTER | DIGIT | JOINER),
            _ => start + self.text[start..].chars().next().map_or(0, char::len_utf8),
        }
    }

    /// An error at the next token.
    #[cold]
    pub(crate) fn error(&self, message: impl Into<String>) -> ParseError {
        ParseError::new(self.token_span(), message)
    }

    /// An error that reaches from `start` to the last token taken.
    #[cold]
    pub(crate) fn error_from(&self, start: usize, message: impl Into<String>) -> ParseError {
        ParseError::new(self.span_from(start), message)
    }

    /// The error "expected `what`, found ...".
    #[cold]
    pub(crate) fn expected(&self, what: &str) -> ParseError {
        if self.at_end() {
            return ParseError::new(self.end..self.end, format!("expected {what}, found the end of the text"));
        }
        let mut found = String::new();
        for character in self.text[self.token_span()].chars().take(40) {
            if character == '"' { found.push('"') } else { found.extend(character.escape_debug()) }
        }
        self.error(format!("expected {what}, found `{found}`"))
    }
}
