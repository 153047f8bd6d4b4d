//! Checks that every variable is bound before it is needed, and settles where new ops get their result types.

use hashbrown::HashMap;
use pdl_vm::Kind;
use pdl_vm::bytecode::Typing;
use pdlvm_ir::{Dialects, OpTraits};

use crate::Diagnostic;
use crate::pattern::*;

fn not_bound(pattern: &Pattern, var: Var) -> Diagnostic {
    let help = match pattern[var].kind.element() {
        _ if !pattern.is_matched(var) => "give it a constant value, or declare it in the match",
        Kind::Value => "make it an operand of a matched `pdl.operation`",
        Kind::Type => "make it the type of a matched result, operand or attribute, or give it a constant value",
        _ => "make it an attribute of a matched `pdl.operation`, or give it a constant value",
    };
    pattern.error(&pattern.site_of(var), format!("{} is not bound by anything", pattern.describe(var))).with_help(help)
}

/// Refuses a variable of the match that nothing uses, as MLIR does.
pub(super) fn check_used(pattern: &Pattern, is_used: &mut [bool]) -> Result<(), Diagnostic> {
    for (var, variable) in pattern.variables.iter().enumerate() {
        if let Some(op) = variable.def.result_of() {
            is_used[op.index()] |= is_used[var];
        }
    }
    for var in pattern.match_vars().filter(|var| !is_used[var.index()]) {
        match &pattern[var].def {
            Def::Op(_) => {
                let message = format!("{} is not connected: nothing uses it or its results", pattern.describe(var));
                let help = "use one of its results in another op, name it as the root, or use it in the rewrite";
                return Err(pattern.error(&pattern.site_of(var), message).with_help(help));
            }
            Def::Operand { .. } | Def::Attr { value: None, .. } | Def::Type(None) | Def::Types(None) => {
                return Err(not_bound(pattern, var));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Refuses a variable of the match that no matched op binds. Every op is known to be connected.
pub(super) fn check_match(pattern: &Pattern) -> Result<(), Diagnostic> {
    let mut is_bound = PerVar::from_elem(false, pattern.match_size);
    let is_bound = &mut is_bound[..];
    // Users come after what they use, so one pass backwards is enough.
    for var in pattern.match_vars().rev() {
        match &pattern[var].def {
            Def::Op(spec) => {
                for part in spec.operands.iter().chain(&spec.types).chain(spec.attrs.iter().map(|attr| &attr.1)) {
                    is_bound[part.index()] = true;
                }
            }
            Def::Operand { ty: Some(ty) } | Def::Attr { ty: Some(ty), .. } if is_bound[var.index()] => {
                is_bound[ty.index()] = true;
            }
            Def::Operand { .. } | Def::Attr { value: None, .. } | Def::Type(None) | Def::Types(None)
                if !is_bound[var.index()] =>
            {
                return Err(not_bound(pattern, var));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Fills in how each new op gets its result types, and refuses the use of a type that is still free.
pub(super) fn type_new_ops(pattern: &mut Pattern, dialects: &Dialects) -> Result<(), Diagnostic> {
    let mut is_free = PerVar::from_elem(false, pattern.match_size);
    let new_variables = pattern.variables[pattern.match_size..].iter();
    is_free.extend(new_variables.map(|variable| matches!(variable.def, Def::Type(None) | Def::Types(None))));
    let is_untyped = |variable: &Variable| matches!(&variable.def, Def::Op(spec) if spec.types.is_empty());
    if !is_free.contains(&true) && !pattern.variables[pattern.match_size..].iter().any(is_untyped) {
        return Ok(());
    }
    let mut replaced_by = HashMap::new();
    for action in &pattern.actions {
        if let Action::Replace { op, with: Replacement::Op(new), .. } = action
            && op < new
        {
            replaced_by.insert(*new, *op);
        }
    }
    for position in 0..pattern.actions.len() {
        if let Action::Create { op, .. } = pattern.actions[position]
            && let Some(spec) = pattern.op_spec(op)
            && (spec.types.is_empty() || spec.types.iter().any(|ty| is_free[ty.index()]))
        {
            let types_of = replaced_by.get(&op).copied();
            let name = spec.name.as_deref().unwrap_or_default();
            let traits = dialects.op(name).map(|definition| definition.traits());
            let needs_types = |traits: OpTraits| !spec.types.is_empty() || traits.contains(OpTraits::NEEDS_RESULTS);
            if types_of.is_none() && traits.is_some_and(|t| !t.contains(OpTraits::INFERS_TYPES) && needs_types(t)) {
                let message = format!("a result type of the new `{name}` is unknown and cannot be inferred");
                let help = "write its result types with `-> (%t : !pdl.type)`, each a constant or a type of the match";
                return Err(pattern.error(&pattern.site_of(op), message).with_help(help));
            }
            let typing =
                if types_of.is_some() || spec.types.is_empty() { Typing::InferredOrListed } else { Typing::Inferred };
            let binds = spec.types.iter().copied().filter(|ty| std::mem::take(&mut is_free[ty.index()])).collect();
            pattern.actions[position] = Action::Create { op, typing, types_of, binds };
        }
        if let Some(free) = pattern.inputs_of(&pattern.actions[position]).find(|var| is_free[var.index()]) {
            return Err(not_bound(pattern, free));
        }
    }
    Ok(())
}
