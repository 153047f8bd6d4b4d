//! Applies the best pattern once at each op.

use super::Summary;
use super::budget::Budget;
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
    max_rewrites: Option<u64>,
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

    /// Fails after this many rewrites.
    pub fn max_rewrites(mut self, rewrites: u64) -> Self {
        self.max_rewrites = Some(rewrites);
        self
    }

    /// Rewrites the ops nested in `root`.
    ///
    /// # Errors
    /// If a rewrite fails, or a limit is passed.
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
    /// If a rewrite fails, or a limit is passed.
    pub fn run_with<H: Host>(
        &self,
        matcher: &mut Matcher<'_, H>,
        host: &mut H,
        root: H::Op,
        listener: Option<&mut dyn Listener<H>>,
    ) -> Result<Summary, ApplyError<H::Location>> {
        let (patterns, mut rewriter) = matcher.open(host, root, listener)?;
        self.visit(patterns, &mut rewriter, root)
    }

    pub(super) fn visit<H: Host>(
        &self,
        patterns: &mut Patterns<'_, H>,
        rewriter: &mut Rewriter<'_, H>,
        root: H::Op,
    ) -> Result<Summary, ApplyError<H::Location>> {
        let order = if self.pre_order { Order::Pre } else { Order::Post };
        patterns.fill(rewriter.host, &mut rewriter.state.worklist, (root, order));
        let mut budget = Budget::new(self.max_rewrites);
        budget.add_ops(rewriter.state.worklist.len());
        while let Some((op, start)) = patterns.next_op(rewriter.host, &mut rewriter.state.worklist) {
            if let Some(pattern) = patterns.apply(rewriter, (op, start))?
                && !budget.charge(pattern, rewriter.state)
            {
                budget.check(rewriter.state, patterns)?;
            }
        }
        Ok(Summary { rewrites: budget.rewrites, dead_ops: 0, iterations: 1 })
    }
}
