//! Lends pdlvm's own IR to a Python function for the length of one call.
//!
//! Python may keep an op or a value for ever. So each holds the [`Loan`] that it came with, which is empty once the call
//! has returned, and using it then is an exception.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr::NonNull;
use std::rc::Rc;

use pdl_vm::{Caller, Entity, Kind, Natives, RewriteError};
use pdlvm_foreign::Spelling;
use pdlvm_ir::{Module, Op};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::constants::{Attribute, Type};
use crate::run::{Native, PythonIr, results_of, to_python};

/// Points at the `Caller` of a native that is running.
#[derive(Clone)]
struct Loan(Rc<Cell<Option<NonNull<()>>>>);

/// Ends a loan when it is dropped, which a panic does too.
struct Lending(Loan);

impl Drop for Lending {
    fn drop(&mut self) {
        self.0.0.set(None);
    }
}

impl Loan {
    fn during<T>(caller: &mut Caller<'_, '_, Module>, work: impl FnOnce(&Self) -> T) -> T {
        work(&Lending(Self(Rc::new(Cell::new(Some(NonNull::from(caller).cast()))))).0)
    }

    #[expect(unsafe_code, reason = "a Python object cannot hold a borrow")]
    fn with<T>(&self, act: impl FnOnce(&mut Caller<'_, '_, Module>) -> PyResult<T>) -> PyResult<T> {
        let ended = || PyRuntimeError::new_err("it can be used only in the call of the native that was given it");
        let pointer = self.0.take().ok_or_else(ended)?;
        // SAFETY: the cell is full only while `during` holds the one borrow of the caller, on this thread, and it is empty
        // while `act` has the reference. `act` takes any lifetimes, so nothing that it is lent can get out.
        let outcome = act(unsafe { pointer.cast::<Caller<'_, '_, Module>>().as_mut() });
        self.0.set(Some(pointer));
        outcome
    }

    fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    fn op(&self, op: Op) -> Operation {
        Operation { loan: self.clone(), op }
    }

    fn value(&self, value: pdlvm_ir::Value) -> Value {
        Value { loan: self.clone(), value }
    }

    /// Fails unless something that came with `loan` and `exists` may be used in this call.
    fn check(&self, loan: &Self, exists: impl FnOnce(&Module) -> bool) -> PyResult<()> {
        let exists = loan.with(|caller| Ok(self.is(loan) && exists(caller.host())))?;
        exists.then_some(()).ok_or_else(|| PyValueError::new_err("it is erased, or belongs to another call"))
    }

    fn read_op(&self, it: &Operation) -> PyResult<Op> {
        self.check(&it.loan, |module| module.contains_op(it.op)).map(|()| it.op)
    }

    fn read_value(&self, it: &Value) -> PyResult<pdlvm_ir::Value> {
        self.check(&it.loan, |module| module.contains_value(it.value)).map(|()| it.value)
    }

