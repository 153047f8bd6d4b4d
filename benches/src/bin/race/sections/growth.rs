//! What ten times the input costs. It gives ratios only, since other sections have the times.

use std::fs;

use anyhow::{Context, Result};
use pdlvm_benches::workloads::{self, SHAPES, Shape, Workload};
use tempfile::TempDir;

use super::{Bench, Files};
use crate::product::Product;
use crate::table::{Table, Target, count, times};

const NEARLY_LINEAR: Target = Target::AtMost(13.0, "×");
const NEARLY_FLAT: Target = Target::AtMost(2.0, "×");

/// A workload at one size, written out and compiled in a folder of its own.
struct Prepared {
    pdlvm: Product,
    files: Files,
    _folder: TempDir,
}

impl Prepared {
    fn new(bench: &Bench<'_>, workload: &Workload) -> Result<Self> {
        let folder = tempfile::tempdir_in(bench.scratch)?;
        let (pdlvm, files) = (bench.pdlvm.running_once(folder.path()), Files::write(folder.path(), workload)?);
        pdlvm.compile(&files.patterns)?;
        Ok(Self { pdlvm, files, _folder: folder })
    }
}

/// For each of the costs that `costs` gives, its median at the larger size over its median at the smaller.
///
/// The sizes take turns, so that a busy spell of the machine falls on both alike. The least of the runs would favour the
/// smaller size, because a short run more often fits into a quiet spell.
fn ratios<const N: usize>(
    sizes: &[Prepared; 2],
    runs: u32,
    costs: impl Fn(&Product, &Files) -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        for (samples, size) in samples.iter_mut().zip(sizes) {
            samples.push(costs(&size.pdlvm, &size.files)?);
        }
    }
    Ok(std::array::from_fn(|cost| {
        let [small, large] = samples.each_mut().map(|samples| {
            samples.sort_by(|a, b| a[cost].total_cmp(&b[cost]));
            samples[samples.len() / 2][cost]
        });
        large / small
    }))
}

fn step(size: usize, unit: &str) -> String {
    format!("{} to {} {unit}", count(size), count(10 * size))
}

fn add_shape(table: &mut Table, bench: &Bench<'_>, shape: &Shape) -> Result<()> {
    let size = bench.sizes.growth / shape.weight;
    let [small, large] = [size, 10 * size].map(|size| (shape.make)(bench.seed, size));
    let sizes = [Prepared::new(bench, &small)?, Prepared::new(bench, &large)?];
    let context = || format!("on {}", small.name);
    // Memory hardly varies from run to run. It goes first, because that run has a limit on its time.
    let megabytes = |pdlvm: &Product, files: &Files| Ok([pdlvm.for_shape(shape).apply_megabytes(&files.payload)?]);
    let [memory] = ratios(&sizes, 1, megabytes).with_context(context)?;
    let [apply, total] = ratios(&sizes, bench.runs, |pdlvm, files| {
        let timings = pdlvm.for_shape(shape).apply(&files.payload)?;
        // Input that is refused never reaches the driver.
        Ok([if shape.fails { f64::NAN } else { timings.get("apply_ms")? }, timings.get("wall_ms")?])
    })
    .with_context(context)?;
    let cells = [apply, total, memory].map(|ratio| if ratio.is_nan() { String::new() } else { times(ratio) });
    let verdict = NEARLY_LINEAR.verdict(apply.max(total).max(memory));
    table.row(&[&small.name, &step(size, shape.unit)], cells.into_iter().chain([verdict]));
    Ok(())
}

fn add_patterns(table: &mut Table, bench: &Bench<'_>, patterns: usize) -> Result<()> {
    let prepare = |patterns| Prepared::new(bench, &workloads::isel(bench.seed, bench.sizes.ops, patterns));
    let costs = |pdlvm: &Product, files: &Files| {
        let compile = pdlvm.compile(&files.patterns)?.get("compile_ms")?;
        let bytes = fs::metadata(&pdlvm.bytecode)?.len() as f64;
        Ok([compile, bytes, pdlvm.count_matches(&files.payload)?.get("match_ms")?])
    };
    let [compile, bytes, matching] = ratios(&[prepare(patterns)?, prepare(10 * patterns)?], bench.runs, costs)?;
    let (linear, flat) = (NEARLY_LINEAR.verdict(compile.max(bytes)), NEARLY_FLAT.verdict(matching));
    table.row(&["isel", &step(patterns, "patterns")], [times(compile), times(bytes), linear, times(matching), flat]);
    Ok(())
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let mut by_ir = Table::new(&["Workload", "Step"], &["apply", "total", "Memory", "Target"]);
    for shape in &SHAPES {
        add_shape(&mut by_ir, bench, shape)?;
    }
    let mut by_patterns = Table::new(&["Workload", "Step"], &["compile", "Bytecode", "Target", "match", "Target"]);
    for step in bench.sizes.patterns.windows(2) {
        add_patterns(&mut by_patterns, bench, step[0]).context("on isel")?;
    }
    Ok(format!("{by_ir}\n{by_patterns}"))
}
