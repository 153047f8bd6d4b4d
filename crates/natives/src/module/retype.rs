//! Converts the types of one op in place, and its constants with them.

use std::cmp::Ordering;

use pdl_vm::{RewriteError, Rewriter};
use pdlvm_ir::{Attr, AttrKind, Bits, Dict, Module, Op, OpTraits, Retyping, Type, TypeKind};

use crate::bits::{self, UNSIGNED};
use crate::{ConstantIr, casts, integers, scalars};

/// Whether `names` has the name of `op` or of its dialect.
pub(crate) fn is_named(module: &Module, op: Op, names: Attr) -> bool {
    lists_name(module, names, module.op_name_text(op))
}

/// Whether the array `names` has this name of an op, or that of its dialect.
pub(crate) fn lists_name(module: &Module, names: Attr, name: &str) -> bool {
    let context = module.context();
    let AttrKind::Array(names) = context.attr_kind(names) else { return false };
    let dialect = name.split_once('.').map(|parts| parts.0);
    names.iter().filter_map(|&item| context.string_value(item)).any(|item| item == name || Some(item) == dialect)
}

/// Says whether anything changed. A terminator changes only along with the op around it.
pub(crate) fn convert_op(rewriter: &mut Rewriter<'_, Module>, op: Op) -> Result<bool, RewriteError> {
    if rewriter.context().op_traits(rewriter.op_name(op)).contains(OpTraits::TERMINATOR)
        || computes_affine_symbol(rewriter, op)
    {
        return Ok(false);
    }
    let mut convert = rewriter.converter()?;
    let mut convert = |module: &mut Module, ty| convert(module, ty).unwrap_or(ty);
    let (module, mut retyping) = (rewriter.host_mut(), Retyping::default());
    let Some(properties) = converted_properties(module, op, &mut convert)? else { return Ok(false) };
    let has_new_properties = properties != module.properties(op);
    if !retyping.add_checked(module, op, properties, &mut convert) || retyping.changes.is_empty() && !has_new_properties
    {
        return Ok(false);
    }
    retyping.add_regions(module, op, &mut convert);
    if has_new_properties {
        rewriter.modify(op, |module| module.set_properties(op, properties));
    }
    retyping.changes.into_iter().try_for_each(|change| rewriter.change_type(&change.into()))?;
    Ok(true)
}

/// Whether `op` stands in a loop or a conditional, and computes from `index` values one that an `affine` op uses. MLIR takes
/// such a value for a symbol only if every step to it is on `index`, so no cast may come between.
fn computes_affine_symbol(module: &Module, op: Op) -> bool {
    /// Keeps the time linear. A longer way to an `affine` op is missed.
    const MOST_STEPS: usize = 64;
    let is_index = |value| module.is_index(module.value_type(value));
    let is_step =
        |&op: &Op| module.result_count(op) == 1 && module.results(op).chain(module.operands(op)).all(is_index);
    let users = |op| module.results(op).flat_map(|result| module.users(result));
    let is_affine = |op| module.op_name_text(op).strip_prefix("affine.").is_some_and(|name| name != "yield");
    if !is_step(&op) || !module.regions(op).is_empty() || module.parent_op(op).is_none_or(|it| module.is_standalone(it))
    {
        return false;
    }
    let mut reached = Vec::from_iter(users(op));
    for position in 0.. {
        match reached.get(position) {
            Some(&user) if is_affine(user) => return true,
            Some(&user) if reached.len() < MOST_STEPS && is_step(&user) => reached.extend(users(user).take(MOST_STEPS)),
            Some(_) => {}
            None => break,
        }
    }
    false
}

