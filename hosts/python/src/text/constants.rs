//! The types and attributes that natives are given and return. Each is its text, and so belongs to no module.

use pdlvm_ir::{Attr, AttrKind, Context, ParseError, Signedness, TypeKind};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyString};

fn unreadable(text: &str, error: &ParseError) -> PyErr {
    PyValueError::new_err(format!("cannot read `{text}`: {}", error.message()))
}

fn representation(py: Python<'_>, class: &str, text: &str) -> PyResult<String> {
    Ok(format!("{class}({})", PyString::new(py, text).repr()?))
}

/// A type, such as `Type("i32")`.
#[pyclass(frozen, eq, hash, module = "pdlvm")]
#[derive(PartialEq, Hash)]
pub(crate) struct Type(String);

impl Type {
    pub(super) fn of(context: &Context, ty: pdlvm_ir::Type) -> Self {
        Self(context.type_text(ty))
    }

    pub(super) fn read(&self, context: &mut Context) -> PyResult<pdlvm_ir::Type> {
        context.parse_type(&self.0).map_err(|error| unreadable(&self.0, &error))
    }
}

#[pymethods]
impl Type {
    #[new]
    fn new(text: String) -> PyResult<Self> {
        let mut context = Context::new();
        Self(text).read(&mut context).map(|ty| Self::of(&context, ty))
    }

    fn __str__(&self) -> &str {
        &self.0
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        representation(py, "Type", &self.0)
    }
}

/// An attribute, such as `Attribute("4 : i32")`.
#[pyclass(frozen, eq, hash, module = "pdlvm")]
#[derive(PartialEq, Hash)]
pub(crate) struct Attribute(String);

impl Attribute {
    pub(super) fn of(context: &Context, attr: Attr) -> Self {
        Self(context.attr_text(attr))
    }

    pub(super) fn read(&self, context: &mut Context) -> PyResult<Attr> {
        context.parse_attr(&self.0).map_err(|error| unreadable(&self.0, &error))
    }

    fn parsed(&self) -> PyResult<(Context, Attr)> {
        let mut context = Context::new();
        self.read(&mut context).map(|attr| (context, attr))
    }
}

#[pymethods]
impl Attribute {
    #[new]
    fn new(text: String) -> PyResult<Self> {
        Self(text).parsed().map(|(context, attr)| Self::of(&context, attr))
    }

    /// Its type, if it is typed.
    #[getter]
    fn r#type(&self) -> PyResult<Option<Type>> {
        self.parsed().map(|(context, attr)| context.attr_type(attr).map(|ty| Type::of(&context, ty)))
    }

    /// The number or the string that it holds, the scalar of a splat, or a list of the values of an array. Else `None`.
    #[getter]
    fn value(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        self.parsed().and_then(|(mut context, attr)| value_of(py, &mut context, attr))
    }

    fn __str__(&self) -> &str {
        &self.0
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        representation(py, "Attribute", &self.0)
    }
}

fn value_of(py: Python<'_>, context: &mut Context, attr: Attr) -> PyResult<Py<PyAny>> {
    let items: Vec<Attr> = match context.attr_kind(attr).clone() {
        AttrKind::Integer { ty, bits } => {
            if *context.type_kind(ty) == (TypeKind::Integer { width: 1, signedness: Signedness::Signless }) {
                return (bits.to_u64() == Some(1)).into_py_any(py);
            }
            // The text has the sign that the type calls for, at any width.
            return py.get_type::<PyInt>().call1((context.attr_text(attr).split(' ').next(),))?.into_py_any(py);
        }
        AttrKind::Float { .. } => return context.float_value(attr).into_py_any(py),
        AttrKind::String { .. } => return context.string_value(attr).into_py_any(py),
        AttrKind::Splat { element, .. } => return value_of(py, context, element),
        AttrKind::Array(items) => items.into(),
        AttrKind::DenseArray { element: ty, values } => {
            let is_float = matches!(context.type_kind(ty), TypeKind::Float(_));
            let scalar = |bits| if is_float { AttrKind::Float { ty, bits } } else { AttrKind::Integer { ty, bits } };
            values.into_iter().map(|bits| context.intern_attr(scalar(bits))).collect()
        }
        _ => return Ok(py.None()),
    };
    items.into_iter().map(|item| value_of(py, context, item)).collect::<PyResult<Vec<_>>>()?.into_py_any(py)
}
