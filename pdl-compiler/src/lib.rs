//! Compiles MLIR's PDL and `pdl_interp` patterns to bytecode for [`pdl_vm`].
//!
//! ```
//! let bytecode = pdlvm_compiler::compile(
//!     "rules.mlir",
//!     r#"pdl.pattern @drop_nop : benefit(1) {
//!          %root = operation "demo.nop"
//!          rewrite %root { erase %root }
//!        }"#,
//! )?;
//! let program = pdl_vm::Program::load(&bytecode)?;
//! assert_eq!(program.patterns().next().unwrap().to_string(), "@drop_nop");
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
#[doc(hidden)]
pub mod pattern;
mod read;
#[doc(hidden)]
pub mod writer;

pub use build_script::Build;
pub use compiler::{CompileError, Compiler, compile};
pub use pdlvm_ir::{Diagnostic, Source};
pub use read::CPP_NATIVES;
