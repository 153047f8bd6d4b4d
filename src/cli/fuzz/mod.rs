//! `pdlvm fuzz`: applies patterns to IR made from their own shapes, and reports each fault once, with a small input.

mod repeat;
mod shrink;
mod trial;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use pdl_vm::counted;
use pdlvm_compiler::{Diagnostic, Source};

use super::apply::DriverOptions;
use super::failure::{Exit, Failure, Outcome};
use super::files::Purpose;
use super::output::{Output, create_folder};
use super::patterns::{PatternOptions, Patterns};
use super::prove::{MeaningOptions, seconds};
use super::reading::name_of;
use super::session::Session;
use crate::fuzz::{Generator, Unstructured};
use trial::{Fault, Trials};

/// An input has a few dozen ops, so patterns that go on past this are taken to loop.
const MAX_REWRITES: u64 = 10_000;
const MAX_FINDINGS: usize = 20;
const MAX_NOTES: usize = 20;

/// Look for inputs on which patterns fail, leave invalid IR, change a result or never settle
#[derive(Args)]
#[command(
    mut_arg("max_rewrites", |option| option.help(format!("Report a loop after N rewrites [default: {MAX_REWRITES}]"))),
    after_help = "\
Examples:
  pdlvm fuzz patterns.pdll
  pdlvm fuzz patterns.pdll --seed 7 --time 60 --out-dir findings"
)]
pub(super) struct Fuzz {
    /// The patterns, as PDL or PDLL
    patterns: PathBuf,
    /// Choose the inputs; the same seed gives the same ones
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop after N inputs [default without --time: 200 for each pattern, from 1,000 to 50,000; a tenth with --via]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Stop after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Write each finding's input into DIR
    #[arg(long, value_name = "DIR", default_value = "fuzz-findings")]
    out_dir: PathBuf,
    /// Do not check that results stay the same, as for patterns that are meant to change them
    #[arg(long, conflicts_with = "meaning")]
    no_meaning: bool,
    #[command(flatten)]
    meaning: MeaningOptions,
    #[command(flatten)]
    driver: DriverOptions,
    #[command(flatten)]
    pattern_options: PatternOptions,
}

impl Fuzz {
    pub(super) fn run(mut self, session: &Session) -> Outcome {
        self.driver.check()?;
        let added_limit = self.driver.max_rewrites.is_none().then_some(MAX_REWRITES);
        self.driver.max_rewrites.get_or_insert(MAX_REWRITES);
        let (generator, patterns) = self.load(session)?;
        let count = generator.pattern_count();
        let checks_meaning = !self.no_meaning && !self.driver.converts();
        let prover = checks_meaning.then(|| self.meaning.prover(session, &self.pattern_options)).transpose()?;
        let mut trials = Trials::new(session, &patterns, (&self.driver, prover.as_ref()), count);
        let mut usual = if self.time.is_some() { u64::MAX } else { (200 * count as u64).clamp(1_000, 50_000) };
        if let Some(via) = &session.via {
            via.check()?;
            usual /= 10;
        }
        let (start, mut runs, mut found) = (Instant::now(), 0, Vec::<Fault>::new());
        let mut refused = 0;
        while runs < self.runs.unwrap_or(usual) && found.len() < MAX_FINDINGS {
            let text = self.input(&generator, &trials.fired, runs);
            runs += 1;
            let is_new = |fault: &Fault| !found.iter().any(|known| known.overlaps(fault));
            let fault = trials.fault(&text)?;
            refused += usize::from(trials.was_refused);
            if let Some(fault) = fault.filter(is_new) {
                let text = shrink::shrink(session, text, |smaller| {
                    trials.fault(smaller).is_ok_and(|now| now.is_some_and(|now| now.overlaps(&fault)))
                });
                let path = self.out_dir.join(format!("finding-{}.mlir", found.len() + 1));
                let limit = added_limit.filter(|_| matches!(fault, Fault::Loop(_)));
                found.push(self.report(session, &mut trials, &path, &text, limit)?.unwrap_or(fault));
            }
            if self.time.is_some_and(|time| start.elapsed() >= time) {
                break;
            }
        }
        if refused > 0 {
            let note =
                Diagnostic::note(format!("the `--via` program refused {refused} of the inputs, so they were not used"));
            session.report(&note.with_help("with its definition, from `--dialect`, an op is made as it should be"));
        }
        if found.len() == MAX_FINDINGS {
            session.report(&Diagnostic::note(format!("stopped at {MAX_FINDINGS} findings")));
        } else {
            note_unfired(session, &patterns, &trials.fired);
        }
        let fired = trials.fired.iter().filter(|&&fired| fired).count();
        let [runs, count, findings] = [(runs as usize, "input"), (count, "pattern"), (found.len(), "finding")]
            .map(|(count, noun)| counted(count, noun));
        Output::result(session, None)?.write(|out| writeln!(out, "{runs}, {fired} of {count} fired, {findings}"))?;
        if fired == 0 && found.is_empty() {
            let help = "the generated IR did not match, or a native constraint never held; try more `--runs`";
            return Err(Diagnostic::error("no pattern fired, so nothing was tested").with_help(help).into());
        }
        if found.is_empty() { Ok(()) } else { Err(Failure::new(Exit::Failed, [])) }
    }

