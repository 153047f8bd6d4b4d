//! Stops patterns that never settle before they take all time or memory, and remembers which they are.

use crate::edit::{EditState, PatternId};
use crate::error::{ApplyError, Limit};
use crate::host::Host;
use crate::matcher::Patterns;

const REMEMBERED: usize = 256;

pub(super) struct Budget {
    pub(super) rewrites: u64,
    chosen: Option<u64>,
    /// How many ops of the input are counted, and whether that is all.
    ops: u64,
    has_all_ops: bool,
    max_rewrites: u64,
    max_growth: i64,
    max_work: u64,
    /// The least that the IR's growth has been, and the work done by then. Patterns that keep reaching a new low must
    /// end, so their work does not count.
    low: (i64, u64),
    /// The latest patterns to fire, as a ring.
    recent: [Option<PatternId>; REMEMBERED],
}

impl Budget {
    /// The limits for an input with no ops so far. `chosen` limits the rewrites.
    pub(super) fn new(chosen: Option<u64>) -> Self {
        let (rewrites, ops, has_all_ops, max_rewrites, max_growth, max_work, low) = Default::default();
        Self { rewrites, chosen, ops, has_all_ops, max_rewrites, max_growth, max_work, low, recent: [None; REMEMBERED] }
    }

    /// Raises the limits for more input. Those on growth and work rise with a higher limit on rewrites, and never go away:
    /// a pattern that doubles an op would take all memory within forty rewrites.
    pub(super) fn add_ops(&mut self, ops: usize) {
        self.ops += if self.has_all_ops { 0 } else { ops as u64 };
        let usual = 1_000_000 + 20 * self.ops;
        self.max_rewrites = self.chosen.unwrap_or(usual);
        let factor = self.max_rewrites.div_ceil(usual).max(1);
        self.max_growth = i64::try_from((8_000_000 + 100 * self.ops).saturating_mul(factor)).unwrap_or(i64::MAX);
        self.max_work = (200_000_000 + 1_000 * self.ops).saturating_mul(factor);
    }

    /// Adds the rest of the input, unless that is done. Counting it takes a walk, so it waits until a limit is passed.
    #[cold]
    pub(super) fn add_last_ops(&mut self, counts: impl Iterator<Item = usize>) {
        if !self.has_all_ops {
            self.add_ops(counts.sum());
            self.has_all_ops = true;
        }
    }

    /// Counts one rewrite, and says whether all is within the limits.
    #[inline]
    pub(super) fn charge<H: Host>(&mut self, pattern: PatternId, edits: &EditState<H>) -> bool {
        self.recent[self.rewrites as usize % REMEMBERED] = Some(pattern);
        self.rewrites += 1;
        if edits.growth < self.low.0 {
            self.low = (edits.growth, edits.work);
        }
        self.passed(edits).is_none()
    }

    #[inline]
    fn passed<H: Host>(&self, edits: &EditState<H>) -> Option<Limit> {
        if self.rewrites > self.max_rewrites {
            return Some(Limit::Rewrites(self.max_rewrites));
        }
        (edits.growth > self.max_growth || edits.work - self.low.1 > self.max_work)
            .then_some(Limit::Work(self.rewrites))
    }

    /// Fails if a limit is passed.
    #[cold]
    pub(super) fn check<H: Host>(
        &self,
        edits: &EditState<H>,
        patterns: &Patterns<'_, H>,
    ) -> Result<(), ApplyError<H::Location>> {
        self.passed(edits).map_or(Ok(()), |limit| Err(self.not_converged(limit, 0, patterns)))
    }

    /// The error that names the latest patterns to fire, after the first `since` rewrites.
    #[cold]
    pub(super) fn not_converged<H: Host>(
        &self,
        limit: Limit,
        since: u64,
        patterns: &Patterns<'_, H>,
    ) -> ApplyError<H::Location> {
        let latest = since.max(self.rewrites.saturating_sub(REMEMBERED as u64))..self.rewrites;
        let mut firing: Vec<PatternId> = latest.filter_map(|at| self.recent[at as usize % REMEMBERED]).collect();
        firing.sort_unstable();
        firing.dedup();
        ApplyError::NotConverged { limit, patterns: firing.into_iter().map(|id| patterns.label(id)).collect() }
    }
}
