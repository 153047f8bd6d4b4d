//! Affine expressions, simplified as they are built, by the rules that MLIR's own constructors follow.

use hashbrown::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Expr(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Add,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(i64),
    Dimension(u32),
    Symbol(u32),
    Binary(Operator, Expr, Expr),
}

use Node::{Binary, Constant, Dimension, Symbol};
use Operator::{Add, CeilDiv, FloorDiv, Mod, Mul};

struct Entry {
    node: Node,
    /// It holds no dimension.
    is_symbolic: bool,
    /// The largest number that is known to divide it.
    divisor: u64,
}

/// Holds each distinct expression once.
#[derive(Default)]
pub(super) struct Exprs {
    entries: Vec<Entry>,
    index: HashMap<Node, Expr>,
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Exprs {
    pub(super) fn node(&self, expr: Expr) -> Node {
        self.entries[expr.0 as usize].node
    }

    pub(super) fn is_symbolic(&self, expr: Expr) -> bool {
        self.entries[expr.0 as usize].is_symbolic
    }

    fn divisor(&self, expr: Expr) -> u64 {
        self.entries[expr.0 as usize].divisor
    }

    fn is_multiple(&self, expr: Expr, of: i64) -> bool {
        self.divisor(expr).is_multiple_of(of.unsigned_abs())
    }

    pub(super) fn constant(&self, expr: Expr) -> Option<i64> {
        if let Constant(value) = self.node(expr) { Some(value) } else { None }
    }

    fn operands(&self, expr: Expr, operator: Operator) -> Option<(Expr, Expr)> {
        match self.node(expr) {
            Binary(own, left, right) if own == operator => Some((left, right)),
            _ => None,
        }
    }

    /// The parts of `left operator constant`.
    pub(super) fn with_constant(&self, expr: Expr, operator: Operator) -> Option<(Expr, i64)> {
        let (left, right) = self.operands(expr, operator)?;
        Some((left, self.constant(right)?))
    }

    pub(super) fn intern(&mut self, node: Node) -> Expr {
        let (is_symbolic, divisor) = match node {
            Constant(value) => (true, value.unsigned_abs()),
            Dimension(_) => (false, 1),
            Symbol(_) => (true, 1),
            Binary(operator, left, right) => {
                let (a, b) = (self.divisor(left), self.divisor(right));
                let divisor = match operator {
                    Add | Mod => gcd(a, b),
                    Mul => a.checked_mul(b).unwrap_or(1),
                    _ if b != 0 && self.constant(right).is_some() && a.is_multiple_of(b) => a / b,
                    FloorDiv | CeilDiv => 1,
                };
                (self.is_symbolic(left) && self.is_symbolic(right), divisor)
            }
        };
        *self.index.entry(node).or_insert_with(|| {
            self.entries.push(Entry { node, is_symbolic, divisor });
            Expr(self.entries.len() as u32 - 1)
        })
    }

    pub(super) fn apply_constant(&mut self, operator: Operator, left: Expr, right: i64) -> Expr {
        let right = self.intern(Constant(right));
        self.apply(operator, left, right)
    }

    pub(super) fn subtract(&mut self, left: Expr, right: Expr) -> Expr {
        let negated = self.apply_constant(Mul, right, -1);
        self.apply(Add, left, negated)
    }

    pub(super) fn apply(&mut self, operator: Operator, mut left: Expr, mut right: Expr) -> Expr {
        let commutes = matches!(operator, Add | Mul);
        let simplified = match (self.node(left), self.node(right)) {
            (Constant(a), Constant(b)) => fold(operator, a, b).map(|value| self.intern(Constant(value))),
            (a, b) => {
                let rank = |node, expr| (self.is_symbolic(expr), matches!(node, Constant(_)));
                let descending = matches!((a, b), (Dimension(a), Dimension(b)) | (Symbol(a), Symbol(b)) if a > b);
                if commutes && (rank(a, left) > rank(b, right) || descending) {
                    (left, right) = (right, left);
                }
                match operator {
                    Add => self.simplify_sum(left, right),
                    Mul => self.simplify_chain(Mul, 1, left, right),
                    _ => self.constant(right).and_then(|right| self.simplify_division(operator, left, right)),
                }
            }
        };
        simplified.unwrap_or_else(|| self.intern(Binary(operator, left, right)))
    }

    /// Drops a neutral constant, and gathers constants at the right end.
    fn simplify_chain(&mut self, operator: Operator, neutral: i64, left: Expr, right: Expr) -> Option<Expr> {
        match self.constant(right) {
            Some(value) if value == neutral => Some(left),
            Some(0) => Some(right),
            outer => {
                let (rest, inner) = self.with_constant(left, operator)?;
                let (rest, constant) = match outer {
                    Some(outer) => (rest, fold(operator, inner, outer)?),
                    None => (self.apply(operator, rest, right), inner),
                };
                Some(self.apply_constant(operator, rest, constant))
            }
        }
    }

    fn simplify_sum(&mut self, left: Expr, right: Expr) -> Option<Expr> {
        let [(a, m), (b, n)] = [left, right].map(|term| self.with_constant(term, Mul).unwrap_or((term, 1)));
        if a == b {
            return Some(self.apply_constant(Mul, a, m.checked_add(n)?));
        }
        if let Some(simplified) = self.simplify_chain(Add, 0, left, right) {
            return Some(simplified);
        }
        // `x - (x floordiv q) * q` is `x mod q`.
        let (quotient, modulus) = match self.operands(b, Mul) {
            Some(product) if n == -1 => product,
            _ => (b, self.intern(Constant(n.checked_neg().filter(|&modulus| modulus > 0)?))),
        };
        (self.operands(quotient, FloorDiv) == Some((left, modulus))).then(|| self.apply(Mod, left, modulus))
    }

    fn simplify_division(&mut self, operator: Operator, left: Expr, by: i64) -> Option<Expr> {
        if by == 0 || (operator == Mod && by < 0) {
            return None;
        }
        let terms = self.operands(left, Add).filter(|&(a, b)| self.is_multiple(a, by) || self.is_multiple(b, by));
        let multiple =
            |inner| self.with_constant(left, inner).filter(|&(_, constant)| constant.checked_rem(by) == Some(0));
        match (operator, terms) {
            (Mod, _) if self.is_multiple(left, by) => Some(self.intern(Constant(0))),
            (Mod, Some((a, b))) => Some(self.apply_constant(Mod, if self.is_multiple(a, by) { b } else { a }, by)),
            (Mod, None) => {
                multiple(Mod).filter(|inner| inner.1 > 0).map(|(rest, _)| self.apply_constant(Mod, rest, by))
            }
            _ if by == 1 => Some(left),
            (FloorDiv, Some((a, b))) => {
                let (a, b) = (self.apply_constant(FloorDiv, a, by), self.apply_constant(FloorDiv, b, by));
                Some(self.apply(Add, a, b))
            }
            _ => multiple(Mul).map(|(rest, factor)| self.apply_constant(Mul, rest, factor / by)),
        }
    }
}

fn fold(operator: Operator, a: i64, b: i64) -> Option<i64> {
    let is_inexact = || a % b != 0;
    match operator {
        Add => a.checked_add(b),
        Mul => a.checked_mul(b),
        FloorDiv => Some(a.checked_div(b)? - i64::from(is_inexact() && (a < 0) != (b < 0))),
        CeilDiv => Some(a.checked_div(b)? + i64::from(is_inexact() && (a < 0) == (b < 0))),
        Mod => (b > 0).then(|| a.rem_euclid(b)),
    }
}
