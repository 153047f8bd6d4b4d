//! Checks that a module's links and use lists agree with each other, whether or not the IR is valid.

use std::collections::HashMap;

use pdlvm_ir::{Module, Value};

/// Every op that uses a value must be under the module's root.
pub(super) fn check_links(module: &Module) {
    let mut values: Vec<Value> = Vec::new();
    let mut operands = HashMap::new();
    for op in module.walk(module.root()) {
        operands.extend(module.operands(op).enumerate().map(|(position, value)| ((op, position), value)));
        for (position, value) in module.results(op).enumerate() {
            assert_eq!((module.defining_op(value), module.value_position(value)), (Some(op), position));
            values.push(value);
        }
        for &region in module.regions(op) {
            assert_eq!(module.region_op(region), Some(op));
            for &block in module.blocks(region) {
                assert_eq!((module.block_region(block), module.block_op(block)), (Some(region), Some(op)));
                let mut previous = None;
                for inner in module.ops(block) {
                    assert_eq!((module.parent_block(inner), module.previous_op(inner)), (Some(block), previous));
                    previous = Some(inner);
                }
                assert_eq!(module.last_op(block), previous);
                for (position, &value) in module.arguments(block).iter().enumerate() {
                    let home = (module.defining_op(value), module.defining_block(value), module.value_position(value));
                    assert_eq!(home, (None, Some(block), position));
                    values.push(value);
                }
            }
        }
    }
    for value in values {
        for found in module.uses(value) {
            assert_eq!(operands.remove(&(found.user, found.operand)), Some(value), "the operand that a use stands for");
        }
    }
    assert!(operands.is_empty(), "no use list has these operands: {operands:?}");
}
