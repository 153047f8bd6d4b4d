//! The parts of a file between `// -----` lines.

use pdlvm_compiler::Source;

/// What starts the line between two parts.
const SEPARATOR: &str = "// -----";

/// Each part of `whole`, with its places in the whole file. Unless `is_split`, it has one.
pub(super) fn parts(whole: &Source, is_split: bool) -> Vec<Source> {
    if !is_split {
        return vec![whole.clone()];
    }
    let (mut parts, mut start, mut end, mut first_line) = (Vec::new(), 0, 0, 1);
    for (number, line) in (1..).zip(whole.text().split_inclusive('\n')) {
        if line.trim_start().starts_with(SEPARATOR) {
            parts.push(Source::part(whole.name(), &whole.text()[start..end], first_line));
            (start, first_line) = (end + line.len(), number + 1);
        }
        end += line.len();
    }
    parts.push(Source::part(whole.name(), &whole.text()[start..], first_line));
    parts
}

/// One text of these parts, each of which ends in a newline.
pub(super) fn join(parts: &[String]) -> String {
    parts.join(&format!("{SEPARATOR}\n"))
}
