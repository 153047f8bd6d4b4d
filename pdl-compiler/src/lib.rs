//! Compiles MLIR's PDLL, PDL and `pdl_interp` patterns to bytecode for [`pdl_vm`].
//!
//! ```
//! let bytecode = pdlvm_compiler::compile("rules.pdll", "Pattern DropNop => erase op<demo.nop>;")?;
//! let program = pdl_vm::Program::load(&bytecode)?;
//! assert_eq!(program.patterns().next().unwrap().to_string(), "@DropNop");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod build_script;
mod compiler;
#[doc(hidden)]
pub mod direct;
mod interp;
#[doc(hidden)]
pub mod lint;
mod lower;
mod output;
mod read;
#[doc(hidden)]
pub mod writer;

pub use build_script::Build;
#[doc(hidden)]
pub use compiler::compile_pattern;
pub use compiler::{CompileError, Compiler, compile};
pub use pdlvm_ir::{Diagnostic, Source};
#[doc(hidden)]
pub use pdlvm_pattern as pattern;
#[doc(hidden)]
pub use pdlvm_pattern::export::CPP_NATIVES;
#[doc(hidden)]
pub use pdlvm_pdll::{CppNative, CppParameter};
