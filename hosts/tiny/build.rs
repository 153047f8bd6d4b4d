//! Compiles the patterns, so that the compiler starts with finished bytecode.

fn main() {
    pdlvm_compiler::Build::new().file("peepholes.pdll").compile("peepholes.pdlbc");
}
