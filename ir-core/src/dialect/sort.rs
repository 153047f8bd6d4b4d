//! The attributes that an inherent attribute may be.

use std::sync::Arc;

use super::constraint::{Constraint, mnemonic};
use super::enums::Enum;
use crate::{Attr, AttrKind, Context, Signedness, TypeKind};

#[derive(Clone, Debug)]
pub(crate) enum Sort {
    Any,
    /// Any attribute that has a type.
    Typed,
    Unit,
    String,
    /// A string that a custom form spells `@name`.
    SymbolName,
    Symbol,
    FlatSymbol,
    Dictionary,
    AffineMap,
    Integer(Constraint),
    Float(Constraint),
    Type(Constraint),
    /// A vector or tensor constant with such elements.
    Elements(Constraint),
    DenseArray(Constraint),
    Array(Box<Sort>),
    Enum(Arc<Enum>),
    /// Any attribute that is not builtin.
    AnyDialect,
    /// A dialect's attribute, with any parameters.
    Dialect {
        dialect: Box<str>,
        mnemonic: Box<str>,
    },
    /// The sizes of this many groups.
    Segments(usize),
}

const I32: TypeKind = TypeKind::Integer { width: 32, signedness: Signedness::Signless };

impl Sort {
    pub(crate) const BOOL: Self =
        Self::Integer(Constraint::Exactly(TypeKind::Integer { width: 1, signedness: Signedness::Signless }));

    #[inline(always)]
    pub(crate) fn admits(&self, context: &Context, attr: Attr) -> bool {
        // A constant's value is by far the commonest.
        match self {
            Self::Typed => context.attr_type(attr).is_some(),
            _ => self.admits_kind(context, attr),
        }
    }

    fn admits_kind(&self, context: &Context, attr: Attr) -> bool {
        match (self, context.attr_kind(attr)) {
            (Self::Any, _)
            | (Self::Unit, AttrKind::Unit)
            | (Self::String | Self::SymbolName, AttrKind::String { .. })
            | (Self::Symbol, AttrKind::SymbolRef(_))
            | (Self::Dictionary, AttrKind::Dictionary(_))
            | (Self::AffineMap, AttrKind::AffineMap { .. })
            | (Self::AnyDialect, AttrKind::Opaque { .. }) => true,
            (Self::FlatSymbol, AttrKind::SymbolRef(path)) => path.len() == 1,
            (Self::Integer(constraint), AttrKind::Integer { ty, .. })
            | (Self::Float(constraint), AttrKind::Float { ty, .. })
            | (Self::Type(constraint), AttrKind::Type(ty))
            | (Self::DenseArray(constraint), AttrKind::DenseArray { element: ty, .. }) => {
                constraint.admits(context, *ty)
            }
            (Self::Elements(_), AttrKind::String { .. }) => false,
            (Self::Elements(constraint), kind) => match context.attr_type(attr).map(|ty| context.type_kind(ty)) {
                Some(
                    TypeKind::Vector { element, .. }
                    | TypeKind::Tensor { element, .. }
                    | TypeKind::MemRef { element, .. },
                ) => constraint.admits(context, *element),
                _ => *constraint == Constraint::Any && matches!(kind, AttrKind::Opaque { .. }),
            },
            (Self::Array(sort), AttrKind::Array(items)) => {
                items.chunk_by(|a, b| a == b).all(|run| sort.admits(context, run[0]))
            }
            (Self::Enum(cases), _) => cases.value_of(context, attr).is_some(),
            (Self::Dialect { dialect, mnemonic: name }, AttrKind::Opaque { dialect: found, data, .. }) => {
                context.name_text(*found) == &**dialect && mnemonic(data.trim_start()) == &**name
            }
            (Self::Segments(count), AttrKind::DenseArray { element, values }) => {
                values.len() == *count && *context.type_kind(*element) == I32
            }
            _ => false,
        }
    }

    /// The sort in words, for a message.
    pub(crate) fn in_words(&self) -> String {
        let refined = |noun: &str, part: &str, constraint: &Constraint| match constraint {
            Constraint::Any => noun.to_owned(),
            _ => format!("{noun} {part} {}", constraint.in_words()),
        };
        match self {
            Self::Any => "any attribute".into(),
            Self::Typed => "an attribute with a type".into(),
            Self::Unit => "`unit`".into(),
            Self::String | Self::SymbolName => "a string".into(),
            Self::Symbol => "a symbol reference".into(),
            Self::FlatSymbol => "a symbol reference such as `@name`".into(),
            Self::Dictionary => "a dictionary".into(),
            Self::AffineMap => "an affine map".into(),
            Self::Integer(constraint) => refined("an integer", "whose type is", constraint),
            Self::Float(constraint) => refined("a float", "whose type is", constraint),
            Self::Type(constraint) => refined("a type", "that is", constraint),
            Self::Elements(constraint) => refined("a vector or tensor constant", "whose element type is", constraint),
            Self::DenseArray(constraint) => refined("a dense array", "whose element type is", constraint),
            Self::Array(sort) if matches!(**sort, Self::Any) => "an array".into(),
            Self::Array(sort) => format!("an array in which each item is {}", sort.in_words()),
            Self::Enum(cases) => cases.in_words(),
            Self::AnyDialect => "a dialect's attribute".into(),
            Self::Dialect { dialect, mnemonic } => format!("a `#{dialect}.{mnemonic}`"),
            Self::Segments(count) => format!("an `array<i32: ...>` of {count} sizes"),
        }
    }
}
