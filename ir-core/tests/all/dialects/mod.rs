//! Definitions of ops: their files, their custom forms and what rewriting asks of them.

mod files;
mod forms;
#[cfg(feature = "import")]
mod import;
mod rewriting;

use pdlvm_ir::{Context, Dialects, Module, Op};

const TOY: &str = include_str!("toy.dialect");
const TOY_IR: &str = include_str!("toy.mlir");

fn context_of(definitions: &str) -> Context {
    let mut dialects = Dialects::default();
    dialects.load(definitions).unwrap();
    Context::with_dialects(dialects)
}

fn toy(text: &str) -> Module {
    Module::parse(context_of(TOY), "test", text).unwrap()
}

fn first(module: &Module, name: &str) -> Op {
    module.walk(module.root()).find(|&op| module.op_name_text(op) == name).unwrap()
}

/// A seeded source of numbers below a bound.
pub(crate) fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    }
}
