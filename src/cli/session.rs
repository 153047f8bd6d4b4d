//! What all commands share: dialects, natives, files, the terminal and the clock. Threads can share a session.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pdl_vm::{Natives, Program};
use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::{Context, DialectError, Dialects, Module};

use super::config::Choice;
use super::failure::{Failure, Outcome};
use super::files::Files;
use super::timings::Timings;
use super::via::Via;

pub(super) type AddNatives = Box<dyn Fn(&mut Natives<'static, Module>) + Sync>;

/// The dialects, and the files that were loaded into them.
struct Known {
    dialects: Dialects,
    files: Vec<Source>,
}

pub(crate) struct Session {
    pub(crate) timings: Timings,
    pub(crate) files: Files,
    /// The program that `--via` names.
    pub(crate) via: Option<Arc<Via>>,
    /// The include folders that `pdlvm.toml` names.
    pub(crate) include: Vec<PathBuf>,
    pub(super) config: Choice,
    /// The dialects before any file was loaded.
    pub(super) bare_dialects: Dialects,
    program_name: String,
    arguments: Vec<OsString>,
    known: Mutex<Known>,
    natives: &'static [AddNatives],
    has_read_stdin: AtomicBool,
    has_reported: AtomicBool,
    warnings: AtomicUsize,
}

impl Session {
    pub(super) fn new(arguments: Vec<OsString>, natives: &'static [AddNatives], dialects: Dialects) -> Self {
        let name = arguments.first().and_then(|path| Path::new(path).file_stem());
        Self {
            timings: Timings::default(),
            files: Files::default(),
            via: None,
            program_name: name.map_or("pdlvm".into(), |name| name.to_string_lossy().into_owned()),
            arguments,
            include: Vec::new(),
            config: Choice::None,
            bare_dialects: dialects.clone(),
            known: Mutex::new(Known { dialects, files: Vec::new() }),
            natives,
            has_read_stdin: AtomicBool::new(false),
            has_reported: AtomicBool::new(false),
            warnings: AtomicUsize::new(0),
        }
    }

    /// A new session with the same natives and `--via` program, and with these `dialects`.
    pub(super) fn fork(&self, dialects: Dialects) -> Self {
        let mut fork = Self::new(self.arguments.clone(), self.natives, dialects);
        self.via.iter().for_each(|via| fork.set_via(via.clone()));
        fork
    }

    /// The definitions that were loaded, in order.
    pub(super) fn dialect_files(&self) -> Vec<Source> {
        self.known().files.clone()
    }

    pub(super) fn set_via(&mut self, via: impl Into<Arc<Via>>) {
        let via = self.via.insert(via.into()).clone();
        self.known().dialects.set_mlir_release(move || via.release());
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn load_dialect(&self, definition: &Source) -> Outcome {
        let mut known = self.known();
        known.files.push(definition.clone());
        known.dialects.load_lazily(definition.text()).map_err(|error| fault_in(definition, &error))
    }

    /// Loads the definitions that the patterns called `name` were compiled with. They give way to those that were named.
    pub(super) fn adopt_definitions(&self, name: &str, program: &Program<'_>) -> Outcome {
        let mut known = self.known();
        for text in program.definitions() {
            let file = || Source::new(&format!("{name} (its definitions)"), text);
            if known.dialects.load_fallback(text).map_err(|error| fault_in(&file(), &error))? {
                known.files.push(file());
            }
        }
        Ok(())
    }

    /// Warns of each `extend` that has found no op.
    pub(super) fn check_extensions(&self) {
        let known = self.known();
        for (text, stray) in known.dialects.stray_extensions() {
            if let Some(file) = known.files.iter().find(|file| file.text() == text) {
                self.report(&Diagnostic::warning(stray.message()).at(file, stray.span(), ""));
            }
        }
    }

    /// Fails if a definition, which was read only when its op appeared, has turned out to be wrong.
    pub(super) fn check_dialects(&self) -> Outcome {
        let (known, mut dialects) = (self.known(), Dialects::default());
        let mut files = known.files.iter().filter(|_| known.dialects.has_shown_fault());
        files.try_for_each(|file| dialects.load(file.text()).map_err(|error| fault_in(file, &error)))
    }

    /// What the user typed to start this tool, which may be their own.
    pub(crate) fn program_name(&self) -> &str {
        &self.program_name
    }

    /// The whole command line, the program first.
    pub(crate) fn arguments(&self) -> &[OsString] {
        &self.arguments
    }

    /// The dialects so far. Loading patterns may add to them.
    pub(crate) fn dialects(&self) -> Dialects {
        self.known().dialects.clone()
    }

    /// A new context that knows the dialects.
    pub(crate) fn context(&self) -> Context {
        Context::with_dialects(self.dialects())
    }

    /// A new set of all natives, for one matcher.
    pub(crate) fn natives(&self) -> Natives<'static, Module> {
        let mut natives = crate::natives::standard();
        self.natives.iter().for_each(|add| add(&mut natives));
        natives
    }

    /// Fails the second time, since a second reader would get an empty text and no error.
    pub(super) fn claim_stdin(&self) -> Outcome {
        if self.has_read_stdin.swap(true, Ordering::Relaxed) {
            return Err(Failure::usage("standard input is named twice", "only one file can be `-`"));
        }
        Ok(())
    }

    /// Shows a warning about a file, and counts it for `check --deny-warnings`.
    pub(crate) fn warn(&self, warning: &Diagnostic) {
        self.warnings.fetch_add(1, Ordering::Relaxed);
        self.report(warning);
    }

    pub(crate) fn warning_count(&self) -> usize {
        self.warnings.load(Ordering::Relaxed)
    }

    /// Shows a message on standard error, now.
    pub(crate) fn report(&self, diagnostic: &Diagnostic) {
        let gap = if self.has_reported.swap(true, Ordering::Relaxed) { "\n" } else { "" };
        let text = format!("{gap}{}\n", diagnostic.render(wants_color(&io::stderr())));
        // There is nowhere left to say that this failed.
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

fn fault_in(definition: &Source, error: &DialectError) -> Failure {
    Diagnostic::error(error.message()).at(definition, error.span(), "").into()
}

/// Whether what goes to `stream` may have colour.
pub(crate) fn wants_color(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}
