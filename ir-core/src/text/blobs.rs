//! Reads the data of a `dense_resource`, which is kept as it was written.

use crate::lex::hex;
use crate::{Module, Name};

/// A blob opens with its alignment, which takes four bytes.
const ALIGNMENT_DIGITS: usize = 8;

impl Module {
    /// The first `wanted` bytes of the blob called `key`, if it has exactly `length`.
    pub(crate) fn blob_bytes(&self, key: Name, length: usize, wanted: usize) -> Option<Vec<u8>> {
        let key = self.context().name_text(key);
        let text = self.resources.blobs.get(key).or_else(|| self.context().imports.resources.blobs.get(key))?;
        let digits = text.strip_prefix("\"0x")?.strip_suffix('"')?.as_bytes().get(ALIGNMENT_DIGITS..)?;
        (Some(digits.len()) == length.checked_mul(2)).then(|| hex::decode(&digits[..2 * wanted.min(length)]))?
    }
}
