//! What the C library and the Python package share: reading a set of patterns, wording errors, and explaining a match on
//! any IR. Every message is a [`Diagnostic`], which each of them hands on in its own language's way.
#![forbid(unsafe_code)]

mod errors;
mod explain;
mod set;

pub use errors::{apply_failure, link_failure};
pub use explain::{Finding, Spelling};
pub use pdlvm_compiler::Diagnostic;
pub use set::PatternSet;
