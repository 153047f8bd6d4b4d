//! Finds what a conversion was told must not remain.

use hashbrown::HashMap;

use crate::error::ApplyError;
use crate::host::walk::nested_ops;
use crate::host::{CastIr, results};

/// Fails if an op in `root` has one of `names`, or is of a dialect that has.
pub(super) fn check_ops<H: CastIr>(host: &H, root: H::Op, names: &[Box<str>]) -> Result<(), ApplyError<H::Location>> {
    if names.is_empty() {
        return Ok(());
    }
    let is_illegal = |spelling: &str| {
        let mut rests = names.iter().filter_map(|name| spelling.strip_prefix(&**name).zip(Some(name)));
        rests.any(|(rest, name)| rest.is_empty() || (rest.starts_with('.') && !name.contains('.')))
    };
    let mut verdicts = HashMap::new();
    let mut remaining = nested_ops(host, root).into_iter().filter(|&op| {
        *verdicts.entry(host.op_name(op)).or_insert_with_key(|&name| is_illegal(&host.spell_op_name(name)))
    });
    let Some(first) = remaining.next() else { return Ok(()) };
    let (op, location) = (host.spell_op_name(host.op_name(first)), host.location(first));
    Err(ApplyError::Illegal { op, location, others: remaining.count() })
}

/// Fails if a value in `root` has one of `types`, or a type that holds one. A cast is only a symptom, so any other op that
/// uses or defines such a value is blamed first.
pub(super) fn check_types<H: CastIr>(host: &H, root: H::Op, types: &[H::Type]) -> Result<(), ApplyError<H::Location>> {
    if types.is_empty() {
        return Ok(());
    }
    let mut verdicts = types.iter().map(|&ty| (ty, Some(ty))).collect();
    let mut remaining = Vec::new();
    for (position, op) in nested_ops(host, root).into_iter().enumerate() {
        let blocks = (0..host.region_count(op)).flat_map(|region| host.blocks(op, region));
        let mut values = results(host, op).chain(host.operands(op)).chain(blocks.flat_map(|it| host.arguments(it)));
        let found = values.find_map(|value| illegal_part(host, host.value_type(value), &mut verdicts));
        remaining.extend(found.map(|ty| (position, op, ty)));
    }
    if remaining.iter().any(|found| !host.is_cast(found.1)) {
        remaining.retain(|found| !host.is_cast(found.1));
    }
    let Some(&(position, first, ty)) = remaining.first() else { return Ok(()) };
    let (op, location) = (host.spell_op_name(host.op_name(first)), host.location(first));
    Err(ApplyError::IllegalType { ty: host.spell_type(ty), op, location, position, others: remaining.len() - 1 })
}

/// It recurses no deeper than types nest.
fn illegal_part<H: CastIr>(host: &H, ty: H::Type, verdicts: &mut HashMap<H::Type, Option<H::Type>>) -> Option<H::Type> {
    if let Some(&verdict) = verdicts.get(&ty) {
        return verdict;
    }
    // A type may hold itself.
    verdicts.insert(ty, None);
    let verdict = host.inner_types(ty).into_iter().find_map(|inner| illegal_part(host, inner, verdicts));
    verdicts.insert(ty, verdict);
    verdict
}
