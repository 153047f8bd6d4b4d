//! Float arithmetic as `arith` defines it: IEEE 754 in the operands' own format, rounded to nearest with ties to even.
//!
//! The narrow formats that `rustc_apfloat` cannot describe are computed in `f64` and rounded again. An `f64` has more
//! than twice their digits, so that rounds as one step would. They have no infinity and at most one NaN, which is quiet.

use std::cmp::Ordering;

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use crate::float_format::in_format;
use crate::scalars::{case, element_of, scalar, spread};
use crate::{ConstantIr, FloatFormat, bits, elements, integers};

/// A float type. `T` is the host's handle for a type.
#[derive(Clone, Copy)]
pub(crate) struct FloatType<T> {
    pub(crate) ty: T,
    pub(crate) format: FloatFormat,
}

impl<T: Copy> FloatType<T> {
    #[inline]
    pub(crate) fn of<H: ConstantIr<Type = T>>(host: &H, ty: T) -> Option<Self> {
        Some(Self { ty, format: host.float_format(ty)? })
    }

    /// IEEE 754 does not say how a format with neither a zero nor a sign rounds.
    pub(crate) fn rounds<H: ConstantIr<Type = T>>(self, host: &H) -> bool {
        host.encode_float(self.ty, -0.0).is_some()
    }
}

/// Floats or splats of one type, taken apart.
struct Reals<T, const N: usize> {
    ty: T,
    element: FloatType<T>,
    bits: [u128; N],
}

impl<T: Copy + Eq, const N: usize> Reals<T, N> {
    #[inline(always)]
    fn of<H: ConstantIr<Type = T>>(host: &H, attrs: [H::Attr; N]) -> Option<Self> {
        let parts = |attr| match host.float_bits(attr) {
            Some((ty, bits)) => Some((ty, ty, bits)),
            None => host.float_bits(host.splat_element(attr)?).zip(host.attr_type(attr)).map(|((e, b), ty)| (ty, e, b)),
        };
        let (ty, element, first) = parts(attrs[0])?;
        let mut bits = [first; N];
        for position in 1..N {
            bits[position] = parts(attrs[position]).filter(|other| other.0 == ty)?.2;
        }
        Some(Self { ty, element: FloatType::of(host, element)?, bits })
    }
}

/// What `compute` gives for the bits of each element.
#[inline(always)]
fn map<H: ConstantIr, const N: usize>(
    host: &mut H,
    attrs: [H::Attr; N],
    compute: impl Fn(&H, FloatType<H::Type>, [u128; N]) -> Option<u128>,
) -> Option<H::Attr> {
    if let Some(Reals { ty, element, bits }) = Reals::of(host, attrs) {
        let scalar = host.float_attr(element.ty, compute(host, element, bits)?)?;
        return spread(host, scalar, element.ty, ty);
    }
    let element = FloatType::of(host, elements::dense_element(host, &attrs)?)?;
    elements::map(host, attrs, element.ty, |host, operands, bytes| {
        let result = compute(host, element, operands.map(bits::from_bytes));
        result.map(|result| bits::append(result, element.format.width(), bytes))
    })
}

/// Whether `test` holds for the bits of every element, if an operand stores each.
#[cold]
fn all<H: ConstantIr, const N: usize>(
    host: &H,
    attrs: [H::Attr; N],
    test: impl Fn(FloatType<H::Type>, [u128; N]) -> bool,
) -> Option<bool> {
    let element = FloatType::of(host, elements::dense_element(host, &attrs)?)?;
    elements::all(host, attrs, |operands| test(element, operands.map(bits::from_bytes)))
}

#[derive(Clone, Copy)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Minimum,
    Maximum,
    MinNum,
    MaxNum,
}

impl Binary {
    /// The bits of the result, or `None` for a narrow format.
    fn apply(self, format: FloatFormat, lhs: u128, rhs: u128) -> Option<u128> {
        Some(in_format!(format, compute)?(self, lhs, rhs))
    }
}

