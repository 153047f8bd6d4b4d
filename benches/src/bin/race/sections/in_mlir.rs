//! The pass plugin beside MLIR's own PDL engine and beside patterns in C++, all on MLIR's IR.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use pdlvm_benches::workloads::{self, Workload};

use super::{Bench, Files};
use crate::comparison::Pair;
use crate::mlir::CPP_PEEPHOLES;
use crate::process::{Timings, output};
use crate::table::{Table, Target, count};

/// Runs `pdlvm-apply` with `driver` and the product's bytecode, in a new `mlir-opt`. It leaves the IR in the product's result file.
fn apply(bench: &Bench<'_>, driver: &str, payload: &Path) -> Result<Timings> {
    let patterns = &bench.pdlvm.bytecode;
    let (plugin, report) = (bench.plugin.as_ref().context("there is no plugin")?, bench.scratch.join("plugin.json"));
    let options = format!("patterns='{}' driver={driver} timings='{}'", patterns.display(), report.display());
    let mut command = bench.mlir().opt()?;
    command.arg(format!("--load-pass-plugin={}", plugin.display()));
    command.arg(format!("--pass-pipeline=builtin.module(pdlvm-apply{{{options}}})"));
    command.arg(payload).arg("-o").arg(&bench.pdlvm.result);
    output(&mut command)?;
    Timings::read(&report)
}

/// The times of pdlvm under each of the `drivers`, and then of MLIR with each of the `peers`' patterns. All must give one result.
fn compare<const N: usize>(
    bench: &Bench<'_>,
    drivers: &[&str],
    peers: &[&Path],
    payload: &Path,
) -> Result<[Timings; N]> {
    let (mut ours, mut theirs) = (vec![Vec::new(); drivers.len()], vec![String::new(); peers.len()]);
    let best = Timings::in_turns(bench.runs, || {
        let mut all = Vec::new();
        for (driver, result) in drivers.iter().zip(&mut ours) {
            all.push(apply(bench, driver, payload)?);
            *result = std::fs::read(&bench.pdlvm.result)?;
        }
        for (patterns, result) in peers.iter().zip(&mut theirs) {
            let timings;
            (timings, *result) = bench.mlir().apply(patterns, payload)?;
            all.push(timings);
        }
        all.try_into().ok().context("there is a figure for each contender")
    })?;
    ensure!(ours.iter().all(|result| *result == ours[0]), "the drivers differ");
    theirs.iter().try_for_each(|expected| bench.mlir().expect_equal(&bench.pdlvm.result, expected))?;
    Ok(best)
}

fn applying(theirs: &Timings, ours: &Timings) -> Result<Pair> {
    Ok(Pair { mlir: theirs.get("apply_ms")?, pdlvm: ours.get("apply_ms")? })
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let mut table = Table::new(&["pdlvm", "Beside", "Workload"], &["MLIR, ms", "pdlvm, ms", "Ratio", "Target"]);
    let mut row = |labels: [&str; 3], times: Pair, least: f64| {
        table.row(&labels, times.cells().into_iter().chain([Target::AtLeast(least, "×").verdict(times.ratio())]));
    };

    let (seed, ops, drivers) = (bench.seed, bench.sizes.ops, ["greedy", "mlir"]);
    let compile = |workload: &Workload| -> Result<Files> {
        let files = Files::write(bench.scratch, workload)?;
        bench.pdlvm.compile(&files.patterns).map(|_| files)
    };
    let Files { patterns, payload } = compile(&workloads::peephole(seed, ops))?;
    let peers = [&patterns, Path::new(CPP_PEEPHOLES)];
    let [ours, accelerated, pdl, cpp] = compare(bench, &drivers, &peers, &payload).context("on peephole")?;
    row(["its own driver", "PDL", "peephole"], applying(&pdl, &ours)?, 4.0);
    row(["in MLIR's driver", "PDL", "peephole"], applying(&pdl, &accelerated)?, 1.0);
    row(["its own driver", "C++", "peephole"], applying(&cpp, &ours)?, 3.0);

    let Files { patterns, payload } = compile(&workloads::isel(seed, ops, 1000))?;
    let [ours, accelerated, pdl] = compare(bench, &drivers, &[&patterns], &payload).context("on isel-1000")?;
    row(["its own driver", "PDL", "isel-1000"], applying(&pdl, &ours)?, 3.0);
    row(["in MLIR's driver", "PDL", "isel-1000"], applying(&pdl, &accelerated)?, 1.4);
    let loading = Pair { mlir: pdl.sum(&["parse_patterns_ms", "compile_ms"])?, pdlvm: ours.get("load_ms")? };
    row(["making a pass ready", "PDL", "isel-1000"], loading, 100.0);

    if let Some(real) = &bench.real {
        bench.pdlvm.compile(&real.patterns)?;
        let one = |program: &Path| {
            let [ours, pdl] = compare(bench, &["greedy"], &[&real.patterns], program)?;
            applying(&pdl, &ours)
        };
        let each =
            real.programs.iter().map(|program| one(program).with_context(|| format!("on {}", program.display())));
        row(
            ["its own driver", "PDL", &format!("{} real programs", real.programs.len())],
            each.sum::<Result<_>>()?,
            2.0,
        );
    }
    Ok(format!("Each generated workload has {} ops.\n\n{table}", count(ops)))
}
