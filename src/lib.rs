//! A compiler and virtual machine for MLIR's pattern language, PDL.
//!
//! ```
//! # let rules = include_str!("../examples/peepholes.pdll");
//! # let input = include_str!("../examples/scale.mlir");
//! let patterns = pdlvm::Patterns::compile("peepholes.pdll", rules)?;
//! let mut module = pdlvm::parse("scale.mlir", input)?;
//! patterns.apply(&mut module)?;
//! let text = module.to_text(&Default::default());
//! assert!(text.contains("arith.shli") && !text.contains("arith.muli"));
//! # Ok::<(), pdlvm::Error>(())
//! ```
//!
//! For other drivers, dialects or an IR of your own, use the crates behind this one: [`ir`], [`compiler`] and [`vm`].
//! [`CommandLine`] is the `pdlvm` command, to which you can add natives and dialects.

#[cfg(feature = "cli")]
mod cli;
pub mod fuzz;
#[cfg(doctest)]
mod manual;
pub mod natives;
mod rewriting;
pub mod shipped;

#[cfg(feature = "cli")]
pub use cli::CommandLine;
pub use pdl_vm as vm;
pub use pdlvm_compiler as compiler;
pub use pdlvm_ir as ir;
pub use rewriting::{Error, Patterns, parse};
