//! Rewrites one generated input as `apply` would, and tells one fault from another.

use pdl_vm::{ApplyError, Listener, PatternId, PatternLabel};
use pdlvm_compiler::Source;
use pdlvm_ir::Module;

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
    Panic,
}

impl Fault {
    /// Whether one fix may well cure both.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Loop(ours), Self::Loop(theirs)) if ours.iter().any(|it| theirs.contains(it)))
            || self == other
    }
}

pub(super) struct Trials<'a> {
    session: &'a Session,
    patterns: &'a Patterns,
    driver: &'a DriverOptions,
    /// For each pattern that the generator knows, whether it has been applied, or has failed in the attempt.
    pub(super) fired: Vec<bool>,
    /// Whether the `--via` program found the last input invalid, so that it could show nothing.
    pub(super) was_refused: bool,
}

struct Firings<'a> {
    fired: &'a mut [bool],
    /// What the flag of the current pattern was before.
    had_fired: bool,
}

impl Listener<Module> for Firings<'_> {
    fn rewrite_started(&mut self, _: &Module, pattern: PatternId, _: pdlvm_ir::Op) {
        self.had_fired = self.fired.get_mut(pattern.index()).is_some_and(|fired| std::mem::replace(fired, true));
    }

    fn rewrite_finished(&mut self, _: &Module, pattern: PatternId, applied: bool) {
        if let Some(fired) = self.fired.get_mut(pattern.index()) {
            *fired = applied || self.had_fired;
        }
    }
}

impl<'a> Trials<'a> {
    pub(super) fn new(session: &'a Session, patterns: &'a Patterns, driver: &'a DriverOptions, count: usize) -> Self {
        Self { session, patterns, driver, fired: vec![false; count], was_refused: false }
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
        let (root, mut firings) = (input.module.root(), Firings { fired: &mut self.fired, had_fired: false });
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
        Ok(invalid.map(|invalid| (Fault::InvalidIr(invalid.pattern), invalid.diagnostic.into())))
    }
}
