//! Rewrites one generated input as `apply` would, and tells one fault from another.

use std::collections::BTreeSet;

use pdl_vm::{ApplyError, Listener, PatternId, PatternLabel};
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::Module;
use pdlvm_prove::Prover;

use crate::cli::apply::{DriverOptions, driver_failure, verify_result};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::Input;
use crate::cli::panics;
use crate::cli::patterns::Patterns;
use crate::cli::session::Session;

/// What went wrong, without what varies from one input to the next.
#[derive(PartialEq)]
pub(super) enum Fault {
    Rewrite(PatternLabel),
    /// With the pattern to blame, if one is known.
    InvalidIr(Option<PatternId>),
    Loop(Vec<PatternLabel>),
    /// Matching could not finish at an op of this name.
    Match(String),
    /// A result has changed, and these patterns have fired.
    Meaning(Vec<PatternLabel>),
    Panic,
}

impl Fault {
    /// Whether one fix may well cure both.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Loop(ours), Self::Loop(theirs)) | (Self::Meaning(ours), Self::Meaning(theirs)) => {
                ours == theirs || ours.iter().any(|it| theirs.contains(it))
            }
            _ => self == other,
        }
    }
}

pub(super) struct Trials<'a> {
    session: &'a Session,
    patterns: &'a Patterns,
    driver: &'a DriverOptions,
    /// Present if results are to stay the same.
    prover: Option<&'a Prover>,
    /// For each pattern that the generator knows, whether it has been applied, or has failed in the attempt.
    pub(super) fired: Vec<bool>,
    /// Whether the `--via` program found the last input invalid, so that it could show nothing.
    pub(super) was_refused: bool,
}

struct Firings<'a> {
    fired: &'a mut [bool],
    /// What the flag of the current pattern was before.
    had_fired: bool,
    /// The patterns that have been applied to this input.
    applied: BTreeSet<PatternId>,
}

impl Listener<Module> for Firings<'_> {
    fn rewrite_started(&mut self, _: &Module, pattern: PatternId, _: pdlvm_ir::Op) {
        self.had_fired = self.fired.get_mut(pattern.index()).is_some_and(|fired| std::mem::replace(fired, true));
    }

    fn rewrite_finished(&mut self, _: &Module, pattern: PatternId, applied: bool) {
        self.applied.extend(applied.then_some(pattern));
        if let Some(fired) = self.fired.get_mut(pattern.index()) {
            *fired = applied || self.had_fired;
        }
    }
}

impl<'a> Trials<'a> {
    pub(super) fn new(
        session: &'a Session,
        patterns: &'a Patterns,
        (driver, prover): (&'a DriverOptions, Option<&'a Prover>),
        count: usize,
    ) -> Self {
        Self { session, patterns, driver, prover, fired: vec![false; count], was_refused: false }
    }

    pub(super) fn fault(&mut self, text: &str) -> Outcome<Option<Fault>> {
        Ok(self.run(Source::new("<generated>", text))?.map(|finding| finding.0))
    }

    /// The fault that `source` brings out, and its message. It fails only if the patterns cannot run at all.
    pub(super) fn run(&mut self, source: Source) -> Outcome<Option<(Fault, Failure)>> {
        let Self { session, patterns, driver, .. } = *self;
        let read = session.via.as_ref().map(|via| via.read_text(session, &source)).transpose();
        self.was_refused = read.is_err();
        let mut input = match read {
            Ok(None) => Input::load(session, source)?,
            Ok(Some(mut parts)) => Input::load_generic(session, parts.remove(0))?,
            Err(_) => return Ok(None),
        };
        let mut matcher = patterns.link(session, &mut input.module, session.natives())?;
        let (root, mut firings) =
            (input.module.root(), Firings { fired: &mut self.fired, had_fired: false, applied: BTreeSet::new() });
        let outcome =
            panics::catch("a native", || Ok(driver.run(&mut matcher, &mut input.module, root, Some(&mut firings))));
        let error = match outcome {
            Err(failure) => return Ok(Some((Fault::Panic, failure))),
            Ok(outcome) => outcome.err(),
        };
        let fault = match &error {
            Some(ApplyError::Rewrite { pattern, .. }) => Some(Fault::Rewrite((**pattern).clone())),
            Some(ApplyError::NotConverged { patterns, .. }) => Some(Fault::Loop(patterns.clone())),
            Some(ApplyError::Match { op, .. }) => Some(Fault::Match(op.clone())),
            // Many inputs miss on purpose, so an illegal op that remains is no fault.
            Some(_) => return Ok(None),
            None => None,
        };
        if let Some((fault, error)) = fault.zip(error) {
            return Ok(Some((fault, driver_failure(&error, patterns, &input))));
        }
        let verifier =
            |input: &mut Input, session: &Session| input.verify(session).and_then(|()| input.verify_via(session));
        let invalid = verify_result(session, patterns, driver, &mut input, verifier, |again| Ok(again.module.root()))?;
        if let Some(invalid) = invalid {
            return Ok(Some((Fault::InvalidIr(invalid.pattern), invalid.diagnostic.into())));
        }
        let Some(prover) = self.prover.filter(|_| !firings.applied.is_empty()) else { return Ok(None) };
        let difference = prover.compare(&input.reload(session)?.module, &input.module);
        Ok(difference.map(|difference| {
            let applied = Vec::from_iter(firings.applied.iter().map(|&pattern| matcher.label(pattern)));
            let error = Diagnostic::error(format!("the patterns change what `{}` computes", input.source.name()));
            let error =
                applied.iter().fold(error, |error, pattern| patterns.point_at_pattern(error, pattern, "it fired"));
            let error = error.with_note(difference).with_help("`pdlvm prove PATTERNS` looks at each pattern alone");
            (Fault::Meaning(applied), error.into())
        }))
    }
}
