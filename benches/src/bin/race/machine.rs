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

pub(crate) fn describe() -> String {
    let kibibytes = field("/proc/meminfo", "MemTotal").and_then(|text| text.strip_suffix(" kB")?.parse::<u64>().ok());
    let system = field("/etc/os-release", "PRETTY_NAME").unwrap_or_else(|| OS.to_owned());
    let facts = [
        ("Processor", field("/proc/cpuinfo", "model name")),
        ("Hardware threads", std::thread::available_parallelism().ok().map(|threads| threads.to_string())),
        ("Memory", kibibytes.map(|size| format!("{} GiB", size >> 20))),
        ("System", Some(format!("{system}, {ARCH}"))),
        ("Rust", version("rustc")),
        ("MLIR", llvm_config("--version").ok()),
        ("C++", version("g++")),
    ];
    let mut table = Table::new(&["Part", "Description"], &[]);
    for (part, description) in facts {
        table.row(&[part, description.as_deref().unwrap_or("unknown")], []);
    }
    table.to_string()
}
