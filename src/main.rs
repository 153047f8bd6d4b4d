//! The `pdlvm` command.

fn main() -> std::process::ExitCode {
    pdlvm::CommandLine::new().run()
}
