//! Formulas over truth values, bit vectors and floats.
//!
//! Everything that has a meaning is turned into terms, once. `compute.rs` gives a term's value, and `smt.rs` writes it for
//! a solver. Equal terms are one term, and a term of constants is a constant. So where both sides of a rewrite compute
//! alike, the claim that they differ is `false` before any solver sees it.

mod compute;
mod smt;

use std::cell::RefCell;

use hashbrown::HashMap;

pub(crate) use compute::{Assignment, Formula};

/// A float format of IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Format {
    F16,
    BF16,
    F32,
    F64,
}

impl Format {
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    /// The bits after the point.
    pub(crate) fn fraction(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::BF16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }

    pub(crate) fn sign(self) -> u128 {
        1 << (self.width() - 1)
    }

    pub(crate) fn infinity(self) -> u128 {
        self.sign() - (1 << self.fraction())
    }

    /// The bits of every NaN that arithmetic gives.
    pub(crate) fn nan(self) -> u128 {
        self.infinity() | 1 << (self.fraction() - 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
    NearestAway,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Bool,
    /// From 1 to 128 of them.
    Bits(u32),
    Float(Format),
}

impl Sort {
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Bits(width) => width,
            Self::Float(format) => format.width(),
        }
    }

    /// The number with all its bits set.
    pub(crate) fn ones(self) -> u128 {
        u128::MAX >> (128 - self.width())
    }
}

/// The functions of SMT-LIB that terms are made of. A conversion gives the sort of its term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Constant(u128),
    Variable(Id),
    Not,
    And,
    Or,
    Xor,
    IfThenElse,
    /// On floats, all NaNs are the same, and the two zeros differ.
    Same,
    Add,
    Sub,
    Mul,
    Div {
        signed: bool,
    },
    Rem {
        signed: bool,
    },
    ShiftLeft,
    ShiftRight {
        signed: bool,
    },
    Less {
        signed: bool,
    },
    /// Extends or truncates.
    Resize {
        signed: bool,
    },
    FromBits,
    ToBits,
    FromInteger {
        signed: bool,
    },
    /// Rounds towards zero. The result is arbitrary if that does not fit.
    ToInteger {
        signed: bool,
    },
    Convert(Rounding),
    Round(Rounding),
    Negate,
    Magnitude,
    FloatAdd,
    FloatMul,
    FloatDiv,
    /// The remainder of IEEE 754, whose quotient is rounded to the nearest.
    FloatRem,
    MulAdd,
    SquareRoot,
    FloatLess,
    FloatEqual,
    IsNan,
    IsNegative,
}

/// A term's number. It is higher than those of its arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(u32);

impl Id {
    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    function: Function,
    sort: Sort,
    /// The first `count` are used.
    arguments: [Id; 3],
    count: usize,
}

/// Holds terms.
#[derive(Default)]
pub(crate) struct Terms {
    nodes: RefCell<Vec<Node>>,
    ids: RefCell<HashMap<Node, Id>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'t> {
    pub(crate) terms: &'t Terms,
    id: Id,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Terms {
    fn intern(&self, function: Function, sort: Sort, arguments: &[Term<'_>]) -> Term<'_> {
        let ids = std::array::from_fn(|at| arguments.get(at).map(|term| term.id).unwrap_or_default());
        let (node, mut nodes) =
            (Node { function, sort, arguments: ids, count: arguments.len() }, self.nodes.borrow_mut());
        let id = *self.ids.borrow_mut().entry(node).or_insert_with(|| {
            nodes.push(node);
            Id(nodes.len() as u32 - 1)
        });
        Term { terms: self, id }
    }

    pub(crate) fn constant(&self, sort: Sort, bits: u128) -> Term<'_> {
        self.intern(Function::Constant(bits & sort.ones()), sort, &[])
    }

    pub(crate) fn truth(&self, holds: bool) -> Term<'_> {
        self.constant(Sort::Bool, holds.into())
    }

    /// A new unknown. That of a float is its bits, so that a NaN keeps them.
    pub(crate) fn variable(&self, sort: Sort) -> Term<'_> {
        if let Sort::Float(format) = sort {
            return self.variable(Sort::Bits(format.width())).apply(Function::FromBits, sort, &[]);
        }
        let id = Id(self.nodes.borrow().len() as u32);
        self.intern(Function::Variable(id), sort, &[])
    }

