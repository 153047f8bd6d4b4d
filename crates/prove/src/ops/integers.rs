//! The bodies of the ops on integers.

use super::Step;
use crate::term::Function::{self, *};
use crate::term::{Rounding, Term};
use crate::value::{OVERFLOW, attr_named};

/// The predicates of `arith.cmpi`, in the order of their numbers.
pub(crate) const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

impl<'t> Step<'_, 't> {
    /// Gives poison under `nsw` or `nuw` where the op `overflows`, read as signed or not.
    fn mind_overflow(&mut self, overflows: impl Fn(bool) -> Term<'t>) -> Option<()> {
        let flags = self.flags("overflowFlags", OVERFLOW)?;
        self.poison |= flags.has("nsw")? & overflows(true) | flags.has("nuw")? & overflows(false);
        Some(())
    }

    /// Gives poison under `exact` unless `undone` is the first operand again.
    fn mind_exact(&mut self, undone: Term<'t>) {
        self.poison |= self.terms.truth(attr_named(self.attrs, "isExact").is_some()) & !undone.same(self.term(0));
    }

    pub(super) fn wrapping(&mut self, function: Function) -> Option<Term<'t>> {
        let (a, b, result) = (self.term(0), self.term(1), self.binary(function));
        let wide = if function == Mul { 2 * a.width() } else { a.width() + 1 };
        self.mind_overflow(|signed| {
            !a.resize(wide, signed).with(function, b.resize(wide, signed)).same(result.resize(wide, signed))
        })?;
        Some(result)
    }

    /// The lesser operand and the greater.
    pub(super) fn sorted(&self, signed: bool) -> [Term<'t>; 2] {
        let (a, b) = (self.term(0), self.term(1));
        [a.less(b, signed).choose(a, b), a.less(b, signed).choose(b, a)]
    }

    /// Poison may be any number, so it too has undefined behaviour where some number would.
    pub(super) fn remainder(&mut self, signed: bool) -> Term<'t> {
        let (a, b) = (self.operands[0], self.operands[1]);
        let overflows = b.term.is(u128::MAX) & (a.poison | a.term.is(1 << (a.ty.width() - 1)));
        self.undefined |= b.poison | b.term.is(0) | self.terms.truth(signed) & overflows;
        self.binary(Rem { signed })
    }

    pub(super) fn divide(&mut self, signed: bool, rounding: Rounding) -> Option<Term<'t>> {
        let (quotient, remainder, zero) = (self.binary(Div { signed }), self.remainder(signed), self.zero());
        self.mind_exact(quotient * self.term(1));
        let is_negative = remainder.less(zero, signed) ^ self.term(1).less(zero, signed);
        Some(match rounding {
            Rounding::Up => quotient + (!remainder.is(0) & !is_negative).to_integer(zero.width()),
            Rounding::Down => quotient - (!remainder.is(0) & is_negative).to_integer(zero.width()),
            _ => quotient,
        })
    }

    fn shift(&mut self, function: Function) -> Term<'t> {
        let amount = self.term(1);
        self.poison |= !amount.less(amount.like(amount.width().into()), false);
        self.binary(function)
    }

    pub(super) fn shift_left(&mut self) -> Option<Term<'t>> {
        let (a, amount, result) = (self.term(0), self.term(1), self.shift(ShiftLeft));
        self.mind_overflow(|signed| !result.with(ShiftRight { signed }, amount).same(a))?;
        Some(result)
    }

    pub(super) fn shift_right(&mut self, signed: bool) -> Option<Term<'t>> {
        let result = self.shift(ShiftRight { signed });
        self.mind_exact(result.with(ShiftLeft, self.term(1)));
        Some(result)
    }

    pub(super) fn add_extended(&mut self) -> Option<Term<'t>> {
        let sum = self.binary(Add);
        self.second_result = Some(sum.less(self.term(0), false).to_integer(1));
        Some(sum)
    }

    pub(super) fn multiply_extended(&mut self, signed: bool) -> Option<Term<'t>> {
        let width = self.result.width();
        let product = self.term(0).resize(2 * width, signed) * self.term(1).resize(2 * width, signed);
        self.second_result = Some(product.with(ShiftRight { signed }, product.like(width.into())).resize(width, false));
        Some(self.binary(Mul))
    }

    pub(super) fn compare_integers(&mut self) -> Option<Term<'t>> {
        let (a, b) = (self.term(0), self.term(1));
        self.by_predicate(&PREDICATES, |name| match (name.starts_with('s'), name.trim_start_matches(['s', 'u'])) {
            (signed, "lt") => a.less(b, signed),
            (signed, "le") => !b.less(a, signed),
            (signed, "gt") => b.less(a, signed),
            (signed, "ge") => !a.less(b, signed),
            (_, "eq") => a.same(b),
            _ => !a.same(b),
        })
    }

    pub(super) fn resize(&self, signed: bool) -> Option<Term<'t>> {
        Some(self.term(0).resize(self.result.width(), signed))
    }

    pub(super) fn truncate(&mut self) -> Option<Term<'t>> {
        let (a, result) = (self.term(0), self.resize(false)?);
        self.mind_overflow(|signed| !result.resize(a.width(), signed).same(a))?;
        Some(result)
    }

    /// Whether each bit of an operand is set, the lowest first.
    fn bits(&self, operand: usize) -> Vec<Term<'t>> {
        let term = self.term(operand);
        (0..term.width()).map(|bit| !(term & term.like(1 << bit)).is(0)).collect()
    }

    pub(super) fn count_zeros(&self, are_leading: bool) -> Option<Term<'t>> {
        let (mut bits, zero) = (self.bits(0), self.zero());
        if are_leading {
            bits.reverse();
        }
        let count = |later, (zeros, is_set): (usize, &Term<'t>)| is_set.choose(zero.like(zeros as u128), later);
        Some(bits.iter().enumerate().rfold(zero.like(bits.len() as u128), count))
    }

    pub(super) fn count_ones(&self) -> Option<Term<'t>> {
        self.bits(0).into_iter().map(|bit| bit.to_integer(self.result.width())).reduce(|count, bit| count + bit)
    }

    /// A negative power is one divided by the positive one.
    pub(super) fn power(&mut self) -> Option<Term<'t>> {
        let (base, zero, bits) = (self.term(0), self.zero(), self.bits(1));
        let (one, is_negative) = (zero.like(1), *bits.last()?);
        let power = bits.iter().rfold(one, |power, bit| power * power * bit.choose(base, one));
        self.undefined |= (is_negative | self.operands[1].poison) & (base.is(0) | self.operands[0].poison);
        let reciprocal = (base.is(1) | base.is(u128::MAX)).choose(bits[0].choose(base, one), zero);
        Some(is_negative.choose(reciprocal, power))
    }
}