    fn read_values(&self, values: &[PyRef<'_, Value>]) -> PyResult<Vec<pdlvm_ir::Value>> {
        values.iter().map(|value| self.read_value(value)).collect()
    }

    fn read_type(&self, ty: &Type) -> PyResult<pdlvm_ir::Type> {
        self.with(|caller| ty.read(caller.host().context_mut()))
    }

    fn read_attr(&self, attr: &Attribute) -> PyResult<pdlvm_ir::Attr> {
        self.with(|caller| attr.read(caller.host().context_mut()))
    }

    fn edit<T>(&self, act: impl FnOnce(&mut pdl_vm::Rewriter<'_, Module>) -> Result<T, RewriteError>) -> PyResult<T> {
        self.with(|caller| match caller {
            Caller::Rewrite(rewriter) => act(rewriter).map_err(|error| PyValueError::new_err(error.to_string())),
            Caller::Match(_) => Err(PyRuntimeError::new_err("a constraint cannot change the IR")),
        })
    }
}

fn hash_of(handle: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    handle.hash(&mut hasher);
    hasher.finish()
}

/// An op of the input. It can be used until the native that was given it returns.
#[pyclass(unsendable, module = "pdlvm")]
pub(crate) struct Operation {
    loan: Loan,
    op: Op,
}

impl Operation {
    fn ask<T>(&self, question: impl FnOnce(&Module, Op) -> T) -> PyResult<T> {
        self.loan.read_op(self).and_then(|op| self.loan.with(|caller| Ok(question(caller.host(), op))))
    }
}

#[pymethods]
impl Operation {
    /// Its name, such as `arith.addi`.
    #[getter]
    fn name(&self) -> PyResult<String> {
        self.ask(|module, op| module.op_name_text(op).to_owned())
    }

    /// The values that it uses.
    #[getter]
    fn operands(&self) -> PyResult<Vec<Value>> {
        self.ask(|module, op| module.operands(op).map(|value| self.loan.value(value)).collect())
    }

    /// The values that it defines.
    #[getter]
    fn results(&self) -> PyResult<Vec<Value>> {
        self.ask(|module, op| module.results(op).map(|value| self.loan.value(value)).collect())
    }

    /// Its properties and its discardable attributes, by name.
    #[getter]
    fn attributes(&self) -> PyResult<BTreeMap<String, Attribute>> {
        self.ask(|module, op| {
            let context = module.context();
            let entries =
                [module.attributes(op), module.properties(op)].map(|dict| context.dict_entries(dict)).concat();
            entries
                .into_iter()
                .map(|(name, attr)| (context.name_text(name).into(), Attribute::of(context, attr)))
                .collect()
        })
    }

    /// The op in whose region it stands.
    #[getter]
    fn parent(&self) -> PyResult<Option<Operation>> {
        self.ask(|module, op| module.parent_op(op).map(|parent| self.loan.op(parent)))
    }

    fn __eq__(&self, other: PyRef<'_, Self>) -> bool {
        self.loan.is(&other.loan) && self.op == other.op
    }

    fn __hash__(&self) -> u64 {
        hash_of(self.op)
    }
}

/// An op's result or a block's argument. It can be used until the native that was given it returns.
#[pyclass(unsendable, module = "pdlvm")]
pub(crate) struct Value {
    loan: Loan,
    value: pdlvm_ir::Value,
}

impl Value {
    fn ask<T>(&self, question: impl FnOnce(&Module, pdlvm_ir::Value) -> T) -> PyResult<T> {
        self.loan.read_value(self).and_then(|value| self.loan.with(|caller| Ok(question(caller.host(), value))))
    }
}

#[pymethods]
impl Value {
    /// Its type.
    #[getter]
    fn r#type(&self) -> PyResult<Type> {
        self.ask(|module, value| Type::of(module.context(), module.value_type(value)))
    }

    /// The op whose result it is.
    #[getter]
    fn defining_op(&self) -> PyResult<Option<Operation>> {
        self.ask(|module, value| module.defining_op(value).map(|op| self.loan.op(op)))
    }

    /// The op of each of its uses.
    #[getter]
    fn users(&self) -> PyResult<Vec<Operation>> {
        self.ask(|module, value| module.users(value).map(|op| self.loan.op(op)).collect())
    }

    fn __eq__(&self, other: PyRef<'_, Self>) -> bool {
        self.loan.is(&other.loan) && self.value == other.value
    }

    fn __hash__(&self) -> u64 {
        hash_of(self.value)
    }
}

/// Changes the IR on behalf of a native that is marked with `pdlvm.rewrite`.
#[pyclass(unsendable, module = "pdlvm")]
pub(crate) struct Rewriter(Loan);

#[pymethods]
impl Rewriter {
    /// Creates an op before the one that matched.
    #[pyo3(signature = (name, operands = Vec::new(), attributes = BTreeMap::new(), result_types = Vec::new()))]
    fn create(
        &self,
        name: &str,
        operands: Vec<PyRef<'_, Value>>,
        attributes: BTreeMap<String, PyRef<'_, Attribute>>,
        result_types: Vec<PyRef<'_, Type>>,
    ) -> PyResult<Operation> {
        let attrs = attributes.iter().map(|(name, attr)| Ok((&**name, self.0.read_attr(attr)?)));
        let (operands, attrs) = (self.0.read_values(&operands)?, attrs.collect::<PyResult<Vec<_>>>()?);
        let types = result_types.iter().map(|ty| self.0.read_type(ty)).collect::<PyResult<Vec<_>>>()?;
        self.0.edit(|rewriter| rewriter.create(name, &operands, &attrs, &types)).map(|op| self.0.op(op))
    }

    /// Replaces each result of the op with a value, and erases it.
    fn replace(&self, op: PyRef<'_, Operation>, values: Vec<PyRef<'_, Value>>) -> PyResult<()> {
        let (op, values) = (self.0.read_op(&op)?, self.0.read_values(&values)?);
        self.0.edit(|rewriter| rewriter.replace(op, &values))
    }

    /// Erases an op whose results are unused.
    fn erase(&self, op: PyRef<'_, Operation>) -> PyResult<()> {
        self.0.read_op(&op).and_then(|op| self.0.edit(|rewriter| rewriter.erase(op)))
    }
}

impl PythonIr for Module {
    const SPELLING: Spelling<Self> = Spelling {
        ty: |module, ty| module.context().type_text(ty),
        attr: |module, attr| module.context().attr_text(attr),
    };

    fn standard_natives() -> Natives<'static, Self> {
        pdlvm::natives::standard()
    }

    fn call(
        py: Python<'_>,
        mut caller: Caller<'_, '_, Self>,
        Native(function, rewrites): &Native,
        arguments: &[Entity<Self>],
        kinds: &[Kind],
    ) -> PyResult<Option<Vec<Entity<Self>>>> {
        Loan::during(&mut caller, |loan| {
            let mut single = |entity: &Entity<Self>| match *entity {
                Entity::Op(op) => loan.op(op).into_bound_py_any(py),
                Entity::Value(value) => loan.value(value).into_bound_py_any(py),
                Entity::Type(ty) => loan.with(|it| Ok(Type::of(it.host().context(), ty)))?.into_bound_py_any(py),
                Entity::Attr(attr) => {
                    loan.with(|it| Ok(Attribute::of(it.host().context(), attr)))?.into_bound_py_any(py)
                }
                _ => unreachable!("a range is given item by item"),
            };
            let rewriter = rewrites.then(|| Rewriter(loan.clone()).into_bound_py_any(py));
            let objects = rewriter.into_iter().chain(arguments.iter().map(|entity| to_python(py, entity, &mut single)));
            let returned = function.bind(py).call1(PyTuple::new(py, objects.collect::<PyResult<Vec<_>>>()?)?)?;
            results_of(&returned, (kinds, *rewrites), |kind, object| match kind {
                Kind::Op => loan.read_op(&object.cast::<Operation>()?.borrow()).map(Entity::Op),
                Kind::Value => loan.read_value(&object.cast::<Value>()?.borrow()).map(Entity::Value),
                Kind::Type => loan.read_type(object.cast::<Type>()?.get()).map(Entity::Type),
                _ => loan.read_attr(object.cast::<Attribute>()?.get()).map(Entity::Attr),
            })
        })
    }
}
