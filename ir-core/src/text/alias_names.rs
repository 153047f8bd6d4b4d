//! The names of the aliases that the printer defines: each is one of these, with or without a number.

pub(super) const MAP: &str = "#map";
pub(super) const SET: &str = "#set";
pub(super) const LOCATION: &str = "#loc";
pub(super) const PART: &str = "#part";

/// Whether the printer may define an alias called `name`.
pub(super) fn is_printers_alias(name: &str) -> bool {
    matches!(name.trim_end_matches(|character: char| character.is_ascii_digit()), MAP | SET | LOCATION | PART)
}
