//! Applies patterns and erases dead ops until nothing changes.

use super::Summary;
use super::budget::Budget;
use super::cse::{self, Cse};
use super::options::{Options, shared_methods};
use crate::accel::functions;
use crate::edit::{Listener, Rewriter};
use crate::error::{ApplyError, Limit};
use crate::host::walk::{Order, nested_ops};
use crate::host::{Host, match_error};
use crate::matcher::{Matcher, Patterns};

/// The driver that runs to a fixed point. It does not fold or simplify regions, and merges ops only if [asked](Self::cse).
#[derive(Clone, Debug)]
#[must_use]
pub struct Greedy {
    top_down: bool,
    max_iterations: u32,
    options: Options,
}

impl Default for Greedy {
    fn default() -> Self {
        Self::new()
    }
}

impl Greedy {
    /// MLIR's defaults: bottom-up, and at most ten iterations.
    pub fn new() -> Self {
        Self { top_down: false, max_iterations: 10, options: Options::default() }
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

    shared_methods! {
        /// Rewrites the ops nested in `root`.
        ///
        /// # Errors
        /// If a rewrite fails, or the patterns never settle.
        run<H>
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
        let (patterns, mut rewriter) = matcher.open(host, root, listener)?;
        // A listener would hear the parts' edits in another order than MLIR makes them.
        let (parts, other_ops) =
            if rewriter.listener.is_none() { patterns.split(&rewriter, root) } else { (vec![root], 0) };
        let (mut budget, mut not_converged) = (Budget::new(self.options.max_rewrites), None);
        let mut summary = Summary { iterations: 1, ..Summary::default() };
        let mut cse = self.options.cse.then(Cse::new);
        budget.add_ops(other_ops);
        for (position, &part) in parts.iter().enumerate() {
            cse::pass(&mut cse, &mut rewriter, part)?;
            let (mut least_size, mut free_iterations) = (rewriter.state.growth, 0);
            for iteration in 1.. {
                let before = (budget.rewrites, summary.dead_ops, cse::merged(&cse));
                let has_erased_blocks = self.fill(patterns, &mut rewriter, part);
                budget.add_ops(if iteration == 1 { rewriter.state.worklist.len() } else { 0 });
                while let Some((op, start)) = cse::next_op(&mut cse, patterns, &mut rewriter)? {
                    debug_assert!(part == root || functions::is_closed(&*rewriter, part, op));
                    if !rewriter.is_used(op) && rewriter.is_removable(op) {
                        rewriter.erase_unused(op).map_err(|cause| match_error(&*rewriter, op, cause))?;
                        summary.dead_ops += 1;
                        continue;
                    }
                    if start.is_some() {
                        rewriter.state.worklist.note_visited(op);
                    }
                    if let Some(pattern) = patterns.apply(&mut rewriter, (op, start))?
                        && !budget.charge(pattern, rewriter.state)
                    {
                        let later = parts[position + 1..].iter();
                        budget.add_last_ops(later.map(|&later| nested_ops(&*rewriter, later).len()));
                        budget.check(rewriter.state, patterns)?;
                    }
                }
                summary.iterations = summary.iterations.max(iteration);
                if !has_erased_blocks && before == (budget.rewrites, summary.dead_ops, cse::merged(&cse)) {
                    break;
                }
                let has_merged = cse::pass(&mut cse, &mut rewriter, part)?;
                // Merging and rewriting may take turns for as long as the IR keeps shrinking, which must end.
                if cse::merged(&cse) > before.2 && rewriter.state.growth < least_size {
                    (least_size, free_iterations) = (rewriter.state.growth, free_iterations + 1);
                }
                if iteration - free_iterations >= self.max_iterations {
                    // The other parts still get their iterations, as they would if all were taken together.
                    not_converged
                        .get_or_insert_with(|| budget.not_converged(Limit::Iterations(iteration), before.0, patterns));
                    break;
                } else if !has_merged && patterns.have_converged(&mut rewriter, part) {
                    summary.iterations = summary.iterations.max(iteration + 1);
                    break;
                }
            }
        }
        not_converged.map_or(Ok(Summary { rewrites: budget.rewrites, merged_ops: cse::merged(&cse), ..summary }), Err)
    }

    /// Begins an iteration: erases the unreachable blocks in `part` and lists its ops. Says whether there were such blocks.
    fn fill<H: Host>(&self, patterns: &Patterns<'_, H>, rewriter: &mut Rewriter<'_, H>, part: H::Op) -> bool {
        let order = if self.top_down { Order::Pre } else { Order::AfterFirst };
        rewriter.state.worklist.reset(Some(part));
        let unreachable = patterns.fill(rewriter.host, &mut rewriter.state.worklist, (part, order));
        !unreachable.is_empty() && rewriter.erase_blocks(&unreachable)
    }
}
