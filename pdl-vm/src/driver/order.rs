//! The orders in which ops are visited and erased. None of it recurses.

use hashbrown::HashSet;

use crate::worklist::Worklist;
use crate::{Host, WalkIr};

/// How [`fill`] pushes an op and the ops in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// Each op before the ops in it.
    Pre,
    /// Each op after the ops in it.
    Post,
    /// Post-order, but each push also pushes the ops around it: an op comes right after the first op in it.
    PostWithAncestors,
}

enum Step<H: WalkIr> {
    Enter(H::Block),
    Continue(H::Op),
    Leave(H::Op),
}

/// The blocks that can be reached from `entry`, in post-order of a depth-first search.
fn reachable<H: WalkIr>(host: &H, entry: H::Block, seen: &mut HashSet<H::Block>) -> Vec<H::Block> {
    let mut order = Vec::new();
    let mut path = vec![(entry, host.successors(entry))];
    seen.insert(entry);
    while let Some((block, successors)) = path.last_mut() {
        match successors.find(|&successor| seen.insert(successor)) {
            Some(successor) => path.push((successor, host.successors(successor))),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order
}

/// Pushes the ops in the reachable blocks under `root`, and returns the unreachable blocks.
pub(super) fn fill<H: Host>(host: &H, root: H::Op, order: Order, worklist: &mut Worklist<H>) -> Vec<H::Block> {
    let (mut steps, mut blocks, mut unreachable) = (Vec::<Step<H>>::new(), Vec::new(), Vec::new());
    let mut descend = |op: H::Op, steps: &mut Vec<Step<H>>| {
        for region in (0..host.region_count(op)).rev() {
            blocks.clear();
            blocks.extend(host.blocks(op, region));
            if blocks.len() > 1 {
                let mut seen = HashSet::with_capacity(blocks.len());
                reachable(host, blocks[0], &mut seen);
                unreachable.extend(blocks.extract_if(.., |block| !seen.contains(block)));
            }
            steps.extend(blocks.iter().rev().map(|&block| Step::Enter(block)));
        }
    };
    descend(root, &mut steps);
    // The ops that were entered and are waiting for the first push inside them.
    let mut around = Vec::new();
    let push = |op: H::Op, around: &mut Vec<H::Op>, worklist: &mut Worklist<H>| {
        worklist.push(op);
        while let Some(ancestor) = around.pop() {
            worklist.push(ancestor);
        }
    };
    while let Some(step) = steps.pop() {
        let first = match step {
            Step::Enter(block) => host.first_op(block),
            Step::Continue(op) => Some(op),
            Step::Leave(op) => {
                push(op, &mut around, worklist);
                None
            }
        };
        let Some(first) = first else { continue };
        if host.region_count(first) == 0 {
            push(first, &mut around, worklist);
            steps.extend(worklist.push_plain_ops(host, host.next_op(first)).map(Step::Continue));
            continue;
        }
        worklist.note_holder();
        steps.extend(host.next_op(first).map(Step::Continue));
        match order {
            Order::Pre => push(first, &mut around, worklist),
            Order::Post => {}
            Order::PostWithAncestors => around.push(first),
        }
        steps.push(Step::Leave(first));
        descend(first, &mut steps);
    }
    unreachable
}

pub(super) fn count_nested<H: WalkIr>(host: &H, op: H::Op) -> usize {
    nested_in_erase_order(host, op).0.len()
}

/// The ops and blocks nested in `op`. Ops come in the order of their erasure: regions last to first, blocks in
/// post-order, ops last to first, and each op after the ops in it.
pub(crate) fn nested_in_erase_order<H: WalkIr>(host: &H, op: H::Op) -> (Vec<H::Op>, Vec<H::Block>) {
    let (mut ops, mut all_blocks) = (Vec::new(), Vec::new());
    // This finds the order backwards.
    let mut pending = vec![op];
    while let Some(current) = pending.pop() {
        ops.extend((current != op).then_some(current));
        for region in (0..host.region_count(current)).rev() {
            let mut seen = HashSet::new();
            for entry in host.blocks(current, region) {
                for block in if seen.contains(&entry) { Vec::new() } else { reachable(host, entry, &mut seen) } {
                    let start = pending.len();
                    pending.extend(block_ops(host, block));
                    pending[start..].reverse();
                    all_blocks.push(block);
                }
            }
        }
    }
    ops.reverse();
    (ops, all_blocks)
}

pub(super) fn block_ops<H: WalkIr>(host: &H, block: H::Block) -> impl Iterator<Item = H::Op> {
    std::iter::successors(host.first_op(block), |&op| host.next_op(op))
}
