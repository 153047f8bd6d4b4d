//! `pdlvm fmt`: lays PDLL files out, in place.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_pdll::real_path;

use super::failure::{Exit, Failure, Outcome};
use super::files::{Content, Purpose};
use super::output::Output;
use super::reading::{decode, files_under, is_standard_stream, name_of, read_bytes};
use super::session::Session;

/// Settle the indentation, blanks and empty lines of PDLL files
#[derive(Args)]
#[command(after_help = "\
Comments and line breaks stay as they are. A file with a syntax error is left alone.

Examples:
  pdlvm fmt patterns.pdll
  pdlvm fmt --check patterns/")]
pub(super) struct Fmt {
    /// The files, or folders of them; `-` goes from standard input to standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing, and exit with 1 if a file is not formatted
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let mut seen = HashSet::new();
        let paths = self.files.iter().flat_map(|path| files_under(path, "pdll"));
        Failure::any(
            paths.filter(|path| seen.insert(real_path(path))).filter_map(|path| self.format(session, &path).err()),
        )
    }

    fn format(&self, session: &Session, path: &Path) -> Outcome {
        let bytes = read_bytes(session, path, Content::Input)?;
        let source = decode(&name_of(path), bytes.clone())?;
        if pdlvm_pdll::syntax::is_mlir(source.text()) {
            let error = Diagnostic::error(format!("`{}` is MLIR's text, and `fmt` takes only PDLL", source.name()));
            return Err(error.with_help("`pdlvm print` lays out PDL and other IR").into());
        }
        let text = pdlvm_pdll::format(source.text(), "\n").map_err(|errors| {
            let errors = errors.into_iter().map(|error| Diagnostic::error(error.message).at(&source, error.span, ""));
            Failure::new(Exit::Failed, errors)
        })?;
        if self.check {
            return first_difference(&source, &text).map_or(Ok(()), |error| Err(error.into()));
        } else if text.as_bytes() == bytes && !is_standard_stream(path) {
            return Ok(());
        }
        let purpose = Purpose { content: "the formatted text", option: "fmt" };
        Output::ir(session, Some(path), purpose, Some(path))?.write(|out| out.write_all(text.as_bytes()))
    }
}

/// Line ends are not compared, since a checkout on Windows changes them.
fn first_difference(source: &Source, formatted: &str) -> Option<Diagnostic> {
    let (mut offset, mut wanted) = (0, formatted.lines());
    let error = Diagnostic::error(format!("`{}` is not formatted", source.name()));
    for (line, with_end) in source.text().lines().zip(source.text().split_inclusive('\n')) {
        let help = match wanted.next() {
            Some(wanted) if wanted == line => {
                offset += with_end.len();
                continue;
            }
            Some(wanted) if !line.trim().is_empty() || wanted.is_empty() => format!("makes this line `{wanted}`"),
            _ => "removes this empty line".to_owned(),
        };
        return Some(error.at(source, offset..offset + line.len(), "").with_help(format!("`pdlvm fmt` {help}")));
    }
    None
}
