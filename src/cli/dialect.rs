//! `pdlvm dialect import`: a `.dialect` file from TableGen.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use pdl_vm::counted;
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::{Dialects, ImportError, ImportedOp};

use super::external::{External, is_on_path, note_includes, path_argument};
use super::failure::{Outcome, reason};
use super::files::Content;
use super::output::Output;
use super::reading;
use super::session::Session;

const TBLGEN: &str = "llvm-tblgen";
const TBLGEN_22: &str = "llvm-tblgen-22";
const HOW_TO_GET: &str = "it comes with LLVM (on Debian, in `llvm-22`); name yours with `--tblgen`, or import the JSON \
                          that `llvm-tblgen --dump-json` wrote elsewhere";
const EXAMPLE: &str = "Example:\n  pdlvm dialect import ToyOps.td -I \"$(llvm-config --includedir)\" -o toy.dialect";

/// Make definitions of ops, for --dialect
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub(super) struct Dialect {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    Import(Import),
}

/// Make a .dialect file from the ops in a TableGen file
#[derive(Args)]
#[command(after_help = EXAMPLE)]
struct Import {
    /// A .td file, or what `llvm-tblgen --dump-json` wrote for one
    input: PathBuf,
    /// Look for included .td files in DIR; repeat as needed
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Write the definitions to FILE
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// List the ops that were not understood in full, with the reasons
    #[arg(long)]
    list_gaps: bool,
    /// The TableGen program to run [default: llvm-tblgen, or else llvm-tblgen-22]
    #[arg(long, value_name = "PROGRAM")]
    tblgen: Option<OsString>,
}

impl Dialect {
    pub(super) fn run(self, session: &Session) -> Outcome {
        let Action::Import(command) = self.action;
        command.run(session)
    }
}

impl Import {
    fn run(self, session: &Session) -> Outcome {
        let output = Output::result(session, self.output.as_deref())?;
        let input = reading::read_text(session, &self.input, Content::Dialect)?;
        let json = if input.text().trim_start().starts_with('{') { input } else { self.dump_json(session, &input)? };
        let import = pdlvm_ir::Import::from_tblgen_json(json.text()).map_err(|error| match error {
            ImportError::Json { offset, .. } => Diagnostic::error(&error).at(&json, offset..offset, ""),
            _ => Diagnostic::error(format!("cannot import `{}`: {error}", json.name())),
        })?;
        if import.ops().is_empty() && import.built_in_count() == 0 {
            let message = format!("`{}` defines no ops", reading::name_of(&self.input));
            return Err(Diagnostic::error(message).with_help("import the file with the ops, usually `…Ops.td`").into());
        }
        let text = Dialects::with_checksum(import.text()).unwrap_or_else(|_| import.text().to_owned());
        output.write(|out| out.write_all(text.as_bytes()))?;
        session.report(&self.report(&import));
        Ok(())
    }

    fn dump_json(&self, session: &Session, input: &Source) -> Outcome<Source> {
        // A pipe is empty by now, a link such as `/dev/stdin` may mean something else to another process, and TableGen
        // refuses a byte order mark. It gets the text of those on its standard input.
        let is_file = !reading::is_standard_stream(&self.input)
            && self
                .input
                .symlink_metadata()
                .is_ok_and(|file| file.is_file() && file.len() == input.text().len() as u64);
        let own_folder = self.input.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folders = self.include.iter().map(PathBuf::as_path).chain(own_folder);
        // TableGen says which files it included only if it also writes its output to a file.
        let scratch = tempfile::tempdir()
            .map_err(|error| Diagnostic::error(format!("cannot make a temporary folder: {}", reason(&error))))?;
        let [json, depfile] = ["records.json", "records.d"].map(|name| scratch.path().join(name));
        let mut arguments = vec!["--dump-json".into(), "-o".into(), json.clone(), "-d".into(), depfile.clone()];
        arguments.extend(folders.flat_map(|folder| [Path::new("-I").to_owned(), path_argument(folder)]));
        arguments.extend(is_file.then(|| path_argument(&self.input)));
        let arguments: Vec<&OsStr> = arguments.iter().map(|argument| argument.as_os_str()).collect();
        let (stdin, doing) = (if is_file { "" } else { input.text() }, format!("to read `{}`", input.name()));
        let run =
            |program: &OsStr| External { program, how_to_get: HOW_TO_GET }.run(&arguments, stdin.as_bytes(), &doing);
        let written = match &self.tblgen {
            Some(program) => run(program),
            // The plain name often belongs to an older LLVM, which cannot read a newer MLIR's files.
            None if is_on_path(TBLGEN) && is_on_path(TBLGEN_22) => {
                run(TBLGEN.as_ref()).or_else(|_| run(TBLGEN_22.as_ref()))
            }
            None => run(TBLGEN.as_ref()),
        }?;
        note_includes(session, &depfile)?;
        reading::decode("TableGen's output", std::fs::read(json).unwrap_or(written.stdout))
    }

    fn report(&self, import: &pdlvm_ir::Import) -> Diagnostic {
        let partial: Vec<&ImportedOp> = import.ops().iter().filter(|op| !op.gaps().is_empty()).collect();
        let (all, formats) = (import.ops().len(), import.ops().iter().filter(|op| op.has_format()).count());
        let (ops, full) = (counted(all, "op"), all - partial.len());
        let mut report =
            Diagnostic::note(format!("imported {ops}: {full} understood in full, {formats} with a custom form"));
        if import.built_in_count() > 0 {
            report = report.with_note(format!("left out {} that pdlvm has built in", import.built_in_count()));
        }
        if self.list_gaps {
            partial
                .iter()
                .fold(report, |report, op| report.with_note(format!("{}: {}", op.name(), op.gaps().join("; "))))
        } else if partial.is_empty() {
            report
        } else {
            report.with_help("the others work in generic form; `--list-gaps` says what each lacks")
        }
    }
}
