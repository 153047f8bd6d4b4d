//! The tokens of MLIR's text, which both the IR's text and the files of definitions are made of.

mod error;
pub(crate) mod hex;
pub(crate) mod lexer;
pub(crate) mod parts;
pub(crate) mod window;

pub use error::ParseError;
pub(crate) use error::Parsed;
pub(crate) use lexer::{Lexer, continues_keyword, is_keyword};
