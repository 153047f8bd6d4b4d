//! The pass plugin beside MLIR's own PDL engine and beside patterns in C++, all on MLIR's IR.

use std::path::Path;

use anyhow::{Context, Result};
use pdlvm_benches::workloads;

use super::{Bench, Files};
use crate::comparison::Pair;
use crate::mlir::{CPP_PEEPHOLES, Runs};
use crate::process::{Timings, output};
use crate::table::{Table, Target, count};

/// Runs `pdlvm-apply` with `driver`, in a new `mlir-opt` each time. It leaves the IR in the product's result file.
fn apply(bench: &Bench<'_>, driver: &str, patterns: &Path, payload: &Path) -> Result<Timings> {
    let (plugin, report) = (bench.plugin.as_ref().context("there is no plugin")?, bench.scratch.join("plugin.json"));
    let options = format!("patterns='{}' driver={driver} timings='{}'", patterns.display(), report.display());
    let mut command = bench.mlir().opt()?;
    command.arg(format!("--load-pass-plugin={}", plugin.display()));
    command.arg(format!("--pass-pipeline=builtin.module(pdlvm-apply{{{options}}})"));
    command.arg(payload).arg("-o").arg(&bench.pdlvm.result);
    let mut timings = Timings::default();
    for _ in 0..bench.runs {
        output(&mut command)?;
        timings.add_file(&report)?;
    }
    Ok(timings)
}

/// MLIR's times, provided that its result is the one that [`apply`] made last.
fn peer(bench: &Bench<'_>, patterns: &Path, payload: &Path) -> Result<Timings> {
    bench.mlir().bench(patterns, payload, Runs::InNewProcesses(bench.runs), &bench.pdlvm.result)
}

fn applying(theirs: &Timings, ours: &Timings) -> Result<Pair> {
    Ok(Pair { mlir: theirs.get("apply_ms")?, pdlvm: ours.get("apply_ms")? })
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let mut table = Table::new(&["pdlvm", "Beside", "Workload"], &["MLIR, ms", "pdlvm, ms", "Ratio", "Target"]);
    let mut row = |labels: [&str; 3], times: Pair, least: f64| {
        table.row(&labels, times.cells().into_iter().chain([Target::AtLeast(least, "×").verdict(times.ratio())]));
    };

    let (seed, ops) = (bench.seed, bench.sizes.ops);
    for (workload, least) in
        [(workloads::peephole(seed, ops), [4.0, 1.0]), (workloads::isel(seed, ops, 1000), [3.0, 1.4])]
    {
        let Files { patterns, payload } = Files::write(bench.scratch, &workload)?;
        bench.pdlvm.compile(&patterns)?;
        let accelerated = apply(bench, "mlir", &bench.pdlvm.bytecode, &payload)?;
        let in_their_driver = std::fs::read(&bench.pdlvm.result)?;
        let ours = apply(bench, "greedy", &bench.pdlvm.bytecode, &payload)?;
        anyhow::ensure!(
            std::fs::read(&bench.pdlvm.result)? == in_their_driver,
            "the drivers differ on {}",
            workload.name
        );
        let theirs = peer(bench, &patterns, &payload).with_context(|| format!("on {}", workload.name))?;

        row(["its own driver", "PDL", &workload.name], applying(&theirs, &ours)?, least[0]);
        row(["in MLIR's driver", "PDL", &workload.name], applying(&theirs, &accelerated)?, least[1]);
        if workload.name == "peephole" {
            let cpp = peer(bench, Path::new(CPP_PEEPHOLES), &payload)?;
            row(["its own driver", "C++", &workload.name], applying(&cpp, &ours)?, 3.0);
        } else {
            let times = Pair { mlir: theirs.sum(&["parse_patterns_ms", "compile_ms"])?, pdlvm: ours.get("load_ms")? };
            row(["making a pass ready", "PDL", &workload.name], times, 100.0);
        }
    }

    if let Some(real) = &bench.real {
        bench.pdlvm.compile(&real.patterns)?;
        let one = |program: &Path| {
            let ours = apply(bench, "greedy", &bench.pdlvm.bytecode, program)?;
            applying(&peer(bench, &real.patterns, program)?, &ours)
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
