//! `std:arith` with `--cse` beside MLIR's own canonicalizer and CSE, on programs that the user supplies.
//!
//! The two do not give the same IR, since MLIR also simplifies the ops of other dialects. So the `arith` ops that each leaves
//! are counted.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Bench;
use super::real::program_name;
use crate::comparison::Pair;
use crate::process::output;
use crate::table::{Table, Target, count};

struct Outcome {
    ms: Pair,
    /// MLIR's, then pdlvm's.
    arith_ops: [usize; 2],
}

fn arith_ops(generic: &str) -> usize {
    generic.matches("\"arith.").count()
}

/// The time in the two passes, by the report of `--mlir-timing`, which rounds each to 0.1 ms.
fn pass_ms(report: &str) -> Result<f64> {
    let seconds = |pass: &str| {
        let line = report.lines().find(|line| line.ends_with(pass));
        line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok())
            .with_context(|| format!("MLIR's timings have no `{pass}`"))
    };
    Ok(1e3 * (seconds(" Canonicalizer")? + seconds(" CSE")?))
}

fn compare(bench: &Bench<'_>, program: &Path) -> Result<Outcome> {
    let pdlvm = bench.pdlvm.with_dialects(&bench.real().dialects);
    let ours = pdlvm.canonicalize(program)?.get("apply_ms")?;
    output(bench.mlir().opt()?.arg(&pdlvm.result)).context("MLIR rejects our result")?;

    let (mut theirs, mut result) = (f64::INFINITY, String::new());
    for _ in 0..bench.runs {
        let mut command = bench.mlir().opt()?;
        command.args(["--canonicalize", "--cse", "--verify-each=false", "--mlir-timing"]).arg(program);
        let done = command.output().context("cannot run mlir-opt")?;
        let report = String::from_utf8_lossy(&done.stderr);
        ensure!(done.status.success(), "mlir-opt failed: {report}");
        (theirs, result) = (theirs.min(pass_ms(&report)?), String::from_utf8(done.stdout)?);
    }
    let arith_ops = [arith_ops(&result), arith_ops(&fs::read_to_string(&pdlvm.result)?)];
    Ok(Outcome { ms: Pair { mlir: theirs, pdlvm: ours }, arith_ops })
}

pub(super) fn measure(bench: &Bench<'_>) -> Result<String> {
    let headings = ["MLIR, ms", "pdlvm, ms", "Ratio", "`arith` ops left: MLIR", "pdlvm"];
    let mut table = Table::new(&["Program"], &headings);
    let mut add = |name: &str, outcome: &Outcome| {
        table.row(&[name], outcome.ms.cells().into_iter().chain(outcome.arith_ops.map(count)));
    };
    let mut outcomes = Vec::new();
    for program in &bench.real().programs {
        let outcome = compare(bench, program).with_context(|| format!("on {}", program.display()))?;
        add(&program_name(program), &outcome);
        outcomes.push(outcome);
    }
    let arith_ops = [0, 1].map(|side| outcomes.iter().map(|outcome| outcome.arith_ops[side]).sum());
    let all = Outcome { ms: outcomes.iter().map(|outcome| outcome.ms).sum(), arith_ops };
    add("All together", &all);
    let speed = Target::AtLeast(8.0, "×").verdict(all.ms.ratio());
    let size = Target::AtMost(arith_ops[0] as f64, "").verdict(arith_ops[1] as f64);
    Ok(format!("{table}\nThe target for the ratio is {speed}; that for the ops left is {size}.\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_two_passes_count() {
        let report = "  0.0500 ( 50.0%)  Parser\n  0.0020 (  2.0%)  Canonicalizer\n  0.0005 (  0.5%)  CSE\n";
        assert_eq!(super::pass_ms(report).unwrap(), 2.5);
        assert!(super::pass_ms("  0.0500 ( 50.0%)  Parser\n").is_err());
    }
}
