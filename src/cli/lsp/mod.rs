//! `pdlvm lsp`: a language server for PDLL, on standard input and output.
//!
//! `server` reads the messages, and `workspace` keeps the editor's texts. After each edit a file is read again from its
//! start, into an `analysis`, from which the other modules answer one kind of request each. Only `lens` has slow work, and
//! does it on a thread of its own.

mod analysis;
mod completion;
mod diagnostics;
mod fixes;
mod highlighting;
mod hints;
mod hover;
mod lens;
mod navigation;
mod ods;
mod project;
mod rename;
mod samples;
mod server;
mod signatures;
mod text;
mod verdicts;
mod wire;
mod workspace;

use std::path::PathBuf;

use clap::Args;
use pdlvm_compiler::lint::Lint;

use super::check::lint_parser;
use super::failure::Outcome;
use super::prove::MeaningOptions;
use super::session::Session;

/// Serve an editor, by the Language Server Protocol on standard input and output
#[derive(Args)]
#[command(after_help = "\
Each file gets the settings of the nearest pdlvm.toml above it.

Example, as the command that an editor starts for .pdll files:
  pdlvm lsp -I /usr/lib/llvm-22/include")]
pub(super) struct Lsp {
    /// Add a folder in which to look for what PDLL includes; repeat as needed
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Leave out one kind of warning or suggestion; repeat as needed
    #[arg(long, value_name = "LINT", value_delimiter = ',', value_parser = lint_parser())]
    allow: Vec<Lint>,
    /// Accepted because some editors pass it
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    meaning: MeaningOptions,
}

impl Lsp {
    pub(super) fn run(self, session: &Session) -> Outcome {
        server::serve(session, &self)
    }
}
