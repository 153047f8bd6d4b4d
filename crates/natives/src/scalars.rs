//! Takes scalars out of attributes and splats, and puts results back in the same shape.

use num_bigint::{BigInt, BigUint};

use crate::bits::{Bits, SIGNED};
use crate::{ConstantIr, FloatFormat};

/// The scalar of a splat, or else `attr` itself.
#[inline(always)]
pub(crate) fn scalar<H: ConstantIr>(host: &H, attr: H::Attr) -> H::Attr {
    host.splat_element(attr).unwrap_or(attr)
}

/// `scalar`, whose type is `element`, as an attribute of type `ty`: itself, or a splat of it.
#[inline(always)]
pub(crate) fn spread<H: ConstantIr>(host: &mut H, scalar: H::Attr, element: H::Type, ty: H::Type) -> Option<H::Attr> {
    if ty == element { Some(scalar) } else { host.splat_attr(ty, scalar) }
}

/// The position in `names` of the case that `attr` gives by its number or its name.
pub(crate) fn case<H: ConstantIr>(host: &H, attr: H::Attr, names: &[&str]) -> Option<usize> {
    match host.string_value(attr) {
        Some(name) => names.iter().position(|&known| known == name),
        None => host.position(attr).filter(|&number| number < names.len()),
    }
}

/// `number` as an `i64` attribute.
pub(crate) fn count<H: ConstantIr>(host: &mut H, number: impl TryInto<i64>) -> Option<H::Attr> {
    let (ty, number) = (host.signless_type(64)?, number.try_into().ok()?);
    host.int_attr(ty, number.cast_unsigned())
}

/// `true` or `false`, as an `i1` attribute.
pub(crate) fn truth<H: ConstantIr>(host: &mut H, holds: bool) -> Option<H::Attr> {
    let ty = host.signless_type(1)?;
    host.int_attr(ty, holds.into())
}

/// The type of a typed attribute. A host need not know that of a scalar as [`pdl_vm::ReadIr::attr_type`].
pub(crate) fn type_of<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<H::Type> {
    host.attr_type(attr).or_else(|| Some(host.float_bits(attr)?.0)).or_else(|| Some(BigUint::read(host, attr)?.0))
}

/// The element type of a typed attribute.
pub(crate) fn element_of<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<H::Type> {
    Some(host.element_type(type_of(host, attr)?))
}

/// The bits in an integer type or a float type.
pub(crate) fn width<H: ConstantIr>(host: &H, ty: H::Type) -> Option<u32> {
    host.float_format(ty).map(FloatFormat::width).or_else(|| host.int_width(ty))
}

pub(crate) fn is_narrower<H: ConstantIr>(host: &H, first: H::Type, second: H::Type) -> Option<bool> {
    Some(width(host, host.element_type(first))? < width(host, host.element_type(second))?)
}

/// A scalar integer of at most 64 bits, read as signed.
#[inline]
pub(crate) fn signed_word<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<i64> {
    let (ty, bits) = host.int_bits(attr)?;
    let spare = 64u32.checked_sub(host.int_width(ty)?)?;
    Some(bits.unbounded_shl(spare).cast_signed().unbounded_shr(spare))
}

/// A scalar integer of any width, read as signed.
pub(crate) fn signed<H: ConstantIr>(host: &H, attr: H::Attr) -> Option<BigInt> {
    let (ty, bits) = BigUint::read(host, attr)?;
    Some(bits.whole(host.int_width(ty)?, SIGNED))
}

/// The item at `index`. A negative index counts from the end.
pub(crate) fn item<H: ConstantIr, T: Copy>(host: &H, items: &[T], index: H::Attr) -> Option<T> {
    let from_end = || {
        let back = -signed(host, index).filter(|_| !type_of(host, index).is_some_and(|ty| host.is_unsigned(ty)))?;
        items.len().checked_sub(back.try_into().ok()?)
    };
    items.get(host.position(index).or_else(from_end)?).copied()
}
