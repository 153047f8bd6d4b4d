//! Why a command failed: what to say, and with which exit code.

use std::process::ExitCode;

use pdlvm_compiler::{CompileError, Diagnostic};

use super::session::Session;

/// The result of a command, or of a step in one.
pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// An exit code other than success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    /// Bad input, a failed rewrite, a finding or a denied warning.
    Failed = 1,
    Usage = 2,
    NotConverged = 3,
}

/// Messages that are not yet shown, and an exit code.
#[derive(Debug)]
pub(crate) struct Failure {
    exit: Exit,
    diagnostics: Vec<Diagnostic>,
}

impl Failure {
    /// With no diagnostics, the command fails and says no more.
    pub(crate) fn new(exit: Exit, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        Self { exit, diagnostics: diagnostics.into_iter().collect() }
    }

    /// Arguments that make no sense together.
    pub(crate) fn usage(message: impl std::fmt::Display, help: impl std::fmt::Display) -> Self {
        Self::new(Exit::Usage, [Diagnostic::error(message).with_help(help)])
    }

    /// All of `failures` as one, which has the lowest of their exit codes.
    pub(crate) fn any(failures: impl IntoIterator<Item = Failure>) -> Outcome {
        let merge = |mut all: Self, next: Self| {
            all.diagnostics.extend(next.diagnostics);
            Self { exit: all.exit.min(next.exit), ..all }
        };
        failures.into_iter().reduce(merge).map_or(Ok(()), Err)
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The place and the first line of the first message.
    pub(crate) fn in_one_line(&self) -> String {
        let first = self.diagnostics.first();
        let place = first.and_then(Diagnostic::place).map(|place| format!("{place}: "));
        place.unwrap_or_default() + first.and_then(|error| error.message().lines().next()).unwrap_or_default()
    }

    pub(crate) fn is_wrong_usage(&self) -> bool {
        self.exit == Exit::Usage
    }

    /// Adds a last message.
    pub(crate) fn and(mut self, diagnostic: Diagnostic) -> Self {
        self.diagnostics.push(diagnostic);
        self
    }

    pub(super) fn report(&self, session: &Session) -> ExitCode {
        self.diagnostics.iter().for_each(|diagnostic| session.report(diagnostic));
        ExitCode::from(self.exit as u8)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(Exit::Failed, [diagnostic])
    }
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Self {
        Self::new(Exit::Failed, error.diagnostics().iter().cloned())
    }
}

/// What went wrong in a system call, without its number.
pub(crate) fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
