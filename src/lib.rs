//! A compiler and virtual machine for MLIR's pattern language, PDL.

mod cli;

pub use cli::CommandLine;
pub use pdl_vm as vm;
pub use pdlvm_compiler as compiler;
pub use pdlvm_ir as ir;

pub mod natives;
