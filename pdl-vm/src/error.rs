//! What can go wrong in linking and rewriting.

use std::fmt::Write;

use crate::bytecode::{PatternLabel, Place};

/// A host's reason for refusing something.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct HostError(Box<str>);

impl HostError {
    /// An error that says `message`.
    pub fn new(message: impl std::fmt::Display) -> Self {
        Self(message.to_string().into())
    }
}

/// One thing that a program needs and the host does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct LinkFault {
    /// What is missing, and which pattern needs it.
    pub message: String,
    /// Where the pattern asks for it.
    pub place: Option<Place>,
    /// What might fix it.
    pub help: Option<String>,
}

/// A program does not fit a host. It lists every fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", list_faults(.faults))]
#[non_exhaustive]
pub struct LinkError {
    /// The faults; at least one.
    pub faults: Vec<LinkFault>,
}

fn list_faults(faults: &[LinkFault]) -> String {
    let line = |fault: &LinkFault| {
        let place = fault.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let help = fault.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        format!("{place}{fault}{help}")
    };
    faults.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Why a rewrite cannot go on. A native that returns one stops the driver.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct RewriteError(Box<Explanation>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Explanation {
    message: String,
    help: Option<String>,
}

impl RewriteError {
    /// An error that says `message`.
    #[cold]
    pub fn new(message: impl std::fmt::Display) -> Self {
        Self(Box::new(Explanation { message: message.to_string(), help: None }))
    }

    /// Adds what might fix it.
    #[must_use]
    pub fn with_help(mut self, help: impl std::fmt::Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    /// What might fix it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The same error, with what was going on put in front.
    #[cold]
    pub(crate) fn within(&self, activity: &str) -> Self {
        Self(Box::new(Explanation { message: format!("{activity}: {self}"), help: self.0.help.clone() }))
    }
}

impl From<HostError> for RewriteError {
    fn from(error: HostError) -> Self {
        Self::new(error)
    }
}

/// The limit at which a driver gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// The last allowed iteration still changed something.
    #[error("iteration {0} still changed the IR")]
    Iterations(u32),
    /// More rewrites than this were made.
    #[error("they went on past {0} rewrites")]
    Rewrites(u64),
    /// Rewrites added or touched far more IR than there was, in this many rewrites.
    #[error("they made or moved far more IR than the input holds, in {0} rewrites")]
    Work(u64),
}

/// Why a driver stopped. `L` is the host's location.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ApplyError<L> {
    /// A pattern matched, and its rewrite failed part way. Its earlier edits remain.
    #[error("pattern {pattern} failed to rewrite `{op}`: {cause}")]
    #[non_exhaustive]
    Rewrite {
        /// The pattern.
        pattern: Box<PatternLabel>,
        /// The name of the op that it matched at.
        op: String,
        /// Where that op comes from.
        location: L,
        /// What went wrong.
        cause: RewriteError,
    },
    /// Matching at an op could not finish: a constraint gave an error, or a search passed its limit.
    #[error("matching failed at `{op}`: {cause}")]
    #[non_exhaustive]
    Match {
        /// The op's name.
        op: String,
        /// Where it comes from.
        location: L,
        /// What went wrong.
        cause: RewriteError,
    },
    /// The patterns never settled. The IR is as the last whole rewrite left it.
    #[error("the patterns did not converge: {limit}{}", list_patterns(.patterns))]
    #[non_exhaustive]
    NotConverged {
        /// The limit that was reached.
        limit: Limit,
        /// The patterns that were still firing at the end.
        patterns: Vec<PatternLabel>,
    },
    /// The convert driver ran to its end, and left an op that it was told is illegal.
    #[error("`{op}` is illegal, and remains after the conversion")]
    #[non_exhaustive]
    Illegal {
        /// The name of the first such op.
        op: String,
        /// Where it comes from.
        location: L,
        /// How many more illegal ops remain.
        others: usize,
    },
    /// The convert driver ran to its end, and left a value of a type that it was told is illegal.
    #[error("the type `{ty}` is illegal, and remains at `{op}` after the conversion")]
    #[non_exhaustive]
    IllegalType {
        /// The illegal type. The value's own may only hold it.
        ty: String,
        /// The name of the first op that uses or defines such a value. It is a cast only if all such ops are.
        op: String,
        /// Where it comes from.
        location: L,
        /// How many ops in the driver's root come before it in the text.
        position: usize,
        /// How many more such ops remain.
        others: usize,
    },
    /// The matcher was linked to a host with another [`identity`](crate::ReadIr::identity).
    #[error("the matcher was linked to another context; link it to this one")]
    WrongHost,
}

fn list_patterns(patterns: &[PatternLabel]) -> String {
    const SHOWN: usize = 12;
    let mut text = String::new();
    for (position, pattern) in patterns.iter().take(SHOWN).enumerate() {
        let _ = write!(text, "{}{pattern}", if position == 0 { "; still firing: " } else { ", " });
    }
    if patterns.len() > SHOWN {
        let _ = write!(text, " and {} more", patterns.len() - SHOWN);
    }
    text
}

/// `1 result`, `2 results`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