/// Where a NaN could come out with different bits, these are the bits that MLIR's folders give.
fn compute<F: Float>(op: Binary, lhs: u128, rhs: u128) -> u128 {
    let (a, b) = (F::from_bits(lhs), F::from_bits(rhs));
    let quiet = |nan: F| (nan + nan).value;
    let a_is_less = || a < b || (a == b && a.is_negative());
    let result = match op {
        Binary::Add if b.is_neg_zero() => a,
        Binary::Sub if b.is_pos_zero() => a,
        Binary::Mul | Binary::Div if b == F::from_u128(1).value => a,
        Binary::Add => (a + b).value,
        Binary::Sub => (a - b).value,
        Binary::Mul => (a * b).value,
        Binary::Div => (a / b).value,
        Binary::Rem => a.c_fmod(b).value,
        _ if lhs == rhs => a,
        Binary::Minimum if b.is_infinite() && !b.is_negative() => a,
        Binary::Maximum if b.is_infinite() && b.is_negative() => a,
        Binary::Minimum | Binary::Maximum if a.is_nan() => quiet(a),
        Binary::Minimum | Binary::Maximum if b.is_nan() => quiet(b),
        _ if b.is_nan() => a,
        _ if a.is_signaling() => quiet(a),
        _ if a.is_nan() => b,
        Binary::Minimum | Binary::MinNum if a_is_less() => a,
        Binary::Maximum | Binary::MaxNum if !a_is_less() => a,
        _ => b,
    };
    result.to_bits()
}

pub(crate) fn binary<H: ConstantIr>(host: &mut H, op: Binary, lhs: H::Attr, rhs: H::Attr) -> Option<H::Attr> {
    map(host, [lhs, rhs], |host, element, [lhs, rhs]| {
        op.apply(element.format, lhs, rhs).or_else(|| {
            let (a, b) = (host.decode_float(element.ty, lhs)?, host.decode_float(element.ty, rhs)?);
            let wide = op.apply(FloatFormat::F64, a.to_bits().into(), b.to_bits().into())?;
            host.encode_float(element.ty, f64::from_bits(wide as u64)).filter(|_| element.rounds(host))
        })
    })
}

pub(crate) fn negate<H: ConstantIr>(host: &mut H, attr: H::Attr) -> Option<H::Attr> {
    map(host, [attr], |host, FloatType { ty, format }, [bits]| match format {
        FloatFormat::Narrow(_) => host.encode_float(ty, -host.decode_float(ty, bits)?),
        _ => Some(bits ^ 1 << (format.width() - 1)),
    })
}

/// Whether an `f64` holds every element exactly, and `test` holds for it.
#[inline]
pub(crate) fn test<H: ConstantIr>(host: &H, attr: H::Attr, test: impl Fn(f64) -> bool) -> Option<bool> {
    let holds = |ty, bits| host.decode_float(ty, bits).is_some_and(&test);
    match host.float_bits(scalar(host, attr)) {
        Some((ty, bits)) => Some(holds(ty, bits)),
        None => all(host, [attr], |element, [bits]| holds(element.ty, bits)),
    }
}

/// Whether every element is `number`, with its sign.
pub(crate) fn is<H: ConstantIr>(host: &H, attr: H::Attr, number: f64) -> Option<bool> {
    test(host, attr, |value| value.to_bits() == number.to_bits())
}

/// The predicates of `arith.cmpf`, in the order of their numbers.
pub(crate) const PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"];
/// For each predicate, the one that holds where it does not.
pub(crate) const INVERTED: [u8; 16] = [15, 13, 12, 11, 10, 9, 8, 14, 6, 5, 4, 3, 2, 1, 7, 0];

