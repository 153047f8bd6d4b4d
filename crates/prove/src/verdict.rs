//! What is known of a pattern in the end, and how that is put in words.

use std::fmt;

use crate::{Counterexample, Doubt, Fault};

/// Whether a pattern keeps a program's meaning.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It does, at every combination of types.
    Proved,
    /// It does not.
    Refuted(Box<Counterexample>),
    /// Neither could be shown.
    Unknown {
        /// Why not.
        doubt: Doubt,
        /// The combinations of types at which it does.
        proved: Vec<String>,
    },
    /// It has something without a meaning, such as "the op `demo.add`".
    Unsupported(String),
}

impl Verdict {
    /// `proved`, `refuted`, `unknown` or `unsupported`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Refuted(_) => "refuted",
            Self::Unknown { .. } => "unknown",
            Self::Unsupported(_) => "unsupported",
        }
    }
}

/// One line that says more than its name.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// How many combinations of types are listed.
        const LISTED: usize = 8;
        match self {
            Self::Proved => write!(f, "it is right at every width"),
            Self::Refuted(example) => match &example.fault {
                Fault::Changes(it) => write!(f, "with {}, it turns {} into {}", example.types, it.before, it.after),
                Fault::Breaks(message) => write!(f, "with {}, it breaks the IR: {message}", example.types),
            },
            Self::Unknown { doubt, proved } => {
                write!(f, "{doubt}")?;
                if !proved.is_empty() {
                    write!(f, "; proved for {}", proved[..proved.len().min(LISTED)].join(", "))?;
                }
                if proved.len() > LISTED { write!(f, ", and {} more", proved.len() - LISTED) } else { Ok(()) }
            }
            Self::Unsupported(what) => write!(f, "no meaning is known for {what}"),
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoSolver => "no counterexample was found, but a proof needs a solver",
            Self::TimedOut => "the solver ran out of time",
            Self::SolverFailed(reason) => return write!(f, "the solver failed: {reason}"),
            Self::Inexact => "results may differ, but only where the ops have no exact meaning",
            Self::Unconfirmed => "it seems wrong, but its bytecode did not go wrong on the examples",
            Self::TooLarge => "there are too many combinations to try",
            Self::NeverMatches => "it never matches at the scalar types that are tried",
        })
    }
}
