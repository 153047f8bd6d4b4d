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

/// The dialect that an op's C++ names as the default in its regions.
pub(super) fn default_dialect(declarations: &str) -> Option<&str> {
    let (_, after) = declarations.split_once("getDefaultDialect()")?;
    let body = after.trim_start().strip_prefix('{')?.split('}').next()?;
    body.split('"').nth(1).filter(|name| crate::text::is_keyword(name))
}
