//! Each phase beside MLIR's, on programs that the user supplies.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Bench;
use crate::comparison::{Comparison, Pair};
use crate::mlir::Runs;
use crate::product::Product;
use crate::table::{Table, Target, count, times};

/// The dialects that MLIR knows and pdlvm must be told of, for both to erase the same dead ops.
const IMPORTED: [&str; 6] = [
    "Tensor/IR/TensorOps",
    "MemRef/IR/MemRefOps",
    "Vector/IR/VectorOps",
    "Affine/IR/AffineOps",
    "Tosa/IR/TosaOps",
    "LLVMIR/LLVMOps",
];

/// Picks one phase's times.
type Phase = fn(&Comparison) -> Pair;

/// Each phase, with the least ratio that all programs together must reach.
const PHASES: [(&str, Phase, f64); 4] = [
    ("match", |times| times.matching, 6.0),
    ("apply", |times| times.apply, 9.0),
    ("text", |times| times.text, 10.0),
    ("total", |times| times.total, 6.0),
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
    let mut comparisons = Vec::new();
    let runs = Runs::InNewProcesses(bench.runs);
    for program in &real.programs {
        let comparison = Comparison::run(&pdlvm, Product::apply_to_pipe, bench.mlir(), runs, &real.patterns, program);
        comparisons.push(comparison.with_context(|| format!("on {}", program.display()))?);
    }

    let mut together = Table::new(&["All together"], &["MLIR, ms", "pdlvm, ms", "Ratio", "Target"]);
    for (name, phase, least) in PHASES {
        let sum: Pair = comparisons.iter().map(phase).sum();
        together.row(&[name], sum.cells().into_iter().chain([Target::AtLeast(least, "×").verdict(sum.ratio())]));
    }
    let headings: Vec<&str> = ["Matched ops"].into_iter().chain(PHASES.map(|phase| phase.0)).collect();
    let mut each = Table::new(&["Program"], &[&headings[..], &["total: MLIR, ms", "pdlvm, ms"]].concat());
    for (program, comparison) in real.programs.iter().zip(&comparisons) {
        let ratios = PHASES.map(|(_, phase, _)| times(phase(comparison).ratio()));
        let [mlir, pdlvm, _] = comparison.total.cells();
        let cells = [count(comparison.matched_ops as usize)].into_iter().chain(ratios).chain([mlir, pdlvm]);
        each.row(&[file_name(program).trim_end_matches(".mlir").trim_end_matches(".generic")], cells);
    }
    Ok(format!(
        "{together}\nThe patterns are `{}`. These are the ratios for each program:\n\n{each}",
        file_name(&real.patterns)
    ))
}
