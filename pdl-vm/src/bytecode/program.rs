//! Validated bytecode.

use std::borrow::Cow;
use std::fmt;

use super::container::{Layout, LoadError};
use super::validate::{Needs, validate};
use super::{PatternIndex, Tables};

#[cfg(feature = "ir")]
pub use pdlvm_ir::Place;

/// A place in a pattern's source. With the feature `ir`, this is the IR's type of the same name.
#[cfg(not(feature = "ir"))]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file, as the compiler was given it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in bytes.
    pub column: u32,
}

#[cfg(not(feature = "ir"))]
impl Place {
    /// The place at `line` and `column` of `file`.
    pub fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
    }
}

#[cfg(not(feature = "ir"))]
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// What messages call a pattern: `@name`, or without one its file and line, or without those its number.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PatternLabel {
    /// The pattern's name, without `@`.
    pub name: Option<String>,
    /// Where it is written, unless places were stripped.
    pub place: Option<Place>,
    /// The highest benefit wins.
    pub benefit: u16,
    /// Its position in its program, counted from 1.
    pub number: usize,
}

impl fmt::Display for PatternLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, &self.place) {
            (Some(name), _) => write!(f, "@{}", name.escape_debug()),
            (None, Some(place)) => write!(f, "{}:{}", place.file, place.line),
            (None, None) => write!(f, "#{}", self.number),
        }
    }
}

/// Compiled patterns that are proved safe to run. A program never changes, so threads can share one.
#[derive(Clone)]
pub struct Program<'bytes> {
    bytes: Cow<'bytes, [u8]>,
    layout: Layout,
    pub(crate) needs: Needs,
}

impl<'bytes> Program<'bytes> {
    /// Validates the content of a `.pdlbc` and uses it in place, at any alignment.
    ///
    /// # Errors
    /// If the bytes are damaged, are no bytecode, or have a newer format.
    pub fn load(bytes: &'bytes [u8]) -> Result<Self, LoadError> {
        Self::validate(Cow::Borrowed(bytes))
    }

    fn validate(bytes: Cow<'bytes, [u8]>) -> Result<Self, LoadError> {
        let layout = Layout::read(&bytes)?;
        let needs = validate(&bytes, &layout)?;
        Ok(Self { bytes, layout, needs })
    }

    /// The content of a `.pdlbc`.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The patterns, in the order of their source.
    pub fn patterns(&self) -> impl ExactSizeIterator<Item = PatternLabel> {
        let tables = self.tables();
        (0..tables.pattern_count() as u32).map(move |pattern| tables.label(PatternIndex(pattern)))
    }

    /// The texts of the `.dialect` files that the patterns were compiled with, weakest first. The VM never reads them.
    pub fn definitions(&self) -> impl Iterator<Item = &str> {
        self.layout.definitions(&self.bytes)
    }

    #[doc(hidden)]
    pub fn tables(&self) -> Tables<'_> {
        Tables::new(&self.bytes, &self.layout)
    }
}

impl Program<'static> {
    /// Like [`Program::load`], for bytes that the program should own.
    ///
    /// # Errors
    /// If the bytes are damaged, are no bytecode, or have a newer format.
    pub fn from_vec(bytes: Vec<u8>) -> Result<Self, LoadError> {
        Self::validate(Cow::Owned(bytes))
    }
}

impl fmt::Debug for Program<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("bytes", &self.bytes.len()).field("patterns", &self.patterns().len()).finish()
    }
}
