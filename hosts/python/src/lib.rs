//! The extension module `pdlvm._native`. The package's Python files give it its public face, and `_native.pyi` its types.

mod failure;
mod run;
mod text;
mod xdsl;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use pdlvm_compiler::{Compiler, Diagnostic, Source};
use pdlvm_foreign::PatternSet;
use pdlvm_ir::Dialects;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use failure::{Failure, Stage};

/// Compiled patterns, and the dialects with which their inputs are read.
#[pyclass(frozen, module = "pdlvm._native")]
struct Set {
    patterns: PatternSet,
    dialects: Mutex<Dialects>,
}

impl Set {
    /// The patterns that `read` gives with a compiler that has these include folders and `.dialect` files.
    fn new(
        py: Python<'_>,
        (include, dialect_files): (Vec<PathBuf>, Vec<PathBuf>),
        read: impl FnOnce(Compiler) -> Result<PatternSet, Vec<Diagnostic>> + Send,
    ) -> PyResult<Self> {
        let made = py.detach(|| {
            let mut dialects = Dialects::default();
            for path in dialect_files {
                let name = path.to_string_lossy();
                let unreadable = |error| vec![Diagnostic::error(format!("cannot read `{name}`: {error}"))];
                let source = Source::new(&name, std::fs::read_to_string(&path).map_err(unreadable)?);
                let loaded = dialects.load(source.text());
                loaded.map_err(|error| vec![Diagnostic::error(error.message()).at(&source, error.span(), "")])?;
            }
            let patterns = read(include.iter().fold(Compiler::with_dialects(dialects.clone()), Compiler::include))?;
            for text in patterns.program.definitions() {
                // A further line undoes the checksum, with which a fault would show late, where nothing could report it.
                let loaded = dialects.load_fallback(&format!("{text}\n"));
                loaded.map_err(|error| vec![Diagnostic::error(pdlvm::Error::Definitions(error))])?;
            }
            Ok(Self { patterns, dialects: dialects.into() })
        });
        Ok(made.map_err(|diagnostics: Vec<Diagnostic>| Failure::new(Stage::Patterns, diagnostics))?)
    }

    fn dialects(&self) -> Dialects {
        self.dialects.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

#[pymethods]
impl Set {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, include: Vec<PathBuf>, dialects: Vec<PathBuf>) -> PyResult<Self> {
        Self::new(py, (include, dialects), |compiler| PatternSet::open(&path, compiler))
    }

    #[staticmethod]
    fn compile(
        py: Python<'_>,
        name: &str,
        text: &str,
        include: Vec<PathBuf>,
        dialects: Vec<PathBuf>,
    ) -> PyResult<Self> {
        Self::new(py, (include, dialects), |compiler| PatternSet::compile(name, text, compiler))
    }

    #[staticmethod]
    fn load(py: Python<'_>, bytecode: &[u8], dialects: Vec<PathBuf>) -> PyResult<Self> {
        Self::new(py, (Vec::new(), dialects), |_| PatternSet::load("bytecode", bytecode.into()))
    }

    fn bytecode<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.patterns.program.as_bytes())
    }

    fn names(&self) -> Vec<String> {
        self.patterns.program.patterns().map(run::name_of).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.patterns.warnings.iter().map(Diagnostic::to_string).collect()
    }
}

/// Runs the `pdlvm` command, and gives its exit code.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let ended = py.detach(|| pdlvm::CommandLine::new().run_with(arguments));
    (0..=u8::MAX).find(|&code| ExitCode::from(code) == ended).unwrap_or(1)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::text::constants::{Attribute, Type};
    #[pymodule_export]
    use super::text::loans::{Operation, Rewriter, Value};
    #[pymodule_export]
    use super::text::{apply_to_text, explain_in_text, match_in_text};
    #[pymodule_export]
    use super::xdsl::{apply_to_xdsl, explain_in_xdsl, match_in_xdsl};
    #[pymodule_export]
    use super::{Set, main};
}
