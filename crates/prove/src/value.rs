//! The types, values and attributes that ops have a meaning for.

use std::fmt;

use pdlvm_compiler::pattern::Text;

use crate::term::{Format, Sort, Term, Terms};

/// The widest integer that ops compute on. A product needs twice as many bits.
pub(crate) const MAX_WIDTH: u32 = 64;

/// A scalar type. A vector or a tensor is known by that of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ty {
    Integer(u32),
    /// `index`, on a target that gives it this width.
    Index(u32),
    Float(Format),
}

impl Ty {
    pub(crate) const BOOL: Self = Self::Integer(1);

    pub(crate) fn sort(self) -> Sort {
        match self {
            Self::Integer(width) | Self::Index(width) => Sort::Bits(width),
            Self::Float(format) => Sort::Float(format),
        }
    }

    pub(crate) fn width(self) -> u32 {
        self.sort().width()
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Integer(_))
    }

    pub(crate) fn is_index(self) -> bool {
        matches!(self, Self::Index(_))
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// The type as which attributes store its numbers. They give `index` 64 bits on every target.
    pub(crate) fn stored(self) -> Self {
        if self.is_index() { Self::Integer(64) } else { self }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(width) => write!(f, "i{width}"),
            Self::Index(_) => write!(f, "index"),
            Self::Float(Format::BF16) => write!(f, "bf16"),
            Self::Float(format) => write!(f, "f{}", format.width()),
        }
    }
}

/// What an op gives.
#[derive(Clone, Copy)]
pub(crate) struct Value<'t> {
    pub(crate) ty: Ty,
    /// The number, which means nothing if it is poison.
    pub(crate) term: Term<'t>,
    pub(crate) poison: Term<'t>,
    /// Whether computing it, or anything that it is computed from, has undefined behaviour.
    pub(crate) undefined: Term<'t>,
}

impl<'t> Value<'t> {
    pub(crate) fn new(ty: Ty, term: Term<'t>) -> Self {
        Self { ty, term, poison: term.terms.truth(false), undefined: term.terms.truth(false) }
    }

    /// Any number of the type, or poison.
    pub(crate) fn unknown(terms: &'t Terms, ty: Ty) -> Self {
        Self { poison: terms.variable(Sort::Bool), ..Self::new(ty, terms.variable(ty.sort())) }
    }

    /// Whether `new`, which has the same sort, is a result that this one does not allow.
    pub(crate) fn rules_out(self, new: Self) -> Term<'t> {
        !self.undefined & !self.poison & (new.poison | !self.term.same(new.term))
    }
}

/// One of `arith`'s two kinds of flags.
#[derive(PartialEq, Eq)]
pub(crate) struct FlagKind {
    pub(crate) mnemonic: &'static str,
    pub(crate) names: &'static [&'static str],
}

pub(crate) const OVERFLOW: &FlagKind = &FlagKind { mnemonic: "overflow", names: &["nsw", "nuw"] };
pub(crate) const FASTMATH: &FlagKind =
    &FlagKind { mnemonic: "fastmath", names: &["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"] };

#[derive(Clone)]
pub(crate) struct Flags<'t> {
    pub(crate) kind: &'static FlagKind,
    /// Whether it has each of the kind's flags.
    pub(crate) bits: Vec<Term<'t>>,
}

impl<'t> Flags<'t> {
    pub(crate) fn new(kind: &'static FlagKind, has: impl FnMut(&str) -> Term<'t>) -> Self {
        Self { kind, bits: kind.names.iter().copied().map(has).collect() }
    }

    /// Whether it has the flag called `name`, or all that the name stands for. It is `None` for a name of another kind.
    pub(crate) fn has(&self, name: &str) -> Option<Term<'t>> {
        let all = || self.bits.iter().copied().reduce(|all, bit| all & bit);
        match name {
            "fast" if self.kind == FASTMATH => all(),
            _ => Some(self.bits[self.kind.names.iter().position(|&known| known == name)?]),
        }
    }
}

#[derive(Clone)]
pub(crate) enum Attr<'t> {
    /// An integer, a float or a splat. As the value of a constant-like op, it may be poison.
    Number(Value<'t>),
    Flags(Flags<'t>),
    /// Any other, as MLIR prints it.
    Other(Text),
}

impl<'t> Attr<'t> {
    /// Whether they are one attribute.
    pub(crate) fn same(&self, other: &Self, terms: &'t Terms) -> Term<'t> {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) if a.ty == b.ty => {
                a.poison.same(b.poison) & (a.poison | a.term.to_bits().same(b.term.to_bits()))
            }
            (Self::Flags(a), Self::Flags(b)) if a.kind == b.kind => {
                !terms.any(a.bits.iter().zip(&b.bits).map(|(&a, &b)| !a.same(b)))
            }
            (Self::Other(a), Self::Other(b)) => terms.truth(a == b),
            _ => terms.truth(false),
        }
    }

    /// The text of a string.
    pub(crate) fn string(&self) -> Option<&str> {
        if let Self::Other(text) = self { text.strip_prefix('"')?.strip_suffix('"') } else { None }
    }
}

/// An op's attributes, by name.
pub(crate) type Attrs<'t> = Vec<(Text, Attr<'t>)>;

pub(crate) fn attr_named<'a, 't>(attrs: &'a [(Text, Attr<'t>)], name: &str) -> Option<&'a Attr<'t>> {
    attrs.iter().find(|attr| *attr.0 == *name).map(|attr| &attr.1)
}
