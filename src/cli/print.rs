//! `pdlvm print`, and the way from an input to its printed result that `apply` shares with it.

use std::ffi::OsStr;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use pdlvm_ir::PrintOptions;

use super::failure::Outcome;
use super::input::{Input, InputOptions, SEPARATOR};
use super::output;
use super::session::Session;
use super::timings::Step;

/// Parse, verify and print IR
#[derive(Args)]
#[command(after_help = "Example:\n  pdlvm print input.mlir --generic")]
pub(super) struct Print {
    /// The IR
    input: PathBuf,
    #[command(flatten)]
    pipeline: Pipeline,
}

impl Print {
    pub(super) fn run(self, session: &Session) -> Outcome {
        self.pipeline.run(session, &self.input, self.pipeline.output.as_deref(), |_| Ok(())).map(leave_to_the_system)
    }
}

/// Freeing large IR takes time, and the process is about to end.
pub(super) fn leave_to_the_system<T>(memory: T) {
    let _ = ManuallyDrop::new(memory);
}

/// How IR is read, and how and where it is printed.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Pipeline {
    /// Write the result to FILE, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Print every op in generic form
    #[arg(long, alias = "mlir-print-op-generic")]
    generic: bool,
    /// Print each op's location
    #[arg(long, alias = "mlir-print-debuginfo")]
    locations: bool,
    #[command(flatten)]
    pub(super) input: InputOptions,
}

impl Pipeline {
    /// Reads the input at `from`, lets `change` work on each part, and if all went well prints them to `to`.
    ///
    /// It returns any IR that is not yet freed.
    pub(super) fn run(
        &self,
        session: &Session,
        from: &Path,
        to: Option<&Path>,
        mut change: impl FnMut(&mut Input) -> Outcome,
    ) -> Outcome<Option<Input>> {
        let options =
            PrintOptions::default().generic(self.generic || self.input.via.is_some()).locations(self.locations);
        let can_stream = !self.input.split_input_file && self.input.via.is_none();
        let (mut only, mut parts) = (None, Vec::new());
        self.input.each_part(session, from, |mut input| {
            change(&mut input)?;
            match can_stream {
                true => only = Some(input),
                false => parts.push(session.timings.time(Step::Print, || input.module.to_text(&options))),
            }
            Ok(())
        })?;
        session.timings.time(Step::Print, || match &only {
            Some(input) => output::write(to, |out| input.module.print(&options, out)),
            None => {
                let text = self.reprint(parts.join(&format!("{SEPARATOR}\n")))?;
                output::write(to, |out| out.write_all(&text))
            }
        })?;
        Ok(only)
    }

    /// `text` as the `--via` program prints it, if there is one.
    fn reprint(&self, text: String) -> Outcome<Vec<u8>> {
        let Some(program) = &self.input.via else { return Ok(text.into()) };
        let flags = [(self.generic, "--mlir-print-op-generic"), (self.locations, "--mlir-print-debuginfo")];
        let flags: Vec<&OsStr> = flags.iter().filter(|flag| flag.0).map(|flag| flag.1.as_ref()).collect();
        self.input.run_via(program, &flags, text.as_bytes(), "to read the result")
    }
}
