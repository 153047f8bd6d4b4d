//! The pieces that the forms of `pdl` and `pdl_interp` are lists of.

mod read;
mod write;

pub(super) use read::parse;
pub(super) use write::print;

use crate::{Context, Type, TypeKind};

/// A type of `pdl`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::text) enum Handle {
    Attribute,
    Operation,
    Type,
    Value,
    Attributes,
    Operations,
    Types,
    Values,
}

impl Handle {
    const ALL: [(Handle, &str); 8] = [
        (Handle::Attribute, "attribute"),
        (Handle::Operation, "operation"),
        (Handle::Type, "type"),
        (Handle::Value, "value"),
        (Handle::Attributes, "range<attribute>"),
        (Handle::Operations, "range<operation>"),
        (Handle::Types, "range<type>"),
        (Handle::Values, "range<value>"),
    ];

    fn of(context: &Context, ty: Type) -> Option<Self> {
        let TypeKind::Opaque { dialect, data } = context.type_kind(ty) else { return None };
        Self::ALL.iter().find(|row| row.1 == &**data && context.name_text(*dialect) == "pdl").map(|row| row.0)
    }

    /// The range of these, or itself if it is a range.
    pub(super) fn range(self) -> Option<Self> {
        Some(Self::ALL[self as usize % 4 + 4].0)
    }
}

/// The types of `pdl` that a parser has interned.
#[derive(Default)]
pub(in crate::text) struct HandleTypes([Option<Type>; 8]);

/// How an attribute is spelled.
#[derive(Clone, Copy)]
pub(in crate::text) enum Spelling {
    Any,
    /// With no type.
    Text,
    /// A string, as `@name`.
    Symbol,
    /// Of this width, with no type.
    Integer(u32),
    /// A unit attribute, as this keyword.
    Flag(&'static str),
}

/// Each piece that has operands is one of the op's groups of operands, and they come in the groups' order.
pub(in crate::text) enum Piece {
    /// Keywords and punctuation, with the blanks to print.
    Mark(&'static str),
    /// Pieces that are there if the first of them that is no blank is. When printing, the first that is no mark counts.
    Optional(&'static [Piece]),
    /// `%a`
    Operand(Handle),
    /// `%a, %b`, or nothing.
    Operands(Handle),
    /// `%a, %b : type, type`, or nothing.
    TypedOperands,
    /// `%a, %b : type`
    AlikeOperands,
    /// `%a : result-type`, where the function gives the operand's type.
    OperandOfResult(fn(Handle) -> Option<Handle>),
    /// `%a, %b : type, type` or `: result-type`
    RangeParts,
    /// ` {"name" = %a}`, or nothing. The names go to this attribute.
    NamedOperands(&'static str),
    Attribute(&'static str, Spelling),
    /// A result whose type is not written.
    Result(Handle),
    /// `type, type`
    ResultTypes,
    /// ` -> type` if the op has an `index`, and else all results.
    IndexedResult,
    /// `^a, ^b`, or nothing.
    Successors,
    /// `(^a, ^b) attributes -> ^default`
    Cases,
    /// Nothing stands for a region with no blocks.
    Body,
    /// `%item : type in %range { ... }`
    Loop,
    /// The other attributes, after this prefix.
    Others(&'static str),
    /// `is_negated = true`, which newer versions of MLIR write. It is only read.
    Negation,
    /// Gives the op the sizes of its groups of operands.
    Segments,
}
