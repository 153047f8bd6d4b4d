//! `pdlvm disasm`: bytecode as text.

use std::path::PathBuf;

use clap::Args;
use pdl_vm::bytecode::Listing;

use super::failure::Outcome;
use super::output;
use super::patterns::PatternOptions;
use super::session::Session;

/// Show the bytecode of patterns
#[derive(Args)]
#[command(after_help = "Example:\n  pdlvm disasm patterns.pdlbc")]
pub(super) struct Disasm {
    /// The patterns
    patterns: PathBuf,
    /// Write the listing to FILE
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: PatternOptions,
}

impl Disasm {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let patterns = self.options.load(session, Some(&self.patterns))?;
        output::write(self.output.as_deref(), |out| {
            patterns.sets.iter().try_for_each(|set| write!(out, "{}", Listing(set.program.tables())))
        })
    }
}
