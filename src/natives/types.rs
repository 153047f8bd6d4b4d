//! The questions about types that the IR does not answer itself.

use pdlvm_ir::{Attr, Context, Dim, FloatKind, Type, TypeKind};

use super::scalars::{count, position};

pub(super) fn width(context: &mut Context, ty: Type) -> Option<Attr> {
    let width = match context.type_kind(ty) {
        TypeKind::Float(kind) => kind.width(),
        _ => context.int_width(ty)?,
    };
    count(context, width)
}

pub(super) fn rank(context: &mut Context, ty: Type) -> Option<Attr> {
    let rank = context.shape(ty)?.len();
    count(context, rank)
}

pub(super) fn dim(context: &mut Context, ty: Type, axis: Attr) -> Option<Attr> {
    let Dim::Fixed(size) = *context.shape(ty)?.get(position(context, axis)?)? else { return None };
    count(context, size)
}

pub(super) fn fits_spirv(context: &Context, ty: Type) -> bool {
    let scalar = match context.type_kind(ty) {
        TypeKind::Vector { shape, element } if matches!(**shape, [Dim::Fixed(2 | 3 | 4 | 8 | 16)]) => *element,
        _ => ty,
    };
    matches!(
        context.type_kind(scalar),
        TypeKind::Integer { width: 1 | 8 | 16 | 32 | 64, .. }
            | TypeKind::Float(FloatKind::F16 | FloatKind::F32 | FloatKind::F64)
    )
}
