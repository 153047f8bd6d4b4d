//! Tells whether two mergeable ops compute the same. Equivalent ops have equal hashes.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::HashMap;

use crate::host::walk::block_ops;
use crate::host::{Host, results};

fn blocks<H: Host>(host: &H, op: H::Op) -> impl Iterator<Item = H::Block> {
    (0..host.region_count(op)).flat_map(move |region| host.blocks(op, region))
}

/// Whether `op` can be compared with others. Each of its regions may have one block of mergeable ops without regions, so no
/// op is read more than twice however deep the IR nests.
#[inline]
pub(super) fn is_candidate<H: Host>(host: &H, op: H::Op) -> bool {
    let is_plain = |block| block_ops(host, block).all(|op| host.region_count(op) == 0 && host.is_mergeable(op));
    let has_plain_body = |region| host.blocks(op, region).enumerate().all(|(at, block)| at == 0 && is_plain(block));
    host.result_count(op) > 0
        && host.is_mergeable(op)
        && (host.next_op(op).is_some() || !host.may_be_terminator(op))
        && (0..host.region_count(op)).all(has_plain_body)
}

/// An op with no operands that is no constant may take its value from the op around it, as `linalg.index` does.
#[inline]
fn surroundings<H: Host>(host: &H, op: H::Op) -> Option<H::Op> {
    (host.operand_count(op) == 0 && !host.is_constant_like(op)).then(|| host.block_op(host.parent_block(op)?))?
}

/// The two operands of a commutative op.
#[inline]
fn commuting<H: Host>(host: &H, op: H::Op) -> Option<(H::Value, H::Value)> {
    (host.operand_count(op) == 2 && host.is_commutative(op)).then(|| host.operand(op, 0).zip(host.operand(op, 1)))?
}

#[inline]
pub(super) fn hash<H: Host>(host: &H, op: H::Op, keys: &impl BuildHasher) -> u64 {
    let mut hasher = keys.build_hasher();
    hash_head(host, op, &mut hasher);
    match commuting(host, op) {
        Some((left, right)) => keys.hash_one(left).wrapping_add(keys.hash_one(right)).hash(&mut hasher),
        None if host.operand_count(op) == 0 => surroundings(host, op).hash(&mut hasher),
        None => host.operands(op).for_each(|value| value.hash(&mut hasher)),
    }
    if host.region_count(op) > 0 {
        hash_body(host, op, keys, &mut hasher);
    }
    hasher.finish()
}

#[inline]
fn hash_head<H: Host>(host: &H, op: H::Op, hasher: &mut impl Hasher) {
    host.op_name(op).hash(hasher);
    host.hash_attrs(op, hasher);
    results(host, op).for_each(|result| host.value_type(result).hash(hasher));
}

/// Of the values in the body, only those from outside can be equal in another op.
#[inline(never)]
fn hash_body<H: Host>(host: &H, op: H::Op, keys: &impl BuildHasher, hasher: &mut impl Hasher) {
    for block in blocks(host, op) {
        let is_outside = |&value: &H::Value| match host.defining_op(value) {
            Some(producer) => host.parent_block(producer) != Some(block),
            None => host.argument_block(value).is_some_and(|other| other != block),
        };
        for nested in block_ops(host, block) {
            hash_head(host, nested, hasher);
            let hashes = host.operands(nested).filter(is_outside).map(|value| keys.hash_one(value));
            hashes.fold(0, u64::wrapping_add).hash(hasher);
        }
    }
}

/// Whether two [candidates](is_candidate) compute the same, given a test for whether two operands are the same.
#[inline]
pub(super) fn are_equivalent<H: Host>(
    host: &H,
    [a, b]: [H::Op; 2],
    is_same: impl Fn(H::Value, H::Value) -> bool,
) -> bool {
    have_same_head(host, a, b)
        && have_same_operands(host, [a, b], is_same)
        && surroundings(host, a) == surroundings(host, b)
        && (host.region_count(a) == 0 || have_same_body(host, a, b))
}

#[inline]
fn have_same_head<H: Host>(host: &H, a: H::Op, b: H::Op) -> bool {
    let types = |op| results(host, op).map(|result| host.value_type(result));
    host.op_name(a) == host.op_name(b)
        && (host.operand_count(a), host.region_count(a)) == (host.operand_count(b), host.region_count(b))
        && host.have_same_attrs(a, b)
        && types(a).eq(types(b))
}

#[inline]
fn have_same_operands<H: Host>(host: &H, [a, b]: [H::Op; 2], is_same: impl Fn(H::Value, H::Value) -> bool) -> bool {
    host.operands(a).zip(host.operands(b)).all(|(a, b)| is_same(a, b))
        || commuting(host, a).zip(commuting(host, b)).is_some_and(|(a, b)| is_same(a.0, b.1) && is_same(a.1, b.0))
}

#[inline(never)]
fn have_same_body<H: Host>(host: &H, a: H::Op, b: H::Op) -> bool {
    let has_blocks = |op| (0..host.region_count(op)).map(move |region| host.blocks(op, region).next().is_some());
    has_blocks(a).eq(has_blocks(b))
        && blocks(host, a).zip(blocks(host, b)).all(|(a, b)| {
            let types = |block| host.arguments(block).map(|argument| host.value_type(argument));
            let mut partners: HashMap<_, _> = host.arguments(a).zip(host.arguments(b)).collect();
            types(a).eq(types(b))
                && block_ops(host, a).count() == block_ops(host, b).count()
                && block_ops(host, a).zip(block_ops(host, b)).all(|(a, b)| {
                    partners.extend(results(host, a).zip(results(host, b)));
                    let is_same = |a, b| *partners.get(&a).unwrap_or(&a) == b;
                    have_same_head(host, a, b) && have_same_operands(host, [a, b], is_same)
                })
        })
}
