//! The rules of the `cf` ops: a branch passes what its target takes.

use std::ops::Range;

use super::{Checked, Rule, dense_array, same_types, types_of};
use crate::dialect::{counted, element_count, element_type};
use crate::{Module, Op};

pub(super) fn rule(name: &str) -> Rule {
    match name {
        "br" => Rule::Surrounded(|module, op| passes(module, op, std::iter::once(0..module.operand_count(op)))),
        "cond_br" => Rule::Surrounded(conditional),
        "switch" => Rule::Surrounded(switch),
        _ => Rule::None,
    }
}

/// Tests each successor against its part of the operands.
fn passes(module: &Module, op: Op, parts: impl Iterator<Item = Range<usize>>) -> Checked {
    for (position, (&successor, part)) in module.successors(op).iter().zip(parts).enumerate() {
        let passed = types_of(module, part.filter_map(|at| module.operand(op, at)));
        let taken = types_of(module, module.arguments(successor).iter().copied());
        same_types(module, ("passes", passed), (|| format!("successor #{position} takes"), taken), "argument")?;
    }
    Ok(())
}

fn conditional(module: &Module, op: Op) -> Checked {
    let weights = dense_array(module, op, "branch_weights");
    if !matches!(weights.len(), 0 | 2) {
        return Err(format!("has 2 successors, but {}", counted(weights.len(), "branch weight")).into());
    }
    if !weights.is_empty() && weights.iter().all(|weight| weight.to_u64() == Some(0)) {
        return Err("has branch weights that are all zero".into());
    }
    passes(module, op, module.operand_segments(op).into_iter().flatten().skip(1))
}

fn switch(module: &Module, op: Op) -> Checked {
    let context = module.context();
    let cases = module.successors(op).len() - 1;
    let values = module
        .attr_named(op, "case_values")
        .and_then(|values| context.attr_type(values))
        .map(|ty| context.type_kind(ty));
    let value_count = values.and_then(element_count).unwrap_or(0);
    if value_count != cases {
        return Err(
            format!("has {}, but {}", counted(value_count, "case value"), counted(cases, "case successor")).into()
        );
    }
    if let (Some(element), Some(flag)) = (values.and_then(element_type), types_of(module, module.operands(op)).next())
        && element != flag
    {
        let (flag, element) = (context.quote_types(&[flag]), context.quote_types(&[element]));
        return Err(format!("switches on {flag}, but has case values of type {element}").into());
    }
    let mut groups = module.operand_segments(op).into_iter().flatten().skip(1);
    let (default, rest) = (groups.next().unwrap_or(0..0), groups.next().unwrap_or(0..0));
    let sizes = dense_array(module, op, "case_operand_segments").iter().map(|size| size.to_u64().unwrap_or(0) as usize);
    if sizes.len() < cases || sizes.clone().sum::<usize>() != rest.len() {
        let (operands, cases) = (counted(rest.len(), "operand"), counted(cases, "case"));
        return Err(format!("needs `case_operand_segments` to divide {operands} among {cases}").into());
    }
    let parts = sizes.scan(rest.start, |end, size| Some(std::mem::replace(end, *end + size)..*end));
    passes(module, op, std::iter::once(default).chain(parts))
}
