//! Splits the IR under a root into parts, none of whose rewrites can affect another.
//!
//! Each part can then run to its fixed point while it is in the processor's cache, and the IR ends as if all had taken
//! their iterations together.

use super::order::block_ops;
use crate::Host;
use crate::worklist::Sight;

/// The ops that hold the parts, in the order of the text, and the number of ops that are in none.
pub(super) fn split<H: Host>(host: &H, root: H::Op, sight: &Sight<H>) -> (Vec<H::Op>, usize) {
    // No visit can do anything at such an op, and no rewrite elsewhere can reach it.
    let stands_apart = |op: H::Op| {
        (host.operand_count(op), host.result_count(op)) == (0, 0)
            && !sight.may_match(host, op)
            && if host.region_count(op) > 0 { host.is_standalone(op) } else { !host.is_removable(op) }
    };
    let (mut parts, mut others, mut pending) = (Vec::new(), 0, vec![root]);
    while let Some(holder) = pending.pop() {
        match sole_block(host, holder).filter(|&block| block_ops(host, block).all(stands_apart)) {
            Some(block) => {
                let start = pending.len();
                others += block_ops(host, block).count();
                pending.extend(block_ops(host, block).filter(|&op| host.region_count(op) > 0));
                pending[start..].reverse();
            }
            None => parts.push(holder),
        }
    }
    (parts, others)
}

fn sole_block<H: Host>(host: &H, op: H::Op) -> Option<H::Block> {
    let mut blocks = (0..host.region_count(op)).flat_map(|region| host.blocks(op, region));
    blocks.next().filter(|_| blocks.next().is_none())
}
