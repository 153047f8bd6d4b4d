//! Float arithmetic as `arith` defines it: IEEE 754 in the operands' own format, rounded to nearest with ties to even.
//!
//! The narrow formats that `rustc_apfloat` cannot describe are computed in `f64` and rounded again. An `f64` has more
//! than twice their digits, so that rounds as one step would. They have no infinity and at most one NaN, which is quiet.

use std::cmp::Ordering;

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use crate::float_format::in_format;
use crate::scalars::{case, scalar, spread};
use crate::{ConstantIr, FloatFormat};

/// A float or a splat of one, taken apart.
struct Real<H: ConstantIr> {
    scalar: H::Attr,
    ty: H::Type,
    element: H::Type,
    format: FloatFormat,
    bits: u128,
}

impl<H: ConstantIr> Real<H> {
    fn of(host: &H, attr: H::Attr) -> Option<Self> {
        let scalar = scalar(host, attr);
        let (element, bits) = host.float_bits(scalar)?;
        let ty = if scalar == attr { element } else { host.attr_type(attr)? };
        Some(Self { scalar, ty, element, format: host.float_format(element)?, bits })
    }

    /// Two floats or splats of one type.
    fn pair(host: &H, lhs: H::Attr, rhs: H::Attr) -> Option<(Self, Self)> {
        Some((Self::of(host, lhs)?, Self::of(host, rhs)?)).filter(|(lhs, rhs)| lhs.ty == rhs.ty)
    }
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
    let (lhs, rhs) = Real::pair(host, lhs, rhs)?;
    let result = match op.apply(lhs.format, lhs.bits, rhs.bits) {
        Some(bits) => host.float_attr(lhs.element, bits),
        None => {
            // IEEE 754 does not say how a format with neither a zero nor a sign rounds.
            host.nearest_float(lhs.element, -0.0)?;
            let (a, b) = (host.float_value(lhs.scalar)?, host.float_value(rhs.scalar)?);
            let wide = op.apply(FloatFormat::F64, a.to_bits().into(), b.to_bits().into())?;
            host.nearest_float(lhs.element, f64::from_bits(wide as u64))
        }
    };
    spread(host, result?, lhs.element, lhs.ty)
}

pub(crate) fn negate<H: ConstantIr>(host: &mut H, attr: H::Attr) -> Option<H::Attr> {
    let real = Real::of(host, attr)?;
    let result = match real.format {
        FloatFormat::Narrow(_) => host.nearest_float(real.element, -host.float_value(real.scalar)?),
        format => host.float_attr(real.element, real.bits ^ 1 << (format.width() - 1)),
    };
    spread(host, result?, real.element, real.ty)
}

/// The float in `attr`, if an `f64` holds it exactly.
pub(crate) fn value<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<f64> {
    host.float_value(scalar(host, attr))
}

/// Whether `attr` is the float `number`, with its sign.
pub(crate) fn is<H: ConstantIr>(host: &H, attr: H::Attr, number: f64) -> bool {
    value(host, attr).map(f64::to_bits) == Some(number.to_bits())
}

/// The predicates of `arith.cmpf`, in the order of their numbers.
pub(crate) const PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"];

fn order<F: Float>(lhs: u128, rhs: u128) -> Option<Ordering> {
    F::from_bits(lhs).partial_cmp(&F::from_bits(rhs))
}

pub(crate) fn compare<H: ConstantIr>(host: &H, predicate: H::Attr, lhs: H::Attr, rhs: H::Attr) -> Option<bool> {
    let (name, (lhs, rhs)) = (PREDICATES[case(host, predicate, &PREDICATES)?], Real::pair(host, lhs, rhs)?);
    let order = match lhs.format {
        FloatFormat::F80 => order::<X87DoubleExtended>(lhs.bits, rhs.bits),
        FloatFormat::F128 => order::<Quad>(lhs.bits, rhs.bits),
        _ => host.float_value(lhs.scalar)?.partial_cmp(&host.float_value(rhs.scalar)?),
    };
    let Some(order) = order else { return Some(name.starts_with('u') || name == "true") };
    Some(match name {
        "oeq" | "ueq" => order.is_eq(),
        "one" | "une" => order.is_ne(),
        "ogt" | "ugt" => order.is_gt(),
        "oge" | "uge" => order.is_ge(),
        "olt" | "ult" => order.is_lt(),
        "ole" | "ule" => order.is_le(),
        _ => matches!(name, "ord" | "true"),
    })
}

/// Whether `attr` is a NaN or an infinity that `flags` rule out.
pub(crate) fn breaks_flags<H: ConstantIr>(host: &H, flags: H::Attr, attr: H::Attr) -> Option<bool> {
    let special = value(host, attr).filter(|value| !value.is_finite())?;
    host.has_flag(flags, if special.is_nan() { "nnan" } else { "ninf" })
}
