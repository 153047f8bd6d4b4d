//! The types that an operand or a result may have.
//!
//! A constraint is tested against a type's structure, so it needs no context of its own. The file reader bounds its
//! depth and size.

use std::fmt;
use std::sync::Arc;

use crate::{Context, Dim, FloatKind, Signedness, Type, TypeKind};

/// A builtin type that holds elements of another type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Container {
    Vector,
    Tensor,
    MemRef,
    Complex,
    /// The element itself, or a vector or a tensor of it.
    Like,
}

impl Container {
    pub(crate) const ALL: [(Self, &str); 5] = [
        (Self::Vector, "vector"),
        (Self::Tensor, "tensor"),
        (Self::MemRef, "memref"),
        (Self::Complex, "complex"),
        (Self::Like, "like"),
    ];
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Constraint {
    Any,
    /// Any integer type, or any of one signedness.
    Integer(Option<Signedness>),
    Float,
    Function,
    Tuple,
    /// One builtin scalar type.
    Exactly(TypeKind),
    /// Another dialect's type. If `open`, then `data` is a mnemonic, which any parameters may follow.
    Dialect {
        dialect: Box<str>,
        data: Box<str>,
        open: bool,
    },
    Of(Container, Box<Constraint>),
    /// The vector of this many of a builtin scalar type.
    Vector(u64, TypeKind),
    /// Shared, because a named constraint is used many times.
    Either(Arc<[Constraint]>),
}

/// The name that a dialect's type or attribute starts with.
pub(crate) fn mnemonic(data: &str) -> &str {
    &data[..data.bytes().position(|b| !(b.is_ascii_alphanumeric() || b"_.$".contains(&b))).unwrap_or(data.len())]
}

impl Constraint {
    /// The constraint that a single word stands for.
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        let integer = |prefix, signedness| {
            let width = word.strip_prefix(prefix)?.parse().ok().filter(|&width| width < 1 << 24)?;
            Some(TypeKind::Integer { width, signedness })
        };
        Some(match word {
            "any" => Self::Any,
            "integer" => Self::Integer(None),
            "signless" => Self::Integer(Some(Signedness::Signless)),
            "signed" => Self::Integer(Some(Signedness::Signed)),
            "unsigned" => Self::Integer(Some(Signedness::Unsigned)),
            "float" => Self::Float,
            "function" => Self::Function,
            "tuple" => Self::Tuple,
            "index" => Self::Exactly(TypeKind::Index),
            "none" => Self::Exactly(TypeKind::None),
            _ => Self::Exactly(
                integer("i", Signedness::Signless)
                    .or_else(|| integer("si", Signedness::Signed))
                    .or_else(|| integer("ui", Signedness::Unsigned))
                    .or_else(|| FloatKind::from_keyword(word).map(TypeKind::Float))?,
            ),
        })
    }

