//! Runs one pattern set: timed, or with every instruction counted.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use pdl_vm::bytecode::Instr;
use pdl_vm::{Listener, Matcher, PatternLabel, Program};
use pdlvm_ir::Module;

use super::samples::Samples;
use crate::cli::apply::{DriverOptions, Watch, driver_failure};
use crate::cli::attribution::{Attribution, Cost};
use crate::cli::explain::{Tallier, Tally};
use crate::cli::failure::Outcome;
use crate::cli::input::Input;
use crate::cli::patterns::{PatternOptions, Patterns};
use crate::cli::reading::name_of;
use crate::cli::session::Session;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Compile,
    Load,
    Match,
    Apply,
}

impl Step {
    pub(super) const ALL: [Step; 4] = [Self::Compile, Self::Load, Self::Match, Self::Apply];

    pub(super) fn name(self) -> &'static str {
        ["compile", "load", "match", "apply"][self as usize]
    }

    /// Whether its time grows with the input.
    pub(super) fn is_per_op(self) -> bool {
        matches!(self, Self::Match | Self::Apply)
    }
}

/// What the sets are run on, and how.
pub(super) struct Workload<'a> {
    pub(super) session: &'a Session,
    pub(super) driver: &'a DriverOptions,
    pub(super) pattern_options: &'a PatternOptions,
    pub(super) inputs: Vec<Input>,
}

/// A pattern set, and its times so far.
pub(super) struct Subject {
    pub(super) name: String,
    pub(super) patterns: Patterns,
    times: [Vec<Duration>; Step::ALL.len()],
}

pub(super) struct PatternRow {
    pub(super) label: PatternLabel,
    pub(super) firings: u64,
    pub(super) cost: Cost,
}

#[derive(Default)]
pub(super) struct NativeRow {
    pub(super) calls: u64,
    pub(super) time: Duration,
}

/// The counts of one run of the driver over all inputs.
#[derive(Default)]
pub(super) struct Counts {
    pub(super) matched_ops: usize,
    pub(super) instructions: u64,
    pub(super) patterns: Vec<PatternRow>,
    pub(super) natives: BTreeMap<String, NativeRow>,
}

impl Subject {
    pub(super) fn load(session: &Session, options: &PatternOptions, path: &Path) -> Outcome<Self> {
        Ok(Self { name: name_of(path), patterns: options.load(session, Some(path))?, times: Default::default() })
    }

    pub(super) fn bytecode_size(&self) -> usize {
        self.patterns.sets.iter().map(|set| set.program.as_bytes().len()).sum()
    }

    /// `None` for compiling a set that came as bytecode.
    pub(super) fn samples(&self, step: Step) -> Option<Samples> {
        Samples::new(&self.times[step as usize])
    }

    /// Does `step` once more, and notes how long it took.
    pub(super) fn time(&mut self, step: Step, workload: &mut Workload<'_>) -> Outcome {
        let (session, patterns) = (workload.session, &self.patterns);
        let time = match step {
            Step::Compile if patterns.sets.iter().all(|set| set.text.is_none()) => return Ok(()),
            Step::Compile => self.compile(session, workload.pattern_options)?,
            Step::Load => self.load_and_link(session),
            Step::Match => {
                workload.inputs.iter_mut().map(|input| Ok(self.search(session, input)?.0)).sum::<Outcome<_>>()?
            }
            Step::Apply => {
                let mut total = Duration::ZERO;
                for input in &workload.inputs {
                    let mut input = input.reload(session)?;
                    let mut matcher = patterns.link(session, &mut input.module, session.natives())?;
                    let start = Instant::now();
                    self.apply(workload.driver, &mut matcher, &mut input, None)?;
                    total += start.elapsed();
                }
                total
            }
        };
        self.times[step as usize].push(time);
        Ok(())
    }

    fn compile(&self, session: &Session, options: &PatternOptions) -> Outcome<Duration> {
        let mut total = Duration::ZERO;
        for text in self.patterns.sets.iter().flat_map(|set| &set.text) {
            let (start, mut compiler) = (Instant::now(), options.compiler(session));
            text.add_to(&mut compiler)?;
            compiler.finish()?;
            total += start.elapsed();
        }
        Ok(total)
    }

