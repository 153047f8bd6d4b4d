//! The orders in which ops are visited and erased. None of it recurses, so regions may nest to any depth.

use hashbrown::HashSet;

use super::WalkIr;

/// Where an op comes among the ops in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// Before them.
    Pre,
    /// After them.
    Post,
    /// Right after the first. MLIR's greedy driver lists ops so, since it pushes the ops around each op that it pushes.
    AfterFirst,
}

enum Task<Op> {
    /// List this op and the rest of its block.
    From(Op),
    /// All ops in this one are listed.
    Leave(Op),
}

/// Gives `list` each op in `root`. Given a list for the `unreachable` blocks, it leaves their ops out.
#[inline(always)]
pub(crate) fn list_ops<H: WalkIr>(
    host: &H,
    (root, order): (H::Op, Order),
    mut unreachable: Option<&mut Vec<H::Block>>,
    mut list: impl FnMut(H::Op),
) {
    // `entered` has the ops whose turn comes after the next op to be listed, outermost first.
    let (mut tasks, mut entered) = (Vec::new(), Vec::new());
    let mut next = enter(host, root, host.region_count(root), &mut tasks, &mut unreachable);
    loop {
        if let Some(op) = next {
            let regions = host.region_count(op);
            next = host.next_op(op);
            if regions == 0 || order == Order::Pre {
                list(op);
            }
            host.read_ahead(op);
            if regions > 0 {
                add_task(next, &mut tasks);
                if order != Order::Pre {
                    tasks.push(Task::Leave(op));
                    entered.extend((order == Order::AfterFirst).then_some(op));
                }
                next = enter(host, op, regions, &mut tasks, &mut unreachable);
                continue;
            }
        } else {
            match tasks.pop() {
                None => return,
                Some(Task::From(op)) => next = Some(op),
                Some(Task::Leave(op)) => entered.extend((order == Order::Post).then_some(op)),
            }
            if next.is_some() {
                continue;
            }
        }
        while let Some(op) = entered.pop() {
            list(op);
        }
    }
}

#[inline(always)]
fn add_task<Op>(from: Option<Op>, tasks: &mut Vec<Task<Op>>) {
    if let Some(op) = from {
        tasks.push(Task::From(op));
    }
}

/// Adds a task for each block in `parent`, but may give the op that starts the first in place of its task.
#[inline(always)]
fn enter<H: WalkIr>(
    host: &H,
    parent: H::Op,
    regions: usize,
    tasks: &mut Vec<Task<H::Op>>,
    unreachable: &mut Option<&mut Vec<H::Block>>,
) -> Option<H::Op> {
    let mut first = None;
    for region in (0..regions).rev() {
        add_task(first.take(), tasks);
        let mut blocks = host.blocks(parent, region);
        match (blocks.next(), blocks.next()) {
            (only, None) => first = only.and_then(|block| host.first_op(block)),
            _ => enter_blocks(host, (parent, region), tasks, unreachable),
        }
    }
    first
}

#[inline(never)]
fn enter_blocks<H: WalkIr>(
    host: &H,
    (parent, region): (H::Op, usize),
    tasks: &mut Vec<Task<H::Op>>,
    unreachable: &mut Option<&mut Vec<H::Block>>,
) {
    let mut blocks: Vec<H::Block> = host.blocks(parent, region).collect();
    if let Some(unreachable) = unreachable {
        let mut seen = HashSet::with_capacity(blocks.len());
        reachable(host, blocks[0], &mut seen);
        unreachable.extend(blocks.extract_if(.., |block| !seen.contains(block)));
    }
    tasks.extend(blocks.iter().rev().filter_map(|&block| host.first_op(block)).map(Task::From));
}

/// Every op in `root` in the order of the text, also those that cannot be reached.
pub(crate) fn nested_ops<H: WalkIr>(host: &H, root: H::Op) -> Vec<H::Op> {
    let mut ops = Vec::new();
    list_ops(host, (root, Order::Pre), None, |op| ops.push(op));
    ops
}

/// The ops around `op`, innermost first.
pub(crate) fn ancestors<H: WalkIr>(host: &H, op: H::Op) -> impl Iterator<Item = H::Op> {
    let parent = |&op: &H::Op| host.block_op(host.parent_block(op)?);
    std::iter::successors(parent(&op), parent)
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

pub(crate) fn block_ops<H: WalkIr>(host: &H, block: H::Block) -> impl Iterator<Item = H::Op> {
    std::iter::successors(host.first_op(block), |&op| host.next_op(op))
}