    pub(crate) fn any<'t>(&'t self, terms: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        terms.into_iter().fold(self.truth(false), |any, term| any | term)
    }

    /// The term, or a simpler one that always has its value.
    fn make<'t>(&'t self, function: Function, sort: Sort, arguments: &mut [Term<'t>]) -> Term<'t> {
        use Function::*;
        if arguments.iter().all(|argument| argument.value().is_some()) {
            let values = std::array::from_fn(|at| arguments.get(at).and_then(|it| it.value()).unwrap_or(0));
            return self.constant(sort, compute::apply(function, arguments[0].sort(), sort, values));
        }
        if matches!(function, And | Or | Xor | Same | Add | Mul | FloatAdd | FloatMul | FloatEqual) {
            arguments.sort_by_key(|argument| (argument.value().is_some(), argument.id));
        }
        let is_all = |term: Term<'_>, set: bool| term.value() == Some(if set { sort.ones() } else { 0 });
        match (function, &*arguments) {
            (Not | Negate, &[a]) if let Some(inner) = a.argument_of(function) => inner,
            (FromBits, &[a]) if let Some(float) = a.argument_of(ToBits).filter(|it| it.sort() == sort) => float,
            (Resize { .. } | Convert(_), &[a]) if a.sort() == sort => a,
            (And | Or, &[a, b]) if a == b || is_all(b, function == And) => a,
            (And | Or, &[a, b]) if is_all(b, function == Or) || b.argument_of(Not) == Some(a) => {
                self.constant(sort, if function == Or { u128::MAX } else { 0 })
            }
            (Same, &[a, b]) if a == b => self.truth(true),
            (IfThenElse, &[condition, a, b]) if a == b || condition.value() == Some(1) => a,
            (IfThenElse, &[condition, _, b]) if condition.value() == Some(0) => b,
            // Rounding to the nearest is symmetric, which a solver would take minutes to find out.
            (FloatMul | FloatDiv, &[a, b]) if let Some(a) = a.argument_of(Negate) => a.with(function, b).negate(),
            (FloatMul | FloatDiv, &[a, b]) if let Some(b) = b.argument_of(Negate) => a.with(function, b).negate(),
            _ => self.intern(function, sort, arguments),
        }
    }
}

impl<'t> Term<'t> {
    fn node(self) -> Node {
        self.terms.nodes.borrow()[self.id.index()]
    }

    fn arguments(self) -> impl Iterator<Item = Self> {
        let node = self.node();
        node.arguments.into_iter().take(node.count).map(move |id| Self { id, ..self })
    }

    pub(crate) fn sort(self) -> Sort {
        self.node().sort
    }

    pub(crate) fn width(self) -> u32 {
        self.sort().width()
    }

    /// Its bits, if it is a constant.
    pub(crate) fn value(self) -> Option<u128> {
        if let Function::Constant(bits) = self.node().function { Some(bits) } else { None }
    }

    /// Its first argument, if it applies `function`.
    pub(crate) fn argument_of(self, function: Function) -> Option<Self> {
        self.arguments().next().filter(|_| self.node().function == function)
    }

    /// `function` of it and the `others`, which gives a term of this `sort`.
    pub(crate) fn apply(self, function: Function, sort: Sort, others: &[Self]) -> Self {
        let mut arguments = [self; 3];
        arguments[1..=others.len()].copy_from_slice(others);
        self.terms.make(function, sort, &mut arguments[..=others.len()])
    }

    /// `function` of it and `other`, which gives a term of its own sort.
    pub(crate) fn with(self, function: Function, other: Self) -> Self {
        self.apply(function, self.sort(), &[other])
    }

    /// `function` of it alone, which gives a term of its own sort.
    pub(crate) fn map(self, function: Function) -> Self {
        self.apply(function, self.sort(), &[])
    }

