//! Links, rewrites, matches and explains on either IR, with natives that are Python functions.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use pdl_vm::{
    ApplyError, Caller, Entity, Greedy, Host, Kind, Matcher, Natives, PatternLabel, RewriteError, Summary, Walk,
};
use pdlvm_compiler::Diagnostic;
use pdlvm_foreign::{Finding, PatternSet, Spelling, apply_failure, link_failure};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyList, PyTuple};

use crate::failure::{Failure, Stage};

/// A Python function, and whether it takes a rewriter.
#[derive(FromPyObject)]
pub(crate) struct Native(pub(crate) Py<PyAny>, pub(crate) bool);

pub(crate) type PythonNatives = HashMap<String, Native>;

/// An IR whose parts Python functions can be given.
pub(crate) trait PythonIr: Host + Sized + 'static {
    const SPELLING: Spelling<Self>;

    fn standard_natives() -> Natives<'static, Self>;

    /// Calls `native`, and gives its results of these `kinds`, or `None` if it fails.
    fn call(
        py: Python<'_>,
        caller: Caller<'_, '_, Self>,
        native: &Native,
        arguments: &[Entity<Self>],
        kinds: &[Kind],
    ) -> PyResult<Option<Vec<Entity<Self>>>>;
}

/// `entity` for Python. A range is a list, and `single` makes everything else.
pub(crate) fn to_python<'py, H: Host>(
    py: Python<'py>,
    entity: &Entity<H>,
    single: &mut impl FnMut(&Entity<H>) -> PyResult<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let items: Vec<Entity<H>> = match entity {
        Entity::Ops(ops) => ops.iter().copied().map(Entity::Op).collect(),
        Entity::Values(values) => values.iter().copied().map(Entity::Value).collect(),
        Entity::Types(types) => types.iter().copied().map(Entity::Type).collect(),
        _ => return single(entity),
    };
    Ok(PyList::new(py, items.iter().map(single).collect::<PyResult<Vec<_>>>()?)?.into_any())
}

/// What a native has `returned`, as results of these `kinds`. `single` reads one that is no range.
pub(crate) fn results_of<H: Host>(
    returned: &Bound<'_, PyAny>,
    (kinds, rewrites): (&[Kind], bool),
    mut single: impl FnMut(Kind, &Bound<'_, PyAny>) -> PyResult<Entity<H>>,
) -> PyResult<Option<Vec<Entity<H>>>> {
    let is_false = returned.is_instance_of::<PyBool>() && !returned.is_truthy()?;
    let objects = match kinds {
        [] => return Ok((if rewrites { !is_false } else { returned.is_truthy()? }).then(Vec::new)),
        _ if is_false || returned.is_none() => return Ok(None),
        [_] => vec![returned.clone()],
        _ => returned.cast::<PyTuple>().map_or(Vec::new(), |tuple| tuple.iter().collect()),
    };
    if objects.len() != kinds.len() {
        return Err(PyTypeError::new_err(format!("it must return a tuple of {} results", kinds.len())));
    }
    let mut read = |kind: Kind, object: &Bound<'_, PyAny>| {
        let mut entity = match kind {
            Kind::Ops => Entity::Ops(Vec::new()),
            Kind::Values => Entity::Values(Vec::new()),
            Kind::Types => Entity::Types(Vec::new()),
            _ => return single(kind, object),
        };
        for item in object.try_iter()? {
            match (&mut entity, single(kind.element(), &item?)?) {
                (Entity::Ops(ops), Entity::Op(op)) => ops.push(op),
                (Entity::Values(values), Entity::Value(value)) => values.push(value),
                (Entity::Types(types), Entity::Type(ty)) => types.push(ty),
                _ => unreachable!("`single` gives the kind that it is asked for"),
            }
        }
        Ok(entity)
    };
    kinds.iter().zip(&objects).map(|(&kind, object)| read(kind, object)).collect::<PyResult<_>>().map(Some)
}

/// A driver, chosen by `pdlvm.Options`.
pub(crate) enum Driver {
    Greedy(Greedy),
    Walk(Walk),
}

/// The driver's name, `top_down`, `max_iterations` and `max_rewrites`.
pub(crate) type DriverOptions = (String, bool, Option<u32>, Option<u64>);

impl Driver {
    pub(crate) fn new((name, top_down, iterations, rewrites): DriverOptions) -> PyResult<Self> {
        match &*name {
            _ if iterations == Some(0) => Err(PyValueError::new_err("`max_iterations` must be at least 1")),
            "greedy" => {
                let greedy = iterations.into_iter().fold(Greedy::new().top_down(top_down), Greedy::max_iterations);
                Ok(Self::Greedy(rewrites.into_iter().fold(greedy, Greedy::max_rewrites)))
            }
            "walk" if top_down || iterations.is_some() => {
                Err(PyValueError::new_err("`top_down` and `max_iterations` are for the greedy driver only"))
            }
            "walk" => Ok(Self::Walk(rewrites.into_iter().fold(Walk::new(), Walk::max_rewrites))),
            _ => Err(PyValueError::new_err(format!("the driver is \"greedy\" or \"walk\", not {name:?}"))),
        }
    }
}

