//! The Python package's pass beside xDSL's own `apply-pdl`, both on xDSL's objects.

use anyhow::{Context, Result};
use pdlvm_benches::workloads;

use super::{Bench, Files};
use crate::comparison::Pair;
use crate::process::{Timings, limited, output};
use crate::table::{Table, Target, count};

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let ops = bench.sizes.ops / 40;
    let Files { patterns, payload } = Files::write(bench.scratch, &workloads::peephole(bench.seed, ops))?;
    let report = bench.scratch.join("xdsl.json");
    let mut command = limited(bench.python.as_ref().context("there is no Python")?);
    command.arg(crate::workspace().join("benches/race_xdsl.py")).args([&patterns, &payload, &report]);
    let version = output(command.arg(bench.runs.to_string()))?;
    let timings = Timings::read(&report)?;

    let pair = Pair { mlir: timings.get("xdsl_ms")?, pdlvm: timings.get("pdlvm_ms")? };
    let peer = format!("xDSL {}, ms", version.trim());
    let mut table = Table::new(&["Workload"], &["Ops", &peer, "pdlvm, ms", "Ratio", "Target"]);
    let verdict = Target::AtLeast(20.0, "×").verdict(pair.ratio());
    table.row(&["peephole"], [count(ops)].into_iter().chain(pair.cells()).chain([verdict]));
    Ok(table.to_string())
}