    pub(crate) fn test(self, function: Function, others: &[Self]) -> Self {
        self.apply(function, Sort::Bool, others)
    }

    /// The constant of its sort with these bits.
    pub(crate) fn like(self, bits: u128) -> Self {
        self.terms.constant(self.sort(), bits)
    }

    pub(crate) fn same(self, other: Self) -> Self {
        self.test(Function::Same, &[other])
    }

    pub(crate) fn is(self, bits: u128) -> Self {
        self.same(self.like(bits))
    }

    pub(crate) fn less(self, other: Self, signed: bool) -> Self {
        self.test(Function::Less { signed }, &[other])
    }

    /// `then` where it holds, and else `otherwise`.
    pub(crate) fn choose(self, then: Self, otherwise: Self) -> Self {
        self.apply(Function::IfThenElse, then.sort(), &[then, otherwise])
    }

    /// 1 where it holds, and else 0.
    pub(crate) fn to_integer(self, width: u32) -> Self {
        let one = self.terms.constant(Sort::Bits(width), 1);
        self.choose(one, one.like(0))
    }

    pub(crate) fn resize(self, width: u32, signed: bool) -> Self {
        self.apply(Function::Resize { signed }, Sort::Bits(width), &[])
    }

    pub(crate) fn is_power_of_two(self) -> Self {
        !self.is(0) & (self & (self - self.like(1))).is(0)
    }

    pub(crate) fn negate(self) -> Self {
        self.map(Function::Negate)
    }

    pub(crate) fn is_nan(self) -> Self {
        self.test(Function::IsNan, &[])
    }

    /// The bits of a float, or else the term itself. What only changes a float's sign keeps the other bits of a NaN.
    pub(crate) fn to_bits(self) -> Self {
        let Sort::Float(format) = self.sort() else { return self };
        let sign = self.terms.constant(Sort::Bits(format.width()), format.sign());
        match (self.node().function, &Vec::from_iter(self.arguments())[..]) {
            (Function::Constant(bits), _) => sign.like(bits),
            (Function::FromBits, &[bits]) => bits,
            (Function::Negate, &[float]) => float.to_bits() ^ sign,
            (Function::Magnitude, &[float]) => float.to_bits() & !sign,
            _ => self.apply(Function::ToBits, sign.sort(), &[]),
        }
    }

    /// It and all terms in it, each after its arguments.
    fn parts(self) -> Vec<Self> {
        let mut is_part = vec![false; self.id.index() + 1];
        is_part[self.id.index()] = true;
        for id in (0..=self.id.0).rev().map(Id) {
            if is_part[id.index()] {
                Self { id, ..self }.arguments().for_each(|argument| is_part[argument.id.index()] = true);
            }
        }
        (0..=self.id.0).map(Id).filter(|id| is_part[id.index()]).map(|id| Self { id, ..self }).collect()
    }

    pub(crate) fn variables(self) -> Vec<Self> {
        self.parts().into_iter().filter(|part| matches!(part.node().function, Function::Variable(_))).collect()
    }

    /// It with the second term of each pair in place of the first.
    pub(crate) fn substitute(self, pairs: &[(Self, Self)]) -> Self {
        let mut new: HashMap<Id, Self> = pairs.iter().map(|&(from, to)| (from.id, to)).collect();
        for part in self.parts() {
            if part.arguments().any(|argument| new.contains_key(&argument.id)) {
                let mut arguments = Vec::from_iter(part.arguments().map(|it| new.get(&it.id).copied().unwrap_or(it)));
                new.insert(part.id, self.terms.make(part.node().function, part.sort(), &mut arguments));
            }
        }
        new.get(&self.id).copied().unwrap_or(self)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $function:ident,)*) => {$(
        impl std::ops::$trait for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.with(Function::$function, other)
            }
        }
    )*};
}

operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Add add Add, Sub sub Sub, Mul mul Mul,);

impl std::ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.map(Function::Not)
    }
}

impl std::ops::BitAndAssign for Term<'_> {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl std::ops::BitOrAssign for Term<'_> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
