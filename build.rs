//! Compiles the shipped pattern sets, so that a run which uses one starts from its bytecode.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use pdlvm_compiler::{Compiler, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for name in ["arith", "poison", "index_cast_to_spirv"] {
        let (path, mut compiler) = (format!("patterns/{name}.pdll"), Compiler::new());
        println!("cargo::rerun-if-changed={path}");
        compiler.add_pdll(&Source::new(&format!("std:{name}"), fs::read_to_string(path)?))?;
        fs::write(folder.join(format!("{name}.pdlbc")), compiler.finish()?)?;
        fs::write(folder.join(format!("{name}.mlir")), compiler.to_pdl()?)?;
    }
    Ok(())
}
