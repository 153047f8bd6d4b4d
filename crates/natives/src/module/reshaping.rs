//! Gives types and constants other shapes.

use pdlvm_ir::{Attr, AttrKind, Context, Dim, Module, Type, TypeKind};

use super::permutations::{gather, integers, permutation};
use super::transpose::transpose;
use crate::shapes;

/// What stands for `?` in an array of sizes, as in MLIR's `static_sizes`.
const DYNAMIC: i64 = i64::MIN;

pub(crate) fn shape_of(context: &mut Context, ty: Type) -> Option<Attr> {
    let size = |dim: &Dim| match *dim {
        Dim::Fixed(size) => Some(size.into()),
        Dim::Dynamic => Some(DYNAMIC.cast_unsigned().into()),
        Dim::Scalable(_) => None,
    };
    let values = context.shape(ty)?.iter().map(size).collect::<Option<_>>()?;
    let element = context.int_type(64);
    Some(context.intern_attr(AttrKind::DenseArray { element, values }))
}

pub(crate) fn with_shape(module: &mut Module, ty: Type, shape: Attr) -> Option<Type> {
    let dim = |size| if size == DYNAMIC { Some(Dim::Dynamic) } else { u64::try_from(size).ok().map(Dim::Fixed) };
    let dims = integers(module, shape)?.into_iter().map(dim).collect::<Option<_>>()?;
    with_dims(module.context_mut(), ty, dims)
}

/// An encoding or a layout stays, and is meant for one rank.
fn with_dims(context: &mut Context, ty: Type, dims: Box<[Dim]>) -> Option<Type> {
    let keeps_rank = context.shape(ty).is_some_and(|old| old.len() == dims.len());
    let are_fixed = |dims: &[Dim]| dims.iter().all(|dim| matches!(dim, Dim::Fixed(1..)));
    let mut kind = context.type_kind(ty).clone();
    match &mut kind {
        TypeKind::Vector { shape, .. } if are_fixed(shape) && are_fixed(&dims) => *shape = dims,
        TypeKind::Tensor { shape, encoding: extra, .. } | TypeKind::MemRef { shape, layout: extra, .. }
            if keeps_rank || extra.is_none() =>
        {
            *shape = Some(dims);
        }
        _ => return None,
    }
    Some(context.intern_type(kind))
}

pub(crate) fn dense_reshape(module: &mut Module, attr: Attr, to: Type) -> Option<Attr> {
    let context = module.context();
    let from = context.attr_type(attr).filter(|&from| context.element_type(from) == context.element_type(to))?;
    shapes::elements(module, from).filter(|&count| count < u128::MAX && shapes::elements(module, to) == Some(count))?;
    with_type(module.context_mut(), attr, to)
}

/// A resource is shared, and so is the scalar of a splat.
fn with_type(context: &mut Context, attr: Attr, to: Type) -> Option<Attr> {
    let mut kind = context.attr_kind(attr).clone();
    let (AttrKind::Splat { ty, .. }
    | AttrKind::Dense { ty, .. }
    | AttrKind::DenseStrings { ty, .. }
    | AttrKind::DenseResource { ty, .. }) = &mut kind
    else {
        return None;
    };
    *ty = to;
    Some(context.intern_attr(kind))
}

pub(crate) fn dense_transpose(module: &mut Module, attr: Attr, order: Attr) -> Option<Attr> {
    let (from, order) = (module.context().attr_type(attr)?, permutation(module, order)?);
    let shape: Vec<u64> = crate::ConstantIr::shape(module, from)?.collect::<Option<_>>()?;
    let sizes = (shape.len() == order.len()).then(|| gather(&shape, &order))?;
    let to = with_dims(module.context_mut(), from, sizes.into_iter().map(Dim::Fixed).collect())?;

    let moves_nothing = shape.contains(&0) || order.iter().filter(|&&axis| shape[axis] > 1).is_sorted();
    let is_stored_once = match module.context().attr_kind(attr) {
        AttrKind::Splat { .. } => true,
        AttrKind::DenseStrings { values, .. } => values.len() == 1,
        AttrKind::Dense { data, .. } => module.dense_bytes(attr, 1)?.len() == data.len(),
        _ => false,
    };
    if moves_nothing || is_stored_once {
        return with_type(module.context_mut(), attr, to);
    }
    let bytes = transpose(&module.dense_bytes(attr, usize::MAX)?, &shape, &order);
    Some(module.context_mut().dense_attr(to, bytes))
}
