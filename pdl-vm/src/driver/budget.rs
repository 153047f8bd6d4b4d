//! Stops patterns that never settle before they take all time or memory, and remembers which they are.

use crate::ledger::Ledger;
use crate::matcher::Patterns;
use crate::{ApplyError, Host, Limit, PatternId};

const REMEMBERED: usize = 256;

pub(super) struct Budget {
    pub(super) rewrites: u64,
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
    /// The limits for an input of `ops` ops. Those on growth and work rise with a higher limit on rewrites, and never go
    /// away: a pattern that doubles an op would take all memory within forty rewrites.
    pub(super) fn new(ops: usize, chosen: Option<u64>) -> Self {
        let ops = ops as u64;
        let usual = 1_000_000 + 20 * ops;
        let max_rewrites = chosen.unwrap_or(usual);
        let factor = max_rewrites.div_ceil(usual).max(1);
        let max_growth = i64::try_from((8_000_000 + 100 * ops).saturating_mul(factor)).unwrap_or(i64::MAX);
        let max_work = (200_000_000 + 1_000 * ops).saturating_mul(factor);
        Self { rewrites: 0, max_rewrites, max_growth, max_work, low: (0, 0), recent: [None; REMEMBERED] }
    }

    /// Counts one rewrite.
    #[inline(always)]
    pub(super) fn charge<H: Host>(
        &mut self,
        pattern: PatternId,
        ledger: &Ledger<H>,
        patterns: &Patterns<'_, H>,
    ) -> Result<(), ApplyError<H::Location>> {
        self.recent[self.rewrites as usize % REMEMBERED] = Some(pattern);
        self.rewrites += 1;
        if ledger.growth < self.low.0 {
            self.low = (ledger.growth, ledger.work);
        }
        let limit = if self.rewrites > self.max_rewrites {
            Limit::Rewrites(self.max_rewrites)
        } else if ledger.growth > self.max_growth || ledger.work - self.low.1 > self.max_work {
            Limit::Work(self.rewrites)
        } else {
            return Ok(());
        };
        Err(self.not_converged(limit, 0, patterns))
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
