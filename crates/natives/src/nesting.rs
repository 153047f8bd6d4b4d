//! What lies around an op or a value.

use std::iter::successors;

use crate::ConstantIr;
use crate::scalars::item;

pub(crate) fn parent<H: ConstantIr>(host: &H, op: H::Op) -> Option<H::Op> {
    host.block_op(host.parent_block(op)?)
}

pub(crate) fn is_defined_outside<H: ConstantIr>(host: &H, value: H::Value, op: H::Op) -> bool {
    let holder = match host.defining_op(value) {
        Some(definer) => parent(host, definer),
        None if host.supports_regions() => host.argument_block(value).and_then(|block| host.block_op(block)),
        None => return !has_argument(host, op, value),
    };
    !successors(holder, |&around| parent(host, around)).any(|around| around == op)
}

/// Whether `value` is an argument of a block in `op`, at any depth. This serves a host that cannot tell from the value.
fn has_argument<H: ConstantIr>(host: &H, op: H::Op, value: H::Value) -> bool {
    let mut pending = vec![op];
    while let Some(op) = pending.pop() {
        for block in (0..host.region_count(op)).flat_map(|region| host.blocks(op, region)) {
            if host.arguments(block).any(|argument| argument == value) {
                return true;
            }
            pending.extend(successors(host.first_op(block), |&op| host.next_op(op)));
        }
    }
    false
}

pub(crate) fn function_argument<H: ConstantIr>(host: &mut H, op: H::Op, index: H::Attr) -> Option<H::Value> {
    // By this attribute a function is known even if its dialect has no definition.
    let signature = host.resolve_attr_name("function_type");
    let is_function =
        |&op: &H::Op| host.is_standalone(op) || signature.is_some_and(|name| host.attr(op, name).is_some());
    let function = successors(parent(host, op), |&around| parent(host, around)).find(is_function)?;
    let arguments: Vec<_> = host.arguments(host.blocks(function, 0).next()?).collect();
    item(host, &arguments, index)
}
