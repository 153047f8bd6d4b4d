//! Common subexpression elimination: an op gives way to an equivalent one that dominates it.
//!
//! A [pass](Cse::pass) goes down the dominator tree with a table of the ops seen so far, and takes linear time. It leaves no
//! two equivalent ops of which one dominates the other, and no two equal constants in one isolated region.
//!
//! A rewrite can make two ops equivalent, and merging those can allow the next rewrite. So that a long chain of such steps
//! does not take a pass each, a driver also [looks near](Cse::next_op) each op that it visits again.

mod equivalence;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::bytecode::Target;
use crate::edit::Rewriter;
use crate::error::ApplyError;
use crate::host::{EditIr, Host, ReadIr, match_error};
use crate::matcher::Patterns;
use equivalence::{are_equivalent, is_candidate};

/// How many users of each operand, and how many ops of the block, [`find_nearby`] looks at.
const NEARBY_USERS: usize = 16;
const NEARBY_OPS: usize = 256;

/// The next op to visit, if any is left, and where the search at it starts.
pub(super) type Next<H> = Result<Option<(<H as ReadIr>::Op, Option<Target>)>, ApplyError<<H as EditIr>::Location>>;

/// Counts the blocks that a pass has entered.
#[derive(Clone, Copy)]
struct Visit(usize);

/// The latest op of its kind.
struct Known<Op> {
    hash: u64,
    op: Op,
    block: Visit,
}

enum Task<H: Host> {
    Enter(H::Block),
    /// Go on in a block at this op.
    From(H::Op, Visit),
    /// The ops in this one are done, so it can be compared with others.
    Finish(H::Op, Visit),
    /// The innermost open block dominates nothing that is left.
    Close,
}

/// The tables of a pass, kept to serve the next.
pub(super) struct Cse<H: Host> {
    /// How many ops were merged into others.
    merged: u64,
    keys: DefaultHashBuilder,
    known: HashTable<Known<H::Op>>,
    /// By visit, whether the block dominates the current op; and the visits for which that holds.
    is_open: Vec<bool>,
    open: Vec<Visit>,
    tasks: Vec<Task<H>>,
    /// The isolated ops that are yet to be entered.
    isolated: Vec<H::Op>,
    /// The ops whose uses have gone to others. They are erased last, because the table may hold ops in them.
    replaced: Vec<(H::Op, H::Op)>,
    has_hoisted: bool,
}

impl<H: Host> Cse<H> {
    pub(super) fn new() -> Self {
        let (merged, keys, known, is_open, open, tasks, isolated, replaced, has_hoisted) = Default::default();
        Self { merged, keys, known, is_open, open, tasks, isolated, replaced, has_hoisted }
    }

    /// Merges the ops in `root`, and says whether there were any to merge.
    #[inline(never)]
    fn pass(&mut self, rewriter: &mut Rewriter<'_, H>, root: H::Op) -> Result<bool, ApplyError<H::Location>> {
        let before = self.merged;
        self.isolated.push(root);
        while let Some(op) = self.isolated.pop() {
            for region in 0..rewriter.region_count(op) {
                let waiting = self.isolated.len();
                self.merge_region(rewriter, op, region)?;
                // The ops that constants have left may be equal now. No constant is left to move a second time.
                if std::mem::take(&mut self.has_hoisted) {
                    self.isolated.truncate(waiting);
                    self.merge_region(rewriter, op, region)?;
                }
            }
        }
        Ok(self.merged > before)
    }

