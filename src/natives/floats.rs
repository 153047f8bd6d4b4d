//! Float arithmetic as `arith` defines it: IEEE 754 in the operands' own format, rounded to nearest with ties to even.
//!
//! The narrow formats that `rustc_apfloat` cannot describe are computed in `f64` and rounded again. An `f64` has more
//! than twice their digits, so that rounds as one step would. They have no infinity and at most one NaN, which is quiet.

use std::cmp::Ordering;

use pdlvm_ir::{Attr, AttrKind, Context, FloatKind, Type, TypeKind};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{
    BFloat, Double, Float8E4M3FN, Float8E5M2, Half, IeeeFloat, Quad, Semantics, Single, X87DoubleExtended,
};

use super::scalars::{case, float, pair, spread};

/// The format with this many bits, of which this many are the exponent, and with the infinities and NaNs of IEEE 754.
struct Ieee<const BITS: usize, const EXPONENT: usize>;

impl<const BITS: usize, const EXPONENT: usize> Semantics for Ieee<BITS, EXPONENT> {
    const BITS: usize = BITS;
    const EXP_BITS: usize = EXPONENT;
}

/// Whether the bits of a negative zero are the format's only NaN.
fn has_unsigned_zero(kind: FloatKind) -> bool {
    matches!(kind, FloatKind::F8E4M3FNUZ | FloatKind::F8E4M3B11FNUZ | FloatKind::F8E5M2FNUZ)
}

/// A float attribute, taken apart.
#[derive(Clone, Copy)]
struct Real {
    attr: Attr,
    ty: Type,
    kind: FloatKind,
    bits: u128,
}

impl Real {
    fn of(context: &Context, attr: Attr) -> Option<Self> {
        let attr = context.splat_element(attr);
        let AttrKind::Float { ty, bits } = context.attr_kind(attr) else { return None };
        let TypeKind::Float(kind) = *context.type_kind(*ty) else { return None };
        Some(Self { attr, ty: *ty, kind, bits: bits.to_u128()? })
    }

    /// Two floats or splats of one type, and that type.
    fn pair(context: &Context, lhs: Attr, rhs: Attr) -> Option<(Self, Self, Type)> {
        let (lhs, rhs, ty) = pair(context, lhs, rhs)?;
        Some((Self::of(context, lhs)?, Self::of(context, rhs)?, ty))
    }

    fn with_bits(self, context: &mut Context, bits: u128) -> Attr {
        context.intern_attr(AttrKind::Float { ty: self.ty, bits: bits.into() })
    }

