//! Links the optimised `pdlvm` command statically where glibc allows it.
//!
//! On a small input, loading shared libraries and relocating the program take about an eighth of the run. Rust's own switch,
//! `crt-static`, cannot be set for one binary from a manifest. So this puts linker scripts ahead of the shared libraries
//! that `rustc` asks for, and keeps them only if a trial program links and runs that way. Anyone who sets `RUSTFLAGS` or
//! a linker gets the usual dynamic link.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];
const ARCHIVES: &str = "GROUP(-l:libgcc_eh.a -l:libgcc.a -l:libm.a -l:libpthread.a -l:libdl.a -l:libc.a)";
/// It needs threads and unwinding, as the command does.
const TRIAL: &str = "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()); }";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_wanted = variable("PROFILE") == "release"
        && variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("-linux-gnu")
        && !variable("CARGO_FEATURE_CLI").is_empty()
        && ["CARGO_ENCODED_RUSTFLAGS", "RUSTC_LINKER"].iter().all(|name| variable(name).is_empty());
    let folder = variable("OUT_DIR");
    let arguments = [&format!("-L{folder}"), "-static", "-no-pie"];
    if is_wanted && trial_runs(&variable("RUSTC"), Path::new(&folder), &arguments).unwrap_or(false) {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
}

/// Writes the linker scripts into `folder`, and tries them with these `arguments` for the linker.
fn trial_runs(rustc: &str, folder: &Path, arguments: &[&str]) -> io::Result<bool> {
    for library in LIBRARIES {
        fs::write(folder.join(format!("lib{library}.so")), ARCHIVES)?;
    }
    fs::write(folder.join("trial.rs"), TRIAL)?;
    let arguments = arguments.iter().map(|argument| format!("-Clink-arg={argument}"));
    let is_linked = Command::new(rustc).current_dir(folder).arg("trial.rs").args(arguments).output()?.status.success();
    Ok(is_linked && Command::new(folder.join("trial")).output()?.status.success())
}
