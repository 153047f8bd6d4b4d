//! The comment that ends a `.dialect` file in which no fault was found: `// checksum 1A2B3C4D`.
//!
//! It holds the CRC-32 of all that comes before it, so an edit takes its meaning away.

const PREFIX: &str = "// checksum ";

fn line_for(text: &str) -> String {
    format!("{PREFIX}{:08X}\n", crc32fast::hash(text.as_bytes()))
}

pub(in crate::dialect) fn append(text: &str) -> String {
    let text = format!("{text}\n");
    let line = line_for(&text);
    text + &line
}

/// Whether `text` is just as [`append`] left it.
pub(in crate::dialect) fn matches(text: &str) -> bool {
    let parts = text.len().checked_sub(line_for("").len()).and_then(|start| text.split_at_checked(start));
    parts.is_some_and(|(before, line)| line.starts_with(PREFIX) && line == line_for(before))
}
