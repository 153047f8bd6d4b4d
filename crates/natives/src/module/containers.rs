//! Reads and changes arrays and dictionaries.

use std::collections::HashMap;

use pdlvm_ir::limits::MAX_NESTING;
use pdlvm_ir::{Attr, AttrKind, Context, TypeKind};

/// The number in `attr`, if it can be an index.
pub(super) fn position(context: &Context, attr: Attr) -> Option<usize> {
    context.int_value(attr)?.try_into().ok()
}

pub(crate) fn array_get(context: &mut Context, array: Attr, index: Attr) -> Option<Attr> {
    let index = position(context, index)?;
    match context.attr_kind(array) {
        AttrKind::Array(items) => items.get(index).copied(),
        AttrKind::DenseArray { element, values } => {
            let (ty, bits) = (*element, values.get(index)?.clone());
            let is_float = matches!(context.type_kind(ty), TypeKind::Float(_));
            Some(context.intern_attr(if is_float {
                AttrKind::Float { ty, bits }
            } else {
                AttrKind::Integer { ty, bits }
            }))
        }
        _ => None,
    }
}

pub(crate) fn array_set(context: &mut Context, array: Attr, index: Attr, item: Attr) -> Option<Attr> {
    let (index, mut kind) = (position(context, index)?, context.attr_kind(array).clone());
    match (&mut kind, context.attr_kind(item)) {
        (AttrKind::Array(items), _) => *items.get_mut(index)? = item,
        (AttrKind::DenseArray { element, values }, AttrKind::Integer { ty, bits } | AttrKind::Float { ty, bits })
            if element == ty =>
        {
            *values.get_mut(index)? = bits.clone();
        }
        _ => return None,
    }
    intern_printable(context, kind, item)
}

pub(crate) fn dict_get(context: &Context, dict: Attr, key: Attr) -> Option<Attr> {
    let AttrKind::Dictionary(dict) = *context.attr_kind(dict) else { return None };
    context.dict_get(dict, context.find_name(context.string_value(key)?)?)
}

pub(crate) fn dict_set(context: &mut Context, dict: Attr, key: Attr, item: Attr) -> Option<Attr> {
    let AttrKind::Dictionary(dict) = *context.attr_kind(dict) else { return None };
    let key = context.string_value(key).filter(|key| !key.is_empty())?.to_owned();
    let key = context.name(&key);
    let kind = AttrKind::Dictionary(context.dict_with(dict, key, item));
    intern_printable(context, kind, item)
}

/// Patterns that put a container into itself again and again must not build what cannot be printed.
fn intern_printable(context: &mut Context, container: AttrKind, item: Attr) -> Option<Attr> {
    const MAX_PARTS: usize = 1 << 20;
    let extent = Extent::of(context, item, &mut HashMap::new());
    (extent.depth < MAX_NESTING / 2 && extent.parts <= MAX_PARTS).then(|| context.intern_attr(container))
}

/// The size of an attribute when it is written out.
#[derive(Clone, Copy)]
struct Extent {
    depth: usize,
    parts: usize,
}

impl Extent {
    /// It recurses no deeper than the parser and [`intern_printable`] let attributes nest.
    fn of(context: &Context, attr: Attr, known: &mut HashMap<Attr, Extent>) -> Self {
        let leaf = Self { depth: 0, parts: 1 };
        let (items, entries) = match context.attr_kind(attr) {
            AttrKind::Array(items) => (&items[..], &[][..]),
            AttrKind::Dictionary(dict) => (&[][..], context.dict_entries(*dict)),
            _ => return leaf,
        };
        if let Some(&extent) = known.get(&attr) {
            return extent;
        }
        let extent = items.iter().chain(entries.iter().map(|entry| &entry.1)).fold(leaf, |sum, &item| {
            let inner = Self::of(context, item, known);
            Self { depth: sum.depth.max(inner.depth + 1), parts: sum.parts.saturating_add(inner.parts) }
        });
        known.insert(attr, extent);
        extent
    }
}
