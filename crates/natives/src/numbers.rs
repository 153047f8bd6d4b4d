//! What integers and floats have in common: constants that are written without a type, and the operators of PDLL.
//!
//! A *number* is such a constant. It is an integer attribute, which is read as signed, or an `f64`.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed};

use crate::bits::{self, Bits, SIGNED, at_width};
use crate::floats::FloatType;
use crate::scalars::{element_of, scalar, signed, signed_word, spread, truth, type_of};
use crate::{ConstantIr, FloatFormat, casts, elements, floats, integers};

/// Whether every element of `attr` is the integer or the float `number`.
#[inline]
pub(crate) fn is<H: ConstantIr>(host: &H, attr: H::Attr, number: u8) -> bool {
    match host.int_bits(scalar(host, attr)) {
        Some((_, bits)) => bits == u64::from(number),
        None => floats::is(host, attr, number.into()).or_else(|| integers::are_all(host, attr, number)) == Some(true),
    }
}

/// The constant `number` of type `ty`, if it has one.
pub(crate) fn constant<H: ConstantIr>(host: &mut H, ty: H::Type, number: i8) -> Option<H::Attr> {
    let element = host.element_type(ty);
    let scalar = match host.float_format(element) {
        Some(_) => host.float_attr(element, exactly(host, element, number.into())?),
        None => integers::constant(host, element, number),
    };
    spread(host, scalar?, element, ty)
}

/// The bits of the float of type `ty` that is `value`.
fn exactly<H: ConstantIr>(host: &H, ty: H::Type, value: f64) -> Option<u128> {
    host.encode_float(ty, value).filter(|&bits| host.decode_float(ty, bits) == Some(value))
}

/// The number in an `f64` attribute.
#[inline]
fn double<H: ConstantIr>(host: &H, number: H::Attr) -> Option<f64> {
    let (ty, bits) = host.float_bits(number)?;
    (host.float_format(ty)? == FloatFormat::F64).then(|| f64::from_bits(bits as u64))
}

/// `number`, if an integer of `width` bits can hold it as signed or as unsigned.
#[inline]
fn as_integer<B: Bits, H: ConstantIr>(host: &H, number: H::Attr, width: u32) -> Option<B::Whole> {
    let is_whole = |value: &f64| value.fract() == 0.0 && value.to_bits() != (-0.0f64).to_bits();
    let big = || signed(host, number).or_else(|| BigInt::from_f64(double(host, number).filter(is_whole)?));
    let whole = signed_word(host, number).map(B::Whole::from).or_else(|| big()?.try_into().ok())?;
    B::fits(&whole, width, whole.is_negative()).then_some(whole)
}

/// The bits of `number` as a float. An integer must be exact, and an `f64` must not overflow.
fn as_float<H: ConstantIr>(host: &H, number: H::Attr, to: FloatType<H::Type>) -> Option<u128> {
    let Some(value) = double(host, number) else {
        return match signed_word(host, number).filter(|word| word.unsigned_abs() >> f64::MANTISSA_DIGITS == 0) {
            Some(word) => exactly(host, to.ty, word as f64),
            None => casts::exact_float(host, to, signed(host, number)?),
        };
    };
    let nearest = |value| host.decode_float(to.ty, host.encode_float(to.ty, value)?);
    let bits = host.encode_float(to.ty, value)?;
    let near = host.decode_float(to.ty, bits)?;
    // A format with neither an infinity nor a NaN gives its largest number where it overflows.
    let saturates = || nearest(f64::MAX) == Some(near.abs()) && nearest(value / 2.0) != Some(near / 2.0);
    let is_rounded = || value.is_finite() && near.is_finite() && to.rounds(host) && !saturates();
    (near == value || near.is_nan() && value.is_nan() || is_rounded()).then_some(bits)
}

