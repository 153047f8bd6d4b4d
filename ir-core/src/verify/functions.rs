//! The rules of the `func` ops: bodies, returns and calls agree with the function's type.

use super::symbols::{dialect_names_only, is_public, symbol_text};
use super::{Checked, Rule, same_types, types_of};
use crate::dialect::counted;
use crate::{AttrKind, Module, Op, Type, TypeKind};

pub(super) fn rule(name: &str) -> Rule {
    match name {
        "func" => Rule::Surrounded(function),
        "return" => Rule::Surrounded(returned),
        "call" => Rule::Callee("callee", call),
        "constant" => Rule::Callee("value", constant),
        _ => Rule::None,
    }
}

/// A function's type, inputs and results. A function that lacks them is at fault itself, when its turn comes.
fn signature(module: &Module, function: Op) -> Option<(Type, &[Type], &[Type])> {
    let context = module.context();
    let &AttrKind::Type(ty) = context.attr_kind(module.attr_named(function, "function_type")?) else { return None };
    match context.type_kind(ty) {
        TypeKind::Function { inputs, results } => Some((ty, inputs, results)),
        _ => None,
    }
}

fn function(module: &Module, op: Op) -> Checked {
    let context = module.context();
    let Some((_, inputs, results)) = signature(module, op) else { return Ok(()) };
    for (attr, types, noun) in [("arg_attrs", inputs, "argument"), ("res_attrs", results, "result")] {
        let Some(AttrKind::Array(items)) = module.attr_named(op, attr).map(|attr| context.attr_kind(attr)) else {
            continue;
        };
        if items.len() != types.len() {
            return Err(format!("has {}, but `{attr}` for {}", counted(types.len(), noun), items.len()).into());
        }
        for &item in items {
            if let AttrKind::Dictionary(dict) = context.attr_kind(item) {
                dialect_names_only(module, *dict, &format!("{noun} attribute"))?;
            }
        }
    }
    match module.blocks(module.regions(op)[0]).first() {
        Some(&entry) => {
            let arguments = types_of(module, module.arguments(entry).iter().copied());
            let wants = || format!("the type of {} has", symbol_text(module, op));
            same_types(module, ("has an entry block that takes", arguments), (wants, inputs.iter().copied()), "input")
        }
        None if is_public(module, op) => {
            Err(format!("{} has no body, so it cannot be public; mark it `private`", symbol_text(module, op)).into())
        }
        None => Ok(()),
    }
}

fn returned(module: &Module, op: Op) -> Checked {
    let Some(function) = module.parent_op(op) else { return Ok(()) };
    let Some((_, _, results)) = signature(module, function) else { return Ok(()) };
    let wants = || format!("the function {} has", symbol_text(module, function));
    same_types(module, ("returns", types_of(module, module.operands(op))), (wants, results.iter().copied()), "result")
        .map_err(|fault| fault.see(Some(function)))
}

fn call(module: &Module, op: Op, callee: Op) -> Checked {
    let Some((_, inputs, results)) = signature(module, callee) else { return Ok(()) };
    let wants = || format!("the function {} has", symbol_text(module, callee));
    let (passed, expected) = (types_of(module, module.operands(op)), types_of(module, module.results(op)));
    same_types(module, ("passes", passed), (wants, inputs.iter().copied()), "argument")
        .and_then(|()| same_types(module, ("expects back", expected), (wants, results.iter().copied()), "result"))
        .map_err(|fault| fault.see(Some(callee)))
}

fn constant(module: &Module, op: Op, callee: Op) -> Checked {
    let Some((ty, ..)) = signature(module, callee) else { return Ok(()) };
    let wants = || format!("a reference to {} has", symbol_text(module, callee));
    same_types(module, ("gives", types_of(module, module.results(op))), (wants, [ty].into_iter()), "result")
        .map_err(|fault| fault.see(Some(callee)))
}
