//! `pdlvm disasm`: bytecode as text, or as a picture.

mod dot;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use pdl_vm::bytecode::{Listing, PatternIndex, Tables};

use super::attribution::Attribution;
use super::failure::Outcome;
use super::output::Output;
use super::patterns::PatternOptions;
use super::session::Session;

/// Where the comments of a listing start.
const COMMENT_COLUMN: usize = 72;
/// How many of the patterns that an instruction serves are named.
const NAMED: usize = 3;

/// Show the bytecode of patterns, and which patterns each instruction serves
#[derive(Args)]
#[command(after_help = "\
Examples:
  pdlvm disasm patterns.pdlbc
  pdlvm disasm patterns.pdll --dot | dot -Tsvg -o matcher.svg")]
pub(super) struct Disasm {
    /// The patterns
    patterns: PathBuf,
    /// Draw the matcher for Graphviz
    #[arg(long)]
    dot: bool,
    /// Write the listing to FILE
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: PatternOptions,
}

impl Disasm {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let output = Output::result(session, self.output.as_deref())?;
        let patterns = self.options.load(session, Some(&self.patterns))?;
        let mut programs = patterns.sets.iter().map(|set| set.program.tables());
        output.write(|out| match self.dot {
            true => dot::draw(programs, out),
            false => programs.try_for_each(|tables| list(tables, out)),
        })
    }
}

fn list(tables: Tables<'_>, out: &mut dyn Write) -> io::Result<()> {
    let (listing, attribution) = (Listing(tables), Attribution::new(tables));
    for (pc, instr) in tables.instructions().enumerate() {
        let entry = listing.entry(pc, instr);
        let (first, cases) = entry.split_at(entry.find('\n').unwrap_or(entry.len()));
        match attribution.of(pc) {
            [] => writeln!(out, "{entry}")?,
            served => writeln!(out, "{first:COMMENT_COLUMN$} // {}{cases}", names(tables, served))?,
        }
    }
    Ok(())
}

fn names(tables: Tables<'_>, served: &[PatternIndex]) -> String {
    let named: Vec<String> = served.iter().take(NAMED).map(|&pattern| tables.label(pattern).to_string()).collect();
    match served.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
