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
        None => host.argument_block(value, op).and_then(|block| host.block_op(block)),
    };
    !successors(holder, |&around| parent(host, around)).any(|around| around == op)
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
