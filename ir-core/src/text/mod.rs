//! MLIR's text form: reading it and writing it.
//!
//! `parse` and `print` know the generic form and every builtin type and attribute. An op's custom form is written by
//! hand behind the trait in `syntax`, as those in `forms` are, or comes through `hooks` from the op's definition.

mod affine;
mod alias_names;
mod blobs;
mod error;
pub(crate) mod floats;
mod forms;
mod hex;
mod hooks;
mod lexer;
mod parse;
pub(crate) mod parts;
mod portable;
mod print;
mod references;
pub mod reprint;
mod syntax;
pub(crate) mod window;

pub use affine::{AffineConstraint, AffineExpr, AffineMap, AffineSet};
pub use error::ParseError;
pub(crate) use error::Parsed;
pub(crate) use lexer::{Lexer, continues_keyword, is_keyword};
pub(crate) use parse::{Argument, OpState, Operand, Parser};
pub(crate) use portable::Imports;
pub use print::{PrintOptions, Unprintable};
pub(crate) use print::{Printed, Printer, RegionStyle};
pub use syntax::{OpParser, OpPrinter, OpSyntax, ValueName};
