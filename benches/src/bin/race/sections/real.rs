//! Match and apply beside MLIR's, on programs that the user supplies.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Bench;
use crate::duel::{Duel, Pair};
use crate::table::{Table, count};

/// The dialects that MLIR knows and pdlvm must be told of, for both to erase the same dead ops.
const IMPORTED: [&str; 6] = [
    "Tensor/IR/TensorOps",
    "MemRef/IR/MemRefOps",
    "Vector/IR/VectorOps",
    "Affine/IR/AffineOps",
    "Tosa/IR/TosaOps",
    "LLVMIR/LLVMOps",
];

pub(crate) struct RealPrograms {
    programs: Vec<PathBuf>,
    patterns: PathBuf,
    dialects: Vec<PathBuf>,
}

impl RealPrograms {
    pub(crate) fn find(folder: &Path, patterns: PathBuf, dialects: Vec<PathBuf>) -> Result<Self> {
        if let Some(missing) = dialects.iter().chain([&patterns]).find(|file| !file.is_file()) {
            bail!("there is no file {}", missing.display());
        }
        let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let mut programs = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        programs.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
        programs.retain(|path| !path.with_extension("generic.mlir").exists());
        programs.sort();
        ensure!(!programs.is_empty(), "{} holds no .mlir file", folder.display());
        Ok(Self { programs, patterns, dialects })
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn import_dialects(bench: &Bench<'_>) -> Result<Vec<PathBuf>> {
    let include = &bench.mlir().include;
    let import = |name: &&str| {
        let definition = bench.scratch.join(file_name(Path::new(name))).with_extension("dialect");
        bench.pdlvm.import_dialect(&include.join(format!("mlir/Dialect/{name}.td")), include, &definition)?;
        Ok(definition)
    };
    IMPORTED.iter().map(import).collect()
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let real = bench.real.as_ref().expect("the options were checked");
    let pdlvm = bench.pdlvm.with_dialects(&[import_dialects(bench)?, real.dialects.clone()].concat());
    let mut duels = Vec::new();
    for program in &real.programs {
        let duel = Duel::run(&pdlvm, bench.mlir(), bench.runs, &real.patterns, program);
        duels.push(duel.with_context(|| format!("on {}", program.display()))?);
    }

    let headings = ["Matched ops", "match: MLIR", "pdlvm", "Ratio", "apply: MLIR", "pdlvm", "Ratio"];
    let mut table = Table::new(&["Program"], &headings);
    let mut add_row = |name: &str, duels: &[Duel]| {
        let matched = count(duels.iter().map(|duel| duel.matched_ops as usize).sum());
        let matching: Pair = duels.iter().map(|duel| duel.matching).sum();
        let apply: Pair = duels.iter().map(|duel| duel.apply).sum();
        table.row(&[name], [matched].into_iter().chain(matching.cells()).chain(apply.cells()));
    };
    for (program, duel) in real.programs.iter().zip(duels.chunks(1)) {
        add_row(file_name(program).trim_end_matches(".mlir").trim_end_matches(".generic"), duel);
    }
    add_row("**All together**", &duels);
    Ok(format!("The patterns are `{}`. Times are in ms.\n\n{table}", file_name(&real.patterns)))
}
