//! Between byte offsets in a text and its lines and columns.

use crate::lex::window::Window;
use crate::limits::MAX_TEXT_BYTES;

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in bytes.
    pub column: u32,
}

/// Where each line of a text starts.
pub(crate) struct LineIndex {
    starts: Vec<u32>,
    length: usize,
    /// The number of the first line. The text may be a part of a file.
    first_line: u32,
}

impl LineIndex {
    /// The index of `text`, in which what lies past the limit on a text's size counts as one line.
    pub(crate) fn new(text: &str, first_line: u32) -> Self {
        let mut starts = vec![0];
        append_line_starts(&text.as_bytes()[..text.len().min(MAX_TEXT_BYTES)], &mut starts);
        Self { starts, length: text.len(), first_line }
    }

    pub(crate) fn line_count(&self) -> usize {
        self.starts.len()
    }

    /// The line and column of any byte offset.
    pub(crate) fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start as usize <= offset) - 1;
        Position { line: self.first_line + line as u32, column: (offset - self.starts[line] as usize + 1) as u32 }
    }

    /// The byte offset of a position, if its line is that long.
    pub(crate) fn offset(&self, position: Position) -> Option<usize> {
        let line = position.line.checked_sub(self.first_line)? as usize;
        let offset = *self.starts.get(line)? as usize + (position.column as usize).saturating_sub(1);
        (offset < self.starts.get(line + 1).map_or(self.length + 1, |&next| next as usize)).then_some(offset)
    }
}

/// Appends the offset after each `\n` in `text`.
fn append_line_starts(text: &[u8], starts: &mut Vec<u32>) {
    // A guess from the start of the text spares most of the growing, and a pass to count.
    let sample = &text[..text.len().min(1 << 16)];
    let guess = memchr::memchr_iter(b'\n', sample).count() * text.len().div_ceil(sample.len().max(1));
    starts.reserve((guess + guess / 16).min(text.len() / 8));
    let (blocks, rest) = text.as_chunks::<{ 4 * Window::LENGTH }>();
    let mut offset = 1;
    for block in blocks {
        let windows = block.as_chunks().0.iter();
        let mut ends =
            windows.rfold(0, |ends, bytes| ends << Window::LENGTH | u64::from(Window::new(bytes).find(b'\n')));
        while ends != 0 {
            starts.push(offset + ends.trailing_zeros());
            ends &= ends - 1;
        }
        offset += block.len() as u32;
    }
    starts.extend(memchr::memchr_iter(b'\n', rest).map(|end| offset + end as u32));
}