    fn widened(self, context: &Context) -> Option<u128> {
        Some(context.float_value(self.attr)?.to_bits().into())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Binary {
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
    /// Where a NaN could come out with different bits, these are the bits that MLIR's folders give.
    fn apply<F: Float>(self, lhs: u128, rhs: u128) -> u128 {
        let (a, b) = (F::from_bits(lhs), F::from_bits(rhs));
        let quiet = |nan: F| (nan + nan).value;
        let a_is_less = || a < b || (a == b && a.is_negative());
        let result = match self {
            Self::Add if b.is_neg_zero() => a,
            Self::Sub if b.is_pos_zero() => a,
            Self::Mul | Self::Div if b == F::from_u128(1).value => a,
            Self::Add => (a + b).value,
            Self::Sub => (a - b).value,
            Self::Mul => (a * b).value,
            Self::Div => (a / b).value,
            Self::Rem => a.c_fmod(b).value,
            _ if lhs == rhs => a,
            Self::Minimum if b.is_infinite() && !b.is_negative() => a,
            Self::Maximum if b.is_infinite() && b.is_negative() => a,
            Self::Minimum | Self::Maximum if a.is_nan() => quiet(a),
            Self::Minimum | Self::Maximum if b.is_nan() => quiet(b),
            _ if b.is_nan() => a,
            _ if a.is_signaling() => quiet(a),
            _ if a.is_nan() => b,
            Self::Minimum | Self::MinNum if a_is_less() => a,
            Self::Maximum | Self::MaxNum if !a_is_less() => a,
            _ => b,
        };
        result.to_bits()
    }
}

pub(super) fn binary(context: &mut Context, op: Binary, lhs: Attr, rhs: Attr) -> Option<Attr> {
    let (lhs, rhs, ty) = Real::pair(context, lhs, rhs)?;
    let apply = match lhs.kind {
        FloatKind::F16 => Binary::apply::<Half>,
        FloatKind::BF16 => Binary::apply::<BFloat>,
        FloatKind::F32 => Binary::apply::<Single>,
        FloatKind::F64 => Binary::apply::<Double>,
        FloatKind::F80 => Binary::apply::<X87DoubleExtended>,
        FloatKind::F128 => Binary::apply::<Quad>,
        FloatKind::F8E5M2 => Binary::apply::<Float8E5M2>,
        FloatKind::F8E4M3FN => Binary::apply::<Float8E4M3FN>,
        FloatKind::TF32 => Binary::apply::<IeeeFloat<Ieee<19, 8>>>,
        FloatKind::F8E4M3 => Binary::apply::<IeeeFloat<Ieee<8, 4>>>,
        FloatKind::F8E3M4 => Binary::apply::<IeeeFloat<Ieee<8, 3>>>,
        // It has neither a zero nor a sign, and IEEE 754 does not say how it rounds.
        FloatKind::F8E8M0FNU => return None,
        _ => return narrow(context, op, lhs, rhs).map(|scalar| spread(context, scalar, ty)),
    };
    let scalar = lhs.with_bits(context, apply(op, lhs.bits, rhs.bits));
    Some(spread(context, scalar, ty))
}

fn narrow(context: &mut Context, op: Binary, lhs: Real, rhs: Real) -> Option<Attr> {
    let wide = f64::from_bits(op.apply::<Double>(lhs.widened(context)?, rhs.widened(context)?) as u64);
    if wide.is_finite() {
        return context.float_attr(lhs.ty, wide);
    }
    has_unsigned_zero(lhs.kind).then(|| lhs.with_bits(context, 1 << (lhs.kind.width() - 1)))
}

pub(super) fn negate(context: &mut Context, attr: Attr) -> Option<Attr> {
    let (real, ty) = (Real::of(context, attr)?, context.attr_type(attr)?);
    let sign = 1 << (real.kind.width() - 1);
    let bits = match real.kind {
        FloatKind::F8E8M0FNU => return None,
        kind if has_unsigned_zero(kind) && real.bits & !sign == 0 => real.bits,
        _ => real.bits ^ sign,
    };
    let scalar = real.with_bits(context, bits);
    Some(spread(context, scalar, ty))
}

/// The predicates of `arith.cmpf`, in the order of their numbers.
pub(super) const PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"];

fn order<F: Float>(lhs: Real, rhs: Real) -> Option<Ordering> {
    F::from_bits(lhs.bits).partial_cmp(&F::from_bits(rhs.bits))
}

pub(super) fn compare(context: &Context, predicate: Attr, lhs: Attr, rhs: Attr) -> Option<bool> {
    let (name, (lhs, rhs, _)) = (PREDICATES[case(context, predicate, &PREDICATES)?], Real::pair(context, lhs, rhs)?);
    let order = match lhs.kind {
        FloatKind::F80 => order::<X87DoubleExtended>(lhs, rhs),
        FloatKind::F128 => order::<Quad>(lhs, rhs),
        _ => context.float_value(lhs.attr)?.partial_cmp(&context.float_value(rhs.attr)?),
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
pub(super) fn breaks_flags(context: &Context, flags: Attr, attr: Attr) -> Option<bool> {
    let special = float(context, attr).filter(|value| !value.is_finite())?;
    context.has_flag(flags, if special.is_nan() { "nnan" } else { "ninf" })
}
