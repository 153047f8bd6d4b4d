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

    /// Like [`Self::result_name`], but a number is no name. Generated patterns have only those, so they are told quickly.
    pub(crate) fn chosen_name(&self, offset: usize, position: usize) -> Option<Box<str>> {
        let before = self.text().get(..offset)?.trim_end().strip_suffix('=')?.as_bytes();
        let numbered = before.trim_ascii_end().rsplitn(2, |byte| !byte.is_ascii_digit()).nth(1).map(<[u8]>::len);
        if numbered.is_some_and(|at| before[at] == b'%' && !before[..at].trim_ascii_end().ends_with(b",")) {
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
