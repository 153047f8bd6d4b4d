//! `pdlvm apply`: rewrites inputs, and prints only results that are valid IR.

mod batch;
mod blame;
mod conversion;
mod driver;
mod one_file;
mod trace;
mod watch;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use pdl_vm::Matcher;
use pdlvm_ir::{Module, Op};

use super::failure::{Failure, Outcome};
use super::input::Input;
use super::panics;
use super::patterns::{PatternOptions, Patterns, names_only_patterns};
use super::print::{Pipeline, leave_to_the_system};
use super::session::Session;
use super::timings::Step;
pub(crate) use blame::verify_result;
pub(crate) use driver::{DriverOptions, driver_failure};
pub(crate) use watch::Watch;
use watch::WatchOptions;

/// Rewrite IR with patterns
#[derive(Args)]
#[command(after_help = "\
Examples:
  pdlvm apply std:arith input.mlir -o output.mlir
  pdlvm apply patterns.mlir input.mlir --trace --stats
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
                    let help = "name it after the patterns, or give `-` to read standard input";
                    return Err(Failure::usage("there is no INPUT to rewrite", help));
                }
                [] => (None, &self.patterns),
                [input] => (Some(&*self.patterns), input),
                _ => {
                    let help = "put `-o` before the result's file, or `--with` before more patterns; \
                                for several results, name a folder with `--out-dir DIR`";
                    return Err(Failure::usage("several inputs cannot go to one output", help));
                }
            };
            let output = self.pipeline.output.as_deref();
            self.protect(output, "name another file after `-o`")?;
            let patterns = self.load(session, patterns, self.pipeline.input.split_input_file)?;
            return self.rewrite_file(session, &patterns, input, output).map(leave_to_the_system);
        };
        let jobs = batch::plan(&self.inputs, folder)?;
        self.protect(jobs.iter().map(|job| &*job.to), "name another folder after `--out-dir`")?;
        let patterns = self.load(session, Some(&self.patterns), true)?;
        // Traces from several threads would be shuffled.
        let threads = if self.watch.trace { Some(NonZeroUsize::MIN) } else { self.jobs };
        batch::run(&jobs, folder, threads, |from, to| self.rewrite_file(session, &patterns, from, Some(to)).map(drop))
    }

    /// Refuses to overwrite patterns. An input may be rewritten in place, even one that holds its own patterns.
    fn protect<'a>(&self, outputs: impl IntoIterator<Item = &'a Path>, help: &str) -> Outcome {
        let first = if self.inputs.is_empty() { &[] } else { std::slice::from_ref(&self.patterns) };
        self.pattern_options.protect(first, outputs, help)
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

    fn rewrite_file(
        &self,
        session: &Session,
        patterns: &Patterns,
        from: &Path,
        to: Option<&Path>,
    ) -> Outcome<Option<Input>> {
        self.pipeline.run(session, from, to, |input| {
            if self.inputs.is_empty() {
                self.rewrite(session, &one_file::own_patterns(session, input, patterns)?, input)
            } else {
                self.rewrite(session, patterns, input)
            }
        })
    }

    /// Rewrites one module and verifies the result.
    fn rewrite(&self, session: &Session, patterns: &Patterns, input: &mut Input) -> Outcome {
        let root = self.prepare(input)?;
        let mut matcher = self.link(session, patterns, &mut input.module)?;
        let mut watch = self.watch.start(&matcher, input);
        let driven = panics::catch("a native", || {
            let listener = watch.as_mut().map(|watch| watch as _);
            let summary =
                session.timings.time(Step::Apply, || self.driver.run(&mut matcher, &mut input.module, root, listener));
            summary.map(drop).map_err(|error| driver_failure(&error, patterns, input))
        });
        self.watch.finish(&matcher, watch);
        driven?;
        let invalid = verify_result(session, patterns, &self.driver, input, |again| self.prepare(again))?;
        invalid.map_or(Ok(()), |invalid| Err(invalid.diagnostic.into()))
    }

    /// Takes any patterns out of the input, and returns the op whose content is to be rewritten.
    fn prepare(&self, input: &mut Input) -> Outcome<Op> {
        if self.inputs.is_empty() { one_file::remove_patterns(input) } else { Ok(input.module.root()) }
    }
}
