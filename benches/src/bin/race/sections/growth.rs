//! What ten times the input costs.

use std::fs;

use anyhow::{Context, Result};
use pdlvm_benches::workloads::{self, Workload};

use super::Bench;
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

fn payload_costs(bench: &Bench<'_>, workload: &Workload) -> Result<Costs> {
    let files = bench.write(workload)?;
    bench.pdlvm.compile(&files.patterns)?;
    let applied = bench.pdlvm.apply(&files.payload).with_context(|| format!("on {}", workload.name))?;
    Ok([
        ("apply, ms", applied.get("apply_ms")?, NEARLY_LINEAR),
        ("total, ms", applied.get("wall_ms")?, NEARLY_LINEAR),
        ("memory, MB", bench.pdlvm.apply_megabytes(&files.payload)?, NEARLY_LINEAR),
    ])
}

fn pattern_costs(bench: &Bench<'_>, patterns: usize) -> Result<Costs> {
    let files = bench.write(&workloads::isel(bench.seed, bench.sizes.ops, patterns))?;
    Ok([
        ("compile, ms", bench.pdlvm.compile(&files.patterns)?.get("compile_ms")?, NEARLY_LINEAR),
        ("bytecode, kB", fs::metadata(&bench.pdlvm.bytecode)?.len() as f64 / 1e3, NEARLY_LINEAR),
        ("match, ms", bench.pdlvm.count_matches(&files.payload)?.get("match_ms")?, NEARLY_FLAT),
    ])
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
        let [small, large] = [size, 10 * size].map(|size| shape(bench.seed, size));
        add_rows(&mut table, &small.name, (size, unit), payload_costs(bench, &small)?, payload_costs(bench, &large)?);
    }
    let costs = bench.sizes.patterns.iter().map(|&size| pattern_costs(bench, size)).collect::<Result<Vec<_>>>()?;
    for (&size, step) in bench.sizes.patterns.iter().zip(costs.windows(2)) {
        add_rows(&mut table, "isel", (size, "patterns"), step[0], step[1]);
    }
    Ok(table.to_string())
}
