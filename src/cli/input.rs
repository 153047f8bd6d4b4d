//! Reads INPUT into verified IR, and points at its ops in messages.

use std::path::Path;
use std::sync::Arc;

use clap::Args;
use pdl_vm::Place;
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::{Location, Module, Op, VerifyError};

use super::failure::{Failure, Outcome};
use super::files::Content;
use super::reading::{read_bytes, read_text};
use super::session::Session;
use super::timings::Step;
use super::via::Origin;
use super::{expectations, split};

/// The options of every command that takes INPUT.
#[derive(Args, Default)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputOptions {
    /// Treat each part between `// -----` lines as an input of its own
    #[arg(long)]
    pub(super) split_input_file: bool,
    /// Succeed only if the errors are those that the input's `expected-error` comments name
    #[arg(long)]
    verify_diagnostics: bool,
    /// Accepted as in mlir-opt; ops of unknown dialects are always allowed
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

/// How the parts of an input ended, if none failed unexpectedly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Parts {
    AllSucceeded,
    SomeFailedAsExpected,
}

impl InputOptions {
    /// Gives `visit` the input at `path`, or each of its parts. One part's failure does not stop the others.
    pub(crate) fn each_part(
        &self,
        session: &Session,
        path: &Path,
        mut visit: impl FnMut(Input) -> Outcome,
    ) -> Outcome<Parts> {
        let (parts, mut ending) =
            (session.timings.time(Step::Parse, || self.read(session, path))?, Parts::AllSucceeded);
        let failures = parts.into_iter().filter_map(|(source, origin)| {
            let written = origin.as_ref().and_then(|origin| origin.written.clone()).unwrap_or_else(|| source.clone());
            let outcome = Input::load_from(session, source, origin).and_then(&mut visit);
            if outcome.is_err() {
                ending = Parts::SomeFailedAsExpected;
            }
            if self.verify_diagnostics { expectations::check(&written, outcome) } else { outcome }.err()
        });
        Failure::any(failures).map(|()| ending)
    }

    fn read(&self, session: &Session, path: &Path) -> Outcome<Vec<(Source, Option<Arc<Origin>>)>> {
        let Some(via) = &session.via else {
            let parts = split::parts(&read_text(session, path, Content::Input)?, self.split_input_file);
            return Ok(parts.into_iter().map(|part| (part, None)).collect());
        };
        let parts = via.read(session, path, read_bytes(session, path, Content::Input)?, self.split_input_file)?;
        Ok(parts.into_iter().map(|origin| (origin.generic.clone(), Some(Arc::new(origin)))).collect())
    }
}

/// Valid IR, and the text that it was read from.
pub(crate) struct Input {
    pub(crate) source: Source,
    pub(crate) module: Module,
    pub(crate) places: Places,
}

/// Tells where things are in the user's file, and can be kept while the module changes.
#[derive(Clone)]
pub(crate) struct Places {
    /// Present if the text is what another program made of that file.
    origin: Option<Arc<Origin>>,
}

impl Places {
    pub(crate) fn of(&self, module: &Module, location: Location) -> Option<Place> {
        let offset = module.source_offset(location)?;
        self.origin.as_ref().and_then(|origin| origin.place(offset)).or_else(|| {
            let position = module.source_position(offset);
            Some(Place::new(module.source_name(), position.line, position.column))
        })
    }
}

/// Why IR is invalid, in the words of pdlvm's verifier or of the `--via` program's.
pub(crate) struct Invalidity {
    pub(crate) op: Op,
    /// Another op that the message speaks of.
    pub(crate) related: Option<Op>,
    pub(crate) message: String,
}

impl From<VerifyError> for Invalidity {
    fn from(error: VerifyError) -> Self {
        let related = error.related().filter(|&related| related != error.op());
        Self { op: error.op(), related, message: error.message().to_owned() }
    }
}

impl Input {
    /// `module`, which was parsed from `source`.
    pub(crate) fn new(source: Source, module: Module) -> Self {
        Self { source, module, places: Places { origin: None } }
    }

    pub(crate) fn load(session: &Session, source: Source) -> Outcome<Self> {
        Self::load_from(session, source, None)
    }

    /// What the `--via` program has read.
    pub(crate) fn load_generic(session: &Session, origin: Origin) -> Outcome<Self> {
        Self::load_from(session, origin.generic.clone(), Some(Arc::new(origin)))
    }

    fn load_from(session: &Session, source: Source, origin: Option<Arc<Origin>>) -> Outcome<Self> {
        let parsed = session.timings.time(Step::Parse, || source.parse(session.context()));
        let module = parsed.map_err(|error| Diagnostic::from_parse_error(&source, &error))?;
        let input = Self { source, module, places: Places { origin } };
        input.verify(session).map_err(|fault| input.point_at_fault(Diagnostic::error(&fault.message), &fault))?;
        Ok(input)
    }

    /// The IR as it was before any rewrite, with the handles that it had then.
    pub(crate) fn reload(&self, session: &Session) -> Outcome<Self> {
        Self::load_from(session, self.source.clone(), self.places.origin.clone())
    }

    pub(crate) fn verify(&self, session: &Session) -> Result<(), Invalidity> {
        Ok(session.timings.time(Step::Verify, || self.module.verify())?)
    }

    /// Asks the `--via` program, if there is one, whether the IR is valid.
    pub(crate) fn verify_via(&mut self, session: &Session) -> Result<(), Invalidity> {
        match session.via.as_ref().and_then(|via| via.find_fault(session, &mut self.module)) {
            Some((op, message)) => Err(Invalidity { op, related: None, message }),
            None => Ok(()),
        }
    }

    /// Where in the user's file `location` is.
    pub(crate) fn place(&self, location: Location) -> Option<Place> {
        self.places.of(&self.module, location)
    }

    /// Points at the op that `location` comes from.
    pub(crate) fn point(&self, diagnostic: Diagnostic, location: Location, label: &str) -> Diagnostic {
        let origin = self.places.origin.as_ref().zip(self.module.source_offset(location));
        let Some((origin, place)) = origin.and_then(|(origin, offset)| Some((origin, origin.place(offset)?))) else {
            return diagnostic.at_op(&self.source, &self.module, location, label);
        };
        let written = origin.written.as_ref().filter(|written| written.name() == place.file);
        match written.and_then(|written| Some((written, written.offset(place.line, place.column)?))) {
            Some((written, offset)) => diagnostic.at(written, offset..offset, label),
            None => diagnostic.at_place(&place, label),
        }
    }

    /// Points at the ops that `fault` speaks of.
    pub(super) fn point_at_fault(&self, diagnostic: Diagnostic, fault: &Invalidity) -> Diagnostic {
        let diagnostic = self.point(diagnostic, self.module.location(fault.op), "");
        let Some(related) = fault.related else { return diagnostic };
        let label = format!("the `{}` in question", self.module.op_name_text(related));
        self.point(diagnostic, self.module.location(related), &label)
    }
}