pub(crate) fn with_type<H: ConstantIr>(host: &mut H, number: H::Attr, ty: H::Type) -> Option<H::Attr> {
    let element = host.element_type(ty);
    let scalar = match host.int_width(element) {
        Some(width) => at_width!(width => B::write(host, element, width, as_integer::<B, H>(host, number, width)?)),
        None => host.float_attr(element, as_float(host, number, FloatType::of(host, element)?)?),
    };
    spread(host, scalar?, element, ty)
}

pub(crate) fn like<H: ConstantIr>(host: &mut H, number: H::Attr, attr: H::Attr) -> Option<H::Attr> {
    with_type(host, number, type_of(host, attr)?)
}

/// Whether every element of `attr` is `number` in its type.
#[inline]
pub(crate) fn equals<H: ConstantIr>(host: &H, attr: H::Attr, number: H::Attr) -> Option<bool> {
    if let Some((ty, bits)) = host.int_bits(scalar(host, attr))
        && let Some(width @ ..=64) = host.int_width(ty)
        && let Some(word) = signed_word(host, number)
    {
        return Some(bits.whole(width, word < 0) == word.into());
    }
    equals_in_any_type(host, attr, number)
}

#[inline(never)]
fn equals_in_any_type<H: ConstantIr>(host: &H, attr: H::Attr, number: H::Attr) -> Option<bool> {
    if let Some((ty, bits)) = host.float_bits(scalar(host, attr)) {
        return Some(as_float(host, number, FloatType::of(host, ty)?)? == bits);
    }
    let (element, mut wanted) = (element_of(host, attr)?, Vec::new());
    match FloatType::of(host, element) {
        Some(float) => bits::append(as_float(host, number, float)?, float.format.width(), &mut wanted),
        None => {
            let width = host.int_width(element)?;
            at_width!(width => as_integer::<B, H>(host, number, width).map(|n| B::append(n, width, &mut wanted)))?;
        }
    }
    elements::all(host, [attr], |[bytes]| bytes == wanted)
}

#[inline]
fn is_float<H: ConstantIr>(host: &H, attr: H::Attr) -> bool {
    host.int_bits(attr).is_none() && element_of(host, attr).is_some_and(|ty| host.float_format(ty).is_some())
}

/// `on_integers`, which reads them as signed, or `on_floats`.
#[inline(always)]
pub(crate) fn binary<H: ConstantIr>(
    host: &mut H,
    on_integers: integers::Binary,
    on_floats: floats::Binary,
    a: H::Attr,
    b: H::Attr,
) -> Option<H::Attr> {
    if is_float(host, a) {
        floats::binary(host, on_floats, a, b)
    } else {
        integers::binary(host, on_integers, SIGNED, a, b)
    }
}

pub(crate) fn negate<H: ConstantIr>(host: &mut H, a: H::Attr) -> Option<H::Attr> {
    if is_float(host, a) { floats::negate(host, a) } else { integers::unary(host, integers::Unary::Neg, a) }
}

/// Whether `test` holds for the signed or ordered comparison of the elements, if they all agree on that.
pub(crate) fn compare<H: ConstantIr>(
    host: &mut H,
    test: fn(Ordering) -> bool,
    a: H::Attr,
    b: H::Attr,
) -> Option<H::Attr> {
    let all_give = |answer| match is_float(host, a) {
        true => floats::are_ordered(host, a, b, |order| order.is_some_and(test) == answer),
        false => integers::are_ordered(host, SIGNED, a, b, |order| test(order) == answer),
    };
    let answer = all_give(true)?;
    (answer || all_give(false)?).then(|| truth(host, answer))?
}

/// A scalar, or the scalar of a splat, as a constant of type `ty`.
pub(crate) fn splat<H: ConstantIr>(host: &mut H, attr: H::Attr, ty: H::Type) -> Option<H::Attr> {
    let (scalar, element) = (scalar(host, attr), host.element_type(ty));
    let own = host.float_bits(scalar).map(|float| float.0).or_else(|| Some(num_bigint::BigUint::read(host, scalar)?.0));
    spread(host, scalar, own.filter(|&own| own == element)?, ty)
}
