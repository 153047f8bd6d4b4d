//! Reads a `.pdll` file, and on request has the user's `mlir-pdll` turn it into PDL.
//!
//! That program can report an error, exit with 0 and put a wildcard in place of an attribute. Such patterns rewrite what
//! they should not, so any error that it prints is a failure here.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::Args;
use pdlvm_compiler::pattern::Language;
use pdlvm_compiler::{CPP_NATIVES, Diagnostic, Source};

use super::external::{External, note_includes, path_argument};
use super::failure::{Outcome, reason};
use super::files::Content;
use super::patterns::PatternText;
use super::reading::{BYTE_ORDER_MARK, decode, name_of, read_bytes, rename_stdin};
use super::session::Session;

const DECLARATIONS: &str = include_str!("../../patterns/natives.pdll");

/// How `.pdll` files are read.
#[derive(Args, Default)]
pub(crate) struct PdllOptions {
    /// Look in DIR for what a .pdll file includes; repeat as needed
    #[arg(short = 'I', value_name = "DIR")]
    pub(crate) include: Vec<PathBuf>,
    /// Have PROGRAM, MLIR's mlir-pdll, read .pdll files; what only pdlvm accepts is then an error
    #[arg(long, value_name = "PROGRAM")]
    mlir_pdll: Option<OsString>,
}

impl PdllOptions {
    pub(crate) fn read(&self, session: &Session, path: &Path) -> Outcome<PatternText> {
        let bytes = read_bytes(session, path, Content::Patterns)?;
        match &self.mlir_pdll {
            Some(program) => self.translate(session, program, path, bytes).map(PatternText::pdl),
            None => Ok(PatternText { source: decode(&name_of(path), bytes)?, language: Language::Pdll }),
        }
    }

    /// The PDL of the file at `path`, which holds `bytes`. Its locations point into that file.
    fn translate(&self, session: &Session, program: &OsStr, path: &Path, bytes: Vec<u8>) -> Outcome<Source> {
        let name = name_of(path);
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
        let named = self.include.iter().chain(&session.include).map(PathBuf::as_path);
        let folders = beside.into_iter().chain(named).chain([standard.path()]);
        let mut arguments = vec![OsString::from(file)];
        arguments.extend(folders.flat_map(|folder| ["-I".into(), path_argument(folder).into()]));
        let how_to_get = "install it (on Debian and Ubuntu, `apt install mlir-22-tools`), or leave out `--mlir-pdll`";
        let program = External { program, how_to_get };
        let arguments: Vec<&OsStr> = arguments.iter().map(OsString::as_os_str).collect();
        let run = |first: &[&OsStr]| {
            program.run_on(&[first, &arguments].concat(), (&name, stdin.as_bytes()), &format!("to read `{name}`"))
        };
        // The PDL says neither which natives have a body nor which files were included. The C++ and its depfile do.
        let [cpp, depfile] = ["patterns.cpp", "patterns.d"].map(|name| standard.path().join(name));
        run(&["-x=cpp".as_ref(), "-o".as_ref(), cpp.as_ref(), "-d".as_ref(), depfile.as_ref()])?;
        note_includes(session, &depfile)?;
        let written = run(&["-x=mlir".as_ref()])?;

        let words = written.stderr.trim_end();
        if words.lines().any(is_error) {
            return Err(Diagnostic::error(format!("`{}` reported an error in `{name}`", program.program.display()))
                .with_note(words)
                .with_note("it went on, but its output may have a wildcard in place of what it could not read")
                .with_help("it cannot read a dialect's attributes and types; without `--mlir-pdll`, pdlvm does")
                .into());
        }
        if !words.is_empty() {
            session.warn(&Diagnostic::warning(format!("while reading `{name}`")).with_note(words));
        }
        let pdl = decode(&format!("{name} (as PDL)"), written.stdout)?;
        let pdl = if is_marked { rename_stdin(&pdl, &name) } else { pdl };
        Ok(with_cpp_natives(pdl, &String::from_utf8_lossy(&std::fs::read(cpp).unwrap_or_default())))
    }
}

/// `pdl`, whose module lists the natives that the generated `cpp` registers.
fn with_cpp_natives(pdl: Source, cpp: &str) -> Source {
    let calls = ["registerConstraintFunction(", "registerRewriteFunction("];
    let registered = |line| calls.iter().find_map(|call| str::trim_start(line).strip_prefix(call))?.split(',').next();
    let names = Vec::from_iter(BTreeSet::from_iter(cpp.lines().filter_map(registered)));
    if names.is_empty() {
        return pdl;
    }
    let opening = format!("module attributes {{{CPP_NATIVES} = [{}]}} {{\n", names.join(", "));
    let lines =
        pdl.text().split_inclusive('\n').map(|line| if line.trim_end() == "module {" { &opening } else { line });
    Source::new(pdl.name(), lines.collect::<String>())
}

/// Whether a line is `error: ...`, perhaps after a place or a program's name.
fn is_error(line: &str) -> bool {
    line.starts_with("error:") || line.contains(" error:")
}
