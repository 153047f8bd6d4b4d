//! `pdlvm bench`: how long a pattern set takes, and where the work goes.

mod generate;
mod measure;
mod page;
mod report;
mod samples;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::apply::DriverOptions;
use super::failure::Outcome;
use super::files::Purpose;
use super::input::{Input, InputOptions};
use super::output::Output;
use super::panics;
use super::patterns::PatternOptions;
use super::reading::is_standard_stream;
use super::session::Session;
use measure::{Step, Subject, Workload};
use page::Page;
use report::Report;

/// Without `--runs`, each step is repeated for this long, within these bounds.
const TIME_PER_STEP: Duration = Duration::from_millis(500);
const RUNS: RangeInclusive<usize> = 10..=200;

/// Time a pattern set, and show what each pattern and native costs
#[derive(Args)]
#[command(after_help = "\
Examples:
  pdlvm bench patterns.pdll input.mlir
  pdlvm bench new.mlir --baseline old.mlir
  pdlvm bench patterns.pdll input.mlir --report today.html --earlier yesterday.html")]
pub(super) struct Bench {
    /// The patterns
    patterns: PathBuf,
    /// The IR; with none, it is generated from the patterns
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Compare with another set on the same input
    #[arg(long, value_name = "PATTERNS")]
    baseline: Option<PathBuf>,
    /// Time each step N times [default: as many as fit in half a second, from 10 to 200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Generate about N ops
    #[arg(long, value_name = "N", default_value_t = 20_000, conflicts_with = "inputs")]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000_000))]
    ops: u32,
    /// Write the generated input to FILE
    #[arg(long, value_name = "FILE", conflicts_with = "inputs")]
    save_input: Option<PathBuf>,
    /// List the N costliest patterns and natives
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Print one JSON object, with every pattern and native
    #[arg(long)]
    json: bool,
    /// Also write one HTML page, with a chart and the nearest misses of the patterns that never fired
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Have the page compare with an earlier run, from its page or its JSON
    #[arg(long, value_name = "FILE", requires = "report")]
    earlier: Option<PathBuf>,
    #[command(flatten)]
    driver: DriverOptions,
    #[command(flatten)]
    pattern_options: PatternOptions,
    #[command(flatten)]
    input_options: InputOptions,
}

impl Bench {
    pub(super) fn run(self, session: &Session) -> Outcome {
        self.driver.check()?;
        let output = Output::result(session, None)?;
        let earlier = self.earlier.as_ref().map(|path| page::read_run(session, path)).transpose()?;
        let purpose = Purpose { content: "the report", option: "--report" };
        let page = self.report.as_ref().map(|path| Output::ir(session, Some(path), purpose, self.earlier.as_deref()));
        let page = page.transpose()?;
        let paths = [&self.patterns].into_iter().chain(&self.baseline);
        let subjects = paths.map(|path| Subject::load(session, &self.pattern_options, path));
        let mut subjects = subjects.collect::<Outcome<Vec<_>>>()?;
        panics::catch("a native", || {
            let mut workload =
                Workload { session, driver: &self.driver, pattern_options: &self.pattern_options, inputs: Vec::new() };
            workload.inputs = self.inputs(&workload, &subjects)?;
            let counts = subjects.iter().map(|subject| subject.count(&mut workload)).collect::<Outcome<Vec<_>>>()?;
            let mut runs = [0; Step::ALL.len()];
            for step in Step::ALL {
                runs[step as usize] = self.repeat(step, &mut subjects, &mut workload)?;
            }
            let tallies = if page.is_some() { subjects[0].tallies(&mut workload)? } else { Vec::new() };
            let mut inputs: Vec<&str> = workload.inputs.iter().map(|input| input.source.name()).collect();
            inputs.dedup();
            let ops = workload.inputs.iter().map(|input| input.module.walk(input.module.root()).count() - 1).sum();
            let report = Report {
                ours: (&subjects[0], &counts[0]),
                baseline: subjects.get(1).zip(counts.get(1)),
                inputs,
                ops,
                runs,
            };
            if let Some(page) = page {
                let run = report.to_json();
                page.write(|out| Page { run: &run, tallies: &tallies, earlier: earlier.as_ref() }.write(out))?;
                if self.report.as_deref().is_some_and(is_standard_stream) {
                    return Ok(());
                }
            }
            output.write(
                |out| {
                    if self.json { writeln!(out, "{:#}", report.to_json()) } else { report.write(self.top, out) }
                },
            )
        })
    }

    fn inputs(&self, workload: &Workload<'_>, subjects: &[Subject]) -> Outcome<Vec<Input>> {
        let session = workload.session;
        if self.inputs.is_empty() {
            let purpose = Purpose { content: "the generated input", option: "--save-input" };
            let saved = self.save_input.as_ref().map(|path| Output::text(session, Some(path), purpose)).transpose()?;
            let input = generate::input(workload, subjects, self.ops as usize)?;
            if let Some(saved) = saved {
                saved.write(|out| out.write_all(input.source.text().as_bytes()))?;
            }
            return Ok(vec![input]);
        }
        let mut inputs = Vec::new();
        for path in &self.inputs {
            self.input_options.each_part(session, path, |input| {
                inputs.push(input);
                Ok(())
            })?;
        }
        Ok(inputs)
    }

    /// Times `step` of each set, and returns how often.
    fn repeat(&self, step: Step, subjects: &mut [Subject], workload: &mut Workload<'_>) -> Outcome<usize> {
        let bounds = self.runs.map_or(RUNS, |runs| runs as usize..=runs as usize);
        let progress =
            ProgressBar::new(*bounds.start() as u64).with_message(step.name()).with_finish(ProgressFinish::AndClear);
        if let Ok(style) = ProgressStyle::with_template("{msg:8} {wide_bar} {pos}/{len}") {
            progress.set_style(style);
        }
        let (start, mut runs) = (Instant::now(), 0);
        while runs < *bounds.start() || (runs < *bounds.end() && start.elapsed() < TIME_PER_STEP) {
            progress.set_position(runs.min(*bounds.start()) as u64);
            // The sets take turns to go first, so that a machine that drifts slows both alike.
            for turn in 0..subjects.len() {
                subjects[(runs + turn) % subjects.len()].time(step, workload)?;
            }
            runs += 1;
        }
        Ok(runs)
    }
}
