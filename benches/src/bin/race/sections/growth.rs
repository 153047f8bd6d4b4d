//! What ten times the input costs.

use std::fs;

use anyhow::{Context, Result};
use pdlvm_benches::workloads::{self, Workload};

use super::{Bench, Files};
use crate::product::Product;
use crate::table::{Table, Target, count, figure, times};

const NEARLY_LINEAR: Target = Target::AtMost(13.0, "×");
const NEARLY_FLAT: Target = Target::AtMost(2.0, "×");

/// Makes a workload from a seed and a size.
type Shape = fn(u64, usize) -> Workload;

/// Each with what its size counts.
const SHAPES: [(Shape, &str); 6] = [
    (workloads::peephole, "ops"),
    (workloads::folding, "ops"),
    (|seed, ops| workloads::isel(seed, ops, 1000), "ops"),
    (workloads::one_function, "ops"),
    (workloads::many_uses, "uses"),
    (workloads::distinct_constants, "constants"),
];

/// Each cost's name, its figure, and how much it may grow.
type Costs = [(&'static str, f64, Target); 3];

fn payload_costs(pdlvm: &Product, files: &Files) -> Result<Costs> {
    pdlvm.compile(&files.patterns)?;
    let applied = pdlvm.apply(&files.payload)?;
    Ok([
        ("apply, ms", applied.get("apply_ms")?, NEARLY_LINEAR),
        ("total, ms", applied.get("wall_ms")?, NEARLY_LINEAR),
        ("memory, MB", pdlvm.apply_megabytes(&files.payload)?, NEARLY_LINEAR),
    ])
}

fn pattern_costs(pdlvm: &Product, files: &Files) -> Result<Costs> {
    Ok([
        ("compile, ms", pdlvm.compile(&files.patterns)?.get("compile_ms")?, NEARLY_LINEAR),
        ("bytecode, kB", fs::metadata(&pdlvm.bytecode)?.len() as f64 / 1e3, NEARLY_LINEAR),
        ("match, ms", pdlvm.count_matches(&files.payload)?.get("match_ms")?, NEARLY_FLAT),
    ])
}

/// The median costs of each workload. Their runs take turns, so that a busy spell of the machine falls on all alike.
fn in_turns(
    bench: &Bench<'_>,
    workloads: &[Workload],
    costs: fn(&Product, &Files) -> Result<Costs>,
) -> Result<Vec<Costs>> {
    let mut entrants = Vec::new();
    for workload in workloads {
        let folder = tempfile::tempdir_in(bench.scratch)?;
        let (pdlvm, files) = (bench.pdlvm.running_once(folder.path()), Files::write(folder.path(), workload)?);
        entrants.push((folder, move || costs(&pdlvm, &files).with_context(|| format!("on {}", workload.name))));
    }
    let mut runs = vec![Vec::new(); entrants.len()];
    for _ in 0..bench.runs {
        for (runs, (_, run)) in runs.iter_mut().zip(&entrants) {
            runs.push(run()?);
        }
    }
    Ok(runs.iter_mut().map(|runs| median(runs)).collect())
}

/// Not the least, which would favour the smaller size: a short run more often fits into a quiet spell.
fn median(runs: &mut [Costs]) -> Costs {
    std::array::from_fn(|cost| {
        runs.sort_by(|a, b| a[cost].1.total_cmp(&b[cost].1));
        runs[runs.len() / 2][cost]
    })
}

fn add_rows(table: &mut Table, name: &str, (size, unit): (usize, &str), small: Costs, large: Costs) {
    let step = format!("{} to {} {unit}", count(size), count(10 * size));
    for ((cost, before, target), (_, after, _)) in small.into_iter().zip(large) {
        let ratio = after / before;
        table.row(&[name, &step, cost], [figure(before), figure(after), times(ratio), target.verdict(ratio)]);
    }
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let mut table = Table::new(&["Workload", "Step", "Cost"], &["Before", "After", "Ratio", "Target"]);
    for (shape, unit) in SHAPES {
        let size = bench.sizes.growth;
        let workloads = [size, 10 * size].map(|size| shape(bench.seed, size));
        let costs = in_turns(bench, &workloads, payload_costs)?;
        add_rows(&mut table, &workloads[0].name, (size, unit), costs[0], costs[1]);
    }
    let isel = |&patterns| workloads::isel(bench.seed, bench.sizes.ops, patterns);
    let costs = in_turns(bench, &bench.sizes.patterns.iter().map(isel).collect::<Vec<_>>(), pattern_costs)?;
    for (&size, step) in bench.sizes.patterns.iter().zip(costs.windows(2)) {
        add_rows(&mut table, "isel", (size, "patterns"), step[0], step[1]);
    }
    Ok(table.to_string())
}
