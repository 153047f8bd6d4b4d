//! The entries of a text's resource section, which are kept so that they can be printed again.

use crate::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    Dialect,
    External,
}

impl Section {
    pub(crate) const ALL: [Section; 2] = [Section::Dialect, Section::External];

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Section::Dialect => "dialect_resources",
            Section::External => "external_resources",
        }
    }
}

pub(crate) struct Resource {
    pub(crate) section: Section,
    /// The dialect or the tool.
    pub(crate) group: Name,
    pub(crate) key: Name,
    /// As written: a string with its quotes, `true` or `false`.
    pub(crate) value: Box<str>,
}
