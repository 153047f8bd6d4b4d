//! Runs other programs, and reads what they say of their time and memory.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};

/// Runs `command` to its end, and returns its standard output.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    output_with_code(command, 0)
}

/// Like [`output`], for a command that must exit with `code`.
pub(crate) fn output_with_code(command: &mut Command, code: i32) -> Result<String> {
    let done = command.output().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    if done.status.code() != Some(code) {
        let complaint = String::from_utf8_lossy(&done.stderr);
        bail!("{command:?} ended with {}\n{}", done.status, complaint.lines().take(20).collect::<Vec<_>>().join("\n"));
    }
    Ok(String::from_utf8(done.stdout)?)
}

/// The least time that `command` takes in so many `runs`, from its start to its end.
pub(crate) fn wall_ms(command: &mut Command, runs: u32) -> Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        output(command).map(|_| best.min(start.elapsed().as_secs_f64() * 1e3))
    })
}

/// A command that gets ten minutes and 12 GiB. MLIR would take all memory on patterns that never settle.
pub(crate) fn limited(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("sh");
    // `ulimit` fails only where a lower limit is already in force.
    let script = r#"ulimit -v 12582912 2>/dev/null; exec timeout --foreground 600 "$@""#;
    command.args(["-c", script, "sh"]).arg(program);
    command
}

/// Runs `command`, which must exit with `code`, and returns its peak resident memory in MB.
///
/// GNU `time` stands in between because Linux would count this process's own peak towards a direct child's.
pub(crate) fn peak_megabytes(command: &Command, code: i32) -> Result<f64> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = limited("time");
    timed.args(["-q", "-f", "%M", "-o"]).arg(report.path()).arg(command.get_program()).args(command.get_args());
    output_with_code(&mut timed, code).context("cannot measure memory, which needs GNU time")?;
    Ok(fs::read_to_string(report.path())?.trim().parse::<f64>()? * 1024.0 / 1e6)
}

/// The figures of `--timings`, each the least of all runs.
#[derive(Default)]
pub(crate) struct Timings(HashMap<String, f64>);

impl Timings {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let figures: HashMap<String, serde_json::Value> = serde_json::from_slice(&fs::read(path)?)?;
        Ok(Self(figures.into_iter().filter_map(|(key, value)| Some((key, value.as_f64()?))).collect()))
    }

    /// The best figures of each of several contenders, which take `turns`. A busy spell of the machine then hits them all.
    pub(crate) fn in_turns<const N: usize>(
        turns: u32,
        mut turn: impl FnMut() -> Result<[Self; N]>,
    ) -> Result<[Self; N]> {
        let mut best = turn()?;
        for _ in 1..turns {
            best.iter_mut().zip(turn()?).for_each(|(best, latest)| best.merge(latest));
        }
        Ok(best)
    }

    pub(crate) fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, figure)| self.add(&key, figure));
    }

    pub(crate) fn add(&mut self, key: &str, figure: f64) {
        self.0.entry(key.to_owned()).and_modify(|best| *best = best.min(figure)).or_insert(figure);
    }

    pub(crate) fn sum(&self, keys: &[&str]) -> Result<f64> {
        keys.iter().map(|key| self.get(key)).sum()
    }

    pub(crate) fn get(&self, key: &str) -> Result<f64> {
        self.0.get(key).copied().with_context(|| format!("the timings have no `{key}`"))
    }
}
