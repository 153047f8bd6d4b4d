//! Arrays of integers, and the permutations that they stand for.
//!
//! Such an array is `[1, 2]`, `array<i64: 1, 2>`, or dense elements of rank 1.

use pdlvm_ir::{Attr, AttrKind, Bits, Dim, Module, Type};

use crate::ConstantIr;
use crate::bits::size;

/// No list of sizes or axes is longer, and a splat may stand for more elements than memory holds.
const MAX_SPLAT_LENGTH: u64 = 1 << 16;

/// The number of items in an array, or of entries in a dictionary.
pub(crate) fn length(module: &Module, attr: Attr) -> Option<u64> {
    let context = module.context();
    match context.attr_kind(attr) {
        AttrKind::Array(items) => Some(items.len() as u64),
        AttrKind::DenseArray { values, .. } => Some(values.len() as u64),
        AttrKind::Dictionary(dict) => Some(context.dict_entries(*dict).len() as u64),
        AttrKind::Splat { ty, .. }
        | AttrKind::Dense { ty, .. }
        | AttrKind::DenseStrings { ty, .. }
        | AttrKind::DenseResource { ty, .. } => {
            if let [Dim::Fixed(length)] = *context.shape(*ty)? {
                Some(length)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The numbers in an array of integers.
pub(super) fn integers(module: &mut Module, attr: Attr) -> Option<Vec<i64>> {
    let (length, context) = (length(module, attr)?, module.context());
    let (element, values): (Type, Vec<Bits>) = match context.attr_kind(attr) {
        AttrKind::Array(items) => return items.iter().map(|&item| context.int_value(item)).collect(),
        AttrKind::Splat { element, .. } if length <= MAX_SPLAT_LENGTH => {
            return Some(vec![context.int_value(*element)?; length as usize]);
        }
        AttrKind::DenseArray { element, values } => (*element, values.to_vec()),
        _ => {
            let element = context.attr_element_type(attr)?;
            let size = size(module.int_width(element)?);
            (element, module.dense_bytes(attr, usize::MAX)?.chunks(size).map(Bits::from_bytes).collect())
        }
    };
    let context = module.context_mut();
    context.int_width(element)?;
    let number = |bits| {
        let scalar = context.intern_attr(AttrKind::Integer { ty: element, bits });
        context.int_value(scalar)
    };
    values.into_iter().map(number).collect()
}

/// The items of an array that has each number below its length once.
pub(super) fn permutation(module: &mut Module, attr: Attr) -> Option<Vec<usize>> {
    let numbers = integers(module, attr)?;
    let mut is_seen = vec![false; numbers.len()];
    let first_time = |number: i64| {
        let position = number.try_into().ok()?;
        (!std::mem::replace(is_seen.get_mut::<usize>(position)?, true)).then_some(position)
    };
    numbers.into_iter().map(first_time).collect()
}

pub(super) fn gather<T: Clone>(items: &[T], order: &[usize]) -> Box<[T]> {
    order.iter().map(|&position| items[position].clone()).collect()
}

fn reorder(module: &mut Module, array: Attr, order: &[usize]) -> Option<Attr> {
    length(module, array).filter(|&length| length == order.len() as u64)?;
    let kind = match module.context().attr_kind(array) {
        AttrKind::Array(items) => AttrKind::Array(gather(items, order)),
        AttrKind::DenseArray { element, values } => {
            AttrKind::DenseArray { element: *element, values: gather(values, order) }
        }
        AttrKind::Splat { .. } => return Some(array),
        _ => {
            let ty = module.context().attr_type(array)?;
            let size = size(crate::scalars::width(module, module.element_type(ty))?);
            let bytes =
                gather(&module.dense_bytes(array, usize::MAX)?.chunks(size).collect::<Vec<_>>(), order).concat();
            return module.dense_attr(ty, bytes);
        }
    };
    Some(module.context_mut().intern_attr(kind))
}

pub(crate) fn permute(module: &mut Module, array: Attr, order: Attr) -> Option<Attr> {
    let order = permutation(module, order)?;
    reorder(module, array, &order)
}

/// The inverse has the same items, so reordering them keeps their form and their types.
pub(crate) fn invert(module: &mut Module, attr: Attr) -> Option<Attr> {
    let order = permutation(module, attr)?;
    let mut inverse = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, &item)| inverse[item] = position);
    reorder(module, attr, &gather(&inverse, &inverse))
}

pub(crate) fn is_identity(module: &mut Module, attr: Attr) -> bool {
    match module.context().attr_kind(attr) {
        AttrKind::AffineMap { is_identity, .. } => *is_identity,
        _ => permutation(module, attr).is_some_and(|order| order.is_sorted()),
    }
}
