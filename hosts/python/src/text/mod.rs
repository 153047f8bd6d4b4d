//! Patterns on MLIR text, through pdlvm's own IR. The GIL is released throughout, and taken again only to call a native.

pub(crate) mod constants;
pub(crate) mod loans;

use pdlvm_compiler::{Diagnostic, Source};
use pdlvm_ir::{Context, Location, Module, Op, PrintOptions};
use pyo3::prelude::*;

use crate::Set;
use crate::failure::{Failure, Stage, diagnostic};
use crate::run::{Driver, DriverOptions, PythonIr, PythonNatives, Run, name_of};

/// What messages call the input, and its text.
type Input = (String, String);

/// An op's name, line and column.
type Spot = (String, u32, u32);

fn parse(set: &Set, (name, text): Input) -> Result<(Source, Module), Failure> {
    let (source, invalid) = (Source::new(&name, text), |error| Failure::new(Stage::Input, [error]));
    let parsed = source.parse(Context::with_dialects(set.dialects()));
    let module = parsed.map_err(|error| invalid(Diagnostic::from_parse_error(&source, &error)))?;
    module.verify().map_err(|error| invalid(Diagnostic::from_verify_error(&source, &module, &error)))?;
    Ok((source, module))
}

fn point_into(source: &Source) -> impl Fn(&Module, Diagnostic, &Location) -> Diagnostic {
    |module, diagnostic, &location| diagnostic.at_op(source, module, location, "it matched here")
}

fn spot(module: &Module, op: Op) -> Spot {
    let position = module.source_position(module.source_offset(module.location(op)).unwrap_or_default());
    (module.op_name_text(op).to_owned(), position.line, position.column)
}

#[pyfunction]
pub(crate) fn apply_to_text(
    py: Python<'_>,
    set: &Set,
    input: Input,
    natives: PythonNatives,
    driver: DriverOptions,
    generic: bool,
    locations: bool,
) -> PyResult<String> {
    let driver = Driver::new(driver)?;
    Ok(py.detach(|| -> Result<_, Failure> {
        let (source, mut module) = parse(set, input)?;
        let root = module.root();
        Run::new(&set.patterns, natives).apply(&mut module, root, &driver, &point_into(&source))?;
        module.verify().map_err(|fault| {
            let error = Diagnostic::error(format!("the patterns left invalid IR: {}", fault.message()));
            let error = error.at_op(&source, &module, module.location(fault.op()), "");
            Failure::new(Stage::Rewrite, [error.with_help("`pdlvm apply` names the pattern behind it")])
        })?;
        Ok(module.to_text(&PrintOptions::default().generic(generic).locations(locations)))
    })?)
}

/// A pattern's name, where it matches, and each variable's name and what it is bound to.
type Match = (String, Spot, Vec<(String, String)>);

#[pyfunction]
pub(crate) fn match_in_text(py: Python<'_>, set: &Set, input: Input, natives: PythonNatives) -> PyResult<Vec<Match>> {
    Ok(py.detach(|| -> Result<_, Failure> {
        let (source, mut module) = parse(set, input)?;
        let ops = Vec::from_iter(module.walk(module.root()).skip(1));
        let found = Run::new(&set.patterns, natives).matches(&mut module, &ops, &point_into(&source))?;
        let spell = |(name, entity)| (name, Module::SPELLING.entity(&module, &entity));
        let word =
            |(op, pattern, bound): (_, _, Vec<_>)| (pattern, spot(&module, op), bound.into_iter().map(spell).collect());
        Ok(found.into_iter().map(word).collect())
    })?)
}

/// A pattern's name, where it was tried, whether it matches, and a `Diagnostic`.
type Finding = (String, Spot, bool, Py<PyAny>);

#[pyfunction]
#[pyo3(signature = (set, input, natives, pattern, line))]
pub(crate) fn explain_in_text(
    py: Python<'_>,
    set: &Set,
    input: Input,
    natives: PythonNatives,
    pattern: Option<&str>,
    line: Option<u32>,
) -> PyResult<Vec<Finding>> {
    let findings = py.detach(|| -> Result<Vec<_>, Failure> {
        let (source, mut module) = parse(set, input)?;
        let is_asked = |&op: &Op| line.is_none_or(|line| spot(&module, op).1 == line);
        let ops = Vec::from_iter(module.walk(module.root()).skip(1).filter(is_asked));
        let findings = Run::new(&set.patterns, natives).explain(&mut module, &ops, pattern)?;
        let word = |(op, it): (Op, pdlvm_foreign::Finding)| {
            let message = it.diagnostic.at_op(&source, &module, module.location(op), "");
            (name_of(it.pattern), spot(&module, op), it.matches, message)
        };
        Ok(findings.into_iter().map(word).collect())
    })?;
    findings.into_iter().map(|(name, spot, matches, it)| Ok((name, spot, matches, diagnostic(py, &it)?))).collect()
}
