//! Finds the token at one place of the text. The parser asks as it goes, because what `[{` and `>>` are depends on the grammar.

use std::ops::Range;

use super::SyntaxKind;

/// A token that is in no tree yet.
#[derive(Clone)]
pub(super) struct Lexeme {
    pub(super) kind: SyntaxKind,
    pub(super) span: Range<usize>,
}

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The first token from `start` on that is no blank and no comment.
pub(super) fn next(text: &str, mut start: usize) -> Lexeme {
    loop {
        let lexeme = at(text, run(text.as_bytes(), start, is_blank));
        if !matches!(lexeme.kind, SyntaxKind::Whitespace | SyntaxKind::Comment) {
            return lexeme;
        }
        start = lexeme.span.end;
    }
}

/// The token that begins at `start`.
#[inline(always)]
pub(super) fn at(text: &str, start: usize) -> Lexeme {
    let rest = &text.as_bytes()[start..];
    let (kind, length) = match rest {
        [] => (SyntaxKind::End, 0),
        [first, ..] if is_blank(first) => (SyntaxKind::Whitespace, run(rest, 0, is_blank)),
        [b'/', b'/', ..] => (SyntaxKind::Comment, run(rest, 0, |byte| !b"\n\r".contains(byte))),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (SyntaxKind::Identifier, run(rest, 0, continues_word)),
        [b'#', ..] => (SyntaxKind::Keyword, run(rest, 1, continues_word)),
        [b'0'..=b'9', ..] => number(rest),
        [b'"', ..] => string(rest),
        [b'-' | b'=' | b'>', b'>', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..] => (SyntaxKind::Punctuation, 2),
        [first @ (b'<' | b'&' | b'|'), second, ..] if first == second => (SyntaxKind::Punctuation, 2),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'.' | b',' | b':' | b';' | b'=' | b'?', ..]
        | [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'~' | b'!', ..] => (SyntaxKind::Punctuation, 1),
        _ if rest.starts_with(BYTE_ORDER_MARK.as_bytes()) => (SyntaxKind::Whitespace, BYTE_ORDER_MARK.len()),
        _ => (SyntaxKind::Unknown, text.ceil_char_boundary(start + 1) - start),
    };
    Lexeme { kind, span: start..start + length }
}

fn is_blank(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0
}

fn continues_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Where the bytes that `belong`, from `start` on, end.
pub(super) fn run(bytes: &[u8], start: usize, belongs: impl Fn(&u8) -> bool) -> usize {
    start + bytes[start..].iter().take_while(|byte| belongs(byte)).count()
}

fn number(bytes: &[u8]) -> (SyntaxKind, usize) {
    if let [b'0', b'x', digit, ..] = bytes
        && digit.is_ascii_hexdigit()
    {
        return (SyntaxKind::Integer, run(bytes, 2, u8::is_ascii_hexdigit));
    }
    let whole = run(bytes, 0, u8::is_ascii_digit);
    let fraction = if bytes.get(whole) == Some(&b'.') { run(bytes, whole + 1, u8::is_ascii_digit) } else { whole };
    let end = match bytes[fraction..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            run(bytes, fraction + 2, u8::is_ascii_digit)
        }
        _ => fraction,
    };
    (if end == whole { SyntaxKind::Integer } else { SyntaxKind::Float }, end)
}

fn string(bytes: &[u8]) -> (SyntaxKind, usize) {
    let mut end = 1;
    loop {
        match bytes[end..] {
            [b'"', ..] => return (SyntaxKind::String, end + 1),
            [] | [b'\n' | b'\r', ..] => return (SyntaxKind::Unknown, end),
            [b'\\', b'"' | b'\\', ..] => end += 2,
            _ => end += 1,
        }
    }
}

/// The bytes that the text of a string token stands for. An error is the offset of an escape that does not exist.
///
/// # Errors
/// If a backslash is followed by anything but `"`, `\`, `n`, `t` or two hexadecimal digits.
pub fn string_value(token: &str) -> Result<Vec<u8>, usize> {
    if let Some(block) = token.strip_prefix("[{").and_then(|rest| rest.strip_suffix("}]")) {
        return Ok(block.into());
    }
    let (mut value, mut rest) =
        (Vec::new(), token.as_bytes().get(1..token.len().saturating_sub(1)).unwrap_or_default());
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
    loop {
        let (byte, length) = match rest {
            [] => return Ok(value),
            [b'\\', same @ (b'"' | b'\\'), ..] => (*same, 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => (high << 4 | low, 3),
            [b'\\', ..] => return Err(token.len() - 1 - rest.len()),
            [byte, ..] => (*byte, 1),
        };
        value.push(byte);
        rest = &rest[length..];
    }
}
