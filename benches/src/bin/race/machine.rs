//! Describes the machine and the compilers that the figures come from.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::process::Command;

use crate::mlir::llvm_config;
use crate::process::output;
use crate::table::Table;

/// The value of the first line of `file` that starts with `key`.
fn field(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(key))?;
    Some(rest.trim_matches([' ', '\t', ':', '=', '"']).to_owned())
}

fn version(program: &str) -> Option<String> {
    let text = output(Command::new(program).arg("--version").current_dir(crate::workspace())).ok()?;
    text.lines().next().map(str::to_owned)
}

/// The type of the `#[global_allocator]` in `source`.
fn allocator_in(source: &str) -> Option<&str> {
    let declaration = source.split_once("#[global_allocator]")?.1.split_once('=')?.0;
    Some(declaration.split_once(':')?.1.trim())
}

/// The allocator of the `pdlvm` command. It is read from where the command declares it, so that it cannot go out of date.
fn allocator() -> Option<String> {
    let source = fs::read_to_string(crate::workspace().join("src/main.rs")).ok()?;
    Some(allocator_in(&source).map_or_else(|| "the system's".to_owned(), |name| format!("`{name}`")))
}

pub(crate) fn describe() -> String {
    let kibibytes = field("/proc/meminfo", "MemTotal").and_then(|text| text.strip_suffix(" kB")?.parse::<u64>().ok());
    let system = field("/etc/os-release", "PRETTY_NAME").unwrap_or_else(|| OS.to_owned());
    let facts = [
        ("Processor", field("/proc/cpuinfo", "model name")),
        ("Hardware threads", std::thread::available_parallelism().ok().map(|threads| threads.to_string())),
        ("Memory", kibibytes.map(|size| format!("{} GiB", size >> 20))),
        ("System", Some(format!("{system}, {ARCH}"))),
        ("Rust", version("rustc")),
        ("pdlvm's allocator", allocator()),
        ("MLIR", llvm_config("--version").ok()),
        ("C++", version("g++")),
    ];
    let mut table = Table::new(&["Part", "Description"], &[]);
    for (part, description) in facts {
        table.row(&[part, description.as_deref().unwrap_or("unknown")], []);
    }
    table.to_string()
}

#[cfg(test)]
mod tests {
    use super::allocator_in;

    #[test]
    fn the_allocator_is_the_type_of_the_marked_static() {
        let source = "static OTHER: u8 = 0;\n#[global_allocator]\nstatic HEAP: heap::Heap = heap::Heap::new();";
        assert_eq!(allocator_in(source), Some("heap::Heap"));
        assert_eq!(allocator_in("static OTHER: u8 = 0;"), None);
    }
}
