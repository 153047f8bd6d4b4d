//! Applies patterns and erases dead ops until nothing changes.

use super::Summary;
use super::budget::Budget;
use super::order::{Order, block_ops, fill, nested_in_erase_order};
use crate::matcher::match_error;
use crate::{ApplyError, Host, Limit, Listener, Matcher, Rewriter};

/// The driver that runs to a fixed point. It does not fold, merge constants or simplify regions.
#[derive(Clone, Debug)]
#[must_use]
pub struct Greedy {
    top_down: bool,
    max_iterations: u32,
    max_rewrites: Option<u64>,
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
        rewriter.ledger.worklist.set_sight(patterns.sight());
        let mut changed = self.fill_worklist(&mut rewriter, root);
        let mut budget = Budget::new(rewriter.ledger.worklist.len(), self.max_rewrites);
        let mut summary = Summary::default();
        loop {
            summary.iterations += 1;
            let rewrites_before = budget.rewrites;
            while let Some(op) = rewriter.pop() {
                if rewriter.is_dead(op) {
                    rewriter.erase_unused(op).map_err(|cause| match_error(&*rewriter, op, cause))?;
                    summary.dead_ops += 1;
                    changed = true;
                } else if let Some(pattern) = patterns.apply(&mut rewriter, op)? {
                    budget.charge(pattern, rewriter.ledger, patterns)?;
                    changed = true;
                }
            }
            if !changed {
                return Ok(Summary { rewrites: budget.rewrites, ..summary });
            }
            if summary.iterations >= self.max_iterations {
                return Err(budget.not_converged(Limit::Iterations(summary.iterations), rewrites_before, patterns));
            }
            if is_settled(&rewriter, root) {
                return Ok(Summary { rewrites: budget.rewrites, iterations: summary.iterations + 1, ..summary });
            }
            changed = self.fill_worklist(&mut rewriter, root);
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

/// Whether the next iteration is known to change nothing, without a walk over the IR: no op but those with regions is
/// unsettled, none of those is dead, and no region has a second block that could have become unreachable.
fn is_settled<H: Host>(rewriter: &Rewriter<'_, H>, root: H::Op) -> bool {
    let is_straight =
        |op: H::Op| (0..rewriter.region_count(op)).all(|region| rewriter.blocks(op, region).nth(1).is_none());
    let holders = rewriter.ledger.worklist.sole_unsettled();
    is_straight(root)
        && holders.is_some_and(|holders| holders.iter().all(|&op| is_straight(op) && !rewriter.is_dead(op)))
}
