//! Applies the best pattern once at each op.

use super::Summary;
use super::budget::Budget;
use super::cse::{self, Cse};
use super::options::{Options, shared_methods};
use crate::edit::{Listener, Rewriter};
use crate::error::ApplyError;
use crate::host::Host;
use crate::host::walk::Order;
use crate::matcher::{Matcher, Patterns};

/// The driver that makes one pass, each op after the ops in it. It erases no dead op, skips unreachable blocks and
/// never visits a new op.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Walk {
    pre_order: bool,
    options: Options,
}

impl Walk {
    /// One pass in post-order.
    pub fn new() -> Self {
        Self::default()
    }

    /// Visits each op before the ops in it.
    pub fn pre_order(mut self, pre_order: bool) -> Self {
        self.pre_order = pre_order;
        self
    }

    shared_methods! {
        /// Rewrites the ops nested in `root`.
        ///
        /// # Errors
        /// If a rewrite fails, or a limit is passed.
        run<H>
    }

    /// Like [`Self::run`], and tells `listener` of each edit.
    ///
    /// # Errors
    /// If a rewrite fails, or a limit is passed.
    pub fn run_with<H: Host>(
        &self,
        matcher: &mut Matcher<'_, H>,
        host: &mut H,
        root: H::Op,
        listener: Option<&mut dyn Listener<H>>,
    ) -> Result<Summary, ApplyError<H::Location>> {
        let (patterns, mut rewriter) = matcher.open(host, root, listener)?;
        let (order, mut cse) = (if self.pre_order { Order::Pre } else { Order::Post }, self.options.cse.then(Cse::new));
        cse::pass(&mut cse, &mut rewriter, root)?;
        let rewrites = visit(patterns, &mut rewriter, (root, order), self.options, |patterns, rewriter| {
            cse::next_op(&mut cse, patterns, rewriter)
        })?;
        cse::pass(&mut cse, &mut rewriter, root)?;
        Ok(Summary { rewrites, dead_ops: 0, merged_ops: cse::merged(&cse), iterations: 1 })
    }
}

/// Lists the ops in a root, applies the best pattern at each op that `next` gives, and returns the number of rewrites.
pub(super) fn visit<'p, H: Host>(
    patterns: &mut Patterns<'p, H>,
    rewriter: &mut Rewriter<'_, H>,
    from: (H::Op, Order),
    options: Options,
    mut next: impl FnMut(&Patterns<'p, H>, &mut Rewriter<'_, H>) -> cse::Next<H>,
) -> Result<u64, ApplyError<H::Location>> {
    rewriter.state.worklist.reset(None);
    patterns.fill(rewriter.host, &mut rewriter.state.worklist, from);
    let mut budget = Budget::new(options.max_rewrites);
    budget.add_ops(rewriter.state.worklist.len());
    while let Some(at) = next(patterns, rewriter)? {
        if let Some(pattern) = patterns.apply(rewriter, at)?
            && !budget.charge(pattern, rewriter.state)
        {
            budget.check(rewriter.state, patterns)?;
        }
    }
    Ok(budget.rewrites)
}
