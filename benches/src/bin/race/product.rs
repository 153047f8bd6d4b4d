//! Builds pdlvm's command line and times it, in a new process for each run.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use pdlvm_benches::workloads::Shape;

use crate::process::{Timings, output, output_with_code, peak_megabytes};

/// Builds the command line, and returns its path.
pub(crate) fn build(debug: bool) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--bin", "pdlvm", "--message-format", "json-render-diagnostics"]);
    cargo.args((!debug).then_some("--release")).current_dir(crate::workspace()).stderr(Stdio::inherit());
    let messages = output(&mut cargo)?;
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    messages.find_map(|message| message["executable"].as_str().map(PathBuf::from)).context("cargo built no pdlvm")
}

/// The command line. It keeps the bytecode that it compiled last, and the result that it printed last.
#[derive(Clone)]
pub(crate) struct Product {
    executable: PathBuf,
    runs: u32,
    dialect_flags: Vec<OsString>,
    apply_flags: &'static [&'static str],
    /// The exit code that `apply` must give.
    apply_code: i32,
    timings: PathBuf,
    pub(crate) bytecode: PathBuf,
    pub(crate) result: PathBuf,
}

impl Product {
    pub(crate) fn new(executable: PathBuf, runs: u32, scratch: &Path) -> Self {
        let [timings, bytecode, result] =
            ["pdlvm.json", "patterns.pdlbc", "result.mlir"].map(|name| scratch.join(name));
        Self { executable, runs, dialect_flags: Vec::new(), apply_flags: &[], apply_code: 0, timings, bytecode, result }
    }

    /// The same command line, which makes one run at a time and keeps its files in `scratch`.
    pub(crate) fn running_once(&self, scratch: &Path) -> Self {
        Self::new(self.executable.clone(), 1, scratch)
    }

    pub(crate) fn with_runs(&self, runs: u32) -> Self {
        Self { runs, ..self.clone() }
    }

    pub(crate) fn with_dialects(&self, files: &[PathBuf]) -> Self {
        let dialect_flags = files.iter().flat_map(|file| ["--dialect".into(), file.into()]).collect();
        Self { dialect_flags, ..self.clone() }
    }

    /// The same command line, which runs `apply` as `shape` needs.
    pub(crate) fn for_shape(&self, shape: &Shape) -> Self {
        Self { apply_flags: shape.flags, apply_code: shape.fails.into(), ..self.clone() }
    }

    pub(crate) fn print(&self, program: &Path) -> Result<Timings> {
        self.time(self.command("print").arg(program), 0).map(|run| run.0)
    }

    pub(crate) fn compile(&self, patterns: &Path) -> Result<Timings> {
        self.time(self.command("compile").arg(patterns).arg("-o").arg(&self.bytecode), 0).map(|run| run.0)
    }

    pub(crate) fn count_matches(&self, payload: &Path) -> Result<Timings> {
        self.time(self.command("match").arg(&self.bytecode).arg(payload).arg("--count"), 0).map(|run| run.0)
    }

    pub(crate) fn apply(&self, payload: &Path) -> Result<Timings> {
        self.time(self.apply_command(payload).arg("-o").arg(&self.result), self.apply_code).map(|run| run.0)
    }

    /// Like [`Self::apply`], but the process prints its result into a pipe.
    pub(crate) fn apply_to_pipe(&self, payload: &Path) -> Result<Timings> {
        let (timings, printed) = self.time(&mut self.apply_command(payload), self.apply_code)?;
        fs::write(&self.result, printed)?;
        Ok(timings)
    }

    /// Applies `std:arith` with `--cse`, in place of the last bytecode.
    pub(crate) fn canonicalize(&self, payload: &Path) -> Result<Timings> {
        let mut command = self.command("apply");
        command.arg("std:arith").arg(payload).args(["--cse", "--generic", "-o"]).arg(&self.result);
        self.time(&mut command, 0).map(|run| run.0)
    }

    pub(crate) fn apply_megabytes(&self, payload: &Path) -> Result<f64> {
        peak_megabytes(self.apply_command(payload).arg("-o").arg(&self.result), self.apply_code)
    }

    pub(crate) fn command(&self, name: &str) -> Command {
        let mut command = Command::new(&self.executable);
        command.arg(name).args(&self.dialect_flags);
        command
    }

    fn apply_command(&self, payload: &Path) -> Command {
        let mut command = self.command("apply");
        command.arg(&self.bytecode).arg(payload).arg("--generic").args(self.apply_flags);
        command
    }

    /// The figures that the process gives, with `wall_ms` for the whole of it, and what it prints.
    fn time(&self, command: &mut Command, code: i32) -> Result<(Timings, String)> {
        command.arg("--timings").arg(&self.timings);
        let (mut best, mut printed) = (Timings::default(), String::new());
        for _ in 0..self.runs {
            let start = Instant::now();
            printed = output_with_code(command, code)?;
            best.add("wall_ms", start.elapsed().as_secs_f64() * 1e3);
            if code == 0 {
                best.merge(Timings::read(&self.timings)?);
                // Replacing a file costs more than making one, and the next run should not pay for that.
                fs::remove_file(&self.timings)?;
            }
        }
        Ok((best, printed))
    }
}
