//! Turns an op's `assemblyFormat` into `format` lines.

use super::header::wrapped;

/// The format's pieces, split at the blanks that are not in a literal.
fn pieces(format: &str) -> Vec<&str> {
    let mut in_literal = false;
    let is_gap = |c: char| {
        in_literal ^= c == '`';
        c == '\n' || !in_literal && c.is_whitespace()
    };
    format.split(is_gap).filter(|piece| !piece.is_empty()).collect()
}

pub(super) fn format_lines(format: &str) -> String {
    let mut text = pieces(format).join(" ");
    for qualifier in ["::mlir::", "mlir::", ""] {
        text = text.replace(&format!("\"{{}}\", \"{qualifier}AsmParser::Delimiter::Paren\""), "`(`");
    }
    wrapped("format", pieces(&text))
}

/// Whether the format has `$name`.
pub(super) fn shows(format: &str, name: &str) -> bool {
    let continues = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    format.split('$').skip(1).any(|piece| piece.strip_prefix(name).is_some_and(|rest| !continues(rest)))
}

/// C++ without its comments and blanks.
pub(super) fn without_comments(mut code: &str) -> String {
    let mut kept = String::new();
    while let Some(next) = code.chars().next() {
        let end_of =
            |close: &str, from: usize| code[from..].find(close).map_or(code.len(), |at| from + at + close.len());
        let (length, is_kept) = match code.as_bytes() {
            [b'/', b'/', ..] => (end_of("\n", 2), false),
            [b'/', b'*', ..] => (end_of("*/", 2), false),
            [b'"', ..] => (end_of("\"", 1), true),
            _ => (next.len_utf8(), !next.is_whitespace()),
        };
        kept += if is_kept { &code[..length] } else { "" };
        code = &code[length..];
    }
    kept
}

/// The name or the empty string that `method` returns, if that is all it does. `code` is [`without_comments`].
pub(super) fn returned_string<'a>(code: &'a str, method: &str) -> Option<&'a str> {
    let (name, rest) = code.split_once(&format!("{method}(){{return\""))?.1.split_once('"')?;
    (rest.starts_with(";}") && (name.is_empty() || crate::lex::is_keyword(name))).then_some(name)
}
