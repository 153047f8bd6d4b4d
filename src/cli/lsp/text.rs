//! A file as the protocol sees it: named by a URI, with lines that end in `\n`, `\r\n` or `\r`, and columns in UTF-16.

use std::ops::Range;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Position, TextEdit, Uri};
use pdlvm_compiler::Source;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// The file that `uri` names. A text that has none yet goes by its URI.
pub(super) fn path_of(uri: &Uri) -> PathBuf {
    if uri.scheme().is_none_or(|scheme| !scheme.eq_lowercase("file")) {
        return uri.as_str().into();
    }
    let path = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
    // A drive letter follows a slash.
    path.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&path).into()
}

/// The URI of an absolute `path`.
pub(super) fn uri_of(path: &Path) -> Uri {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let path = path.trim_start_matches("//?").trim_start_matches('/');
    format!("file:///{}", utf8_percent_encode(path, ESCAPED)).parse().expect("all else is escaped")
}

pub(super) struct Text {
    pub(super) uri: Uri,
    pub(super) source: Source,
    line_starts: Vec<usize>,
    /// Columns then need no counting.
    is_ascii: bool,
}

impl Text {
    /// What the editor has sent.
    pub(super) fn new(uri: Uri, source: Source) -> Self {
        let text = source.text();
        let ends = text.match_indices(['\n', '\r']).filter(|end| !text[end.0..].starts_with("\r\n"));
        let line_starts = [0].into_iter().chain(ends.map(|end| end.0 + 1)).collect();
        Self { uri, line_starts, is_ascii: text.is_ascii(), source }
    }

    /// What is on the disk. An editor that opens it will not count a byte order mark.
    pub(super) fn saved(uri: Uri, source: Source) -> Self {
        let mut text = Self::new(uri, source);
        text.line_starts[0] = text.as_str().len() - text.as_str().trim_start_matches('\u{feff}').len();
        text
    }

    pub(super) fn as_str(&self) -> &str {
        self.source.text()
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let offset = self.as_str().floor_char_boundary(offset).max(self.line_starts[0]);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.as_str()[self.line_starts[line]..offset];
        Position::new(line as u32, if self.is_ascii { before.len() } else { before.encode_utf16().count() } as u32)
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub(super) fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.as_str().len() };
        let mut column = 0;
        let line = self.as_str()[start..].chars().take_while(|character| {
            column += character.len_utf16();
            column <= position.character as usize && !matches!(character, '\n' | '\r')
        });
        start + line.map(char::len_utf8).sum::<usize>()
    }

    pub(super) fn range(&self, bytes: impl Into<Range<usize>>) -> lsp_types::Range {
        let bytes = bytes.into();
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub(super) fn bytes(&self, range: lsp_types::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub(super) fn location(&self, bytes: impl Into<Range<usize>>) -> Location {
        Location::new(self.uri.clone(), self.range(bytes))
    }

    pub(super) fn edit(&self, bytes: impl Into<Range<usize>>, new_text: impl Into<String>) -> TextEdit {
        TextEdit::new(self.range(bytes), new_text.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf_16_and_each_line_end_counts_once() {
        let text = Text::new(uri_of("/a".as_ref()), Source::new("a", "é😀x\r\nb\rc\n"));
        for (offset, line, column) in [(0, 0, 0), (2, 0, 1), (6, 0, 3), (7, 0, 4), (9, 1, 0), (11, 2, 0), (13, 3, 0)] {
            assert_eq!(text.position(offset), Position::new(line, column));
            assert_eq!(text.offset(Position::new(line, column)), offset);
        }
        let clamped = [(0, 2), (0, 99), (99, 0)].map(|(line, column)| text.offset(Position::new(line, column)));
        assert_eq!(clamped, [2, 7, 13]);
        assert_eq!(Text::saved(text.uri, Source::new("a", "\u{feff}ab")).position(4), Position::new(0, 1));
    }

    #[test]
    fn a_path_survives_its_uri() {
        let path = Path::new("/my rules/100% é#?.pdll");
        assert_eq!(uri_of(path).as_str(), "file:///my%20rules/100%25%20%C3%A9%23%3F.pdll");
        assert_eq!(path_of(&uri_of(path)), path);
    }
}
