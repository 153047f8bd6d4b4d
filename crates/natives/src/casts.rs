//! Conversions between integers and floats of any types, as `arith` defines them.
//!
//! Floats pass through `f128`, which holds every other format exactly. Where a step before the last cannot be exact, it
//! sets the lowest bit that it keeps. Then the last step rounds as a single one would.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive};
use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::bits::{self, Bits, at_width};
use crate::float_format::in_format;
use crate::floats::FloatType;
use crate::scalars::{type_of, width};
use crate::{ConstantIr, FloatFormat, elements};

/// The bits after the point in an `f128`.
const FRACTION: i32 = Quad::PRECISION as i32 - 1;

/// The element types of `attr` and of `to`, which is either a scalar type or has the shape of `attr`.
fn sides<H: ConstantIr>(host: &mut H, attr: H::Attr, to: H::Type) -> Option<(H::Type, H::Type)> {
    let (from, element) = (type_of(host, attr)?, host.element_type(to));
    (to == element || host.with_element_type(from, element)? == to).then(|| (host.element_type(from), element))
}

fn widen<H: ConstantIr>(host: &H, from: FloatType<H::Type>, bits: u128) -> Option<Quad> {
    fn widen<F: FloatConvert<Quad>>(bits: u128) -> Quad {
        F::from_bits(bits).convert(&mut false).value
    }
    Some(match in_format!(from.format, widen) {
        Some(widen) => widen(bits),
        None => widen::<Double>(host.decode_float(from.ty, bits)?.to_bits().into()),
    })
}

/// The bits of the float that is nearest to `value`.
fn round<H: ConstantIr>(host: &H, to: FloatType<H::Type>, value: Quad) -> Option<u128> {
    fn round<F: Float>(value: Quad) -> u128
    where
        Quad: FloatConvert<F>,
    {
        value.convert(&mut false).value.to_bits()
    }
    if let Some(round) = in_format!(to.format, round) {
        return Some(round(value));
    }
    let mut is_rounded = false;
    let double: Double = value.convert_r(Round::TowardZero, &mut is_rounded).value;
    let double = f64::from_bits(double.to_bits() as u64 | u64::from(is_rounded));
    host.encode_float(to.ty, double).filter(|&bits| to.rounds(host) || host.decode_float(to.ty, bits) == Some(double))
}

/// `number`, ready to be rounded to `format`.
fn to_quad(number: impl ToPrimitive + Into<BigInt>, format: FloatFormat) -> Option<Quad> {
    if let Some(small) = number.to_i128().filter(|small| small.unsigned_abs() >> FRACTION == 0) {
        return Some(Quad::from_i128(small).value);
    }
    let (number, kept) = (number.into(), if format == FloatFormat::F128 { u128::BITS } else { FRACTION as u32 });
    let dropped = number.bits().saturating_sub(kept.into());
    let top = (number.magnitude() >> dropped).to_u128()? | u128::from(number.trailing_zeros()? < dropped);
    let size = Quad::from_u128(top).value.scalbn(dropped.try_into().ok()?);
    Some(if number.is_negative() { -size } else { size })
}

/// The bits of the float that is exactly `number`.
pub(crate) fn exact_float<H: ConstantIr>(host: &H, to: FloatType<H::Type>, number: BigInt) -> Option<u128> {
    let digits = number.bits() - number.trailing_zeros().unwrap_or(0);
    let value = to_quad(number, to.format).filter(|value| value.is_finite() && digits <= Quad::PRECISION as u64)?;
    round(host, to, value).filter(|&bits| widen(host, to, bits) == Some(value))
}

/// Gives something if the floats in `floats` can be the greatest unsigned number in `integers`, and so any other.
pub(crate) fn fits_in_float<H: ConstantIr>(host: &H, integers: H::Type, floats: H::Type) -> Option<u128> {
    let width = host.int_width(host.element_type(integers)).filter(|&width| width as usize <= Quad::PRECISION)?;
    let to = FloatType::of(host, host.element_type(floats)).filter(|to| to.rounds(host))?;
    exact_float(host, to, (BigInt::from(1) << width) - 1)
}

