//! The figures as tables, or as JSON.

use std::cmp::Reverse;
use std::io::{self, Write};

use pdl_vm::counted;
use serde_json::{Value, json};

use super::measure::{Counts, Step, Subject};
use super::samples::{FEWEST_TO_COMPARE, Samples};
use crate::cli::matches::pattern_json;

/// A set, and what was counted of it.
pub(super) type Measured<'a> = (&'a Subject, &'a Counts);

pub(super) struct Report<'a> {
    pub(super) ours: Measured<'a>,
    pub(super) baseline: Option<Measured<'a>>,
    pub(super) inputs: Vec<&'a str>,
    pub(super) ops: usize,
    /// By step.
    pub(super) runs: [usize; Step::ALL.len()],
}

fn rewrites(counts: &Counts) -> u64 {
    counts.patterns.iter().map(|row| row.firings).sum()
}

/// Three digits and a unit.
pub(super) fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "us")];
    let (scale, unit) = units.into_iter().find(|unit| seconds >= unit.0 * 0.9995).unwrap_or((1e-9, "ns"));
    let number = seconds / scale;
    let decimals = usize::from(number < 99.95) + usize::from(number < 9.995);
    format!("{number:.decimals$} {unit}")
}

impl Report<'_> {
    fn per_op(&self, seconds: f64) -> f64 {
        seconds / self.ops.max(1) as f64
    }

    /// Writes the tables, with the `top` costliest patterns and natives.
    pub(super) fn write(&self, top: usize, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "input: {}, {}", self.inputs.join(", "), counted(self.ops, "op"))?;
        for (role, (subject, counts)) in
            [("patterns", self.ours)].into_iter().chain(self.baseline.map(|it| ("baseline", it)))
        {
            let (patterns, bytes) = (counted(counts.patterns.len(), "pattern"), subject.bytecode_size());
            writeln!(out, "{role}: {}, {patterns}, {bytes} bytes of bytecode", subject.name)?;
            let (matched, rewrites) =
                (counted(counts.matched_ops, "op"), counted(rewrites(counts) as usize, "rewrite"));
            writeln!(
                out,
                "  {matched} matched; {rewrites} in {}",
                counted(counts.instructions as usize, "instruction")
            )?;
        }
        self.write_times(out)?;

        let mut patterns: Vec<_> = self.ours.1.patterns.iter().collect();
        patterns.sort_by(|a, b| b.cost.instructions.total_cmp(&a.cost.instructions));
        writeln!(out, "\n{:>10} {:>10} {:>13}  pattern", "attempts", "firings", "instructions")?;
        for row in patterns.iter().take(top) {
            writeln!(
                out,
                "{:10} {:10} {:13.0}  {}",
                row.cost.attempts,
                row.firings,
                row.cost.instructions.round(),
                row.label
            )?;
        }
        write_rest(patterns.len(), top, out)?;

        let mut natives: Vec<_> = self.ours.1.natives.iter().collect();
        natives.sort_by_key(|native| Reverse(native.1.time));
        if !natives.is_empty() {
            writeln!(out, "\n{:>10} {:>10} {:>13}  native", "calls", "time", "per call")?;
        }
        for (name, row) in natives.iter().take(top) {
            let seconds = row.time.as_secs_f64();
            let each = duration(seconds / row.calls.max(1) as f64);
            writeln!(out, "{:10} {:>10} {each:>13}  {}", row.calls, duration(seconds), name.escape_debug())?;
        }
        write_rest(natives.len(), top, out)
    }

    fn write_times(&self, out: &mut dyn Write) -> io::Result<()> {
        let comparison = if self.baseline.is_some() { "   baseline   spread   change" } else { "" };
        writeln!(out, "\nstep     runs     median   spread     per op{comparison}")?;
        for step in Step::ALL {
            let Some(ours) = self.ours.0.samples(step) else { continue };
            let figures = |samples: &Samples| {
                format!("{:>10} {:>8}", duration(samples.median()), format!("±{:.1}%", 100.0 * samples.spread()))
            };
            let per_op = if step.is_per_op() { duration(self.per_op(ours.median())) } else { String::new() };
            let mut line = format!("{:8}{:5} {} {per_op:>10}", step.name(), self.runs[step as usize], figures(&ours));
            if let Some(theirs) = self.baseline.and_then(|baseline| baseline.0.samples(step)) {
                let (change, verdict) = ours.against(&theirs);
                line += &format!(" {} {:>+7.1}%  {}", figures(&theirs), 100.0 * change, verdict.word());
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        if self.baseline.is_some() && self.runs[Step::Apply as usize] < FEWEST_TO_COMPARE {
            writeln!(out, "it takes {FEWEST_TO_COMPARE} runs to tell a difference from noise")?;
        }
        Ok(())
    }

    pub(super) fn to_json(&self) -> Value {
        let mut report = self.set_json(self.ours);
        report["inputs"] = json!(self.inputs);
        report["ops"] = self.ops.into();
        if let Some(baseline) = self.baseline {
            let compare = |step: Step| {
                let (change, verdict) = self.ours.0.samples(step)?.against(&baseline.0.samples(step)?);
                Some((step.name(), json!({ "change": change, "verdict": verdict.word() })))
            };
            report["baseline"] = self.set_json(baseline);
            report["comparison"] = Step::ALL.into_iter().filter_map(compare).collect();
        }
        report
    }

    fn set_json(&self, (subject, counts): Measured<'_>) -> Value {
        let step = |step: Step| {
            let samples = subject.samples(step)?;
            let figures = json!({
                "runs": self.runs[step as usize],
                "median_ms": 1e3 * samples.median(),
                "min_ms": 1e3 * samples.quantile(0.0),
                "max_ms": 1e3 * samples.quantile(1.0),
                "spread": samples.spread(),
                "per_op_ns": step.is_per_op().then(|| 1e9 * self.per_op(samples.median())),
            });
            Some((step.name(), figures))
        };
        let patterns = counts.patterns.iter().map(|row| {
            json!({
                "pattern": pattern_json(&row.label),
                "attempts": row.cost.attempts,
                "firings": row.firings,
                "instructions": row.cost.instructions.round() as u64,
            })
        });
        let natives = counts.natives.iter();
        let natives = natives
            .map(|(name, row)| json!({ "name": name, "calls": row.calls, "time_ms": 1e3 * row.time.as_secs_f64() }));
        json!({
            "set": subject.name,
            "bytecode_bytes": subject.bytecode_size(),
            "matched_ops": counts.matched_ops,
            "rewrites": rewrites(counts),
            "instructions": counts.instructions,
            "steps": Step::ALL.into_iter().filter_map(step).collect::<Value>(),
            "patterns": patterns.collect::<Value>(),
            "natives": natives.collect::<Value>(),
        })
    }
}

fn write_rest(rows: usize, top: usize, out: &mut dyn Write) -> io::Result<()> {
    if rows > top { writeln!(out, "and {} more, which --top N or --json shows", rows - top) } else { Ok(()) }
}
