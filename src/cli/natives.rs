//! `pdlvm natives`: what patterns can call.

use std::io::{self, Write};

use clap::Args;

use super::failure::Outcome;
use super::output::Output;
use super::session::Session;
use crate::natives::{descriptions, pdll_declarations};

/// List the natives that patterns can call, with their signatures and meanings
#[derive(Args)]
#[command(after_help = "Example:\n  pdlvm natives --pdll > natives.pdll")]
pub(super) struct ListNatives {
    /// Write the PDLL declarations of the standard natives instead
    #[arg(long)]
    pdll: bool,
}

impl ListNatives {
    pub(super) fn run(self, session: &Session) -> Outcome {
        Output::result(session, None)?
            .write(|out| if self.pdll { out.write_all(pdll_declarations().as_bytes()) } else { list(session, out) })
    }
}

/// A user's own tool may have removed standard natives, replaced them or added others.
fn list(session: &Session, out: &mut dyn Write) -> io::Result<()> {
    let (linked, mut standard) = (session.natives(), descriptions());
    standard.retain(|native| linked.signatures(native.name).any(|signature| *signature == native.signature));
    let only = |rewrites| if rewrites { "  [only in a rewrite]" } else { "" };
    let mut gap = "";
    for group in standard.chunk_by(|a, b| a.group == b.group) {
        writeln!(out, "{}{}:", std::mem::replace(&mut gap, "\n"), group[0].group)?;
        for native in group {
            writeln!(out, "  {}{}\n      {}", native.heading(), only(native.signature.rewrites), native.meaning)?;
        }
    }
    let mut own = linked.iter().filter(|&(name, _)| standard.iter().all(|native| native.name != name)).peekable();
    if own.peek().is_some() {
        writeln!(out, "{gap}Added by {}:", session.program_name())?;
    }
    own.try_for_each(|(name, signature)| writeln!(out, "  {name}{signature}{}", only(signature.rewrites)))
}
