//! Words the VM's errors, each with its place in the patterns.

use pdl_vm::{ApplyError, LinkError, LinkFault, PatternLabel};
use pdlvm_compiler::Diagnostic;

/// How many of the patterns that loop get their place shown.
const SHOWN_PATTERNS: usize = 4;

/// A message for each fault.
pub fn link_failure(error: &LinkError) -> Vec<Diagnostic> {
    let word = |fault: &LinkFault| {
        let diagnostic = fault.place.iter().fold(Diagnostic::error(fault), |error, place| error.at_place(place, ""));
        fault.help.iter().fold(diagnostic, Diagnostic::with_help)
    };
    error.faults.iter().map(word).collect()
}

/// Why a driver stopped, and the location of the op at which it did, if there is one.
pub fn apply_failure<L>(error: &ApplyError<L>) -> (Diagnostic, Option<&L>) {
    let point = |diagnostic, pattern: &PatternLabel, label| {
        pattern.place.iter().fold(diagnostic, |diagnostic: Diagnostic, place| diagnostic.at_place(place, label))
    };
    let diagnostic = Diagnostic::error(error);
    match error {
        ApplyError::Rewrite { pattern, location, cause, .. } => {
            (cause.help().into_iter().fold(point(diagnostic, pattern, ""), Diagnostic::with_help), Some(location))
        }
        ApplyError::Match { location, cause, .. } => {
            (cause.help().into_iter().fold(diagnostic, Diagnostic::with_help), Some(location))
        }
        ApplyError::NotConverged { patterns, .. } => {
            let shown = patterns.iter().take(SHOWN_PATTERNS);
            let diagnostic = shown.fold(diagnostic, |diagnostic, pattern| point(diagnostic, pattern, "still firing"));
            let help = "look for a pattern that matches its own result or undoes another's, or else raise the limit";
            (diagnostic.with_help(help), None)
        }
        ApplyError::Illegal { location, .. } => (diagnostic, Some(location)),
        _ => (diagnostic, None),
    }
}
