//! The search for the best match at an op: how it starts, asks constraints and records matches.

use std::ops::RangeInclusive;
use std::time::Instant;

use super::run::Searching;
use super::{Best, Machine, Profile, REWRITE, Registers, SEARCH};
use crate::bytecode::{CallId, Item, Kind, ListId, PatternIndex, PatternRow, Tables, Target};
use crate::error::RewriteError;
use crate::host::Host;
use crate::natives::{Natives, Slot};

/// What a search keeps of its best match. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keep {
    Pattern,
    /// What its rewrite needs.
    Inputs,
    Variables,
}

/// The matches that may not be recorded.
#[derive(Default)]
pub(crate) struct Excluded {
    /// By pattern; empty while all are on.
    pub(crate) disabled: Vec<bool>,
    /// The only benefits that may match, and perhaps the only pattern.
    pub(crate) selected: Option<(RangeInclusive<u16>, Option<PatternIndex>)>,
    /// The rewrites at this op have failed for all matches of a lower rank, and for this many of this rank.
    failed: Option<(u32, u64)>,
    /// How many matches of that rank this search has met.
    met: u64,
}

impl Excluded {
    #[inline]
    fn contains(&mut self, pattern: PatternIndex, rank: u32, benefit: u16) -> bool {
        let is_unselected = |(benefits, only): &(RangeInclusive<u16>, Option<PatternIndex>)| {
            !benefits.contains(&benefit) || only.is_some_and(|only| only != pattern)
        };
        if self.disabled.get(pattern.index()) == Some(&true) || self.selected.as_ref().is_some_and(is_unselected) {
            return true;
        }
        self.failed.is_some_and(|failed| {
            self.met += u64::from(rank == failed.0);
            (rank, self.met) <= failed
        })
    }
}

impl Profile {
    /// Counts an instruction that is about to run. A `finish` is only a place to jump to.
    #[cold]
    pub(super) fn count(&mut self, tables: &Tables<'_>, pc: Target) {
        self.instructions[pc.index()] += u64::from(!tables.is_finish(pc));
    }
}

impl<H: Host> Machine<H> {
    /// Looks for the best match at `op`, from the instruction `start` on, and leaves it in `self.best`.
    #[inline]
    pub(crate) fn search(
        &mut self,
        tables: &Tables<'_>,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        (op, start): (H::Op, Target),
        keep: Keep,
    ) -> Result<(), RewriteError> {
        (self.best, self.keep, self.excluded.failed) = (None, keep, None);
        self.search_from(tables, host, natives, op, start)
    }

    /// Looks for the next best match at `op`, after the rewrite of the best has failed and was undone.
    #[cold]
    pub(crate) fn search_again(
        &mut self,
        tables: &Tables<'_>,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        op: H::Op,
    ) -> Result<(), RewriteError> {
        if let Some(Best { rank, .. }) = self.best.take() {
            let earlier = self.excluded.failed.filter(|failed| failed.0 == rank).map_or(0, |failed| failed.1);
            (self.excluded.failed, self.excluded.met) = (Some((rank, earlier + 1)), 0);
        }
        self.search_from(tables, host, natives, op, Target::FIRST)
    }

    #[inline]
    fn search_from(
        &mut self,
        tables: &Tables<'_>,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        op: H::Op,
        start: Target,
    ) -> Result<(), RewriteError> {
        self.registers[SEARCH].reset(self.search_limit);
        self.registers[SEARCH].ops[0] = Some(op);
        self.run(tables, Searching(host), natives, start).map(drop)
    }

