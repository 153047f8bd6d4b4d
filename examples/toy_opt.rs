//! A command line of one's own: all of `pdlvm`, with one more dialect and one more native.

use pdlvm::ir::{Module, Value};

fn main() -> std::process::ExitCode {
    pdlvm::CommandLine::new()
        .dialect("toy.dialect", include_str!("toy/toy.dialect"))
        .natives(|natives| {
            natives.constraint("is_argument", |ir: &Module, value: Value| ir.defining_op(value).is_none());
        })
        .run()
}
