//! MLIR's text form: reading it and writing it.
//!
//! `parse` and `print` know the generic form and every builtin type and attribute. An op's custom form is written by
//! hand behind the trait in `syntax`, as those in `forms` are, or follows the format in the op's definition (`declarative`).

mod affine;
mod alias_names;
mod blobs;
mod declarative;
pub(crate) mod floats;
mod forms;
mod hooks;
mod parse;
mod portable;
mod print;
mod references;
pub mod reprint;
mod syntax;

pub use affine::{AffineConstraint, AffineExpr, AffineMap, AffineSet};
pub(crate) use parse::{Argument, OpState, Operand, Parser};
pub(crate) use portable::Imports;
pub use print::{PrintOptions, Unprintable};
pub(crate) use print::{Printed, Printer, RegionStyle};
pub use syntax::{OpParser, OpPrinter, OpSyntax, ValueName};
