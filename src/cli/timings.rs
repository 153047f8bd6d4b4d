//! The figures behind `--timings`. A step that runs more than once, as for several inputs, gets the sum.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::failure::Outcome;
use super::output::Output;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    Compile,
    Load,
    Parse,
    Verify,
    Match,
    Apply,
    Print,
}

impl Step {
    fn field(self) -> &'static str {
        match self {
            Self::Compile => "compile_ms",
            Self::Load => "load_ms",
            Self::Parse => "parse_ms",
            Self::Verify => "verify_ms",
            Self::Match => "match_ms",
            Self::Apply => "apply_ms",
            Self::Print => "print_ms",
        }
    }
}

#[derive(Default)]
struct Figures {
    steps: BTreeMap<Step, Duration>,
    matched_ops: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Timings(Mutex<Figures>);

impl Timings {
    fn figures(&self) -> MutexGuard<'_, Figures> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does `work`, and counts its wall time towards `step`.
    pub(crate) fn time<T>(&self, step: Step, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(step, start.elapsed());
        result
    }

    pub(crate) fn add(&self, step: Step, time: Duration) {
        *self.figures().steps.entry(step).or_default() += time;
    }

    pub(super) fn set_matched_ops(&self, count: usize) {
        self.figures().matched_ops = Some(count);
    }

    pub(super) fn write(&self, output: &Output) -> Outcome {
        let figures = self.figures();
        let times = figures.steps.iter().map(|(step, time)| (step.field(), (time.as_nanos() as f64 / 1e6).into()));
        let counts = figures.matched_ops.map(|count| ("matched_ops", count.into()));
        let object: serde_json::Value = times.chain::<Option<(_, serde_json::Value)>>(counts).collect();
        output.write(|out| writeln!(out, "{object}"))
    }
}