    /// Whether a native constraint holds. `None` if it was not asked, because an argument is null.
    #[inline(always)]
    pub(super) fn ask(
        &mut self,
        tables: &Tables<'_>,
        registers: usize,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        call: CallId,
    ) -> Result<Option<bool>, RewriteError> {
        let (row, registers) = (tables.call(call), &mut self.registers[registers]);
        registers.frame.slots.clear();
        for word in tables.list(row.arguments) {
            // Most arguments are attributes, which need no jump by the sort of item.
            if let Some(attr) = Item::register_of(Kind::Attr, word).and_then(|attr| registers.attrs[attr.index()]) {
                registers.frame.slots.push(Slot::Attr(attr));
                continue;
            }
            let argument = registers.read_apart(&self.links, host, Item::of(word).into());
            if argument.is_null() {
                registers.frame.slots.clear();
                registers.take_results(tables.list(row.results));
                return Ok(None);
            }
            registers.frame.slots.push(argument);
        }
        let start = self.profile.is_some().then(Instant::now);
        let verdict = natives.call_constraint(self.links.natives[call.index()], host, &mut registers.frame);
        registers.take_results(tables.list(row.results));
        self.end_call(tables, call, start, verdict).map(Some)
    }

    /// Counts the time of a call that began at `start`, and names the native in its error.
    #[inline(always)]
    pub(super) fn end_call(
        &mut self,
        tables: &Tables<'_>,
        call: CallId,
        start: Option<Instant>,
        verdict: Result<bool, RewriteError>,
    ) -> Result<bool, RewriteError> {
        if let (Some(start), Some(profile)) = (start, &mut self.profile) {
            profile.calls[call.index()] += start.elapsed();
        }
        verdict.map_err(|error| error.within(&format!("in `{}`", tables.string(tables.call(call).name))))
    }

    /// Keeps a match if it is the best so far. Its rewrite starts at `entry`.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        tables: &Tables<'_>,
        host: &H,
        (pattern, inputs): (PatternIndex, ListId),
        entry: Target,
    ) -> bool {
        let PatternRow { rank, benefit, .. } = tables.pattern(pattern);
        if self.best.is_some_and(|best| best.rank <= rank) || self.excluded.contains(pattern, rank, benefit) {
            return false;
        }
        let input_ops = if self.keep >= Keep::Inputs { self.keep_inputs(tables, host, inputs) } else { 0 };
        self.best = Some(Best { pattern, benefit, rank, entry, input_ops });
        true
    }

    /// Copies the `inputs` of a match to the rewrite's first registers, and returns how many are ops.
    #[inline(never)]
    fn keep_inputs(&mut self, tables: &Tables<'_>, host: &H, inputs: ListId) -> usize {
        let ([search, rewrite], mut counts, mut ops) = (&mut self.registers, [0; Kind::COUNT], 0);
        rewrite.reset(self.search_limit);
        for word in tables.list(inputs) {
            if let Some(op) = Item::register_of(Kind::Op, word) {
                rewrite.ops[ops] = search.ops[op.index()];
                ops += 1;
                continue;
            }
            let (kind, input) = (Item::of(word).kind(), search.read_apart(&self.links, host, Item::of(word).into()));
            let input = rewrite.frame.pools.import(input, &search.frame.pools);
            rewrite.put(kind, counts[kind as usize], input);
            counts[kind as usize] += 1;
        }
        if self.keep == Keep::Variables {
            self.variables.clear();
            for item in tables.items(tables.variables_after(inputs)) {
                let slot = search.read_apart(&self.links, host, item.into());
                self.variables.push(search.frame.pools.entity(slot));
            }
        }
        ops
    }

    /// The ops of the best match, in the order of its pattern, if its inputs were kept.
    pub(crate) fn matched_ops(&self, tables: &Tables<'_>) -> impl Iterator<Item = H::Op> {
        self.best.into_iter().flat_map(|best| best.matched_ops(tables, &self.registers[REWRITE]))
    }
}

impl Best {
    /// They are the last ops among its inputs.
    #[inline]
    pub(super) fn matched_ops<H: Host>(
        self,
        tables: &Tables<'_>,
        inputs: &Registers<H>,
    ) -> impl Iterator<Item = H::Op> {
        let count = tables.pattern(self.pattern).matched_ops as usize;
        inputs.ops[self.input_ops - count..self.input_ops].iter().flatten().copied()
    }
}
