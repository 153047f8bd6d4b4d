//! `pdlvm dialect import`: a `.dialect` file from TableGen.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use pdl_vm::counted;
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::{Dialects, ImportError, ImportedOp};
use pdlvm_ods::Input;

use super::failure::Outcome;
use super::files::Content;
use super::output::Output;
use super::reading;
use super::session::Session;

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
        let input = Input { source: input, path: &self.input, is_file };
        let folders = [&self.include[..], &session.include].concat();
        let dump = pdlvm_ods::dump_json(input, &folders, self.tblgen.as_deref(), HOW_TO_GET)?;
        dump.includes.iter().try_for_each(|file| session.files.note_read(file, Content::Included))?;
        reading::decode("TableGen's output", dump.json)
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
