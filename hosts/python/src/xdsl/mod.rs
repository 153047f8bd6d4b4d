//! Patterns on xDSL's own objects, which are read and changed in place. The GIL is held throughout.

mod host;
mod objects;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use pdl_vm::{Caller, Entity, InsertPoint, Kind, Natives};
use pdlvm_foreign::Spelling;
use pdlvm_natives::foreign::{self, ForeignIr};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::Set;
use crate::failure::diagnostic;
use crate::run::{Driver, DriverOptions, Native, PythonIr, PythonNatives, Run, name_of, results_of, to_python};
use objects::Xdsl;

/// Does `work` on the IR behind `bridge`. An exception in a question that cannot fail unwinds to here.
fn with_host<T>(bridge: Py<PyAny>, work: impl FnOnce(&mut Xdsl) -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(|| work(&mut Xdsl::new(bridge))))
        .unwrap_or_else(|payload| Err(*payload.downcast::<PyErr>().unwrap_or_else(|panic| resume_unwind(panic))))
}

#[pyfunction]
pub(crate) fn apply_to_xdsl(
    set: &Set,
    bridge: Py<PyAny>,
    root: &Bound<'_, PyAny>,
    natives: PythonNatives,
    driver: DriverOptions,
) -> PyResult<u64> {
    let driver = Driver::new(driver)?;
    with_host(bridge, |host| {
        let root = host.handle(root);
        Ok(Run::new(&set.patterns, natives).apply(host, root, &driver, &|_, diagnostic, _| diagnostic)?.rewrites)
    })
}

/// A pattern's name, the op, and each variable's name and what it is bound to.
type Match<'py> = (String, Bound<'py, PyAny>, Vec<(String, Bound<'py, PyAny>)>);

#[pyfunction]
pub(crate) fn match_in_xdsl<'py>(
    py: Python<'py>,
    set: &Set,
    bridge: Py<PyAny>,
    ops: Vec<Bound<'py, PyAny>>,
    natives: PythonNatives,
) -> PyResult<Vec<Match<'py>>> {
    with_host(bridge, |host| {
        let ops = Vec::from_iter(ops.iter().map(|op| host.handle(op)));
        let found = Run::new(&set.patterns, natives).matches(host, &ops, &|_, diagnostic, _| diagnostic)?;
        let bind = |(name, entity)| Ok((name, host.entity(py, &entity)?));
        let word = |(op, pattern, bound): (_, _, Vec<_>)| {
            Ok((pattern, host.object(py, op), bound.into_iter().map(bind).collect::<PyResult<_>>()?))
        };
        found.into_iter().map(word).collect()
    })
}

/// A pattern's name, whether it matches, and a `Diagnostic`.
type Finding = (String, bool, Py<PyAny>);

#[pyfunction]
#[pyo3(signature = (set, bridge, op, natives, pattern))]
pub(crate) fn explain_in_xdsl(
    set: &Set,
    bridge: Py<PyAny>,
    op: &Bound<'_, PyAny>,
    natives: PythonNatives,
    pattern: Option<&str>,
) -> PyResult<Vec<Finding>> {
    with_host(bridge, |host| {
        let ops = [host.handle(op)];
        let findings = Run::new(&set.patterns, natives).explain(host, &ops, pattern)?.into_iter();
        findings.map(|(_, it)| Ok((name_of(it.pattern), it.matches, diagnostic(op.py(), &it.diagnostic)?))).collect()
    })
}

impl Xdsl {
    fn entity<'py>(&self, py: Python<'py>, entity: &Entity<Self>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, entity, &mut |single| match *single {
            Entity::Op(op) => Ok(self.object(py, op)),
            Entity::Value(value) => Ok(self.object(py, value)),
            Entity::Type(ty) => Ok(self.object(py, ty)),
            Entity::Attr(attr) => Ok(self.object(py, attr)),
            _ => unreachable!("a range is given item by item"),
        })
    }
}

/// What `call_rewrite` gives: what the native returned, its edits by name, and where new ops go now.
type Rewritten<'py> = (Bound<'py, PyAny>, Vec<(String, Bound<'py, PyAny>)>, Option<Position<'py>>);

/// A block, and the op in it before which new ops go, if not at its end.
type Position<'py> = (Bound<'py, PyAny>, Option<Bound<'py, PyAny>>);

/// Calls a native that edits, and tells the driver afterwards. That is soon enough, since an erased object stays readable.
fn call_rewrite<'py>(
    rewriter: &mut pdl_vm::Rewriter<'_, Xdsl>,
    function: &Bound<'py, PyAny>,
    arguments: Bound<'py, PyTuple>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, at) = (function.py(), rewriter.insert_point().map(|at| rewriter.anchor(function.py(), at)));
    let called = rewriter.bridge.bind(py).call_method1("call_rewrite", (function, at, arguments));
    rewriter.forget_ops();
    let (returned, edits, position): Rewritten<'py> = called?.extract()?;
    for (edit, op) in edits {
        let op = rewriter.handle(&op);
        match &*edit {
            "created" => rewriter.note_created(op),
            "erased" => rewriter.note_erased(op),
            _ => rewriter.note_modified(op),
        }
    }
    if let Some((block, before)) = position {
        let at =
            before.map_or(InsertPoint::End(rewriter.handle(&block)), |op| InsertPoint::Before(rewriter.handle(&op)));
        rewriter.set_insert_point(at);
    }
    Ok(returned)
}

impl PythonIr for Xdsl {
    const SPELLING: Spelling<Self> = Spelling { ty: Self::type_text, attr: Self::attr_text };

    fn standard_natives() -> Natives<'static, Self> {
        foreign::natives()
    }

    fn call(
        py: Python<'_>,
        mut caller: Caller<'_, '_, Self>,
        Native(function, rewrites): &Native,
        arguments: &[Entity<Self>],
        kinds: &[Kind],
    ) -> PyResult<Option<Vec<Entity<Self>>>> {
        let host = caller.host();
        let arguments =
            PyTuple::new(py, arguments.iter().map(|it| host.entity(py, it)).collect::<PyResult<Vec<_>>>()?)?;
        let returned = match &mut caller {
            Caller::Rewrite(rewriter) if *rewrites => call_rewrite(rewriter, function.bind(py), arguments)?,
            _ => function.bind(py).call1(arguments)?,
        };
        let host = caller.host();
        results_of(&returned, (kinds, *rewrites), |kind, object| {
            host.bridge.bind(py).call_method1("check_result", (kind.to_string(), object))?;
            Ok(match kind {
                Kind::Op => Entity::Op(host.handle(object)),
                Kind::Value => Entity::Value(host.handle(object)),
                Kind::Type => Entity::Type(host.constant(object)?),
                _ => Entity::Attr(host.constant(object)?),
            })
        })
    }
}
