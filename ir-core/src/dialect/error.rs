//! What can be wrong with a `.dialect` file, or with an op that a definition describes.

use std::ops::Range;

/// Something is wrong in the text of a `.dialect` file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct DialectError {
    message: String,
    span: Range<usize>,
}

impl DialectError {
    #[cold]
    pub(super) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span }
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The bytes of the text that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

/// An op does not fit its definition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct DefinitionError {
    message: String,
}

impl DefinitionError {
    /// `fault` continues a sentence that starts with the op's name.
    #[cold]
    pub(super) fn new(op_name: &str, fault: &str) -> Self {
        Self { message: format!("`{op_name}` {fault}") }
    }
}

/// "1 operand", "2 operands".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