    /// The generator has the shapes of the first set. Those of `--with` only take part in rewriting.
    fn load(&self, session: &Session) -> Outcome<(Generator, Patterns)> {
        let (set, compiler) = self.pattern_options.load_set(session, &self.patterns)?;
        let generator = compiler.as_ref().map(Generator::new).filter(|generator| generator.pattern_count() > 0);
        let generator = generator.ok_or_else(|| {
            Diagnostic::error(format!("`{}` has no `pdl.pattern` to make inputs from", name_of(&self.patterns)))
                .with_help("give the PDL or PDLL source; bytecode and `pdl_interp` do not keep a pattern's shape")
        })?;
        let mut patterns = self.pattern_options.load(session, None)?;
        patterns.sets.insert(0, Arc::new(set));
        Ok((generator, patterns))
    }

    /// In turn: each pattern alone, a pattern that is yet to fire, and twice several together.
    fn input(&self, generator: &Generator, fired: &[bool], run: u64) -> String {
        let seed = self.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(run).to_le_bytes();
        let (bytes, round) = (&mut Unstructured::new(&seed), (run / 4) as usize);
        let mut unfired = (0..fired.len()).filter(|&pattern| !fired[pattern]);
        let alone = match run % 4 {
            0 => Some(round % fired.len()),
            1 => round.checked_rem(unfired.clone().count()).and_then(|nth| unfired.nth(nth)),
            _ => None,
        };
        match alone {
            Some(pattern) => generator.input_for(pattern, bytes),
            None => generator.input(bytes),
        }
    }

    /// Writes `text` to `path`, and says what `apply` would say of that file.
    fn report(
        &self,
        session: &Session,
        trials: &mut Trials<'_>,
        path: &Path,
        text: &str,
        max_rewrites: Option<u64>,
    ) -> Outcome<Option<Fault>> {
        let command = repeat::command(session, path, max_rewrites);
        let source = Source::new(&name_of(path), format!("// {}\n{text}", command.replace(['\n', '\r'], "\n// ")));
        create_folder(&self.out_dir)?;
        let purpose = Purpose { content: "a finding", option: "--out-dir" };
        Output::text(session, Some(path), purpose)?.write(|out| out.write_all(source.text().as_bytes()))?;
        let finding = trials.run(source)?;
        match &finding {
            Some((_, failure)) => _ = failure.report(session),
            None => {
                session.report(&Diagnostic::error("a run failed, but not when it was repeated; do natives keep state?"))
            }
        }
        session.report(&Diagnostic::note(format!("to repeat it: {command}")));
        Ok(finding.map(|finding| finding.0))
    }
}

fn note_unfired(session: &Session, patterns: &Patterns, fired: &[bool]) {
    let labels = patterns.sets[0].program.patterns().zip(fired);
    let unfired: Vec<_> = labels.filter(|(_, fired)| !**fired).map(|(label, _)| label).collect();
    for label in unfired.iter().take(MAX_NOTES) {
        let note = Diagnostic::note(format!("pattern {label} never fired, so it was not tested"));
        session.report(&patterns.point_at_pattern(note, label, "").with_help(
            "another pattern may always win, or it needs constants or IR that were not generated; try more `--runs`",
        ));
    }
    if unfired.len() > MAX_NOTES {
        session.report(&Diagnostic::note(format!("{} more never fired", unfired.len() - MAX_NOTES)));
    }
}
