//! A compiler and virtual machine for MLIR's pattern language, PDL.

#[cfg(feature = "cli")]
mod cli;
#[cfg(doctest)]
mod manual;
pub mod natives;
pub mod shipped;

#[cfg(feature = "cli")]
pub use cli::CommandLine;
pub use pdl_vm as vm;
pub use pdlvm_compiler as compiler;
pub use pdlvm_ir as ir;

pub mod fuzz;
