//! The terms of a condition on types.

use super::{Read, comparison, look_up, refinement, signed_number};
use crate::dialect::constraint::Constraint;
use crate::dialect::file::plain_term;
use crate::dialect::line::Line;
use crate::dialect::type_rules::{dimensions, element_count, element_type};
use crate::{Context, Dim, Type, TypeKind};

type Class = fn(&TypeKind) -> bool;
type Measure = fn(&Context, &TypeKind) -> Option<i128>;

/// The classes whose elements may have a condition of their own.
const CONTAINERS: &[(&str, Class)] = &[
    ("vector", |kind| matches!(kind, TypeKind::Vector { .. })),
    ("tensor", |kind| matches!(kind, TypeKind::Tensor { .. })),
    ("memref", |kind| matches!(kind, TypeKind::MemRef { .. })),
    ("complex", |kind| matches!(kind, TypeKind::Complex(_))),
    ("shaped", |kind| matches!(kind, TypeKind::Vector { .. } | TypeKind::Tensor { .. } | TypeKind::MemRef { .. })),
    ("value-semantics", |kind| matches!(kind, TypeKind::Vector { .. } | TypeKind::Tensor { .. })),
    ("element", |_| true),
];

const SHAPES: &[(&str, Class)] = &[
    ("ranked", |kind| dimensions(kind).is_some()),
    ("static", |kind| dimensions(kind).is_some_and(|shape| !shape.contains(&Dim::Dynamic))),
    ("scalable", |kind| dimensions(kind).is_some_and(|shape| shape.iter().any(|dim| matches!(dim, Dim::Scalable(_))))),
];

const MEASURES: &[(&str, Measure)] = &[
    ("rank", |_, kind| Some(dimensions(kind)?.len() as i128)),
    ("size", |_, kind| Some(element_count(kind)? as i128)),
    ("storage-width", storage_width),
];

pub(super) fn term(line: &mut Line<'_>, depth: usize) -> Read<Type> {
    // `vector<4xf32>` is one type, and no class.
    let mut ahead = line.clone();
    let is_one_vector = ahead.eat_word("vector") && ahead.eat("<");
    Ok(if !is_one_vector && let Some(is_it) = look_up(line, CONTAINERS) {
        let inner = refinement(line, term, depth)?;
        on_kind(move |context, kind| is_it(kind) && element_type(kind).is_some_and(|element| inner(context, element)))
    } else if let Some(is_it) = look_up(line, SHAPES) {
        on_kind(move |_, kind| is_it(kind))
    } else if let Some(measure) = look_up(line, MEASURES) {
        let fits = comparison(line)?;
        on_kind(move |context, kind| measure(context, kind).is_some_and(&fits))
    } else if line.eat_word("tuple") {
        let inner = refinement(line, term, depth)?;
        on_kind(move |context, kind| matches!(kind, TypeKind::Tuple(all) if all.iter().all(|&ty| inner(context, ty))))
    } else if line.eat_word("quantized") {
        on_kind(|context, kind| quantized(context, kind).is_some())
    } else if line.eat_word("each-dim") {
        let fits = comparison(line)?;
        on_kind(move |_, kind| dimensions(kind).is_some_and(|shape| shape.iter().all(|&dim| fits(size_of_dim(dim)))))
    } else if line.eat_word("dim") {
        let axis = line.expect("(").and_then(|()| signed_number(line))?;
        let fits = line.expect(")").and_then(|()| comparison(line))?;
        on_kind(move |_, kind| dim(kind, axis).is_some_and(&fits))
    } else {
        let constraint = plain_term(line)?;
        Box::new(move |context, ty| constraint.admits(context, ty))
    })
}

fn on_kind(test: impl Fn(&Context, &TypeKind) -> bool + Send + Sync + 'static) -> super::Test<Type> {
    Box::new(move |context, ty| test(context, context.type_kind(ty)))
}

/// A dynamic size is the least `i64`, as in MLIR.
fn size_of_dim(dim: Dim) -> i128 {
    match dim {
        Dim::Fixed(size) | Dim::Scalable(size) => size.into(),
        Dim::Dynamic => i64::MIN.into(),
    }
}

/// A negative `axis` counts from the end.
fn dim(kind: &TypeKind, axis: i64) -> Option<i128> {
    let shape = dimensions(kind)?;
    let position = usize::try_from(if axis < 0 { axis + shape.len() as i64 } else { axis }).ok()?;
    shape.get(position).copied().map(size_of_dim)
}

/// The data of a type of the `quant` dialect, such as `uniform<i8:f32, 0.5>`.
fn quantized<'a>(context: &Context, kind: &'a TypeKind) -> Option<&'a str> {
    match kind {
        TypeKind::Opaque { dialect, data } if context.name_text(*dialect) == "quant" => Some(data),
        _ => None,
    }
}

fn storage_width(context: &Context, kind: &TypeKind) -> Option<i128> {
    let (mnemonic, parameters) = quantized(context, kind)?.split_once('<')?;
    let storage = parameters.trim_start().split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    match Constraint::from_word(storage) {
        // A calibrated type starts with the type that it expresses, and has no storage.
        _ if mnemonic.trim() == "calibrated" => None,
        Some(Constraint::Exactly(TypeKind::Integer { width, .. })) => Some(width.into()),
        Some(Constraint::Exactly(TypeKind::Float(format))) => Some(format.width().into()),
        _ => storage.strip_prefix('u')?.parse().ok(),
    }
}
