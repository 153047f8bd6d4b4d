//! The peak memory of a whole run, beside MLIR's.

use anyhow::Result;
use pdlvm_benches::workloads;

use super::{Bench, Files};
use crate::comparison::Pair;
use crate::table::{Table, Target, count};

const TARGET: Target = Target::AtMost(80.0, " MB");

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let mut table = Table::new(&["Workload"], &["MLIR, MB", "pdlvm, MB", "Ratio", "Target"]);
    for workload in workloads::standard(bench.seed, bench.sizes.ops) {
        let files = Files::write(bench.scratch, &workload)?;
        bench.pdlvm.compile(&files.patterns)?;
        let pdlvm = bench.pdlvm.apply_megabytes(&files.payload)?;
        let mlir = bench.mlir().apply_megabytes(&files.patterns, &files.payload)?;
        table.row(&[&workload.name], Pair { mlir, pdlvm }.cells().into_iter().chain([TARGET.verdict(pdlvm)]));
    }
    Ok(format!("Each workload has {} ops.\n\n{table}", count(bench.sizes.ops)))
}
