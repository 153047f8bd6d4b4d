//! The `pdlvm` command.

#[cfg(target_os = "linux")]
mod huge_pages;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: huge_pages::HugePages = huge_pages::HugePages::new();

fn main() -> std::process::ExitCode {
    pdlvm::CommandLine::new().run()
}
