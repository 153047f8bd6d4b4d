//! Notes each native in C++ that a pattern calls, so that its function can be written.

use pdl_vm::Kind;
use pdlvm_ir::Place;
use pdlvm_pattern::Text;

use super::Reader;
use super::value::{Callable, Parameter};

/// A constraint or a rewrite that only C++ can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CppNative {
    /// The name by which patterns call it.
    pub name: Text,
    /// Whether it was declared as a `Rewrite`.
    pub is_rewrite: bool,
    /// What it takes.
    pub parameters: Vec<CppParameter>,
    /// What it gives.
    pub results: Vec<CppParameter>,
    /// Its statements, and where they start. An ODS constraint has none, because its `.td` file has its C++.
    pub body: Option<(String, Place)>,
}

/// A parameter or a result, with all that decides its type in C++.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CppParameter {
    /// What the body calls it.
    pub name: Option<Text>,
    /// Its kind.
    pub kind: Kind,
    /// The name in `Op<...>`.
    pub op_name: Option<Text>,
    /// The first ODS constraint on it.
    pub ods_constraint: Option<Text>,
}

impl From<&Parameter> for CppParameter {
    fn from(parameter: &Parameter) -> Self {
        let ods_name = |constraint: &Callable| match constraint {
            Callable::Ods { name, .. } => Some(name.clone()),
            _ => None,
        };
        Self {
            name: parameter.name.clone(),
            kind: parameter.ty.kind,
            op_name: parameter.ty.op_name.clone(),
            ods_constraint: parameter.constraints.iter().find_map(ods_name),
        }
    }
}

impl Reader<'_> {
    pub(super) fn note_cpp_native(&mut self, callable: &Callable) {
        let native = match callable {
            Callable::Declared(declared) => CppNative {
                name: declared.name.clone(),
                is_rewrite: declared.is_rewrite,
                parameters: declared.parameters.iter().map(Into::into).collect(),
                results: declared.results.iter().map(Into::into).collect(),
                body: declared.cpp_body.as_ref().map(|(text, span)| {
                    (String::from_utf8_lossy(text).into_owned(), self.source(span.file).place(span.start as usize))
                }),
            },
            Callable::Ods { name, subject, .. } => {
                let only =
                    CppParameter { name: Some("self".into()), kind: *subject, op_name: None, ods_constraint: None };
                CppNative {
                    name: name.clone(),
                    is_rewrite: false,
                    parameters: vec![only],
                    results: Vec::new(),
                    body: None,
                }
            }
            _ => return,
        };
        if !self.output.cpp_natives.contains(&native) {
            self.output.cpp_natives.push(native);
        }
    }
}
