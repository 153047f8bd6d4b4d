//! Reads and writes an op's custom form by the steps of its format.
//!
//! Whatever is written here reads back as the same op, here and in MLIR. An op for which that would not hold is left to
//! the generic form.

mod attributes;
mod lossless;
mod parse;
mod print;

pub(crate) use print::PrintedForms;
