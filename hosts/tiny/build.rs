//! Compiles the patterns, so that the compiler starts with finished bytecode.

fn main() {
    pdlvm_compiler::Build::new().file("peepholes.mlir").compile("peepholes.pdlbc");
}
