//! A text and its name, for messages.

use std::sync::{Arc, OnceLock};

use super::place::Place;
use crate::line_index::LineIndex;
use crate::{Context, Module, ParseError, Position};

/// A file's name and content. Clones share them.
#[derive(Clone)]
pub struct Source(Arc<Content>);

struct Content {
    name: String,
    text: String,
    first_line: u32,
    lines: OnceLock<LineIndex>,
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

    fn lines(&self) -> &LineIndex {
        self.0.lines.get_or_init(|| LineIndex::new(self.text(), self.first_line()))
    }

    /// The byte offset of a line and a column, both counted from 1, if the line is that long.
    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        self.lines().offset(Position { line, column })
    }

    /// The line and column of a byte offset.
    pub fn place(&self, offset: usize) -> Place {
        let position = self.lines().position(offset);
        Place::new(self.name(), position.line, position.column)
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::Source;

    #[test]
    fn places_and_offsets_agree_with_counting_whatever_the_lengths_of_the_lines() {
        let lengths = [0, 3, 1018, 0, 1022, 3072, 1, 0, 0, 1019];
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
