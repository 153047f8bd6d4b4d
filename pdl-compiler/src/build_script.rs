//! Compiles patterns from a host's `build.rs`, so that the host starts with finished bytecode.

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use pdlvm_ir::Dialects;

use crate::{CompileError, Compiler, Diagnostic, Source};

/// Compiles pattern files into cargo's `OUT_DIR`, and has cargo do so again when one changes.
///
/// ```no_run
/// // In build.rs:
/// pdlvm_compiler::Build::new().file("peepholes.pdll").compile("peepholes.pdlbc");
/// ```
///
/// The crate then has the bytecode as `include_bytes!(concat!(env!("OUT_DIR"), "/peepholes.pdlbc"))`. Paths are
/// relative to the package, and go into the bytecode as they are given: relative ones make it the same everywhere.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Build {
    files: Vec<PathBuf>,
    dialect_files: Vec<PathBuf>,
    include_folders: Vec<PathBuf>,
    strip: bool,
    strip_definitions: bool,
    out_dir: Option<PathBuf>,
}

impl Build {
    /// A build with no files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `.pdll` file, or one of PDL or `pdl_interp`. Among equal benefits, the file that was added first wins.
    pub fn file(self, path: impl AsRef<Path>) -> Self {
        self.files([path])
    }

    /// Adds several files, in this order.
    pub fn files(mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        self.files.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// Adds a `.dialect` file. See [`Compiler::with_dialects`] for what it changes.
    pub fn dialect(mut self, path: impl AsRef<Path>) -> Self {
        self.dialect_files.push(path.as_ref().to_owned());
        self
    }

    /// Adds a folder in which to look for what PDLL includes.
    pub fn include(mut self, folder: impl AsRef<Path>) -> Self {
        self.include_folders.push(folder.as_ref().to_owned());
        self
    }

    /// Whether to leave out where the patterns are written. Their names stay.
    pub fn strip(mut self, strip: bool) -> Self {
        self.strip = strip;
        self
    }

    /// Whether to leave out the definitions of ops, which a host with an IR of its own has no use for.
    pub fn strip_definitions(mut self, strip: bool) -> Self {
        self.strip_definitions = strip;
        self
    }

    /// Writes to this folder, and not to `OUT_DIR`.
    pub fn out_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.out_dir = Some(folder.as_ref().to_owned());
        self
    }

    /// Writes the bytecode to the file called `name`, and returns its path. On an error it prints the diagnostics and
    /// ends the process, which fails the build.
    pub fn compile(&self, name: &str) -> PathBuf {
        self.try_compile(name).unwrap_or_else(|error| {
            let color = env::var_os("CARGO_TERM_COLOR").is_some_and(|choice| choice == "always");
            error.diagnostics().iter().for_each(|diagnostic| eprintln!("{}\n", diagnostic.render(color)));
            process::exit(1)
        })
    }

    /// Like [`Self::compile`], but leaves errors to the caller.
    ///
    /// # Errors
    /// If a file cannot be read or written, or what is in one is wrong. All pattern files are reported at once.
    pub fn try_compile(&self, name: &str) -> Result<PathBuf, CompileError> {
        self.dialect_files.iter().chain(&self.files).for_each(|path| watch(path));
        let folder = self.out_dir.clone().or_else(|| env::var_os("OUT_DIR").map(PathBuf::from)).ok_or_else(|| {
            Diagnostic::error("`OUT_DIR` is not set").with_help("call this from `build.rs`, or give it `out_dir`")
        })?;
        let (bytecode, path) = (self.bytecode()?, folder.join(name));
        let written = fs::create_dir_all(path.parent().unwrap_or(&folder)).and_then(|()| fs::write(&path, bytecode));
        written.map_err(|error| Diagnostic::error(format!("cannot write `{}`: {error}", path.display())))?;
        Ok(path)
    }

    fn bytecode(&self) -> Result<Vec<u8>, CompileError> {
        if self.files.is_empty() {
            return Err(Diagnostic::error("there are no pattern files to compile")
                .with_help("add one with `file`")
                .into());
        }
        let mut dialects = Dialects::default();
        for path in &self.dialect_files {
            let source = read(path)?;
            let loaded = dialects.load(source.text());
            loaded.map_err(|error| Diagnostic::error(error.message()).at(&source, error.span(), ""))?;
        }
        let compiler = Compiler::with_dialects(dialects).strip(self.strip).strip_definitions(self.strip_definitions);
        let mut compiler = self.include_folders.iter().fold(compiler, Compiler::include);
        let errors = self.files.iter().filter_map(|path| read(path).and_then(|text| compiler.add_source(&text)).err());
        let error = errors.reduce(CompileError::merge);
        compiler.included_files().iter().for_each(|path| watch(path));
        for warning in compiler.take_warnings() {
            warning.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
        }
        error.map_or_else(|| compiler.finish(), Err)
    }
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn read(path: &Path) -> Result<Source, CompileError> {
    // One spelling on every system, since it becomes part of the bytecode.
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let text = fs::read_to_string(path).map_err(|error| Diagnostic::error(format!("cannot read `{name}`: {error}")))?;
    Ok(Source::new(&name, text))
}
