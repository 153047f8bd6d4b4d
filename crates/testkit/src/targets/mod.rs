//! The bodies of pdlvm's own fuzz targets. Each takes any bytes, and panics if it finds a fault.
//!
//! A target returns whether the bytes got as far as its main check, so that a test can tell that it was not idle.

mod bytecode;
mod compile;
mod dialect;
mod edits;
mod links;
mod matching;
mod parse;
mod pdll;

pub use bytecode::{bytecode, loader};
pub use compile::compile;
pub use dialect::dialect;
pub use edits::edits;
pub use matching::{Case, Tally, matching, matching_pdll};
pub use parse::parse;
pub use pdll::pdll;

/// A target's body.
pub type Target = fn(&[u8]) -> bool;

/// Each target, by the name that it has in `fuzz/`.
pub const ALL: [(&str, Target); 9] = [
    ("parse", parse),
    ("compile", compile),
    ("loader", loader),
    ("bytecode", bytecode),
    ("matching", matching),
    ("pdll", pdll),
    ("matching_pdll", matching_pdll),
    ("edits", edits),
    ("dialect", dialect),
];
