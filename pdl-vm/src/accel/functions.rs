//! Takes one function at a time through all its iterations, while its ops are in the processor's cache.
//!
//! **Invariant:** no rewrite in one function can see or change another. That holds if the host calls them standalone, no
//! pattern starts at them or looks at the op around another, and every native is [local](crate::Natives::promise_local). The IR then ends as if all had
//! taken their iterations together, but if rewrites fail in several, the error may be about another.
//!
//! ```text
//! module {                       split, since it holds only ops that stand apart
//!   func.func @f() { ... }       the first part
//!   func.func private @g()       an empty part
//!   module { func.func @h() }    split too, so `@h` is the last part
//! }
//! ```

use crate::host::Host;
use crate::host::walk::{ancestors, block_ops};

/// The ops that hold the parts, in the order of the text, and the number of ops that are in none.
pub(crate) fn split<H: Host>(host: &H, root: H::Op, may_match: impl Fn(H::Op) -> bool) -> (Vec<H::Op>, usize) {
    // No visit can do anything at such an op, and no rewrite elsewhere can reach it.
    let stands_apart = |op: H::Op| {
        (host.operand_count(op), host.result_count(op)) == (0, 0)
            && !may_match(op)
            && if host.region_count(op) > 0 { host.is_standalone(op) } else { !host.is_removable(op) }
    };
    let (mut parts, mut others, mut pending) = (Vec::new(), 0, vec![root]);
    while let Some(parent) = pending.pop() {
        let mut blocks = (0..host.region_count(parent)).flat_map(|region| host.blocks(parent, region));
        match (blocks.next(), blocks.next()) {
            (Some(block), None) if block_ops(host, block).all(stands_apart) => {
                let start = pending.len();
                pending.extend(block_ops(host, block).inspect(|_| others += 1).filter(|&op| host.region_count(op) > 0));
                pending[start..].reverse();
            }
            _ => parts.push(parent),
        }
    }
    (parts, others)
}

/// Whether the producers of all operands of `op` are in `part`, for assertions.
pub(crate) fn is_closed<H: Host>(host: &H, part: H::Op, op: H::Op) -> bool {
    let is_inside = |producer| ancestors(host, producer).any(|ancestor| ancestor == part);
    host.operands(op).filter_map(|value| host.defining_op(value)).all(is_inside)
}