    fn merge_region(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        owner: H::Op,
        region: usize,
    ) -> Result<(), ApplyError<H::Location>> {
        let Some(entry) = rewriter.blocks(owner, region).next() else { return Ok(()) };
        // Clearing takes time for each slot, which many small functions must not pay after a large one.
        if self.known.capacity() > 1024 + 8 * self.known.len() {
            self.known = HashTable::new();
        }
        self.known.clear();
        self.is_open.clear();
        self.plan(rewriter, owner, region);
        while let Some(task) = self.tasks.pop() {
            let (mut next, block) = match task {
                Task::Enter(block) => {
                    let visit = Visit(self.is_open.len());
                    self.is_open.push(true);
                    self.open.push(visit);
                    (rewriter.first_op(block), visit)
                }
                Task::From(op, block) => (Some(op), block),
                Task::Finish(op, block) => {
                    self.visit(rewriter, op, block, entry);
                    continue;
                }
                Task::Close => {
                    self.open.pop().into_iter().for_each(|visit| self.is_open[visit.0] = false);
                    continue;
                }
            };
            while let Some(op) = next {
                next = rewriter.next_op(op);
                rewriter.read_ahead(op);
                if rewriter.region_count(op) == 0 {
                    self.visit(rewriter, op, block, entry);
                } else if rewriter.is_isolated(op) && !is_candidate(&**rewriter, op) {
                    self.isolated.push(op);
                } else {
                    self.tasks.extend(next.take().map(|next| Task::From(next, block)));
                    self.tasks.push(Task::Finish(op, block));
                    let regions = if rewriter.is_isolated(op) { 0 } else { rewriter.region_count(op) };
                    (0..regions).rev().for_each(|region| self.plan(rewriter, op, region));
                }
            }
        }
        self.merged += self.replaced.len() as u64;
        self.replaced.drain(..).try_for_each(|(op, kept)| erase_merged(rewriter, op, kept))
    }

    /// Adds the tasks that go down the dominator tree of a region.
    fn plan(&mut self, host: &H, op: H::Op, region: usize) {
        let mut blocks = host.blocks(op, region);
        match (blocks.next(), blocks.next()) {
            (None, _) => {}
            (Some(only), None) => self.tasks.extend([Task::Close, Task::Enter(only)]),
            _ => {
                let (start, mut open) = (self.tasks.len(), 0);
                for (block, depth) in host.dominator_tree(op, region) {
                    self.tasks.extend((depth..open).map(|_| Task::Close).chain([Task::Enter(block)]));
                    open = depth.min(open) + 1;
                }
                self.tasks.extend((0..open).map(|_| Task::Close));
                self.tasks[start..].reverse();
            }
        }
    }

    /// Gives the uses of `op` to an earlier op, or remembers it. `entry` is the first block of the isolated region.
    #[inline]
    fn visit(&mut self, rewriter: &mut Rewriter<'_, H>, op: H::Op, block: Visit, entry: H::Block) {
        let host = &**rewriter;
        if !is_candidate(host, op) {
            return;
        }
        let hash = equivalence::hash(host, op, &self.keys);
        let is_it = |known: &Known<_>| known.hash == hash && are_equivalent(host, [known.op, op], |a, b| a == b);
        let known = match self.known.entry(hash, is_it, |known| known.hash) {
            Entry::Vacant(slot) => {
                slot.insert(Known { hash, op, block });
                return;
            }
            Entry::Occupied(slot) => slot.into_mut(),
        };
        if !self.is_open[known.block.0] {
            if !is_constant(host, op) || !rewriter.move_to_start(known.op, entry) {
                // A block that was closed never opens again, so the earlier op is of no more use.
                *known = Known { hash, op, block };
                return;
            }
            (known.block, self.has_hoisted) = (Visit(0), true);
        }
        move_uses(rewriter, op, known.op);
        self.replaced.push((op, known.op));
    }

    /// The next op to visit, and where the search at it starts. On the way, an op that an edit has touched is merged with an
    /// equivalent op of its block, if that is soon found.
    #[inline(never)]
    fn next_op(&mut self, patterns: &Patterns<'_, H>, rewriter: &mut Rewriter<'_, H>) -> Next<H> {
        while let Some((op, start, is_touched)) = patterns.next_touched(rewriter.host, &mut rewriter.state.worklist) {
            let Some((earlier, later)) = is_touched.then(|| find_nearby(&**rewriter, op)).flatten() else {
                return Ok(Some((op, start)));
            };
            move_uses(rewriter, later, earlier);
            erase_merged(rewriter, later, earlier)?;
            self.merged += 1;
            if later != op {
                // It may have yet another equal, and it may now match.
                rewriter.state.worklist.push(rewriter.host, op);
                return Ok(Some((op, start)));
            }
        }
        Ok(None)
    }
}

