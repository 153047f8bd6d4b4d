//! The time of each phase beside MLIR's, on the generated workloads.

use std::path::Path;

use anyhow::{Context, Result};
use pdlvm_benches::workloads;

use super::{Bench, Report};
use crate::chart::{self, Group};
use crate::comparison::{Pair, Runs};
use crate::mlir::CPP_PEEPHOLES;
use crate::table::{Table, Target, count};

/// The phases in the table's order, with the titles of those that are drawn.
const PHASES: [(&str, Option<&str>); 6] = [
    ("match", Some("match: find the ops that a pattern matches")),
    ("apply", Some("apply: rewrite to a fixed point")),
    ("vs_cpp", Some("vs_cpp: apply, against MLIR with hand-written C++ patterns")),
    ("total", Some("total: parse, verify, apply and print")),
    ("compile", None),
    ("startup", None),
];

struct Row<'w> {
    phase: &'static str,
    workload: &'w str,
    times: Pair,
}

impl Row<'_> {
    fn target(&self) -> Option<Target> {
        let least = match (self.phase, self.workload) {
            ("match" | "vs_cpp", _) => 6.0,
            ("apply" | "total", _) => 8.0,
            ("compile", "isel-1000") => 10.0,
            ("compile", "isel-10000") => 100.0,
            _ => return None,
        };
        Some(Target::AtLeast(least, "×"))
    }
}

fn table(rows: &[Row<'_>]) -> Table {
    let mut table = Table::new(&["Phase", "Workload"], &["MLIR, ms", "pdlvm, ms", "Ratio", "Target"]);
    for row in PHASES.iter().flat_map(|(phase, _)| rows.iter().filter(move |row| row.phase == *phase)) {
        let verdict = row.target().map(|target| target.verdict(row.times.ratio())).unwrap_or_default();
        table.row(&[row.phase, row.workload], row.times.cells().into_iter().chain([verdict]));
    }
    table
}

pub(super) fn standard(bench: &Bench<'_>) -> Result<Report> {
    let workloads = workloads::standard(bench.seed, bench.sizes.ops);
    let (mut rows, runs) = (Vec::new(), Runs::in_turns(bench.runs, true));
    for workload in &workloads {
        let (comparison, files) = bench.compare(workload, runs)?;
        let mut add = |phase, times| rows.push(Row { phase, workload: &workload.name, times });
        add("match", comparison.matching);
        add("apply", comparison.apply);
        add("total", comparison.total);
        add("compile", comparison.compile);
        add("startup", comparison.startup);
        if workload.name == "peephole" {
            let cpp = bench.mlir().bench(Path::new(CPP_PEEPHOLES), &files.payload, bench.runs);
            let (cpp, expected) = cpp.context("on the peepholes in C++")?;
            bench.mlir().expect_equal(&bench.pdlvm.result, &expected)?;
            add("vs_cpp", Pair { mlir: cpp.get("apply_ms")?, ..comparison.apply });
        }
    }
    let group = |&(phase, title): &(&str, Option<&'static str>)| {
        let bars = rows.iter().filter(|row| row.phase == phase).map(|row| (row.workload, row.times.ratio()));
        Some(Group { title: title?, bars: bars.collect() })
    };
    let chart = chart::draw(&PHASES.iter().filter_map(group).collect::<Vec<_>>());
    Ok(Report {
        text: format!("Each workload has {} ops.\n\n{}", count(bench.sizes.ops), table(&rows)),
        chart: Some(chart),
    })
}

pub(super) fn many_patterns(bench: &Bench<'_>) -> Result<String> {
    let patterns = bench.sizes.patterns.iter().copied().max().unwrap_or_default();
    // The payload is there only to compare the results.
    let workload = workloads::isel(bench.seed, bench.sizes.ops / 10, patterns);
    let (comparison, _) = bench.compare(&workload, Runs { turns: 1, per_turn: bench.runs, share_a_process: true })?;
    let row = |(phase, times)| Row { phase, workload: &workload.name, times };
    Ok(table(&[("compile", comparison.compile), ("startup", comparison.startup)].map(row)).to_string())
}
