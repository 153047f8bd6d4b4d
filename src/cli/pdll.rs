//! Turns a `.pdll` file into PDL, through the user's `mlir-pdll`.
//!
//! That program can report an error, exit with 0 and put a wildcard in place of an attribute. Such patterns rewrite what
//! they should not, so any error that it prints is a failure here.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::Args;
use pdlvm_compiler::{Diagnostic, Source};

use super::external::{External, path_argument};
use super::failure::{Outcome, reason};
use super::reading::{BYTE_ORDER_MARK, decode, name_of, read_bytes};
use super::session::Session;

const DECLARATIONS: &str = include_str!("../../patterns/natives.pdll");

/// How `.pdll` files are read.
#[derive(Args)]
pub(crate) struct PdllOptions {
    /// Look in DIR for what a .pdll file includes; repeat as needed
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// The program that reads .pdll files [default: mlir-pdll or mlir-pdll-22, on the PATH]
    #[arg(long, value_name = "PROGRAM")]
    mlir_pdll: Option<OsString>,
}

impl PdllOptions {
    /// The PDL of the file at `path`. Its locations point into that file.
    pub(crate) fn translate(&self, session: &Session, path: &Path) -> Outcome<Source> {
        let name = name_of(path);
        // A file that is missing or is no text gets the same message as any other.
        let bytes = read_bytes(session, path)?;
        // The program cannot read a byte order mark, so it gets the text after one on its standard input.
        let is_marked = bytes.starts_with(BYTE_ORDER_MARK);
        let source = decode(&name, bytes)?;
        let (file, stdin) = if is_marked { ("-".into(), source.text()) } else { (path_argument(path), "") };
        let standard = tempfile::tempdir()
            .and_then(|folder| std::fs::write(folder.path().join("natives.pdll"), DECLARATIONS).map(|()| folder))
            .map_err(|error| {
                Diagnostic::error(format!("cannot write a temporary `natives.pdll`: {}", reason(&error)))
            })?;

        let beside = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folders = beside.into_iter().chain(self.include.iter().map(PathBuf::as_path)).chain([standard.path()]);
        let mut arguments = vec![OsString::from("-x=mlir"), file.into()];
        arguments.extend(folders.flat_map(|folder| ["-I".into(), path_argument(folder).into()]));
        let program = External {
            program: self.mlir_pdll.as_deref().unwrap_or(OsStr::new("mlir-pdll")),
            how_to_get: "`.pdll` files need MLIR's `mlir-pdll`: install it (on Debian and Ubuntu, \
                         `apt install mlir-22-tools`), or name it with `--mlir-pdll PROGRAM`",
        };
        let arguments: Vec<&OsStr> = arguments.iter().map(OsString::as_os_str).collect();
        let written = program.run(&arguments, stdin.as_bytes(), &format!("to read `{name}`"))?;

        let words = written.stderr.trim_end();
        if words.lines().any(is_error) {
            return Err(Diagnostic::error(format!("`{}` reported an error in `{name}`", program.program.display()))
                .with_note(words)
                .with_note("it went on, but its output may have a wildcard in place of what it could not read")
                .with_help(
                    "it cannot read a dialect's attributes and types: test flags with `has_flag` and types with \
                     `is_opaque_type`, or write this pattern in PDL",
                )
                .into());
        }
        if !words.is_empty() {
            session.warn(&Diagnostic::warning(format!("while reading `{name}`")).with_note(words));
        }
        let pdl = decode(&format!("{name} (as PDL)"), written.stdout)?;
        if !is_marked {
            return Ok(pdl);
        }
        let mut context = session.context();
        let quoted = context.string_attr(&name);
        Ok(Source::new(
            pdl.name(),
            pdl.text().replace("loc(\"<stdin>\"", &format!("loc({}", context.attr_text(quoted))),
        ))
    }
}

/// Whether a line is `error: ...`, perhaps after a place or a program's name.
fn is_error(line: &str) -> bool {
    line.starts_with("error:") || line.contains(" error:")
}
