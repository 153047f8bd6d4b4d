//! The rules of the `arith` ops that a definition cannot state: widths in casts, constants and conditions.

use super::{Checked, Rule};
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

fn cast(module: &Module, op: Op, demand: &str, elements_suit: fn(&TypeKind, &TypeKind) -> bool) -> Checked {
    let context = module.context();
    let Some((from, to)) = ends(module, op) else { return Ok(()) };
    let (source, target) = (context.type_kind(from), context.type_kind(to));
    let scalar = |kind| element_type(kind).map_or(kind, |element| context.type_kind(element));
    let same_shape = match (source, target) {
        (TypeKind::Tensor { shape, .. }, TypeKind::Tensor { shape: other, .. }) => shape == other,
        _ => compatible_shapes(source, target),
    };
    let demand = match (same_shape, elements_suit(scalar(source), scalar(target))) {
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
    let same_shape = match (context.type_kind(condition), context.type_kind(value)) {
        (TypeKind::Tensor { shape, encoding, .. }, TypeKind::Tensor { shape: other, encoding: others, .. }) => {
            (shape, encoding) == (other, others)
        }
        // The definition has seen to vectors.
        _ => true,
    };
    if same_shape {
        return Ok(());
    }
    let (condition, value) = (context.quote_types(&[condition]), context.quote_types(&[value]));
    Err(format!("needs its condition to be `i1` or to have the shape of {value}, but it is {condition}").into())
}
