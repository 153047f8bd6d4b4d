//! Applies patterns and erases dead ops until nothing changes.

use super::budget::Budget;
use super::order::{Order, block_ops, count_nested, fill, nested_in_erase_order};
use super::{Summary, parts};
use crate::matcher::{Patterns, match_error};
use crate::{ApplyError, Host, Limit, Listener, Matcher, Rewriter};

/// The driver that runs to a fixed point. It does not fold, merge constants or simplify regions.
#[derive(Clone, Debug)]
#[must_use]
pub struct Greedy {
    top_down: bool,
    max_iterations: u32,
    max_rewrites: Option<u64>,
}

/// What lasts from one part of the IR to the next.
struct Run<'a, 'p, H: Host> {
    patterns: &'a mut Patterns<'p, H>,
    budget: Budget,
    summary: Summary,
}

impl Default for Greedy {
    fn default() -> Self {
        Self::new()
    }
}

impl Greedy {
    /// MLIR's defaults: bottom-up, and at most ten iterations.
    pub fn new() -> Self {
        Self { top_down: false, max_iterations: 10, max_rewrites: None }
    }

    /// Visits the ops in the order of the text, and not from the last.
    pub fn top_down(mut self, top_down: bool) -> Self {
        self.top_down = top_down;
        self
    }

    /// Fails if this iteration still changes something.
    pub fn max_iterations(mut self, iterations: u32) -> Self {
        self.max_iterations = iterations;
        self
    }

    /// Fails after this many rewrites. The default is a million and 20 more for each op, with like limits on how much
    /// IR they may make; a higher limit raises those in proportion.
    pub fn max_rewrites(mut self, rewrites: u64) -> Self {
        self.max_rewrites = Some(rewrites);
        self
    }

    /// Rewrites the ops nested in `root`.
    ///
    /// # Errors
    /// If a rewrite fails, or the patterns never settle.
    pub fn run<H: Host>(
        &self,
        matcher: &mut Matcher<'_, H>,
        host: &mut H,
        root: H::Op,
    ) -> Result<Summary, ApplyError<H::Location>> {
        self.run_with(matcher, host, root, None)
    }

    /// Like [`Self::run`], and tells `listener` of each edit.
    ///
    /// # Errors
    /// If a rewrite fails, or the patterns never settle.
    pub fn run_with<H: Host>(
        &self,
        matcher: &mut Matcher<'_, H>,
        host: &mut H,
        root: H::Op,
        listener: Option<&mut dyn Listener<H>>,
    ) -> Result<Summary, ApplyError<H::Location>> {
        let (patterns, mut rewriter) = matcher.open(host, root, Some(root), listener)?;
        // A listener would hear the parts' edits in another order than MLIR makes them.
        let sight = rewriter.ledger.worklist.sight().filter(|sight| sight.is_whole && rewriter.listener.is_none());
        let (parts, other_ops) = sight.map_or_else(|| (vec![root], 0), |sight| parts::split(&*rewriter, root, sight));
        let mut run = Run { patterns, budget: Budget::new(self.max_rewrites), summary: Summary::default() };
        run.budget.add_ops(other_ops);
        let mut unsettled = None;
        for (position, &part) in parts.iter().enumerate() {
            let (host, worklist) = rewriter.parts();
            worklist.reset(host, Some(part), part != root);
            let error = self.settle(&mut run, &mut rewriter, part, &parts[position + 1..])?;
            unsettled = unsettled.or(error);
        }
        let Summary { dead_ops, iterations, .. } = run.summary;
        unsettled.map_or(Ok(Summary { rewrites: run.budget.rewrites, dead_ops, iterations: iterations.max(1) }), Err)
    }

    /// Rewrites the ops in `part`. If it does not settle within the iterations, the other parts still get theirs, so that
    /// error is given as a result.
    fn settle<H: Host>(
        &self,
        Run { patterns, budget, summary }: &mut Run<'_, '_, H>,
        rewriter: &mut Rewriter<'_, H>,
        part: H::Op,
        later_parts: &[H::Op],
    ) -> Result<Option<ApplyError<H::Location>>, ApplyError<H::Location>> {
        let mut changed = self.fill_worklist(rewriter, part);
        budget.add_ops(rewriter.ledger.worklist.len());
        let mut iteration = 1;
        loop {
            let rewrites_before = budget.rewrites;
            while let Some(op) = rewriter.pop() {
                if rewriter.is_dead(op) {
                    rewriter.erase_unused(op).map_err(|cause| match_error(&**rewriter, op, cause))?;
                    summary.dead_ops += 1;
                    changed = true;
                } else if let Some(pattern) = patterns.apply(rewriter, op)? {
                    if !budget.charge(pattern, rewriter.ledger) {
                        budget.add_last_ops(later_parts.iter().map(|&later| count_nested(&**rewriter, later)));
                        budget.check(rewriter.ledger, patterns)?;
                    }
                    changed = true;
                }
            }
            if changed && iteration >= self.max_iterations {
                return Ok(Some(budget.not_converged(Limit::Iterations(iteration), rewrites_before, patterns)));
            }
            iteration += u32::from(changed);
            if !changed || is_settled(patterns, rewriter, part) {
                summary.iterations = summary.iterations.max(iteration);
                return Ok(None);
            }
            changed = self.fill_worklist(rewriter, part);
        }
    }

    /// Erases unreachable blocks and pushes every op. Says whether there were such blocks.
    fn fill_worklist<H: Host>(&self, rewriter: &mut Rewriter<'_, H>, root: H::Op) -> bool {
        let (host, worklist) = rewriter.parts();
        worklist.begin_iteration();
        let unreachable = fill(host, root, if self.top_down { Order::Pre } else { Order::PostWithAncestors }, worklist);
        worklist.end_filling(self.top_down);
        if unreachable.is_empty() {
            return false;
        }
        worklist.unsettle_all();
        rewriter.notify(|listener, host| {
            for op in unreachable.iter().flat_map(|&block| block_ops(host, block)) {
                for erased in nested_in_erase_order(host, op).0.into_iter().chain([op]) {
                    listener.op_erased(host, erased);
                }
            }
        });
        rewriter.host_mut().erase_blocks(&unreachable)
    }
}

/// Whether the next iteration is known to change nothing, without a walk over the IR: no unsettled op is dead or matches,
/// and no region has a second block that could have become unreachable.
fn is_settled<H: Host>(patterns: &mut Patterns<'_, H>, rewriter: &mut Rewriter<'_, H>, root: H::Op) -> bool {
    let is_straight =
        |op: H::Op| (0..rewriter.region_count(op)).all(|region| rewriter.blocks(op, region).nth(1).is_none());
    let stays = |&op: &H::Op| is_straight(op) && !rewriter.is_dead(op);
    if !is_straight(root) || !rewriter.ledger.worklist.holders().is_some_and(|holders| holders.iter().all(stays)) {
        return false;
    }
    // Any other native would notice being asked twice.
    let may_ask = rewriter.ledger.worklist.sight().is_some_and(|sight| sight.is_whole);
    while let Some(op) = rewriter.ledger.worklist.take_disturbed() {
        if !may_ask || rewriter.is_dead(op) || patterns.finds_anything(rewriter.host_mut(), op) {
            return false;
        }
    }
    true
}
