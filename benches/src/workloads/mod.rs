//! Pattern sets and the IR to run them on. A seed and a size fix each one's text.

mod folding;
mod function;
mod isel;
mod pattern;
mod peephole;
mod shapes;
mod term;

use pdl_vm::Program;
use pdlvm_ir::{Context, Module};

pub use folding::{distinct_constants, folding};
pub use isel::isel;
pub use peephole::{many_uses, one_function, peephole};
pub use shapes::{SHAPES, Shape};

/// Patterns and a payload, as MLIR text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workload {
    /// What tables call it.
    pub name: String,
    /// PDL patterns with distinct benefits, so that no tie needs breaking.
    pub patterns: String,
    /// The IR that they are applied to.
    pub payload: String,
}

impl Workload {
    /// The compiled patterns.
    pub fn program(&self) -> Program<'static> {
        let bytecode = pdlvm_compiler::compile(&self.name, &self.patterns).expect("a workload's patterns are valid");
        Program::from_vec(bytecode).expect("the compiler's output loads")
    }

    /// The parsed payload, in a new context.
    pub fn module(&self) -> Module {
        Module::parse(Context::new(), &self.name, &self.payload).expect("a workload's payload parses")
    }
}

/// The four workloads that the speed targets are set on, with about `ops` ops each.
pub fn standard(seed: u64, ops: usize) -> [Workload; 4] {
    [peephole(seed, ops), folding(seed, ops), isel(seed, ops, 100), isel(seed, ops, 1000)]
}
