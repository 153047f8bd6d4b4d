//! Reads PDLL: text to a [syntax tree](syntax), and that to [`Pattern`](pdlvm_pattern::Pattern)s.
//!
//! ```
//! use pdlvm_ir::{Dialects, Source};
//!
//! let source = Source::new("rules.pdll", "Pattern AddZero => replace op<arith.addi>(either(x: Value, constant(0))) with x;");
//! let file = pdlvm_pdll::read(&source, &Dialects::default(), &Default::default());
//! assert!(file.errors.is_empty());
//! assert_eq!(file.patterns[0].either_count(), 1);
//! ```
//!
//! This package serves pdlvm's own tools, and is no part of the promised interface.
#![forbid(unsafe_code)]

mod format;
pub mod limits;
pub mod names;
mod read;
pub mod syntax;

pub use format::format;
pub use pdlvm_ods::Tablegen;
pub use read::{
    CppNative, CppParameter, FileId, Includes, Inclusion, PatternFile, Record, Span, VariableType, read,
    read_for_editor, real_path,
};
