//! The question about types that the IR does not answer itself.

use pdlvm_ir::{Context, Dim, FloatKind, Type, TypeKind};

pub(crate) fn fits_spirv(context: &Context, ty: Type) -> bool {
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
