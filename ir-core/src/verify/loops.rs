//! The rules of the `scf` ops: values keep their types on the way into, around and out of regions.

use hashbrown::HashSet;

use super::{Checked, Fault, Rule, dense_array, same_types, types_of};
use crate::dialect::counted;
use crate::{Block, Module, Op, Type, TypeKind, Value};

pub(super) fn rule(name: &str) -> Rule {
    Rule::Surrounded(match name {
        "for" => for_loop,
        "if" => conditional,
        "while" => while_loop,
        "index_switch" => index_switch,
        "parallel" => parallel,
        "forall" => forall,
        "yield" => yielded,
        "condition" => condition,
        "reduce" => reduce,
        "reduce.return" => reduce_return,
        _ => return Rule::None,
    })
}

fn entry(module: &Module, op: Op, region: usize) -> Option<Block> {
    module.blocks(*module.regions(op).get(region)?).first().copied()
}

fn arguments(module: &Module, op: Op, region: usize) -> &[Value] {
    entry(module, op, region).map_or(&[], |block| module.arguments(block))
}

/// Tests that a region's block takes the types that its op has for it.
fn takes(module: &Module, op: Op, region: usize, passed: impl Iterator<Item = Type> + Clone) -> Checked {
    let taken = types_of(module, arguments(module, op, region).iter().copied());
    same_types(module, ("passes", passed), (|| format!("its region #{region} takes"), taken), "argument")
}

/// Tests that a terminator's `values` have the types of its parent's results.
fn gives_results(module: &Module, parent: Op, values: impl Iterator<Item = Value> + Clone) -> Checked {
    let wants = || format!("its `{}` has", module.op_name_text(parent));
    same_types(
        module,
        ("yields", types_of(module, values)),
        (wants, types_of(module, module.results(parent))),
        "result",
    )
    .map_err(|fault| fault.see(Some(parent)))
}

fn for_loop(module: &Module, op: Op) -> Checked {
    takes(module, op, 0, types_of(module, module.operands(op).skip(2)))
}

fn conditional(module: &Module, op: Op) -> Checked {
    match module.result_count(op) {
        results @ 1.. if entry(module, op, 1).is_none() => {
            Err(format!("has {}, so it needs an else block", counted(results, "result")).into())
        }
        _ => Ok(()),
    }
}

fn while_loop(module: &Module, op: Op) -> Checked {
    for (region, wanted) in ["scf.condition", "scf.yield"].into_iter().enumerate() {
        let last = entry(module, op, region).and_then(|block| module.last_op(block));
        if last.is_none_or(|last| module.op_name_text(last) != wanted) {
            return Err(Fault::from(format!("needs region #{region} to end with `{wanted}`")).see(last));
        }
    }
    takes(module, op, 0, types_of(module, module.operands(op)))?;
    takes(module, op, 1, types_of(module, module.results(op)))
}

fn index_switch(module: &Module, op: Op) -> Checked {
    let (cases, regions) = (dense_array(module, op, "cases"), module.regions(op).len() - 1);
    if cases.len() != regions {
        return Err(
            format!("has {}, but {}", counted(cases.len(), "case value"), counted(regions, "case region")).into()
        );
    }
    let mut seen = HashSet::new();
    match cases.iter().filter_map(|case| case.to_u64()).find(|&case| !seen.insert(case)) {
        Some(case) => Err(format!("has the case {} twice", case as i64).into()),
        None => Ok(()),
    }
}

fn group_sizes(module: &Module, op: Op) -> impl Iterator<Item = usize> {
    module.operand_segments(op).into_iter().flatten().map(|group| group.len())
}

fn parallel(module: &Module, op: Op) -> Checked {
    match group_sizes(module, op).next() {
        Some(rank @ 1..) => takes(module, op, 0, types_of(module, module.operands(op).take(rank))),
        _ => Err("needs at least one lower bound, upper bound and step".into()),
    }
}

fn forall(module: &Module, op: Op) -> Checked {
    let lists =
        ["staticLowerBound", "staticUpperBound", "staticStep"].map(|name| (name, dense_array(module, op, name)));
    let rank = lists[0].1.len();
    for ((name, list), operands) in lists.into_iter().zip(group_sizes(module, op)) {
        let dynamic = list.iter().filter(|bound| bound.to_u64() == Some(i64::MIN as u64)).count();
        if list.len() != rank || dynamic != operands {
            let found = list.len();
            return Err(
                format!("needs {rank} in `{name}`, {operands} of them dynamic, but has {found} and {dynamic}").into()
            );
        }
    }
    let mut taken = types_of(module, arguments(module, op, 0).iter().copied());
    let indices = taken.by_ref().take(rank).filter(|&ty| *module.context().type_kind(ty) == TypeKind::Index).count();
    if indices != rank {
        return Err(format!("needs its region to take {} of type `index` first", counted(rank, "argument")).into());
    }
    let shared = types_of(module, module.results(op));
    same_types(module, ("shares", shared), (|| "after the indices its region takes".into(), taken), "argument")
}

fn yielded(module: &Module, op: Op) -> Checked {
    let Some(parent) = module.parent_op(op) else { return Ok(()) };
    if module.op_name_text(parent) != "scf.while" {
        return gives_results(module, parent, module.operands(op));
    }
    let (given, wanted) = (types_of(module, module.operands(op)), types_of(module, module.operands(parent)));
    same_types(module, ("yields", given), (|| "its `scf.while` has".into(), wanted), "operand")
        .map_err(|fault| fault.see(Some(parent)))
}

fn condition(module: &Module, op: Op) -> Checked {
    module.parent_op(op).map_or(Ok(()), |parent| gives_results(module, parent, module.operands(op).skip(1)))
}

fn reduce(module: &Module, op: Op) -> Checked {
    let (operands, regions) = (module.operand_count(op), module.regions(op).len());
    if operands != regions {
        return Err(format!("has {}, but {}", counted(operands, "operand"), counted(regions, "region")).into());
    }
    for (region, ty) in types_of(module, module.operands(op)).enumerate() {
        takes(module, op, region, [ty, ty].into_iter())?;
        let last = entry(module, op, region).and_then(|block| module.last_op(block));
        if last.is_none_or(|last| module.op_name_text(last) != "scf.reduce.return") {
            return Err(format!("needs region #{region} to end with `scf.reduce.return`").into());
        }
    }
    module.parent_op(op).map_or(Ok(()), |parent| gives_results(module, parent, module.operands(op)))
}

fn reduce_return(module: &Module, op: Op) -> Checked {
    let reduced = module.parent_block(op).into_iter().flat_map(|block| module.arguments(block)).take(1).copied();
    let (given, wanted) = (types_of(module, module.operands(op)), types_of(module, reduced));
    same_types(module, ("returns", given), (|| "its reduction has".into(), wanted), "result")
}