    /// The constraint `vector<LENGTHxSCALAR>`.
    pub(crate) fn vector(length: &str, scalar: &str) -> Option<Self> {
        match (length.parse::<u32>().ok()?, Self::from_word(scalar)?) {
            (length @ 1.., Self::Exactly(scalar)) if scalar != TypeKind::None => {
                Some(Self::Vector(length.into(), scalar))
            }
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn admits(&self, context: &Context, ty: Type) -> bool {
        matches!(self, Self::Any) || self.admits_kind(context, context.type_kind(ty))
    }

    fn admits_kind(&self, context: &Context, kind: &TypeKind) -> bool {
        match (self, kind) {
            (Self::Any, _)
            | (Self::Float, TypeKind::Float(_))
            | (Self::Function, TypeKind::Function { .. })
            | (Self::Tuple, TypeKind::Tuple(_)) => true,
            (Self::Integer(wanted), TypeKind::Integer { signedness, .. }) => wanted.is_none_or(|s| s == *signedness),
            (Self::Exactly(wanted), _) => wanted == kind,
            (Self::Dialect { dialect, data, open }, TypeKind::Opaque { dialect: found, data: text }) => {
                let is_it = match open {
                    true => mnemonic(text) == &**data,
                    false => text == data || context.dialects().are_one_type(dialect, text, data),
                };
                is_it && context.name_text(*found) == &**dialect
            }
            (Self::Of(Container::Vector | Container::Like, inner), TypeKind::Vector { element, .. })
            | (Self::Of(Container::Tensor | Container::Like, inner), TypeKind::Tensor { element, .. })
            | (Self::Of(Container::MemRef, inner), TypeKind::MemRef { element, .. })
            | (Self::Of(Container::Complex, inner), TypeKind::Complex(element)) => inner.admits(context, *element),
            (Self::Vector(length, scalar), TypeKind::Vector { shape, element }) => {
                **shape == [Dim::Fixed(*length)] && context.type_kind(*element) == scalar
            }
            (Self::Of(Container::Like, inner), _) => inner.admits_kind(context, kind),
            (Self::Either(choices), _) => choices.iter().any(|choice| choice.admits_kind(context, kind)),
            _ => false,
        }
    }

    /// Such as `llvm.ptr`, if only such types meet it.
    pub(crate) fn dialect_type_name(&self) -> Option<String> {
        let Self::Dialect { dialect, data, .. } = self else { return None };
        Some(format!("{dialect}.{}", mnemonic(data)))
    }

    /// Whether only one type meets it.
    pub(crate) fn is_buildable(&self) -> bool {
        matches!(self, Self::Exactly(_) | Self::Vector(..) | Self::Dialect { open: false, .. })
    }

    /// The one type that meets it.
    pub(crate) fn build(&self, context: &mut Context) -> Option<Type> {
        let kind = match self {
            Self::Exactly(kind) => kind.clone(),
            Self::Vector(length, scalar) => {
                TypeKind::Vector { shape: [Dim::Fixed(*length)].into(), element: context.intern_type(scalar.clone()) }
            }
            Self::Dialect { dialect, data, open: false } => {
                TypeKind::Opaque { dialect: context.name(dialect), data: data.clone() }
            }
            _ => return None,
        };
        Some(context.intern_type(kind))
    }
}

/// Spells the constraint as a `.dialect` file does.
impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::Integer(None) => f.write_str("integer"),
            Self::Integer(Some(Signedness::Signless)) => f.write_str("signless"),
            Self::Integer(Some(Signedness::Signed)) => f.write_str("signed"),
            Self::Integer(Some(Signedness::Unsigned)) => f.write_str("unsigned"),
            Self::Float => f.write_str("float"),
            Self::Function => f.write_str("function"),
            Self::Tuple => f.write_str("tuple"),
            Self::Exactly(TypeKind::Integer { width, signedness: Signedness::Signless }) => write!(f, "i{width}"),
            Self::Exactly(TypeKind::Integer { width, signedness: Signedness::Signed }) => write!(f, "si{width}"),
            Self::Exactly(TypeKind::Integer { width, signedness: Signedness::Unsigned }) => write!(f, "ui{width}"),
            Self::Exactly(TypeKind::Float(kind)) => f.write_str(kind.keyword()),
            Self::Exactly(TypeKind::Index) => f.write_str("index"),
            Self::Exactly(_) => f.write_str("none"),
            Self::Vector(length, scalar) => write!(f, "vector<{length}x{}>", Self::Exactly(scalar.clone())),
            Self::Dialect { dialect, data, open } => write!(f, "!{dialect}.{data}{}", if *open { "<...>" } else { "" }),
            Self::Of(container, inner) => {
                f.write_str(Container::ALL.iter().find(|entry| entry.0 == *container).map_or("", |entry| entry.1))?;
                if **inner == Self::Any { Ok(()) } else { write!(f, "({inner})") }
            }
            Self::Either(choices) => f.write_str(&choices.iter().map(Self::to_string).collect::<Vec<_>>().join(" | ")),
        }
    }
}

impl Constraint {
    /// The constraint in words, for a message.
    pub(crate) fn in_words(&self) -> String {
        match self {
            Self::Any => "any type".into(),
            Self::Integer(None) => "an integer".into(),
            Self::Integer(Some(Signedness::Unsigned)) => "an unsigned integer".into(),
            Self::Integer(Some(_)) => format!("a {self} integer"),
            Self::Float | Self::Function | Self::Tuple => format!("a {self}"),
            Self::Exactly(_) | Self::Vector(..) | Self::Dialect { .. } => format!("`{self}`"),
            Self::Of(Container::Like, inner) => format!("{}, or a vector or tensor of such", inner.in_words()),
            Self::Of(_, inner) if **inner == Self::Any => format!("a {self} type"),
            Self::Of(container, inner) => {
                format!("a {} type whose element is {}", Self::Of(*container, Box::new(Self::Any)), inner.in_words())
            }
            Self::Either(choices) => choices.iter().map(Self::in_words).collect::<Vec<_>>().join(" or "),
        }
    }
}