pub(crate) fn name_of(pattern: PatternLabel) -> String {
    pattern.name.clone().unwrap_or_else(|| pattern.to_string())
}

/// An op, the name of its best pattern, and what each named variable is bound to.
pub(crate) type Found<H> = (<H as pdl_vm::ReadIr>::Op, String, Vec<(String, Entity<H>)>);

/// Makes a diagnostic point at a location in the input.
pub(crate) type Point<'a, H> = &'a dyn Fn(&H, Diagnostic, &<H as pdl_vm::EditIr>::Location) -> Diagnostic;

/// One call from Python.
pub(crate) struct Run<'a> {
    set: &'a PatternSet,
    natives: HashMap<String, Rc<Native>>,
    /// The exception with which a native has stopped the driver.
    raised: Rc<Cell<Option<PyErr>>>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(set: &'a PatternSet, natives: PythonNatives) -> Self {
        let natives = natives.into_iter().map(|(name, native)| (name, native.into())).collect();
        Self { set, natives, raised: Rc::default() }
    }

    fn natives<H: PythonIr>(&self) -> Natives<'static, H> {
        let mut natives = if self.set.program.calls_natives() { H::standard_natives() } else { Natives::new() };
        natives.as_called_by(&self.set.program, |name, kinds| {
            let (native, kinds, raised) = (self.natives.get(name)?.clone(), kinds.to_vec(), self.raised.clone());
            let rewrites = native.1;
            let body = move |caller: Caller<'_, '_, H>, arguments: &[Entity<H>]| {
                Python::attach(|py| H::call(py, caller, &native, arguments, &kinds)).map_err(|exception| {
                    let error = RewriteError::new(&exception);
                    raised.set(Some(exception));
                    error
                })
            };
            Some((body, rewrites))
        });
        natives
    }

    fn link<H: PythonIr>(&self, host: &mut H) -> Result<Matcher<'a, H>, Failure> {
        let linked = Matcher::link(&self.set.program, host, self.natives());
        linked.map_err(|error| Failure::new(Stage::Patterns, link_failure(&error)))
    }

    fn failure(&self, stage: Stage, diagnostic: Diagnostic) -> Failure {
        let mut failure = Failure::new(stage, [diagnostic]);
        failure.cause = self.raised.take();
        failure
    }

    fn stopped<H: Host>(&self, host: &H, error: &ApplyError<H::Location>, point: Point<'_, H>) -> Failure {
        let stage = if matches!(error, ApplyError::NotConverged { .. }) { Stage::Convergence } else { Stage::Rewrite };
        let (diagnostic, location) = apply_failure(error);
        self.failure(stage, location.into_iter().fold(diagnostic, |diagnostic, at| point(host, diagnostic, at)))
    }

    pub(crate) fn apply<H: PythonIr>(
        &self,
        host: &mut H,
        root: H::Op,
        driver: &Driver,
        point: Point<'_, H>,
    ) -> Result<Summary, Failure> {
        let mut matcher = self.link(host)?;
        let outcome = match driver {
            Driver::Greedy(greedy) => greedy.run(&mut matcher, host, root),
            Driver::Walk(walk) => walk.run(&mut matcher, host, root),
        };
        outcome.map_err(|error| self.stopped(host, &error, point))
    }

    /// The best match at each of `ops` that has one.
    pub(crate) fn matches<H: PythonIr>(
        &self,
        host: &mut H,
        ops: &[H::Op],
        point: Point<'_, H>,
    ) -> Result<Vec<Found<H>>, Failure> {
        let (mut matcher, mut all) = (self.link(host)?, Vec::new());
        for &op in ops {
            if let Some(found) = matcher.match_at(host, op).map_err(|error| self.stopped(host, &error, point))? {
                let bindings = found.bindings().map(|(name, entity)| (name.to_owned(), entity.clone())).collect();
                let pattern = found.pattern();
                all.push((op, name_of(matcher.label(pattern)), bindings));
            }
        }
        Ok(all)
    }

    /// How the patterns fare at each of `ops`, or only those called `name`.
    pub(crate) fn explain<H: PythonIr>(
        &self,
        host: &mut H,
        ops: &[H::Op],
        name: Option<&str>,
    ) -> Result<Vec<(H::Op, Finding)>, Failure> {
        if let Some(name) = name.filter(|name| !self.set.has_pattern(name)) {
            return Err(self.failure(Stage::Patterns, Diagnostic::error(format!("no pattern is called `{name}`"))));
        }
        self.link(host)?;
        let (mut natives, mut all) = (self.natives(), Vec::new());
        for &op in ops {
            let findings = self.set.explain((host, &H::SPELLING), &mut natives, op, name);
            all.extend(findings.map_err(|error| self.failure(Stage::Patterns, error))?.into_iter().map(|it| (op, it)));
        }
        Ok(all)
    }
}
