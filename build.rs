//! Compiles the shipped pattern sets, so that a run which uses one starts from its bytecode.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pdlvm_compiler::{Compiler, Source};

const IN_PLAIN_PDL: [&str; 3] = ["arith", "poison", "index_cast_to_spirv"];
/// PDL has no regions or successors for the first two. The patterns of the last share the results of constraints, which MLIR
/// cannot lower.
const ONLY_IN_PDLL: [&str; 3] = ["scf", "cf", "retype"];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for name in IN_PLAIN_PDL.into_iter().chain(ONLY_IN_PDLL) {
        let (text, mut compiler) = (joined(&format!("{name}.pdll"))?, Compiler::new());
        fs::write(folder.join(format!("{name}.pdll")), &text)?;
        compiler.add_pdll(&Source::new(&format!("std:{name}"), text))?;
        fs::write(folder.join(format!("{name}.pdlbc")), compiler.finish()?)?;
        if IN_PLAIN_PDL.contains(&name) {
            fs::write(folder.join(format!("{name}.mlir")), compiler.to_pdl()?)?;
        }
    }
    Ok(())
}

/// The text of a file under `patterns`, with each PDLL file that it includes in place of the `#include`. The command has no
/// such files at hand, so each set must be one text.
fn joined(file: &str) -> Result<String, Box<dyn Error>> {
    let path = Path::new("patterns").join(file);
    println!("cargo::rerun-if-changed={}", path.display());
    let text = fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    let expand = |line: &str| match line.trim_end().strip_prefix("#include \"").and_then(|rest| rest.strip_suffix('"'))
    {
        Some(included) if included.ends_with(".pdll") => joined(included),
        _ => Ok(line.to_owned()),
    };
    text.split_inclusive('\n').map(expand).collect()
}
