//! Builds and runs `mlir-ref`, the small C++ program in `reference/` that puts MLIR's own engine behind a command line.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::process::{Timings, limited, output, peak_megabytes};

/// Stands in for a pattern file, to select the peephole rules written in C++.
pub(crate) const CPP_PEEPHOLES: &str = "cpp:peephole";

const MISSING: &str = "MLIR 22 was not found. On Debian or Ubuntu, install it with

    apt-get install --no-install-recommends g++ make time mlir-22-tools libmlir-22-dev llvm-22-dev

Elsewhere, set LLVM_CONFIG to its llvm-config. The sections `limit` and `growth` run without MLIR.";

pub(crate) fn llvm_config(question: &str) -> Result<String> {
    let program = env::var_os("LLVM_CONFIG").unwrap_or_else(|| "llvm-config-22".into());
    Ok(output(Command::new(program).arg(question)).context(MISSING)?.trim().to_owned())
}

pub(crate) struct Mlir {
    executable: PathBuf,
}

impl Mlir {
    /// Builds the reference under `target/`, unless that is up to date.
    pub(crate) fn build() -> Result<Self> {
        let include = PathBuf::from(llvm_config("--includedir")?);
        ensure!(include.join("mlir/IR/PatternMatch.h").exists(), MISSING);
        let folder = crate::workspace().join("target/mlir-ref").join(llvm_config("--version")?);
        fs::create_dir_all(&folder)?;
        // With the sources beside the objects, `make` sees no path of ours, which might hold a space.
        for source in fs::read_dir(crate::workspace().join("benches/reference"))? {
            let source = source?;
            let (text, copy) = (fs::read(source.path())?, folder.join(source.file_name()));
            if !fs::read(&copy).is_ok_and(|old| old == text) {
                fs::write(copy, text)?;
            }
        }
        let executable = folder.join("mlir-ref");
        if !executable.exists() {
            eprintln!("building the MLIR reference, which takes about a minute");
        }
        let mut make = Command::new("make");
        make.args(["-s", "-j2"]).arg(format!("LLVM={}", llvm_config("--prefix")?)).current_dir(folder);
        output(&mut make).context("cannot build the MLIR reference")?;
        Ok(Self { executable })
    }

    /// One of MLIR's own programs.
    pub(crate) fn tool(&self, name: &str) -> Result<Command> {
        Ok(Command::new(Path::new(&llvm_config("--bindir")?).join(name)))
    }

    /// `mlir-opt` on one thread, which takes ops of any dialect and prints in generic form.
    pub(crate) fn opt(&self) -> Result<Command> {
        let mut command = limited(self.tool("mlir-opt")?.get_program());
        command.args(["--allow-unregistered-dialect", "--mlir-disable-threading", "--mlir-print-op-generic"]);
        Ok(command)
    }

    /// Times each phase in a new process, and gives the result too. Of several `repeats`, all but the first are warm.
    pub(crate) fn bench(&self, patterns: &Path, payload: &Path, repeats: u32) -> Result<(Timings, String)> {
        self.timed("bench", patterns, payload, repeats)
    }

    /// Times applying alone, as a pass does it. In [`Self::bench`], matching has already made the fused locations by then.
    pub(crate) fn apply(&self, patterns: &Path, payload: &Path) -> Result<(Timings, String)> {
        self.timed("apply", patterns, payload, 1)
    }

    fn timed(&self, job: &str, patterns: &Path, payload: &Path, repeats: u32) -> Result<(Timings, String)> {
        let report = tempfile::NamedTempFile::new()?;
        let mut command = limited(&self.executable);
        command.arg(job).args([patterns, payload]).args(["--runs", &repeats.to_string(), "--timings"]);
        let result = output(command.arg(report.path()))?;
        Ok((Timings::read(report.path())?, result))
    }

    pub(crate) fn apply_megabytes(&self, patterns: &Path, payload: &Path) -> Result<f64> {
        peak_megabytes(Command::new(&self.executable).arg("apply").args([patterns, payload]), 0)
    }

    /// Fails unless the file `ours` holds the IR that is `expected`.
    pub(crate) fn expect_equal(&self, ours: &Path, expected: &str) -> Result<()> {
        if fs::read_to_string(ours)?.trim_end() == expected.trim_end() {
            return Ok(());
        }
        // Names of values and aliases don't count, so MLIR spells our result too.
        let respelled = output(limited(&self.executable).arg("print").arg(ours)).context("MLIR rejects our result")?;
        match first_difference(&respelled, expected) {
            Some((line, got, want)) => bail!("the results differ in line {line}:\n  pdlvm: {got}\n  MLIR:  {want}"),
            None => Ok(()),
        }
    }
}

fn first_difference<'t>(left: &'t str, right: &'t str) -> Option<(usize, &'t str, &'t str)> {
    let lines = |text: &'t str| text.lines().chain(["(the end)"]);
    let mut pairs = lines(left).zip(lines(right)).zip(1..);
    pairs.find(|((left, right), _)| left != right).map(|((left, right), line)| (line, left, right))
}

#[cfg(test)]
mod tests {
    use super::first_difference;

    #[test]
    fn a_changed_or_missing_line_is_a_difference() {
        assert_eq!(first_difference("a\nb\n", "a\nb\n"), None);
        assert_eq!(first_difference("a\nb\n", "a\nc\n"), Some((2, "b", "c")));
        assert_eq!(first_difference("a\n", "a\nb\n"), Some((2, "(the end)", "b")));
    }
}
