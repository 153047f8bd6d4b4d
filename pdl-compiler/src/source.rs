//! A text and its name, for messages.

use std::sync::{Arc, OnceLock};

use pdl_vm::Place;

/// A file's name and content. Clones share them.
#[derive(Clone)]
pub struct Source(Arc<Content>);

struct Content {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// `text`, which messages will call `name`.
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        Self(Arc::new(Content { name: name.to_owned(), text: text.into(), line_starts: OnceLock::new() }))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The content.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    fn line_starts(&self) -> &[usize] {
        self.0.line_starts.get_or_init(|| {
            [0].into_iter().chain(memchr::memchr_iter(b'\n', self.text().as_bytes()).map(|end| end + 1)).collect()
        })
    }

    /// The byte offset of a line and a column, both counted from 1, if the line is that long.
    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let starts = self.line_starts();
        let offset = starts.get((line as usize).checked_sub(1)?)? + (column as usize).saturating_sub(1);
        (offset < starts.get(line as usize).copied().unwrap_or(self.text().len() + 1)).then_some(offset)
    }

    /// The line and column of a byte offset.
    pub fn place(&self, offset: usize) -> Place {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        Place::new(self.name(), line as u32, (offset - starts[line - 1] + 1) as u32)
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}