/// `value` without its fraction, if an integer of `width` bits can hold that.
fn truncate<B: Bits>(value: Quad, width: u32, signed: bool) -> Option<B::Whole> {
    let exponent = Some(value.ilogb().max(0)).filter(|&exponent| value.is_finite() && exponent as u32 <= width)?;
    let shift = (exponent - FRACTION).max(0);
    let top = value.scalbn(-shift).to_i128_r(128, Round::TowardZero, &mut false).value;
    Some(B::Whole::from_i128(top)? << shift as u32).filter(|number| B::fits(number, width, signed))
}

pub(crate) fn float_to_float<H: ConstantIr>(host: &mut H, attr: H::Attr, to: H::Type) -> Option<H::Attr> {
    let (from, to) = sides(host, attr, to)?;
    let (from, to) = (FloatType::of(host, from)?, FloatType::of(host, to)?);
    elements::map(host, [attr], to.ty, |host, [float], bytes| {
        let value = widen(host, from, bits::from_bytes(float))?;
        round(host, to, value).map(|result| bits::append(result, to.format.width(), bytes))
    })
}

pub(crate) fn float_to_float_exactly<H: ConstantIr>(host: &mut H, attr: H::Attr, to: H::Type) -> Option<H::Attr> {
    let (from, converted) = (type_of(host, attr)?, float_to_float(host, attr, to)?);
    (float_to_float(host, converted, from)? == attr).then_some(converted)
}

pub(crate) fn int_to_float<H: ConstantIr>(host: &mut H, attr: H::Attr, to: H::Type, signed: bool) -> Option<H::Attr> {
    let (from, to) = sides(host, attr, to)?;
    let (width, to) = (host.int_width(from)?, FloatType::of(host, to)?);
    at_width!(width => elements::map(host, [attr], to.ty, |host, [int], bytes| {
        let value = to_quad(B::from_bytes(int).whole(width, signed), to.format)?;
        round(host, to, value).map(|result| bits::append(result, to.format.width(), bytes))
    }))
}

pub(crate) fn float_to_int<H: ConstantIr>(host: &mut H, attr: H::Attr, to: H::Type, signed: bool) -> Option<H::Attr> {
    let (from, to) = sides(host, attr, to)?;
    let (from, width) = (FloatType::of(host, from)?, host.int_width(to)?);
    at_width!(width => elements::map(host, [attr], to, |host, [float], bytes| {
        let value = widen(host, from, bits::from_bytes(float))?;
        truncate::<B>(value, width, signed).map(|number| B::append(number, width, bytes))
    }))
}

pub(crate) fn bitcast<H: ConstantIr>(host: &mut H, attr: H::Attr, to: H::Type) -> Option<H::Attr> {
    let (_, to) = sides(host, attr, to).filter(|&(from, to)| width(host, from) == width(host, to))?;
    elements::map(host, [attr], to, |_, [element], bytes| {
        bytes.extend_from_slice(element);
        Some(())
    })
}

/// The same number in another integer type. Both are read as signed unless they say that they are unsigned.
pub(crate) fn int_to_int<H: ConstantIr>(host: &mut H, attr: H::Attr, to: H::Type) -> Option<H::Attr> {
    let (from, to) = sides(host, attr, to)?;
    let (before, after) = (host.int_width(from)?, host.int_width(to)?);
    let (was_signed, is_signed) = (!host.is_unsigned(from), !host.is_unsigned(to));
    at_width!(before.max(after) => elements::map(host, [attr], to, |_, [int], bytes| {
        let number = B::from_bytes(int).whole(before, was_signed);
        B::fits(&number, after, is_signed).then(|| B::append(number, after, bytes))
    }))
}

/// [`integers::resize`](crate::integers::resize), element by element.
pub(crate) fn resize<H: ConstantIr>(
    host: &mut H,
    attr: H::Attr,
    to: H::Type,
    signed: bool,
    refused: Ordering,
) -> Option<H::Attr> {
    let (from, to) = sides(host, attr, to)?;
    let before = host.int_width(from)?;
    let after = host.int_width(to).filter(|after| after.cmp(&before) != refused)?;
    at_width!(before.max(after) => elements::map(host, [attr], to, |_, [int], bytes| {
        B::append(B::from_bytes(int).whole(before, signed), after, bytes);
        Some(())
    }))
}
