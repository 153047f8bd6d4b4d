//! Prints the code for an expression as it is written. The linker leaves `pdl-vm` out of this program.

fn main() -> std::process::ExitCode {
    pdlvm_tiny::main(|_| Ok(()))
}
