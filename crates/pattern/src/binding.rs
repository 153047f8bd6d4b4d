//! Checks that every variable is bound before it is needed, and settles where new ops get their result types.

use hashbrown::HashMap;
use pdl_vm::Kind;
use pdl_vm::bytecode::Typing;
use pdlvm_ir::{Diagnostic, Dialects, OpTraits};

use crate::*;

fn not_bound(pattern: &Pattern, var: Var) -> Diagnostic {
    let op = pattern.in_language("`pdl.operation`", "op");
    let help = match pattern[var].kind.element() {
        _ if !pattern.is_matched(var) => "give it a constant value, or declare it in the match".to_owned(),
        Kind::Value => format!("make it an operand of a matched {op}"),
        Kind::Type => {
            "make it the type of a matched result, operand or attribute, or give it a constant value".to_owned()
        }
        _ => format!("make it an attribute of a matched {op}, or give it a constant value"),
    };
    pattern.error(&pattern.site_of(var), format!("{} is not bound by anything", pattern.describe(var))).with_help(help)
}

/// Refuses a variable of the match that nothing uses, as MLIR does. Taking an op's results is no use of it.
pub(crate) fn check_used(pattern: &mut Pattern, root: Option<Var>) -> Result<(), Diagnostic> {
    let mut is_used = PerVar::from_elem(false, pattern.variables.len());
    let mut mark = |var: &mut Var| is_used[var.index()] = true;
    let users = pattern.variables.iter_mut().filter(|variable| variable.def.result_of().is_none());
    users.for_each(|variable| variable.def.visit(&mut mark));
    pattern.conditions.iter_mut().for_each(|condition| condition.visit(&mut mark));
    let actions = pattern.actions.iter_mut().filter(|action| !matches!(action, Action::Bind(_)));
    actions.for_each(|action| action.visit(&mut mark));
    let nested = pattern.blocks.iter().flat_map(|block| block.arguments.iter().flatten().chain(&block.ops));
    nested.chain(&root).for_each(|var| is_used[var.index()] = true);
    for var in pattern.vars() {
        match &pattern[var].def {
            Def::Result { op, .. } | Def::Results { op, .. } => is_used[op.index()] |= is_used[var.index()],
            Def::Op(spec) => is_used[var.index()] |= !spec.regions.is_empty(),
            _ => {}
        }
    }
    for var in pattern.match_vars().filter(|var| !is_used[var.index()]) {
        if pattern.op_spec(var).is_some() {
            let message = format!("{} is not connected: nothing uses it or its results", pattern.describe(var));
            let help = "use one of its results in another op, name it as the root, or use it in the rewrite";
            return Err(pattern.error(&pattern.site_of(var), message).with_help(help));
        } else if pattern[var].def.is_free() {
            return Err(not_bound(pattern, var));
        }
    }
    Ok(())
}

/// For each variable of the match, whether binding the ops binds it. With `by_natives`, so does what natives find.
pub(crate) fn bound_by_ops(pattern: &Pattern, by_natives: bool) -> PerVar<bool> {
    let mut is_bound = PerVar::from_elem(false, pattern.match_size);
    let outputs = pattern.conditions.iter().filter(|_| by_natives).flat_map(Condition::outputs);
    outputs.for_each(|var| is_bound[var.index()] = true);
    // Users come after what they use, so one pass backwards is enough.
    for var in pattern.match_vars().rev() {
        let (is_reached, mut bind) = (is_bound[var.index()], |part: Var| is_bound[part.index()] = true);
        match &pattern[var].def {
            Def::Op(spec) if spec.regions.is_empty() => spec.parts().for_each(bind),
            Def::Op(spec) => spec.parts().chain(pattern.nested_in(spec)).for_each(bind),
            Def::Operand { ty: Some(ty) } | Def::Attr { ty: Some(ty), .. } if is_reached => bind(*ty),
            Def::Constant { attr } if is_reached && by_natives => bind(*attr),
            Def::Range(parts) if is_reached => parts.iter().copied().for_each(bind),
            _ => {}
        }
    }
    is_bound
}

/// Refuses a variable of the match that nothing binds. Every op is known to be connected.
pub(crate) fn check_match(pattern: &Pattern) -> Result<(), Diagnostic> {
    let is_bound = bound_by_ops(pattern, true);
    let unbound = pattern.match_vars().rfind(|&var| !is_bound[var.index()] && pattern[var].def.is_free());
    unbound.map_or(Ok(()), |var| Err(not_bound(pattern, var)))
}

/// Fills in how each new op gets its result types, and refuses the use of a type that is still free.
pub(crate) fn type_new_ops(pattern: &mut Pattern, dialects: &Dialects) -> Result<(), Diagnostic> {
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
                let form = pattern.in_language("-> (%t : !pdl.type)", "-> (t)");
                let help = format!("write its result types with `{form}`, each a constant or a type of the match");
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
