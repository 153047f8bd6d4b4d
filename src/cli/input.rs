//! Reads INPUT into verified IR, and points at its ops in messages.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::Args;
use pdl_vm::Place;
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::{Location, Module, VerifyError};

use super::external::{External, path_argument};
use super::failure::{Failure, Outcome};
use super::reading::{decode, is_standard_stream, name_of, read_bytes, read_text};
use super::session::Session;
use super::timings::Step;

/// What starts the line between two parts of a split file.
pub(super) const SEPARATOR: &str = "// -----";

/// The options of every command that takes INPUT.
#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputOptions {
    /// Have your own mlir-opt read the input and print the result, for syntax that only it knows
    #[arg(long, value_name = "PROGRAM")]
    pub(super) via: Option<OsString>,
    /// Treat each part between `// -----` lines as an input of its own
    #[arg(long)]
    pub(super) split_input_file: bool,
    /// Accepted as in mlir-opt; ops of unknown dialects are always allowed
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

impl InputOptions {
    /// Gives `visit` the input at `path`, or each of its parts. One part's failure does not stop the others.
    pub(crate) fn each_part(&self, session: &Session, path: &Path, mut visit: impl FnMut(Input) -> Outcome) -> Outcome {
        let source = session.timings.time(Step::Parse, || self.read(session, path))?;
        let mut load = |part| visit(Input::load(session, part, self.via.is_some())?);
        if !self.split_input_file {
            return load(source);
        }
        Failure::any(parts(&source).filter_map(|part| load(part).err()))
    }

    fn read(&self, session: &Session, path: &Path) -> Outcome<Source> {
        let Some(program) = &self.via else { return read_text(session, path) };
        // The program opens a plain file itself, so that its messages and locations have the file's name. To it,
        // `/dev/stdin` would mean something else.
        let (file, stdin) = match is_standard_stream(path) || path == "/dev/stdin" || !path.is_file() {
            true => ("-".into(), read_bytes(session, path)?),
            false => (path_argument(path), Vec::new()),
        };
        let arguments = [file.as_os_str(), "--mlir-print-op-generic".as_ref(), "--mlir-print-debuginfo".as_ref()];
        let text = self.run_via(program, &arguments, &stdin, &format!("to read `{}`", name_of(path)))?;
        decode(&format!("{} (via {})", name_of(path), program.display()), text)
    }

    /// What the `--via` program prints.
    pub(super) fn run_via(&self, program: &OsStr, arguments: &[&OsStr], stdin: &[u8], doing: &str) -> Outcome<Vec<u8>> {
        let how_to_get = "`--via` takes the name or path of an mlir-opt; Debian's package mlir-22-tools has one";
        let split = self.split_input_file.then_some("--split-input-file");
        let flags = split.into_iter().chain(["--allow-unregistered-dialect"]).map(OsStr::new);
        let arguments: Vec<&OsStr> = flags.chain(arguments.iter().copied()).collect();
        Ok(External { program, how_to_get }.run(&arguments, stdin, doing)?.stdout)
    }
}

/// The parts between separators. Blank lines stand in for what precedes each, so that places are those in the file.
fn parts(whole: &Source) -> impl Iterator<Item = Source> {
    let mut lines = whole.text().split_inclusive('\n');
    let mut lines_before = Some(0);
    std::iter::from_fn(move || {
        let before = lines_before.take()?;
        let mut text = "\n".repeat(before);
        for (number, line) in (1..).zip(&mut lines) {
            if line.trim_start().starts_with(SEPARATOR) {
                lines_before = Some(before + number);
                break;
            }
            text.push_str(line);
        }
        Some(Source::new(whole.name(), text))
    })
}

/// Valid IR, and the text that it was read from.
pub(crate) struct Input {
    pub(crate) source: Source,
    pub(crate) module: Module,
    /// Whether another program printed the text, so that the user's own places are those in its `loc(...)`.
    is_reprinted: bool,
}

/// Tells where things are in the user's file, and can be kept while the module changes.
#[derive(Clone, Copy)]
pub(crate) struct Places {
    is_reprinted: bool,
}

impl Places {
    pub(crate) fn of(self, module: &Module, location: Location) -> Option<Place> {
        self.original(module, location).or_else(|| {
            let position = module.source_position(module.source_offset(location)?);
            Some(Place::new(module.source_name(), position.line, position.column))
        })
    }

    fn original(self, module: &Module, location: Location) -> Option<Place> {
        let (file, position) = self.is_reprinted.then(|| module.written_position(location))??;
        Some(Place::new(file, position.line, position.column))
    }
}

impl Input {
    /// `module`, which was parsed from `source`.
    pub(crate) fn new(source: Source, module: Module) -> Self {
        Self { source, module, is_reprinted: false }
    }

    pub(crate) fn load(session: &Session, source: Source, is_reprinted: bool) -> Outcome<Self> {
        let parsed =
            session.timings.time(Step::Parse, || Module::parse(session.context(), source.name(), source.text()));
        let module = parsed.map_err(|error| Diagnostic::from_parse_error(&source, &error))?;
        let input = Self { source, module, is_reprinted };
        input.verify(session).map_err(|error| input.point_at_fault(Diagnostic::error(error.message()), &error))?;
        Ok(input)
    }

    /// The IR as it was before any rewrite, with the handles that it had then.
    pub(crate) fn reload(&self, session: &Session) -> Outcome<Self> {
        Self::load(session, self.source.clone(), self.is_reprinted)
    }

    pub(crate) fn verify(&self, session: &Session) -> Result<(), VerifyError> {
        session.timings.time(Step::Verify, || self.module.verify())
    }

    /// Where in the user's file `location` is.
    pub(crate) fn place(&self, location: Location) -> Option<Place> {
        self.places().of(&self.module, location)
    }

    pub(crate) fn places(&self) -> Places {
        Places { is_reprinted: self.is_reprinted }
    }

    /// Points at the op that `location` comes from.
    pub(crate) fn point(&self, diagnostic: Diagnostic, location: Location, label: &str) -> Diagnostic {
        match self.places().original(&self.module, location) {
            Some(place) => diagnostic.at_place(&place, label),
            None => diagnostic.at_op(&self.source, &self.module, location, label),
        }
    }

    /// Points at the ops that `error` speaks of.
    pub(super) fn point_at_fault(&self, diagnostic: Diagnostic, error: &VerifyError) -> Diagnostic {
        let diagnostic = self.point(diagnostic, self.module.location(error.op()), "");
        let Some(related) = error.related().filter(|&related| related != error.op()) else { return diagnostic };
        let label = format!("the `{}` in question", self.module.op_name_text(related));
        self.point(diagnostic, self.module.location(related), &label)
    }
}
