//! Compares text with what is expected, through snapbox, which shows a difference line by line.
#![allow(dead_code, reason = "both test programs include this file, and each uses a part")]

use std::path::Path;

use snapbox::assert::{Action, Result};
use snapbox::data::DataFormat;
use snapbox::{Assert, Data, Redactions};

/// Fails unless `actual` is `expected`.
pub(crate) fn equal(what: &str, actual: &str, expected: &str) -> Result<()> {
    Assert::new().try_eq(Some(&what), actual.into(), Data::text(expected).raw())
}

/// Fails unless `actual` is what the file holds. With `PDLVM_BLESS` in the environment, it writes the file instead.
pub(crate) fn equal_to_file(actual: &str, path: &Path) -> Result<()> {
    let action = if std::env::var_os("PDLVM_BLESS").is_some() { Action::Overwrite } else { Action::Verify };
    let expected = Data::read_from(path, Some(DataFormat::Text)).raw();
    Assert::new().action(action).try_eq(Some(&"what PDLVM_BLESS=1 would write"), actual.into(), expected)
}

/// Fails unless `actual` is `expected`, in which a line `...` stands for any lines and `…` for any text within a line.
/// Each reaches to the first place where what follows it fits.
pub(crate) fn fits(what: &str, actual: &str, expected: &str) -> Result<()> {
    let assert = Assert::new().normalize_paths(false).redact_with(Redactions::new());
    assert.try_eq(Some(&what), actual.into(), expected.replace('…', "[..]").into())
}
