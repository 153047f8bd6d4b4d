//! What integers and floats have in common: the constants 0, 1 and -1, and a width.

use crate::scalars::{count, scalar, spread};
use crate::{ConstantIr, FloatFormat, floats, integers};

/// Whether `attr` is the integer or the float `number`, or a splat of it.
#[inline]
pub(crate) fn is<H: ConstantIr>(host: &H, attr: H::Attr, number: u8) -> bool {
    match host.int_bits(scalar(host, attr)) {
        Some((_, bits)) => bits == u64::from(number),
        None => floats::is(host, attr, number.into()),
    }
}

/// The constant `number` of type `ty`, if it has one.
pub(crate) fn constant<H: ConstantIr>(host: &mut H, ty: H::Type, number: i8) -> Option<H::Attr> {
    let element = host.element_type(ty);
    let scalar = match host.float_format(element) {
        Some(_) => host.nearest_float(element, number.into()).filter(|&near| floats::is(host, near, number.into())),
        None => integers::constant(host, element, number),
    };
    spread(host, scalar?, element, ty)
}

pub(crate) fn width<H: ConstantIr>(host: &mut H, ty: H::Type) -> Option<H::Attr> {
    let width = host.float_format(ty).map(FloatFormat::width).or_else(|| host.int_width(ty))?;
    count(host, width)
}
