//! `pdlvm print`, and the way from an input to its printed result that `apply` shares with it.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use pdlvm_ir::PrintOptions;

use super::failure::{Failure, Outcome};
use super::files::Purpose;
use super::input::{Input, InputOptions, Parts};
use super::output::Output;
use super::session::Session;
use super::split;
use super::timings::Step;
use super::via::{Form, Via};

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
        let output = self.pipeline.claim(session, self.pipeline.output.as_deref(), Purpose::RESULT, None)?;
        let mut results = self.pipeline.read(session, &self.input, |_| Ok(()))?;
        self.pipeline.write(session, &mut results, &output, |_| Ok(()))?;
        leave_to_the_system(results);
        Ok(())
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

/// The parts of one input that are ready to be written.
pub(super) struct Results {
    /// A split file's parts are printed at once, which frees their memory, unless `--via` may yet find fault with them.
    texts: Vec<String>,
    inputs: Vec<Input>,
    pub(super) parts: Parts,
}

impl Pipeline {
    /// The place for a result, which may be that of `own_input`.
    pub(super) fn claim(
        &self,
        session: &Session,
        path: Option<&Path>,
        purpose: Purpose,
        own_input: Option<&Path>,
    ) -> Outcome<Output> {
        let output = Output::ir(session, path, purpose, own_input)?;
        let (message, help) = match output.bytecode_name().map(Path::display) {
            Some(name) if session.via.is_none() => (
                format!("`{name}` is a name for MLIR's bytecode, which only mlir-opt can write"),
                "add `--via mlir-opt`, or give the file the extension `.mlir`",
            ),
            Some(name) if self.input.split_input_file => (
                format!("`{name}` is a name for MLIR's bytecode, which cannot hold the parts of a split file"),
                "give the file the extension `.mlir`",
            ),
            _ => return Ok(output),
        };
        Err(Failure::usage(message, help))
    }

    /// Reads the input at `from`, and lets `change` work on each part.
    pub(super) fn read(
        &self,
        session: &Session,
        from: &Path,
        mut change: impl FnMut(&mut Input) -> Outcome,
    ) -> Outcome<Results> {
        let (mut texts, mut inputs) = (Vec::new(), Vec::new());
        let parts = self.input.each_part(session, from, |mut input| {
            change(&mut input)?;
            match self.input.split_input_file && session.via.is_none() {
                true => texts.push(session.timings.time(Step::Print, || input.module.to_text(&self.options()))),
                false => inputs.push(input),
            }
            Ok(())
        })?;
        Ok(Results { texts, inputs, parts })
    }

    /// Prints `results`. If the `--via` program refuses them, `blame` may fail with a better message for the first part
    /// at fault.
    pub(super) fn write(
        &self,
        session: &Session,
        Results { texts, inputs, .. }: &mut Results,
        to: &Output,
        blame: impl FnOnce(&mut Input) -> Outcome,
    ) -> Outcome {
        session.check_dialects()?;
        session.timings.time(Step::Print, || match (&session.via, &mut inputs[..]) {
            (_, []) => to.write(|out| out.write_all(split::join(texts).as_bytes())),
            (None, [input, ..]) => to.write(|out| input.module.print(&self.options(), out)),
            (Some(via), inputs) => {
                let is_bytecode = to.bytecode_name().is_some();
                let form = Form { is_generic: self.generic, has_locations: self.locations, is_bytecode };
                texts.extend(inputs.iter_mut().map(|input| Via::text_for(&mut input.module, form)));
                let printed = via.print(texts, form).or_else(|failure| {
                    let lasts = Vec::from_iter(0..texts.len() - 1);
                    blame(&mut inputs[lasts.partition_point(|&last| via.print(&texts[..=last], form).is_ok())])?;
                    Err(failure)
                })?;
                let bytes = via.finish(session, texts, printed, form)?;
                to.write(|out| out.write_all(&bytes))
            }
        })
    }

    fn options(&self) -> PrintOptions {
        PrintOptions::default().generic(self.generic).locations(self.locations)
    }
}
