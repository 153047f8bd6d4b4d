//! The bodies of the ops on floats.

use super::{INEXACT_FLAGS, Step};
use crate::term::Function::*;
use crate::term::{Format, Rounding, Sort, Term};
use crate::value::{Attr, FASTMATH, attr_named};

/// The predicates of `arith.cmpf`, in the order of their numbers.
pub(crate) const PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"];

/// The narrowest integer that is converted to or from a float as it is. z3 gives up on a signed one of one bit.
const LEAST_CONVERTED: u32 = 2;

fn format_of(float: Term<'_>) -> Format {
    let Sort::Float(format) = float.sort() else { unreachable!("the op's signature asks for a float") };
    format
}

fn less<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    a.test(FloatLess, &[b])
}

fn is_zero(float: Term<'_>) -> Term<'_> {
    float.map(Magnitude).is(0)
}

pub(super) fn is_infinite(float: Term<'_>) -> Term<'_> {
    float.map(Magnitude).is(format_of(float).infinity())
}

pub(super) fn is_normal(float: Term<'_>) -> Term<'_> {
    let (format, size) = (format_of(float), float.map(Magnitude));
    less(size.like((1 << format.fraction()) - 1), size) & less(size, size.like(format.infinity()))
}

/// What C's `fmod` gives, whose quotient is rounded towards zero.
pub(super) fn remainder<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let (nearest, step) = (a.map(Magnitude).with(FloatRem, b.map(Magnitude)), b.map(Magnitude));
    let size = less(nearest, a.like(0)).choose(nearest.with(FloatAdd, step), nearest.map(Magnitude));
    a.test(IsNegative, &[]).choose(size.negate(), size)
}

/// The lesser and the greater, where -0.0 is below +0.0. Both are NaN if either operand is.
pub(super) fn extremes<'t>(a: Term<'t>, b: Term<'t>) -> [Term<'t>; 2] {
    let is_first = less(a, b) | a.test(FloatEqual, &[b]) & a.test(IsNegative, &[]);
    let nan = a.like(format_of(a).nan());
    [is_first.choose(a, b), is_first.choose(b, a)].map(|number| (a.is_nan() | b.is_nan()).choose(nan, number))
}

/// The power of two that the exponent of `scale` stands for, as in `f8E8M0FNU`, in the sort `to`.
pub(super) fn exponent(scale: Term<'_>, to: Sort) -> Term<'_> {
    let (format, convert) = (Format::F32, Convert(Rounding::NearestEven));
    let bits = scale.apply(convert, Sort::Float(format), &[]).to_bits();
    let power = bits & bits.like(format.infinity());
    power.is(format.infinity()).choose(power.like(format.nan()), power).apply(FromBits, Sort::Float(format), &[]).apply(
        convert,
        to,
        &[],
    )
}

impl<'t> Step<'_, 't> {
    /// What `compute` gives for the operands, as far as the op's `fastmath` flags hold it to that.
    pub(super) fn float<const N: usize>(
        &mut self,
        compute: impl FnOnce(&mut Self, [Term<'t>; N]) -> Option<Term<'t>>,
    ) -> Option<Term<'t>> {
        let flags = self.flags("fastmath", FASTMATH)?;
        if let Some(freedom) = &mut self.freedom {
            for (any, name) in freedom.inexact_flags.iter_mut().zip(INEXACT_FLAGS) {
                *any |= flags.has(name)?;
            }
        }
        let (nnan, ninf) = (flags.has("nnan")?, flags.has("ninf")?);
        let nsz = flags.has("nsz")? & self.terms.truth(self.result.is_float());
        let mind_flags = |op: &mut Self, float: Term<'t>| {
            op.poison |= nnan & float.is_nan() | ninf & is_infinite(float);
            op.with_either_zero(float, nsz)
        };
        let operands = std::array::from_fn(|at| mind_flags(self, self.term(at)));
        let result = compute(self, operands)?;
        Some(if self.result.is_float() { mind_flags(self, result) } else { result })
    }

    /// `float`, with either sign if it is zero and `nsz` holds.
    fn with_either_zero(&mut self, float: Term<'t>, nsz: Term<'t>) -> Term<'t> {
        match float.argument_of(Negate) {
            _ if nsz.value() == Some(0) => float,
            Some(negated) => self.with_either_zero(negated, nsz).negate(),
            None => (nsz & is_zero(float) & self.choose([float, nsz])).choose(float.negate(), float),
        }
    }

    pub(super) fn classify(&mut self, test: impl Fn(Term<'t>) -> Term<'t>) -> Option<Term<'t>> {
        self.float(|_, [a]| Some(test(a).to_integer(1)))
    }

    /// Like [`extremes`], but a NaN gives way to a number, and of two zeros either may be taken.
    pub(super) fn extreme_numbers(&mut self, a: Term<'t>, b: Term<'t>) -> [Term<'t>; 2] {
        let [least, greatest] = extremes(a, b);
        let swaps = is_zero(a) & is_zero(b) & self.choose([a.with(FloatAdd, b); 2]);
        [swaps.choose(greatest, least), swaps.choose(least, greatest)]
            .map(|number| a.is_nan().choose(b, b.is_nan().choose(a, number)))
    }

    pub(super) fn compare_floats(&mut self, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
        let (terms, is_unordered, is_equal) = (self.terms, a.is_nan() | b.is_nan(), a.test(FloatEqual, &[b]));
        self.by_predicate(&PREDICATES, |name| {
            let in_order = match &name[1..] {
                "eq" => is_equal,
                "gt" => less(b, a),
                "ge" => less(b, a) | is_equal,
                "lt" => less(a, b),
                "le" => less(a, b) | is_equal,
                "ne" => less(a, b) | less(b, a),
                _ => terms.truth(matches!(name, "ord" | "true")) & !is_unordered,
            };
            in_order | terms.truth(name.starts_with('u') || name == "true") & is_unordered
        })
    }

    /// The bits of a float or an integer. Those of a NaN are not fully specified.
    fn bits_of(&mut self, term: Term<'t>) -> Term<'t> {
        if let (Some(freedom), Sort::Float(_)) = (&mut self.freedom, term.sort()) {
            freedom.reads_nan |= term.is_nan();
        }
        term.to_bits()
    }

    pub(super) fn bitcast(&mut self) -> Option<Term<'t>> {
        let bits = self.bits_of(self.term(0));
        Some(if self.result.is_float() { bits.apply(FromBits, self.result.sort(), &[]) } else { bits })
    }

    pub(super) fn copy_sign(&mut self, a: Term<'t>, b: Term<'t>) -> Term<'t> {
        let (size, bits) = (a.map(Magnitude), self.bits_of(b));
        bits.less(bits.like(0), true).choose(size.negate(), size)
    }

    /// `float` as the result's type, by the op's rounding mode.
    pub(super) fn convert(&self, float: Term<'t>) -> Option<Term<'t>> {
        use Rounding::*;
        let mode = match attr_named(self.attrs, "roundingmode") {
            None => 0,
            Some(Attr::Number(mode)) => mode.term.value()?,
            Some(_) => return None,
        };
        let rounding = *[NearestEven, Down, Up, TowardZero, NearestAway].get(usize::try_from(mode).ok()?)?;
        Some(float.apply(Convert(rounding), self.result.sort(), &[]))
    }

    pub(super) fn truncate_float(&mut self, signed: bool) -> Option<Term<'t>> {
        let (a, bits) = (self.term(0), self.result.width().cast_signed() - i32::from(signed));
        let (end, format) = (2f64.powi(bits), format_of(a));
        let bound = |number, rounding| a.like(format.encode(number, rounding));
        // Where an `f64` cannot hold the number below the least integer, the next lower one serves as well.
        let below = if signed { (-end - 1.0).min((-end).next_down()) } else { -1.0 };
        self.poison |= !(less(bound(below, Rounding::Down), a) & less(a, bound(end, Rounding::Up)));
        let width = self.result.width();
        Some(a.apply(ToInteger { signed }, Sort::Bits(width.max(LEAST_CONVERTED)), &[]).resize(width, signed))
    }

    pub(super) fn round_integer(&self, signed: bool) -> Option<Term<'t>> {
        let a = self.term(0);
        Some(a.resize(a.width().max(LEAST_CONVERTED), signed).apply(FromInteger { signed }, self.result.sort(), &[]))
    }
}
