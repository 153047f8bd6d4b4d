//! Expression trees over `arith` ops, which can be written out as patterns or as payload.

use fastrand::Rng;

/// A type, as MLIR spells it.
pub(super) type Type = &'static str;

/// Two occurrences of one variable in a tree stand for the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Variable(pub(super) usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// Any value.
    Value(Variable),
    /// An `arith.constant` of any value.
    Constant(Variable),
    /// An `arith.constant` of this typed attribute.
    Literal(String),
    Op(Node),
}

/// An op with one result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub(super) name: &'static str,
    pub(super) ty: Type,
    pub(super) operands: Vec<Term>,
    /// Whether it matches only at `ty`.
    pub(super) pinned: bool,
}

pub(super) const A: Term = Term::Value(Variable(0));
pub(super) const B: Term = Term::Value(Variable(1));
pub(super) const C: Term = Term::Value(Variable(2));

/// The one op with an attribute of its own: its predicate is always "signed less than".
pub(super) const LESS_THAN: &str = "arith.cmpi";

impl Term {
    /// The number of ops in it.
    pub(super) fn size(&self) -> usize {
        match self {
            Term::Value(_) => 0,
            Term::Constant(_) | Term::Literal(_) => 1,
            Term::Op(node) => 1 + node.operands.iter().map(Term::size).sum::<usize>(),
        }
    }

    /// The result type, if it is an op's.
    pub(super) fn ty(&self) -> Option<Type> {
        if let Term::Op(node) = self { Some(node.ty) } else { None }
    }
}

impl Node {
    pub(super) fn operand_type(&self, position: usize) -> Type {
        match (self.name, position) {
            ("arith.select", 0) => "i1",
            (LESS_THAN | "arith.extsi", _) => "i32",
            ("arith.trunci", _) => "i64",
            _ => self.ty,
        }
    }
}

pub(super) fn op<const N: usize>(name: &'static str, ty: Type, operands: [Term; N]) -> Term {
    Term::Op(Node { name, ty, operands: operands.into(), pinned: false })
}

/// A binary op on `i32`.
pub(super) fn int(name: &'static str, left: Term, right: Term) -> Term {
    op(name, "i32", [left, right])
}

pub(super) fn literal(number: i32, ty: Type) -> Term {
    Term::Literal(spell_number(number, ty))
}

pub(super) fn spell_number(number: i32, ty: Type) -> String {
    format!("{number}{} : {ty}", if is_float(ty) { ".0" } else { "" })
}

fn is_float(ty: Type) -> bool {
    ty.starts_with('f')
}

/// The ops that take two values of `ty` and give one.
pub(super) fn binary_ops(ty: Type) -> &'static [&'static str] {
    if is_float(ty) {
        &["arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.minimumf", "arith.maximumf"]
    } else {
        &[
            "arith.addi",
            "arith.subi",
            "arith.muli",
            "arith.andi",
            "arith.ori",
            "arith.xori",
            "arith.shli",
            "arith.shrsi",
            "arith.shrui",
            "arith.minsi",
            "arith.maxsi",
            "arith.minui",
            "arith.maxui",
        ]
    }
}

pub(super) fn choose<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    // Drawing a `usize` would give other numbers on a 32-bit machine.
    items[rng.u32(..items.len() as u32) as usize].clone()
}

/// A binary op that is aimed at no pattern. One in five has a constant on the right.
pub(super) fn plain_op(rng: &mut Rng, types: &[Type]) -> Term {
    let ty = choose(rng, types);
    let right = if rng.f64() < 0.2 { Term::Constant(Variable(1)) } else { B };
    op(choose(rng, binary_ops(ty)), ty, [A, right])
}