/// The next op for a driver that may merge ops.
#[inline(always)]
pub(super) fn next_op<H: Host>(
    cse: &mut Option<Cse<H>>,
    patterns: &Patterns<'_, H>,
    rewriter: &mut Rewriter<'_, H>,
) -> Next<H> {
    match cse {
        None => Ok(patterns.next_op(rewriter.host, &mut rewriter.state.worklist)),
        Some(cse) => cse.next_op(patterns, rewriter),
    }
}

/// A [pass](Cse::pass) for a driver that may merge ops.
pub(super) fn pass<H: Host>(
    cse: &mut Option<Cse<H>>,
    rewriter: &mut Rewriter<'_, H>,
    root: H::Op,
) -> Result<bool, ApplyError<H::Location>> {
    cse.as_mut().map_or(Ok(false), |cse| cse.pass(rewriter, root))
}

/// How many ops a driver that may merge ops has merged.
pub(super) fn merged<H: Host>(cse: &Option<Cse<H>>) -> u64 {
    cse.as_ref().map_or(0, |cse| cse.merged)
}

fn is_constant<H: Host>(host: &H, op: H::Op) -> bool {
    host.is_constant_like(op) && (host.operand_count(op), host.region_count(op), host.result_count(op)) == (0, 0, 1)
}

/// `op` and an equivalent op, the earlier first. The constants that rewrites make count as one where they are equal, since
/// only the next pass merges them.
fn find_nearby<H: Host>(host: &H, op: H::Op) -> Option<(H::Op, H::Op)> {
    if host.region_count(op) > 0 || !is_candidate(host, op) {
        return None;
    }
    let constant = |value| host.defining_op(value).filter(|&op| is_constant(host, op) && host.is_mergeable(op));
    let is_same =
        |a, b| a == b || constant(a).zip(constant(b)).is_some_and(|(a, b)| are_equivalent(host, [a, b], |_, _| false));
    let (name, block) = (host.op_name(op), host.parent_block(op));
    let shared = host.operands(op).filter(|&value| constant(value).is_none()).take(2);
    let other = shared.flat_map(|value| host.users(value).take(NEARBY_USERS)).find(|&other| {
        other != op
            && host.op_name(other) == name
            && host.parent_block(other) == block
            && is_candidate(host, other)
            && are_equivalent(host, [op, other], is_same)
    })?;
    let (mut after_op, mut after_other) = (op, other);
    for _ in 0..NEARBY_OPS {
        match (host.next_op(after_op), host.next_op(after_other)) {
            (None, _) => return Some((other, op)),
            (_, None) => return Some((op, other)),
            (Some(next), _) if next == other => return Some((op, other)),
            (_, Some(next)) if next == op => return Some((other, op)),
            (Some(a), Some(b)) => (after_op, after_other) = (a, b),
        }
    }
    None
}

fn move_uses<H: Host>(rewriter: &mut Rewriter<'_, H>, from: H::Op, to: H::Op) {
    for position in 0..rewriter.result_count(from) {
        if let Some((from, to)) = rewriter.result(from, position).zip(rewriter.result(to, position)) {
            rewriter.move_uses(from, to);
        }
    }
}

fn erase_merged<H: Host>(
    rewriter: &mut Rewriter<'_, H>,
    op: H::Op,
    kept: H::Op,
) -> Result<(), ApplyError<H::Location>> {
    rewriter.notify(|listener, host| listener.op_merged(host, op, kept));
    rewriter.erase_unused(op).map_err(|cause| match_error(&**rewriter, op, cause))
}
