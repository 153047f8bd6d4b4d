//! The outside of a `.pdlbc`: magic number, version, checksum and the sections' sizes.
//!
//! Sections follow the header with no padding and are read as bytes, so a file works in place at any alignment. After them
//! come any definitions of ops, which only tools read.

use std::ops::Range;

/// The bytes are not a program that this version can run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} (at byte {offset})")]
pub struct LoadError {
    pub(super) offset: usize,
    pub(super) message: String,
}

impl LoadError {
    /// Where in the bytes the fault is.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// What the fault is.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// The first bytes of every `.pdlbc`. The high byte and the line ends show damage by a transfer in text mode.
pub const MAGIC: [u8; 8] = *b"\x89PDL\r\n\x1a\n";
/// The version that is written, and the newest that is read.
pub const FORMAT_VERSION: u32 = 2;

const VERSION_AT: usize = 8;
const CHECKSUM_AT: usize = 12;
/// The checksum covers everything from here on.
const SIZES_AT: usize = 16;
const HEADER_SIZE: usize = SIZES_AT + 4 * Section::ALL.len();

macro_rules! sections {
    ($($name:ident $row_size:literal,)*) => {
        /// The sections, in their order in the file.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[expect(missing_docs, reason = "the format's page explains them")]
        pub enum Section {
            $($name,)*
        }

        impl Section {
            pub(crate) const ALL: &[Section] = &[$(Section::$name,)*];

            /// In bytes.
            pub fn row_size(self) -> usize {
                match self {
                    $(Section::$name => $row_size,)*
                }
            }
        }
    };
}

sections! {
    Code 16,
    Words 4,
    OpNames 4,
    AttrNames 4,
    Shapes 12,
    Types 4,
    Attrs 4,
    LateTypes 4,
    LateAttrs 4,
    Templates 20,
    Calls 20,
    Patterns 12,
    Labels 12,
    Places 12,
    StringEnds 4,
    Text 1,
}

/// How many sections a file has.
pub const SECTIONS: usize = Section::ALL.len();

/// Where each section is in a file whose header and checksum are sound.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(super) version: u32,
    pub(super) checksum: u32,
    ranges: [Range<usize>; SECTIONS],
}

fn fault<T>(offset: usize, message: impl Into<String>) -> Result<T, LoadError> {
    Err(LoadError { offset, message: message.into() })
}

impl Layout {
    pub(crate) fn read(bytes: &[u8]) -> Result<Layout, LoadError> {
        let word = |offset: usize| match bytes.get(offset..).and_then(<[u8]>::first_chunk) {
            Some(word) => Ok(u32::from_le_bytes(*word)),
            None => fault(bytes.len(), "the bytecode is cut short"),
        };
        if !bytes.starts_with(&MAGIC) {
            return match bytes.get(..4) == Some(&MAGIC[..4]) {
                true => fault(4, "the bytecode's magic number is damaged; was it cut short, or copied as text?"),
                false => fault(0, "this is not pdlvm bytecode"),
            };
        }
        let version = word(VERSION_AT)?;
        match version {
            1..=FORMAT_VERSION => {}
            0 => return fault(VERSION_AT, "the bytecode is damaged: there is no format version 0"),
            newer => {
                let advice = "upgrade pdlvm, or compile the patterns again";
                return fault(
                    VERSION_AT,
                    format!("the bytecode has format version {newer}, which is newer than {FORMAT_VERSION}; {advice}"),
                );
            }
        }
        let mut end = HEADER_SIZE;
        let mut ranges = [const { 0..0 }; SECTIONS];
        for (position, (range, section)) in ranges.iter_mut().zip(Section::ALL).enumerate() {
            let rows = word(SIZES_AT + 4 * position)? as usize;
            *range = end..end.saturating_add(rows.saturating_mul(section.row_size()));
            end = range.end;
        }
        if end > bytes.len() || end < bytes.len() && (version == 1 || bytes.len() - end < 4) {
            let what = if end > bytes.len() { "cut short" } else { "too long" };
            let message =
                format!("the bytecode is {what}: its header promises {end} bytes, and it has {}", bytes.len());
            return fault(end.min(bytes.len()), message);
        }
        let mut rest = &bytes[end..];
        while !rest.is_empty() {
            let at = bytes.len() - rest.len();
            if take_text(&mut rest).is_none() {
                return fault(at, "the bytecode is too long, or the definitions at its end are damaged or cut short");
            }
        }
        let checksum = word(CHECKSUM_AT)?;
        if checksum != crc32fast::hash(&bytes[SIZES_AT..]) {
            return fault(CHECKSUM_AT, "the bytecode is damaged: its checksum does not match");
        }
        Ok(Layout { version, checksum, ranges })
    }

    pub(crate) fn range(&self, section: Section) -> Range<usize> {
        self.ranges[section as usize].clone()
    }

    pub(super) fn definitions<'b>(&self, bytes: &'b [u8]) -> impl Iterator<Item = &'b str> + use<'b> {
        let mut rest = &bytes[self.range(Section::Text).end..];
        std::iter::from_fn(move || take_text(&mut rest))
    }
}

/// Takes a length and that many bytes of UTF-8.
fn take_text<'b>(bytes: &mut &'b [u8]) -> Option<&'b str> {
    let (length, rest) = bytes.split_first_chunk()?;
    let text;
    (text, *bytes) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    str::from_utf8(text).ok()
}

/// Puts the texts of `.dialect` files after what [`assemble`] gave. `None` if one is longer than a word can say.
pub fn with_definitions<'t>(mut bytes: Vec<u8>, texts: impl IntoIterator<Item = &'t str>) -> Option<Vec<u8>> {
    let before = bytes.len();
    for text in texts {
        bytes.extend(u32::try_from(text.len()).ok()?.to_le_bytes());
        bytes.extend_from_slice(text.as_bytes());
    }
    if bytes.len() > before {
        repair_checksum(&mut bytes);
    }
    Some(bytes)
}

/// Puts the sections behind a header. `None` if one has more rows than the header can say.
pub fn assemble(sections: &[Vec<u8>; SECTIONS]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(HEADER_SIZE + sections.iter().map(Vec::len).sum::<usize>());
    bytes.extend(MAGIC);
    bytes.extend(FORMAT_VERSION.to_le_bytes());
    bytes.extend([0; 4]);
    for (content, section) in sections.iter().zip(Section::ALL) {
        bytes.extend(u32::try_from(content.len() / section.row_size()).ok()?.to_le_bytes());
    }
    for content in sections {
        bytes.extend_from_slice(content);
    }
    repair_checksum(&mut bytes);
    Some(bytes)
}

/// Makes the checksum agree with the rest, so that a fuzzer's changes reach the validator.
pub fn repair_checksum(bytes: &mut [u8]) {
    if let Some((head, rest)) = bytes.split_at_mut_checked(SIZES_AT) {
        head[CHECKSUM_AT..].copy_from_slice(&crc32fast::hash(rest).to_le_bytes());
    }
}
