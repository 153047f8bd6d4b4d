//! Takes scalars out of attributes and splats, and puts results back in the same shape.

use crate::ConstantIr;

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
    let (ty, number) = (host.count_type()?, number.try_into().ok()?);
    host.int_attr(ty, number.cast_unsigned())
}
