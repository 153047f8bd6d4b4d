//! Each phase beside MLIR's, on programs that the user supplies.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Bench;
use crate::comparison::{Comparison, Pair, Runs};
use crate::process::wall_ms;
use crate::product::Product;
use crate::table::{Table, Target, count, times};

/// Picks one phase's times.
type Phase = fn(&Comparison) -> Pair;

/// Each phase, with the least ratio that all programs together must reach.
const PHASES: [(&str, Phase, f64); 4] = [
    ("match", |times| times.matching, 6.0),
    ("apply", |times| times.apply, 9.0),
    ("text", |times| times.text, 10.0),
    ("total", |times| times.total, 7.0),
];

pub(crate) struct RealPrograms {
    pub(super) programs: Vec<PathBuf>,
    pub(super) patterns: PathBuf,
    pub(super) dialects: Vec<PathBuf>,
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

pub(super) fn program_name(path: &Path) -> String {
    file_name(path).trim_end_matches(".mlir").trim_end_matches(".generic").to_owned()
}

/// Reading and printing the custom form of `program`, if there is a file of that beside it.
fn custom_form(bench: &Bench<'_>, pdlvm: &Product, program: &Path) -> Result<Option<Pair>> {
    let custom = program.with_file_name(file_name(program).replace(".generic.mlir", ".mlir"));
    if !custom.exists() {
        return Ok(None);
    }
    let mut peer = bench.mlir().tool("mlir-opt")?;
    let mlir =
        wall_ms(peer.args(["--allow-unregistered-dialect", "--mlir-disable-threading"]).arg(&custom), bench.runs)?;
    Ok(Some(Pair { mlir, pdlvm: pdlvm.print(&custom)?.get("wall_ms")? }))
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let real = bench.real();
    let pdlvm = bench.pdlvm.with_dialects(&real.dialects);
    let mut comparisons = Vec::new();
    let runs = Runs::in_turns(bench.runs, false);
    for program in &real.programs {
        let comparison = Comparison::run(&pdlvm, Product::apply_to_pipe, bench.mlir(), runs, &real.patterns, program);
        comparisons.push(comparison.with_context(|| format!("on {}", program.display()))?);
    }

    let mut together = Table::new(&["All together"], &["MLIR, ms", "pdlvm, ms", "Ratio", "Target"]);
    for (name, phase, least) in PHASES {
        let sum: Pair = comparisons.iter().map(phase).sum();
        together.row(&[name], sum.cells().into_iter().chain([Target::AtLeast(least, "×").verdict(sum.ratio())]));
    }
    let custom = real.programs.iter().filter_map(|program| custom_form(bench, &pdlvm, program).transpose());
    let custom: Pair = custom.sum::<Result<_>>()?;
    together.row(&["custom"], custom.cells().into_iter().chain([Target::AtLeast(6.0, "×").verdict(custom.ratio())]));
    let headings: Vec<&str> = ["Matched ops"].into_iter().chain(PHASES.map(|phase| phase.0)).collect();
    let mut each = Table::new(&["Program"], &[&headings[..], &["total: MLIR, ms", "pdlvm, ms"]].concat());
    for (program, comparison) in real.programs.iter().zip(&comparisons) {
        let ratios = PHASES.map(|(_, phase, _)| times(phase(comparison).ratio()));
        let [mlir, pdlvm, _] = comparison.total.cells();
        let cells = [count(comparison.matched_ops as usize)].into_iter().chain(ratios).chain([mlir, pdlvm]);
        each.row(&[&program_name(program)], cells);
    }
    Ok(format!(
        "{together}\nThe patterns are `{}`. These are the ratios for each program:\n\n{each}",
        file_name(&real.patterns)
    ))
}
