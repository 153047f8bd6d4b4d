//! A text and its name, for messages.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pdl_vm::Place;
use pdlvm_ir::{Context, Module, ParseError};

/// A file's name and content. Clones share them.
#[derive(Clone)]
pub struct Source(Arc<Content>);

struct Content {
    name: String,
    text: String,
    first_line: u32,
    /// The line in which each [`STRIDE`] bytes begin.
    lines: OnceLock<Vec<Line>>,
}

/// Counting the line breaks in this many bytes is quick, and much quicker than listing them.
const STRIDE: usize = 1024;

#[derive(Clone, Copy)]
struct Line {
    number: usize,
    start: usize,
}

impl Line {
    /// The line in which `span` of `text` ends, if it begins in this one.
    fn after(self, text: &str, span: Range<usize>) -> Line {
        let bytes = &text.as_bytes()[span.start..span.end.min(text.len())];
        Line {
            number: self.number + memchr::memchr_iter(b'\n', bytes).count(),
            start: memchr::memrchr(b'\n', bytes).map_or(self.start, |end| span.start + end + 1),
        }
    }
}

impl Source {
    /// `text`, which messages will call `name`.
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        Self::part(name, text, 1)
    }

    /// The part of a file that starts at `first_line`. Its places are those in the whole file.
    #[doc(hidden)]
    pub fn part(name: &str, text: impl Into<String>, first_line: u32) -> Self {
        Self(Arc::new(Content { name: name.to_owned(), text: text.into(), first_line, lines: OnceLock::new() }))
    }

    /// The number of the line that the text starts with.
    #[doc(hidden)]
    pub fn first_line(&self) -> u32 {
        self.0.first_line
    }

    /// Reads the text as IR. Nothing is verified.
    ///
    /// # Errors
    /// If it is not well formed.
    #[doc(hidden)]
    pub fn parse(&self, context: Context) -> Result<Module, ParseError> {
        Module::parse_part(context, self.name(), self.text(), self.first_line())
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The content.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    fn lines(&self) -> &[Line] {
        self.0.lines.get_or_init(|| {
            let mut line = Line { number: self.0.first_line as usize, start: 0 };
            let pass = |start| {
                let next = line.after(self.text(), start..start + STRIDE);
                std::mem::replace(&mut line, next)
            };
            (0..=self.text().len()).step_by(STRIDE).map(pass).collect()
        })
    }

    /// The byte offset of a line and a column, both counted from 1, if the line is that long.
    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let (lines, line) = (self.lines(), line as usize);
        let earlier = lines[lines.partition_point(|known| known.number <= line).checked_sub(1)?];
        let ends = memchr::memchr_iter(b'\n', &self.text().as_bytes()[earlier.start..]);
        let starts = [earlier.start].into_iter().chain(ends.map(|end| earlier.start + end + 1));
        let mut starts = starts.skip(line - earlier.number);
        let offset = starts.next()? + (column as usize).saturating_sub(1);
        (offset < starts.next().unwrap_or(self.text().len() + 1)).then_some(offset)
    }

    /// The line and column of a byte offset.
    pub fn place(&self, offset: usize) -> Place {
        let stride = offset.min(self.text().len()) / STRIDE;
        let line = self.lines()[stride].after(self.text(), stride * STRIDE..offset);
        Place::new(self.name(), line.number as u32, (offset - line.start + 1) as u32)
    }

    /// Whether the op whose name stands at `offset` plainly has one result, with a number for a name.
    #[inline]
    fn is_numbered(&self, offset: usize) -> bool {
        let Some([rest @ .., b' ', b'=', b' ']) = self.text().as_bytes().get(..offset) else { return false };
        let digits = rest.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        matches!(&rest[..rest.len() - digits], [before @ .., b'%'] if !before.trim_ascii_end().ends_with(b","))
    }

    /// Like [`Self::result_name`], but a number is no name. Generated patterns have only those, so they are told quickly.
    #[inline]
    pub(crate) fn chosen_name(&self, offset: usize, position: usize) -> Option<Box<str>> {
        if self.is_numbered(offset) {
            return None;
        }
        self.result_name(offset, position).filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()))
    }

    /// The name of a result of the op whose name stands at `offset`. The IR keeps no such names, so this reads the text.
    #[doc(hidden)]
    pub fn result_name(&self, offset: usize, mut position: usize) -> Option<Box<str>> {
        let text = self.text();
        let before = text.get(..offset)?.trim_end().strip_suffix('=')?.as_bytes();
        let is_in_list = |byte: &u8| byte.is_ascii_alphanumeric() || b"%_$.-:, \t".contains(byte);
        let length = before.iter().rev().take(1000).take_while(|byte| is_in_list(byte)).count();
        let line = &text[before.len() - length..before.len()];
        // The op before, if it is on the same line, may end in names of its own.
        let mut names = line.rsplit(',').map(str::trim);
        let whole = names.clone().take_while(|name| name.starts_with('%') && !name.contains(' ')).count();
        let first =
            names.clone().nth(whole).and_then(|rest| rest.rsplit(' ').next()).filter(|name| name.starts_with('%'));
        if position == 0 && whole + usize::from(first.is_some()) == 1 && !line.contains(':') {
            let name = &first.or_else(|| names.next())?[1..];
            return Some(name.into());
        }
        let list: Vec<&str> = names.take(whole).chain(first).collect();
        for entry in list.into_iter().rev() {
            let (name, count) =
                entry[1..].split_once(':').map_or((&entry[1..], Some(1)), |(name, n)| (name, n.parse().ok()));
            if position < count? {
                return Some(if count? > 1 { format!("{name}#{position}").into() } else { name.into() });
            }
            position -= count?;
        }
        None
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::{STRIDE, Source};

    #[test]
    fn places_and_offsets_agree_with_counting_whatever_the_lengths_of_the_lines() {
        let lengths = [0, 3, STRIDE - 6, 0, STRIDE - 2, 3 * STRIDE, 1, 0, 0, STRIDE - 5];
        for count in 1..=lengths.len() {
            let lines: Vec<String> = lengths[..count].iter().map(|&length| "x".repeat(length)).collect();
            let (source, mut offset) = (Source::new("f", lines.join("\n")), 0);
            for (number, line) in (1..).zip(&lines) {
                let columns = line.len() as u32 + 1;
                for column in 1..=columns {
                    let place = source.place(offset);
                    assert_eq!((place.line, place.column), (number, column));
                    assert_eq!(source.offset(number, column), Some(offset));
                    offset += 1;
                }
                assert_eq!(source.offset(number, columns + 1), None);
            }
            assert_eq!((source.offset(0, 1), source.offset(count as u32 + 1, 1)), (None, None));
        }
    }
}