/// The properties of `op` with its types and its data converted. Other numbers, such as an alignment, keep their types.
/// It is `None` if a constant op is to stay as it is, behind a cast.
fn converted_properties(
    module: &mut Module,
    op: Op,
    convert: &mut impl FnMut(&mut Module, Type) -> Type,
) -> Result<Option<Dict>, RewriteError> {
    let mut properties = module.properties(op);
    let entries = module.context().dict_entries(properties).to_vec();
    let declared = entries.iter().find_map(|entry| match module.context().attr_kind(entry.1) {
        &AttrKind::Type(ty) => Some(ty),
        _ => None,
    });
    // A constant takes the type of its result, and the data of a global that of its elements.
    let result = module.result(op, 0).filter(|_| module.is_constant_op(op)).map(|it| module.value_type(it));
    let Some(old) = declared.or(result) else { return Ok(Some(properties)) };
    let new = convert(module, old);
    for (name, attr) in entries.into_iter().filter(|_| new != old) {
        let context = module.context_mut();
        let converted = match context.attr_type(attr) {
            _ if *context.attr_kind(attr) == AttrKind::Type(old) => Some(context.intern_attr(AttrKind::Type(new))),
            Some(ty) if ty == old => convert_constant(module, attr, new)?,
            Some(ty) if declared.is_some() && context.shape(ty).is_some() => {
                let tensor = context.with_element_type(ty, context.element_type(new));
                tensor.map(|tensor| convert_constant(module, attr, tensor)).transpose()?.flatten()
            }
            _ => continue,
        };
        match converted {
            Some(converted) => properties = module.context_mut().dict_with(properties, name, converted),
            // No cast can stand between a global and the ops that name it.
            None if declared.is_some() => return Err(cannot_convert(module, attr, "cannot be converted to", new)),
            None => return Ok(None),
        }
    }
    Ok(Some(properties))
}

/// `attr` as a `ty`, with floats rounded. It is `None` for what is neither floats to floats nor integers to integers.
fn convert_constant(module: &mut Module, attr: Attr, ty: Type) -> Result<Option<Attr>, RewriteError> {
    let context = module.context();
    let (Some(from), to) = (context.attr_element_type(attr), context.element_type(ty)) else { return Ok(None) };
    let converted = match (context.type_kind(from), context.type_kind(to), context.int_width(from)) {
        (&TypeKind::Complex(from), &TypeKind::Complex(to), _) => return convert_complex(module, attr, [from, to], ty),
        (.., None) => casts::float_to_float(module, attr, ty),
        _ if context.int_width(to).is_none() || !has_numbers(module, attr) => None,
        // `true` is 1 to everyone, although it is -1 as a signed number.
        (.., Some(1)) => integers::resize(module, attr, ty, UNSIGNED, Ordering::Less),
        _ => Some(
            casts::int_to_int(module, attr, to).ok_or_else(|| cannot_convert(module, attr, "does not fit in", to))?,
        ),
    };
    Ok(converted.filter(|&converted| module.context().attr_type(converted) == Some(ty)))
}

fn has_numbers(module: &Module, attr: Attr) -> bool {
    matches!(module.context().attr_kind(attr), AttrKind::Integer { .. } | AttrKind::Splat { .. })
        || module.dense_bytes(attr, 1).is_some()
}

/// Converts each real and imaginary part by itself.
fn convert_complex(
    module: &mut Module,
    attr: Attr,
    [from, to]: [Type; 2],
    ty: Type,
) -> Result<Option<Attr>, RewriteError> {
    let size = |part| scalars::width(module, part).map(bits::size);
    let (Some(bytes), Some(before), Some(after)) = (module.dense_bytes(attr, usize::MAX), size(from), size(to)) else {
        return Ok(None);
    };
    let (bytes, is_float, mut converted) = (bytes.into_owned(), module.int_width(from).is_none(), Vec::new());
    for bits in bytes.chunks(before).map(Bits::from_bytes) {
        let part = if is_float { AttrKind::Float { ty: from, bits } } else { AttrKind::Integer { ty: from, bits } };
        let part = module.context_mut().intern_attr(part);
        match convert_constant(module, part, to)?.map(|part| module.context().attr_kind(part)) {
            Some(AttrKind::Float { bits, .. } | AttrKind::Integer { bits, .. }) => {
                converted.extend(bits.to_bytes(after))
            }
            _ => return Ok(None),
        }
    }
    Ok(Some(module.context_mut().dense_attr(ty, converted)))
}

#[cold]
fn cannot_convert(module: &Module, attr: Attr, why: &str, ty: Type) -> RewriteError {
    const SHOWN: usize = 80;
    let mut text = module.context().attr_text(attr);
    if text.len() > SHOWN {
        text.replace_range(text.floor_char_boundary(SHOWN).., "...");
    }
    RewriteError::new(format!("the constant `{text}` {why} `{}`", module.context().type_text(ty)))
        .with_help("to give it another value, add a pattern for this op; any benefit beats those of `std:retype`")
}