    /// These bytes have loaded and linked before, so there are no errors to report.
    fn load_and_link(&self, session: &Session) -> Duration {
        let (mut module, natives) = (Module::new(session.context()), session.natives());
        let start = Instant::now();
        let programs: Vec<_> =
            self.patterns.sets.iter().flat_map(|set| Program::load(set.program.as_bytes())).collect();
        let mut matcher = Matcher::new(&module, natives);
        for program in &programs {
            let _ = matcher.add_program(program, &mut module);
        }
        start.elapsed()
    }

    /// The time to match at every op, and how many have a match.
    fn search(&self, session: &Session, input: &mut Input) -> Outcome<(Duration, usize)> {
        let mut matcher = self.patterns.link(session, &mut input.module, session.natives())?;
        let (root, start, mut matched) = (input.module.root(), Instant::now(), 0);
        let walked = matcher.for_each_match(&mut input.module, root, |_, _| matched += 1);
        walked.map(|()| (start.elapsed(), matched)).map_err(|error| driver_failure(&error, &self.patterns, input))
    }

    fn apply(
        &self,
        driver: &DriverOptions,
        matcher: &mut Matcher<'_, Module>,
        input: &mut Input,
        listener: Option<&mut dyn Listener<Module>>,
    ) -> Outcome {
        let root = input.module.root();
        let summary = driver.run(matcher, &mut input.module, root, listener);
        summary.map(drop).map_err(|error| driver_failure(&error, &self.patterns, input))
    }

    /// What each pattern does on the inputs as they are given, if its source is at hand. This reorders their uses, so it
    /// comes after all else.
    pub(super) fn tallies(&self, workload: &mut Workload<'_>) -> Outcome<Vec<Option<Tally>>> {
        let (session, mut tallier, mut tallies) = (workload.session, Tallier::new(&mut workload.inputs), Vec::new());
        for set in &self.patterns.sets {
            let mut compiler = workload.pattern_options.compiler(session);
            set.text.iter().try_for_each(|text| text.add_to(&mut compiler))?;
            for position in 0..set.program.patterns().len() {
                let pattern = compiler.patterns().get(position);
                tallies.push(pattern.map(|pattern| tallier.tally(pattern, || session.natives())).transpose()?);
            }
        }
        Ok(tallies)
    }

    /// Runs everything once with the counters on, which also warms the caches for the timed runs.
    pub(super) fn count(&self, workload: &mut Workload<'_>) -> Outcome<Counts> {
        let (session, sets) = (workload.session, &self.patterns.sets);
        let row = |label| PatternRow { label, firings: 0, cost: Cost::default() };
        let patterns = sets.iter().flat_map(|set| set.program.patterns()).map(row).collect();
        let mut counts = Counts { patterns, ..Counts::default() };
        let attributions: Vec<Attribution> = sets.iter().map(|set| Attribution::new(set.program.tables())).collect();
        for input in &mut workload.inputs {
            counts.matched_ops += self.search(session, input)?.1;
            let mut input = input.reload(session)?;
            let mut matcher = self.patterns.link(session, &mut input.module, session.natives())?;
            let mut watch = Watch::new(&matcher);
            matcher.start_profile();
            self.apply(workload.driver, &mut matcher, &mut input, Some(&mut watch))?;
            let mut costs = Vec::new();
            for ((set, attribution), profile) in sets.iter().zip(&attributions).zip(matcher.profiles()) {
                let tables = set.program.tables();
                costs.extend(attribution.costs(&profile.instructions, tables.pattern_count()));
                counts.instructions += profile.instructions.iter().sum::<u64>();
                let mut times = profile.calls.clone();
                for (instr, &runs) in tables.instructions().zip(&profile.instructions) {
                    if let Instr::CheckNative { call, .. }
                    | Instr::CheckNativeFails { call, .. }
                    | Instr::CallNative { call } = instr
                    {
                        let native =
                            counts.natives.entry(tables.string(tables.call(call).name).to_owned()).or_default();
                        native.calls += runs;
                        native.time += std::mem::take(&mut times[call.0 as usize]);
                    }
                }
            }
            for ((row, cost), firings) in counts.patterns.iter_mut().zip(costs).zip(watch.firings) {
                row.firings += firings;
                row.cost.attempts += cost.attempts;
                row.cost.instructions += cost.instructions;
            }
        }
        Ok(counts)
    }
}
