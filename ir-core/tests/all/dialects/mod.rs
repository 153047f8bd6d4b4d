//! Definitions of ops: their files, their custom forms and what rewriting asks of them.

mod built_in;
mod equality;
mod files;
mod forms;
#[cfg(feature = "import")]
mod import;
mod rewriting;

use pdlvm_ir::{Context, Dialects, Module, Op};

/// Stands for the files of version 1 that users have: add to it, but change nothing in it.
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
