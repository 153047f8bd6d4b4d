//! Spells a few of the types that a constraint admits and of the attributes of a sort, for generators of IR.
//!
//! There are at most two for each term, so a list is no longer than twice its definition. `<...>` stands for the
//! parameters of a dialect's type, which no definition describes.

use super::constraint::{Constraint, Container};
use super::sort::Sort;
use crate::Signedness;

impl Constraint {
    pub(super) fn examples(&self) -> Vec<String> {
        let texts: &[&str] = match self {
            Self::Any => &["i32", "f32"],
            Self::Integer(None | Some(Signedness::Signless)) => &["i32", "i8"],
            Self::Integer(Some(Signedness::Signed)) => &["si32", "si8"],
            Self::Integer(Some(Signedness::Unsigned)) => &["ui32", "ui8"],
            Self::Float => &["f32", "f16"],
            Self::Function => &["() -> ()", "(i32) -> i32"],
            Self::Tuple => &["tuple<i32, f32>"],
            Self::Exactly(_) | Self::Vector(..) | Self::Dialect { .. } => return vec![self.to_string()],
            Self::Either(choices) => return choices.iter().flat_map(Self::examples).collect(),
            Self::Of(container, element) => {
                let start = match container {
                    Container::Vector => "vector<4x",
                    Container::Tensor => "tensor<2x3x",
                    Container::MemRef => "memref<4x",
                    Container::Complex => "complex<",
                    Container::Like => return element.examples(),
                };
                return element.examples().iter().map(|element| format!("{start}{element}>")).collect();
            }
        };
        texts.iter().map(|&text| text.into()).collect()
    }
}

impl Sort {
    /// None for a sort that has no terms to follow, such as `string`. An enum has one for each case.
    pub(super) fn examples(&self) -> Vec<String> {
        let each = |constraint: &Constraint, spell: fn(&str, &str) -> String| {
            let one = |ty: &str| match Constraint::from_word(ty) {
                Some(Constraint::Exactly(crate::TypeKind::Float(_))) => "1.0",
                _ if ty == "i1" => "true",
                _ => "1",
            };
            constraint.examples().iter().map(|ty| spell(one(ty), ty)).collect()
        };
        match self {
            Self::Integer(ty) => each(ty, |_, ty| format!("1 : {ty}")),
            Self::Float(ty) => each(ty, |_, ty| format!("1.0 : {ty}")),
            Self::Type(ty) => ty.examples(),
            Self::Elements(element) => each(element, |one, ty| format!("dense<{one}> : tensor<2x3x{ty}>")),
            Self::DenseArray(element) => each(element, |one, ty| format!("array<{ty}: {one}>")),
            Self::Array(item) => item.examples().iter().map(|item| format!("[{item}]")).collect(),
            Self::Dialect { dialect, mnemonic } => vec![format!("#{dialect}.{mnemonic}<...>")],
            Self::Enum(cases) => cases.cases.iter().map(|case| cases.attr_text(case.1)).collect(),
            _ => Vec::new(),
        }
    }
}