fn order<H: ConstantIr>(host: &H, FloatType { ty, format }: FloatType<H::Type>, [a, b]: [u128; 2]) -> Option<Ordering> {
    match format {
        FloatFormat::F80 => X87DoubleExtended::from_bits(a).partial_cmp(&Float::from_bits(b)),
        FloatFormat::F128 => Quad::from_bits(a).partial_cmp(&Float::from_bits(b)),
        _ => host.decode_float(ty, a)?.partial_cmp(&host.decode_float(ty, b)?),
    }
}

/// Whether `test` holds for the order of every pair of elements. A pair with a NaN has none.
#[inline]
pub(crate) fn are_ordered<H: ConstantIr>(
    host: &H,
    lhs: H::Attr,
    rhs: H::Attr,
    test: impl Fn(Option<Ordering>) -> bool,
) -> Option<bool> {
    match Reals::of(host, [lhs, rhs]) {
        Some(Reals { element, bits, .. }) => Some(test(order(host, element, bits))),
        None => all(host, [lhs, rhs], |element, bits| test(order(host, element, bits))),
    }
}

pub(crate) fn compare<H: ConstantIr>(host: &H, predicate: H::Attr, lhs: H::Attr, rhs: H::Attr) -> Option<bool> {
    let name = PREDICATES[case(host, predicate, &PREDICATES)?];
    // Patterns ask `true` to learn that any other predicate either holds or fails for all elements alike.
    if name == "true" {
        return Reals::of(host, [lhs, rhs]).map(|_| true);
    }
    are_ordered(host, lhs, rhs, |order| holds(name, order))
}

/// Whether the predicate called `name` holds for two floats in this `order`, or in none.
fn holds(name: &str, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return name.starts_with('u') || name == "true" };
    match name {
        "oeq" | "ueq" => order.is_eq(),
        "one" | "une" => order.is_ne(),
        "ogt" | "ugt" => order.is_gt(),
        "oge" | "uge" => order.is_ge(),
        "olt" | "ult" => order.is_lt(),
        "ole" | "ule" => order.is_le(),
        _ => matches!(name, "ord" | "true"),
    }
}

pub(crate) fn compare_each<H: ConstantIr>(host: &mut H, predicate: H::Attr, a: H::Attr, b: H::Attr) -> Option<H::Attr> {
    let (name, element) = (PREDICATES[case(host, predicate, &PREDICATES)?], FloatType::of(host, element_of(host, a)?)?);
    elements::test_each(host, [a, b], |host, pair| holds(name, order(host, element, pair.map(bits::from_bytes))))
}

/// The predicate of `arith.cmpi` that compares whole numbers as this one of `arith.cmpf` does.
pub(crate) fn integer_predicate<H: ConstantIr>(host: &mut H, predicate: H::Attr, signed: bool) -> Option<H::Attr> {
    let relation = &PREDICATES[case(host, predicate, &PREDICATES)?][1..];
    let is_it = |name: &&str| *name == relation || name.strip_prefix(if signed { 's' } else { 'u' }) == Some(relation);
    let number = integers::PREDICATES.iter().position(is_it)?;
    integers::spelled_like(host, predicate, &integers::PREDICATES, number as u8)
}

/// Whether any element is a NaN or an infinity that `flags` rule out.
pub(crate) fn breaks_flags<H: ConstantIr>(host: &H, flags: H::Attr, attr: H::Attr) -> Option<bool> {
    if let Some((ty, bits)) = host.float_bits(scalar(host, attr)) {
        let special = host.decode_float(ty, bits).filter(|value| !value.is_finite())?;
        return host.has_flag(flags, if special.is_nan() { "nnan" } else { "ninf" });
    }
    let breaks = |flag, is_special: fn(f64) -> bool| {
        let is_plain =
            |element: FloatType<_>, [bits]: [u128; 1]| !host.decode_float(element.ty, bits).is_some_and(is_special);
        Some(host.has_flag(flags, flag)? && !all(host, [attr], is_plain)?)
    };
    Some(breaks("nnan", f64::is_nan)? || breaks("ninf", f64::is_infinite)?)
}
