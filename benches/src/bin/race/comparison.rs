//! Runs both sides on one pattern set and one payload, and pairs their times.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::mlir::Mlir;
use crate::process::Timings;
use crate::product::Product;
use crate::table::{figure, times};

/// What one thing costs on each side.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) mlir: f64,
    pub(crate) pdlvm: f64,
}

impl Pair {
    pub(crate) fn ratio(self) -> f64 {
        self.mlir / self.pdlvm
    }

    /// MLIR's figure, ours, and the ratio.
    pub(crate) fn cells(self) -> [String; 3] {
        [figure(self.mlir), figure(self.pdlvm), times(self.ratio())]
    }
}

impl std::iter::Sum for Pair {
    fn sum<I: Iterator<Item = Self>>(pairs: I) -> Self {
        let add = |sum: Self, pair: Self| Self { mlir: sum.mlir + pair.mlir, pdlvm: sum.pdlvm + pair.pdlvm };
        pairs.fold(Self { mlir: 0.0, pdlvm: 0.0 }, add)
    }
}

/// How often each side does its work.
#[derive(Clone, Copy)]
pub(crate) struct Runs {
    /// How often the sides take turns.
    pub(crate) turns: u32,
    /// The runs in one turn. pdlvm makes each in a new process.
    pub(crate) per_turn: u32,
    /// Whether MLIR makes the runs of a turn in one process, which compiles the patterns once.
    pub(crate) share_a_process: bool,
}

impl Runs {
    /// At least `count` runs, in about as many turns as each turn has runs.
    pub(crate) fn in_turns(count: u32, share_a_process: bool) -> Self {
        let turns = count.isqrt();
        Self { turns, per_turn: count.div_ceil(turns), share_a_process }
    }
}

/// Milliseconds for each phase, from runs that gave equal results.
pub(crate) struct Comparison {
    pub(crate) matched_ops: f64,
    pub(crate) matching: Pair,
    pub(crate) apply: Pair,
    pub(crate) text: Pair,
    pub(crate) total: Pair,
    pub(crate) compile: Pair,
    pub(crate) startup: Pair,
}

impl Comparison {
    /// `apply` is the method of [`Product`] that makes our result.
    pub(crate) fn run(
        pdlvm: &Product,
        apply: fn(&Product, &Path) -> Result<Timings>,
        mlir: &Mlir,
        runs: Runs,
        patterns: &Path,
        payload: &Path,
    ) -> Result<Self> {
        let (pdlvm, mut expected) = (&pdlvm.with_runs(runs.per_turn), String::new());
        let (processes, repeats) = if runs.share_a_process { (1, runs.per_turn) } else { (runs.per_turn, 1) };
        let [compiled, matched, applied, theirs] = Timings::in_turns(runs.turns, || {
            let (compiled, matched, applied) =
                (pdlvm.compile(patterns)?, pdlvm.count_matches(payload)?, apply(pdlvm, payload)?);
            let [theirs] = Timings::in_turns(processes, || {
                let timings;
                (timings, expected) = mlir.bench(patterns, payload, repeats)?;
                Ok([timings])
            })?;
            Ok([compiled, matched, applied, theirs])
        })?;
        mlir.expect_equal(&pdlvm.result, &expected)?;
        let (matched_ops, expected) = (matched.get("matched_ops")?, theirs.get("matched_ops")?);
        ensure!(matched_ops == expected, "pdlvm matches {matched_ops} ops, and MLIR {expected}");

        let pair = |their_phases: &[&str], ours: &Timings, our_phases: &[&str]| -> Result<Pair> {
            Ok(Pair { mlir: theirs.sum(their_phases)?, pdlvm: ours.sum(our_phases)? })
        };
        Ok(Self {
            matched_ops,
            matching: pair(&["match_ms"], &matched, &["match_ms"])?,
            apply: pair(&["apply_ms"], &applied, &["apply_ms"])?,
            // MLIR verifies as part of parsing.
            text: pair(&["parse_ms", "print_ms"], &applied, &["parse_ms", "verify_ms", "print_ms"])?,
            total: pair(&["parse_ms", "apply_ms", "print_ms"], &applied, &["wall_ms"])?,
            compile: pair(&["parse_patterns_ms", "compile_ms"], &compiled, &["compile_ms"])?,
            startup: pair(&["parse_patterns_ms", "compile_ms"], &applied, &["load_ms"])?,
        })
    }
}
