//! The rules of the `arith`, `math` and `ub` ops that a definition cannot state, such as the widths in a cast.

use super::{Checked, Rule, types_of};
use crate::dialect::{compatible_shapes, dimensions, element_type};
use crate::{AttrKind, Dim, Module, Op, Signedness, Type, TypeKind};

pub(super) fn rule(name: &str) -> Rule {
    Rule::Local(match name {
        "constant" => constant,
        "select" => select,
        "extsi" | "extui" | "extf" | "scaling_extf" => {
            |module, op| cast(module, op, "to a wider type", |from, to| width(from) < width(to))
        }
        "trunci" | "truncf" | "scaling_truncf" => {
            |module, op| cast(module, op, "to a narrower type", |from, to| width(from) > width(to))
        }
        "bitcast" => |module, op| cast(module, op, "to a type of the same width", |from, to| width(from) == width(to)),
        "index_cast" | "index_castui" => |module, op| {
            cast(module, op, "between `index` and an integer", |from, to| {
                (*from == TypeKind::Index) != (*to == TypeKind::Index)
            })
        },
        "sitofp" | "uitofp" | "fptosi" | "fptoui" => |module, op| cast(module, op, "", |_, _| true),
        _ => return Rule::None,
    })
}

fn width(kind: &TypeKind) -> u32 {
    match kind {
        TypeKind::Integer { width, .. } => *width,
        TypeKind::Float(format) => format.width(),
        _ => 0,
    }
}

/// The types of the op's first operand and first result.
fn ends(module: &Module, op: Op) -> Option<(Type, Type)> {
    Some((module.value_type(module.operand(op, 0)?), module.value_type(module.result(op, 0)?)))
}

/// Two tensors must agree even in their dynamic sizes and their encodings.
fn same_shape(a: &TypeKind, b: &TypeKind) -> bool {
    match (a, b) {
        (TypeKind::Tensor { shape, encoding, .. }, TypeKind::Tensor { shape: other, encoding: others, .. }) => {
            (shape, encoding) == (other, others)
        }
        _ => compatible_shapes(a, b),
    }
}

fn cast(module: &Module, op: Op, demand: &str, elements_suit: fn(&TypeKind, &TypeKind) -> bool) -> Checked {
    let context = module.context();
    let Some((from, to)) = ends(module, op) else { return Ok(()) };
    let (source, target) = (context.type_kind(from), context.type_kind(to));
    let scalar = |kind| element_type(kind).map_or(kind, |element| context.type_kind(element));
    let demand = match (same_shape(source, target), elements_suit(scalar(source), scalar(target))) {
        (true, true) => return Ok(()),
        (true, false) => demand,
        (false, _) => "between types of one shape",
    };
    Err(format!("must cast {demand}, but casts {} to {}", context.quote_types(&[from]), context.quote_types(&[to]))
        .into())
}

fn constant(module: &Module, op: Op) -> Checked {
    let context = module.context();
    let Some(ty) = module.result(op, 0).map(|result| module.value_type(result)) else { return Ok(()) };
    let kind = context.type_kind(ty);
    if let TypeKind::Integer { signedness: Signedness::Signed | Signedness::Unsigned, .. } =
        element_type(kind).map_or(kind, |element| context.type_kind(element))
    {
        return Err(format!("needs a signless integer type, but has {}", context.quote_types(&[ty])).into());
    }
    let shape = dimensions(kind);
    let is_scalable = shape.is_some_and(|shape| shape.iter().any(|dim| matches!(dim, Dim::Scalable(_))));
    match module.attr_named(op, "value").map(|value| context.attr_kind(value)) {
        None | Some(AttrKind::Integer { .. } | AttrKind::Float { .. } | AttrKind::Splat { .. }) => Ok(()),
        Some(_) if is_scalable => Err("needs all elements of a scalable vector to be equal".into()),
        Some(value) if shape.is_some() && !matches!(value, AttrKind::String { .. }) => Ok(()),
        Some(_) => Err("needs its value to be an integer, a float, or the elements of a vector or a tensor".into()),
    }
}

fn select(module: &Module, op: Op) -> Checked {
    let context = module.context();
    let Some((condition, value)) = ends(module, op) else { return Ok(()) };
    if dimensions(context.type_kind(condition)).is_none()
        || same_shape(context.type_kind(condition), context.type_kind(value))
    {
        return Ok(());
    }
    let (condition, value) = (context.quote_types(&[condition]), context.quote_types(&[value]));
    Err(format!("needs its condition to be `i1` or to have the shape of {value}, but it is {condition}").into())
}

pub(super) fn integer_power(module: &Module, op: Op) -> Checked {
    let context = module.context();
    let types: Vec<Type> = types_of(module, module.operands(op)).collect();
    if compatible_shapes(context.type_kind(types[0]), context.type_kind(types[1])) {
        return Ok(());
    }
    Err(format!("needs operands of one shape, but has {}", context.quote_types(&types)).into())
}

/// A dialect that is not complete may have poison that we do not know of.
pub(super) fn poison(module: &Module, op: Op) -> Checked {
    let context = module.context();
    match module.attr_named(op, "value").map(|value| (value, context.attr_kind(value))) {
        Some((value, AttrKind::Opaque { dialect, .. }))
            if !context.is_poison_attr(value) && context.dialects().is_complete(context.name_text(*dialect)) =>
        {
            Err(format!("needs attribute `value` to be poison, but it is `{}`", context.attr_text(value)).into())
        }
        _ => Ok(()),
    }
}
