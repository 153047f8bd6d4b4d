//! What is wrong with a text, and where.

use std::ops::Range;

/// A text is not well formed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct ParseError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    span: Range<usize>,
    help: Option<String>,
}

impl ParseError {
    #[cold]
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), span, help: None }))
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The bytes at fault. Both ends are boundaries of characters.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }

    /// What to do about it, if that is not plain from the message.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

/// The result of reading something.
pub(crate) type Parsed<T = ()> = Result<T, ParseError>;
