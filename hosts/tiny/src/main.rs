//! Prints the optimised code for an expression.

fn main() -> std::process::ExitCode {
    pdlvm_tiny::main(pdlvm_tiny::optimise)
}
