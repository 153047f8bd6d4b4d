//! Turns diagnostics into the package's exceptions.

use pdlvm_compiler::Diagnostic;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

/// What failed, which decides the exception's class.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Patterns,
    Input,
    Rewrite,
    Convergence,
}

/// An exception that can be made without the GIL.
pub(crate) struct Failure {
    stage: Stage,
    diagnostics: Vec<Diagnostic>,
    /// What a native has raised.
    pub(crate) cause: Option<PyErr>,
}

impl Failure {
    pub(crate) fn new(stage: Stage, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        Self { stage, diagnostics: diagnostics.into_iter().collect(), cause: None }
    }

    fn to_exception(&self, py: Python<'_>) -> PyResult<PyErr> {
        let class = match self.stage {
            Stage::Patterns => "PatternError",
            Stage::Input => "InputError",
            Stage::Rewrite => "RewriteError",
            Stage::Convergence => "ConvergenceError",
        };
        let diagnostics = self.diagnostics.iter().map(|it| diagnostic(py, it)).collect::<PyResult<Vec<_>>>()?;
        Ok(PyErr::from_value(py.import("pdlvm._errors")?.getattr(class)?.call1((diagnostics,))?))
    }
}

/// A `pdlvm.Diagnostic`.
pub(crate) fn diagnostic(py: Python<'_>, diagnostic: &Diagnostic) -> PyResult<Py<PyAny>> {
    let (file, line, column) =
        diagnostic.place().map_or((None, None, None), |place| (Some(place.file), Some(place.line), Some(place.column)));
    let fields = (diagnostic.message(), file, line, column, diagnostic.to_string());
    Ok(py.import("pdlvm._errors")?.getattr("Diagnostic")?.call1(fields)?.unbind())
}

impl From<Failure> for PyErr {
    fn from(mut failure: Failure) -> Self {
        Python::attach(|py| match failure.cause.take() {
            // An interrupt or an exit is no fault of the native that it passed through.
            Some(cause) if !cause.is_instance_of::<PyException>(py) => cause,
            cause => {
                let exception = failure.to_exception(py).unwrap_or_else(|error| error);
                exception.set_cause(py, cause);
                exception
            }
        })
    }
}
