//! Takes integers and floats out of attributes and splats, and puts results back in the same shape.

use pdlvm_ir::limits::MAX_CONSTANT_WIDTH;
use pdlvm_ir::{Attr, AttrKind, Context, Dim, Type, TypeKind};

/// The scalars of two attributes of one type, and that type.
#[inline]
pub(super) fn pair(context: &Context, lhs: Attr, rhs: Attr) -> Option<(Attr, Attr, Type)> {
    let ty = context.attr_type(lhs).filter(|&ty| context.attr_type(rhs) == Some(ty))?;
    Some((context.splat_element(lhs), context.splat_element(rhs), ty))
}

/// `scalar` as an attribute of type `ty`: itself, or a splat of it.
#[inline]
pub(super) fn spread(context: &mut Context, scalar: Attr, ty: Type) -> Attr {
    if context.is_shaped(ty) { context.intern_attr(AttrKind::Splat { ty, element: scalar }) } else { scalar }
}

/// The constant `number` of type `ty`, if it has one.
pub(super) fn constant(context: &mut Context, ty: Type, number: i8) -> Option<Attr> {
    if context.is_shaped(ty) && context.shape(ty)?.contains(&Dim::Dynamic) {
        return None;
    }
    let element = context.element_type(ty);
    let scalar = match context.type_kind(element) {
        TypeKind::Float(_) => {
            let nearest = context.float_attr(element, number.into())?;
            is_float(context, nearest, number.into()).then_some(nearest)?
        }
        _ => {
            context.int_width(element).filter(|&width| width <= MAX_CONSTANT_WIDTH && (width > 0 || number == 0))?;
            context.int_attr(element, number.into())
        }
    };
    Some(spread(context, scalar, ty))
}

/// Whether `attr` is the float `number`, with its sign.
pub(super) fn is_float(context: &Context, attr: Attr, number: f64) -> bool {
    float(context, attr).map(f64::to_bits) == Some(number.to_bits())
}

/// The float in `attr`, if an `f64` holds it exactly.
pub(super) fn float(context: &Context, attr: Attr) -> Option<f64> {
    context.float_value(context.splat_element(attr))
}

/// The position in `names` of the case that `attr` gives by its number or its name.
pub(super) fn case(context: &Context, attr: Attr, names: &[&str]) -> Option<usize> {
    match context.string_value(attr) {
        Some(name) => names.iter().position(|&known| known == name),
        None => position(context, attr).filter(|&number| number < names.len()),
    }
}

/// The number in `attr`, if it can be an index.
pub(super) fn position(context: &Context, attr: Attr) -> Option<usize> {
    context.int_value(attr)?.try_into().ok()
}

/// `number` as an `i64` attribute.
pub(super) fn count(context: &mut Context, number: impl TryInto<i64>) -> Option<Attr> {
    let ty = context.int_type(64);
    Some(context.int_attr(ty, number.try_into().ok()?))
}
