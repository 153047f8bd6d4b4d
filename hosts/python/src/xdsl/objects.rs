//! Gives each Python object a number as its handle, and keeps it alive until the run is over.

use std::cell::RefCell;
use std::panic::resume_unwind;
use std::rc::Rc;

use hashbrown::HashMap;
use pdl_vm::{HostError, InsertPoint};
use pdlvm_natives::foreign::Mirror;
use pyo3::exceptions::PyException;
use pyo3::intern;
use pyo3::prelude::*;

/// An object's number. `SORT` only keeps the handles of different sorts apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Handle<const SORT: char>(u32);

impl<const SORT: char> Handle<SORT> {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(super) type Op = Handle<'o'>;
pub(super) type Value = Handle<'v'>;
pub(super) type Type = Handle<'t'>;
pub(super) type Attr = Handle<'a'>;
pub(super) type Block = Handle<'b'>;
/// An interned `str`.
pub(super) type Name = Handle<'n'>;
/// A location, or what the bridge has prepared for making ops.
pub(super) type Other = Handle<'x'>;

/// What is asked of an op most often.
pub(super) struct OpInfo {
    pub(super) name: Name,
    pub(super) operands: Vec<Value>,
    pub(super) results: Vec<Value>,
    pub(super) region_count: usize,
}

#[derive(Default)]
struct Objects {
    all: Vec<Py<PyAny>>,
    numbers: HashMap<usize, u32>,
    /// For each type or attribute that was met, the number of the first that equals it.
    first_equal: HashMap<u32, u32>,
}

/// xDSL's IR, as the class `Bridge` of `_bridge.py` shows it.
pub(super) struct Xdsl {
    pub(super) bridge: Py<PyAny>,
    objects: RefCell<Objects>,
    ops: RefCell<HashMap<Op, Rc<OpInfo>>>,
    pub(super) producers: RefCell<HashMap<Value, Option<Op>>>,
    pub(super) mirror: Mirror<Self>,
}

/// The answer to a question that the VM expects never to fail. An exception ends the run at once.
pub(super) fn answer<T>(question: impl FnOnce(Python<'_>) -> PyResult<T>) -> T {
    Python::attach(question).unwrap_or_else(|exception| resume_unwind(Box::new(exception)))
}

/// Like [`answer`], where the host may refuse.
pub(super) fn attempt<T>(request: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, HostError> {
    answer(|py| match request(py) {
        Err(refusal) if refusal.is_instance_of::<PyException>(py) => Ok(Err(HostError::new(refusal.value(py)))),
        outcome => outcome.map(Ok),
    })
}

impl Xdsl {
    pub(super) fn new(bridge: Py<PyAny>) -> Self {
        let (objects, ops, producers, mirror) = Default::default();
        Self { bridge, objects, ops, producers, mirror }
    }

    pub(super) fn handle<const SORT: char>(&self, object: &Bound<'_, PyAny>) -> Handle<SORT> {
        let Objects { all, numbers, .. } = &mut *self.objects.borrow_mut();
        Handle(*numbers.entry(object.as_ptr().addr()).or_insert_with(|| {
            all.push(object.clone().unbind());
            all.len() as u32 - 1
        }))
    }

    pub(super) fn optional<const SORT: char>(&self, object: &Bound<'_, PyAny>) -> Option<Handle<SORT>> {
        (!object.is_none()).then(|| self.handle(object))
    }

    pub(super) fn handles<const SORT: char>(&self, objects: &Bound<'_, PyAny>) -> PyResult<Vec<Handle<SORT>>> {
        objects.try_iter()?.map(|object| Ok(self.handle(&object?))).collect()
    }

    /// The one handle of all types or attributes that equal `object`.
    pub(super) fn constant<const SORT: char>(&self, object: &Bound<'_, PyAny>) -> PyResult<Handle<SORT>> {
        let (py, Handle::<SORT>(number)) = (object.py(), self.handle(object));
        if let Some(&first) = self.objects.borrow().first_equal.get(&number) {
            return Ok(Handle(first));
        }
        let first = self.handle(&self.bridge.bind(py).call_method1(intern!(py, "first_equal"), (object,))?);
        self.objects.borrow_mut().first_equal.insert(number, first.0);
        Ok(first)
    }

    pub(super) fn optional_constant<const SORT: char>(
        &self,
        object: &Bound<'_, PyAny>,
    ) -> PyResult<Option<Handle<SORT>>> {
        (!object.is_none()).then(|| self.constant(object)).transpose()
    }

    pub(super) fn object<'py, const SORT: char>(&self, py: Python<'py>, handle: Handle<SORT>) -> Bound<'py, PyAny> {
        self.objects.borrow().all[handle.index()].bind(py).clone()
    }

    pub(super) fn list<'py, const SORT: char>(
        &self,
        py: Python<'py>,
        handles: &[Handle<SORT>],
    ) -> Vec<Bound<'py, PyAny>> {
        handles.iter().map(|&handle| self.object(py, handle)).collect()
    }

    /// The op before which new ops go, or the block at whose end they do.
    pub(super) fn anchor<'py>(&self, py: Python<'py>, at: InsertPoint<Op, Block>) -> Bound<'py, PyAny> {
        match at {
            InsertPoint::Before(op) => self.object(py, op),
            InsertPoint::End(block) => self.object(py, block),
        }
    }

    pub(super) fn info(&self, op: Op) -> Rc<OpInfo> {
        if let Some(known) = self.ops.borrow().get(&op) {
            return known.clone();
        }
        let info = Rc::new(answer(|py| {
            let parts = self.bridge.bind(py).call_method1(intern!(py, "read"), (self.object(py, op),))?;
            let (name, operands, results, region_count): (Bound<'_, PyAny>, _, _, _) = parts.extract()?;
            let (operands, results) = (self.handles(&operands)?, self.handles(&results)?);
            Ok(OpInfo { name: self.handle(&name), operands, results, region_count })
        }));
        self.ops.borrow_mut().insert(op, info.clone());
        info
    }

    /// Must be called when the op's operands or regions change.
    pub(super) fn forget_op(&self, op: Op) {
        self.ops.borrow_mut().remove(&op);
    }

    /// Must be called after Python code that may have changed any op.
    pub(super) fn forget_ops(&self) {
        self.ops.take();
    }
}
