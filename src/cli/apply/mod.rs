//! `pdlvm apply`: rewrites inputs, and prints only results that are valid IR.

mod batch;
mod blame;
mod conversion;
mod driver;
mod illegal_type;
mod one_file;
mod trace;
mod watch;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use pdl_vm::Matcher;
use pdlvm_ir::{Module, Op};

use super::failure::{Failure, Outcome};
use super::files::Purpose;
use super::input::{Input, Parts};
use super::output::Output;
use super::panics;
use super::patterns::{PatternOptions, Patterns, names_only_patterns};
use super::print::{Pipeline, Results, leave_to_the_system};
use super::reading::name_of;
use super::session::Session;
use super::timings::Step;
use blame::Verifier;
pub(crate) use blame::verify_result;
pub(crate) use driver::{DriverOptions, driver_failure};
pub(crate) use watch::Watch;
use watch::WatchOptions;

const NO_INPUT_HELP: &str = "name INPUT after the patterns, or write `-` there to read standard input";

/// Rewrite IR with patterns
#[derive(Args)]
#[command(after_help = "\
Examples:
  pdlvm apply std:arith input.mlir -o output.mlir
  pdlvm apply patterns.pdll input.mlir --trace --stats
  pdlvm apply patterns.pdlbc a.mlir b.mlir c.mlir --out-dir rewritten -j 4
  pdlvm apply test-with-patterns-and-ir.mlir --split-input-file")]
pub(super) struct Apply {
    /// The patterns; with no INPUT, a file that holds both patterns and IR
    patterns: PathBuf,
    /// The IR; several inputs need --out-dir
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write each result into DIR, under its input's file name
    #[arg(long, value_name = "DIR", conflicts_with = "output", requires = "inputs")]
    out_dir: Option<PathBuf>,
    /// Rewrite N inputs at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    driver: DriverOptions,
    #[command(flatten)]
    watch: WatchOptions,
    #[command(flatten)]
    pattern_options: PatternOptions,
    #[command(flatten)]
    pipeline: Pipeline,
}

impl Apply {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let outcome = self.rewrite_all(session);
        self.watch.report();
        outcome
    }

    fn rewrite_all(&self, session: &Session) -> Outcome {
        self.driver.check()?;
        let Some(folder) = &self.out_dir else {
            let (patterns, input) = match &self.inputs[..] {
                [] if names_only_patterns(&self.patterns) => {
                    return Err(Failure::usage("there is no INPUT to rewrite", NO_INPUT_HELP));
                }
                [] => (None, &self.patterns),
                [input] => (Some(&*self.patterns), input),
                _ => {
                    let help = "put `-o` before the result's file, or `--with` before more patterns; \
                                for several results, name a folder with `--out-dir DIR`";
                    return Err(Failure::usage("several inputs cannot go to one output", help));
                }
            };
            let output = self.pipeline.claim(session, self.pipeline.output.as_deref(), Purpose::RESULT, Some(input))?;
            let patterns = self.load(session, patterns, self.pipeline.input.split_input_file)?;
            return self.rewrite_file(session, &patterns, input, &output).map(leave_to_the_system);
        };
        let jobs = batch::plan(session, &self.pipeline, &self.inputs, folder)?;
        let patterns = self.load(session, Some(&self.patterns), true)?;
        // Traces from several threads would be shuffled.
        let threads = if self.watch.trace { Some(NonZeroUsize::MIN) } else { self.jobs };
        batch::run(&jobs, folder, threads, |from, to| self.rewrite_file(session, &patterns, from, to).map(drop))
    }

    /// Loads the patterns. Those `for_many` inputs get a trial link, so that a missing native is reported only once.
    fn load(&self, session: &Session, first: Option<&Path>, for_many: bool) -> Outcome<Patterns> {
        let patterns = self.pattern_options.load(session, first)?;
        if for_many {
            self.link(session, &patterns, &mut Module::new(session.context()))?;
        }
        Ok(patterns)
    }

    fn link<'p>(&self, session: &Session, patterns: &'p Patterns, module: &mut Module) -> Outcome<Matcher<'p, Module>> {
        patterns.link(session, module, session.natives())
    }

    /// Returns any IR that is not yet freed.
    fn rewrite_file(&self, session: &Session, given: &Patterns, from: &Path, to: &Output) -> Outcome<Results> {
        let patterns = |input: &Input| match self.inputs.is_empty() {
            true => one_file::own_patterns(session, from, input, given),
            false => Ok(given.clone()),
        };
        let mut has_ir = !self.inputs.is_empty();
        let mut results = self.pipeline.read(session, from, |input| {
            let (patterns, root) = (patterns(input)?, self.prepare(input)?);
            has_ir |= one_file::has_ir(&input.module);
            self.rewrite(session, &patterns, input, root)
        })?;
        if !has_ir && results.parts == Parts::AllSucceeded {
            return Err(Failure::usage(format!("`{}` holds no IR to rewrite", name_of(from)), NO_INPUT_HELP));
        }
        self.pipeline.write(session, &mut results, to, |input| {
            self.verify(session, &patterns(&input.reload(session)?)?, input, Input::verify_via)
        })?;
        Ok(results)
    }

    /// Rewrites the ops in `root` and verifies the result.
    fn rewrite(&self, session: &Session, patterns: &Patterns, input: &mut Input, root: Op) -> Outcome {
        self.driver.conversion.check_cast_ops(input.module.context().dialects())?;
        let mut matcher = self.link(session, patterns, &mut input.module)?;
        let mut watch = self.watch.start(&matcher, input);
        let driven = panics::catch("a native", || {
            let listener = watch.as_mut().map(|watch| watch as _);
            let summary =
                session.timings.time(Step::Apply, || self.driver.run(&mut matcher, &mut input.module, root, listener));
            summary.map(drop).map_err(|error| {
                let failure = driver_failure(&error, patterns, input);
                self.explain_illegal_type(session, patterns, (input, root), &error)
                    .into_iter()
                    .fold(failure, Failure::and)
            })
        });
        self.watch.finish(&matcher, watch);
        driven?;
        self.verify(session, patterns, input, |input, session| input.verify(session))?;
        if let Some(via) = session.via.as_ref().filter(|_| self.driver.erases_dead_ops()) {
            via.warn_of_dead_ops(session, input);
        }
        Ok(())
    }

    fn verify(&self, session: &Session, patterns: &Patterns, input: &mut Input, verifier: Verifier) -> Outcome {
        let invalid = verify_result(session, patterns, &self.driver, input, verifier, |again| self.prepare(again))?;
        invalid.map_or(Ok(()), |invalid| Err(invalid.diagnostic.into()))
    }

    /// Takes any patterns out of the input, and returns the op whose content is to be rewritten.
    fn prepare(&self, input: &mut Input) -> Outcome<Op> {
        if self.inputs.is_empty() { one_file::remove_patterns(input) } else { Ok(input.module.root()) }
    }
}
