//! Runs one program on one host.
//!
//! The validator has proved the code's indices and kinds, so nothing here panics on any program that loads. Null stands
//! for what does not exist: a bind passes it on, a check fails on it, and a rewrite instruction refuses it.

mod bind;
mod calls;
mod items;
mod link;
mod missing;
mod registers;
mod rewrite;
mod search;
mod starts;
mod steps;
mod swaps;

pub(crate) use registers::{Pools, Slot};

use std::num::NonZeroU32;
use std::time::Duration;

use crate::bytecode::{ListId, PatternIndex, Tables};
use crate::{Entity, Host};
use link::Links;
use registers::Registers;
use starts::Starts;
use steps::{StepId, Steps};
use swaps::{SwapId, Swaps};

/// A match that is ready to be rewritten.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) pattern: PatternIndex,
    rank: u32,
    /// Where its rewrite starts.
    entry: NonZeroU32,
    inputs: ListId,
    /// Present if the rewrite may be a swap.
    swap: Option<SwapId>,
}

/// The matches at this op whose rewrites have failed: all of lower rank, and the first few of this one.
#[derive(Clone, Copy, Default)]
struct Tried {
    rank: u32,
    count: u64,
}

/// How often each instruction ran, and how long each call of a native took in all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// By the instruction's position.
    pub instructions: Vec<u64>,
    /// By the call's row.
    pub calls: Vec<Duration>,
}

/// How many range elements and loop steps matching at one op may use, unless the host says otherwise.
pub(crate) const DEFAULT_SEARCH_LIMIT: u64 = 1 << 26;

pub(crate) struct Machine<'p, H: Host> {
    pub(crate) tables: Tables<'p>,
    links: Links<H>,
    starts: Starts<H>,
    steps: Steps<H>,
    swaps: Swaps<H>,
    /// The registers of the search. A rewrite swaps in its own while it runs an instruction that a search could.
    registers: Registers<H>,
    /// The registers of the rewrite, which start with the inputs of the best match.
    inputs: Registers<H>,
    /// Whether those are read. That can wait while no instruction overwrites the search's registers.
    has_inputs: bool,
    /// How many ops are among the inputs of the best match, once they are read.
    input_ops: usize,
    /// Whether a match needs more care than being kept if it is the best.
    is_picky: bool,
    /// Whether anything has touched the pools, `fuel` or `tried` since they were last reset, or there is a profile to keep.
    is_used: bool,
    /// Whether a search has asked a native or gone through users, and so may depend on any part of the IR.
    looked_far: bool,
    /// The greatest [sight](crate::bytecode::PatternRow::sight), if all are known.
    pub(crate) sight: Option<u8>,
    pub(crate) best: Option<Candidate>,
    /// The step at which the interpreter last stopped, other than after a match.
    stop: StepId,
    tried: Tried,
    /// How many matches of the rank in `tried` this search has met.
    met: u64,
    /// What is left of the search limit at this op.
    fuel: u64,
    search_limit: u64,
    /// By pattern; empty while all are on.
    disabled: Vec<bool>,
    wants_variables: bool,
    /// The named variables of the best match, if they were wanted.
    pub(crate) variables: Vec<Option<Entity<H>>>,
    pub(crate) profile: Option<Box<Profile>>,
    parts: rewrite::Parts<H>,
}

impl<H: Host> Machine<'_, H> {
    pub(crate) fn set_search_limit(&mut self, steps: u64) {
        (self.search_limit, self.is_used) = (steps, true);
    }

    pub(crate) fn set_enabled(&mut self, pattern: PatternIndex, enabled: bool) {
        self.disabled.resize(self.tables.pattern_count(), false);
        (self.disabled[pattern.index()], self.is_picky) = (!enabled, true);
    }

    /// Whether searches are to keep the named variables of their best match.
    pub(crate) fn set_wants_variables(&mut self, wants: bool) {
        (self.wants_variables, self.is_used) = (wants, true);
    }

    pub(crate) fn calls_only_stateless_natives(&self) -> bool {
        self.links.calls.iter().all(|call| call.is_stateless)
    }

    #[inline(always)]
    pub(crate) fn take_looked_far(&mut self) -> bool {
        std::mem::take(&mut self.looked_far)
    }

    /// Whether anything can match at an op whose name the program does not test for.
    pub(crate) fn matches_other_names(&self) -> bool {
        self.starts.match_other_names
    }

    /// The op names that the program tests for.
    pub(crate) fn op_names(&self) -> impl Iterator<Item = H::OpName> {
        self.links.op_names.iter().flatten().copied()
    }

    pub(crate) fn start_profile(&mut self) {
        let (instructions, calls) = (vec![0; self.tables.code.len()], vec![Duration::ZERO; self.tables.calls.len()]);
        self.starts.skip_nothing(&mut self.steps);
        (self.profile, self.is_used) = (Some(Box::new(Profile { instructions, calls })), true);
    }

    /// The ops of the best match, in the order of its pattern.
    #[inline(always)]
    pub(crate) fn matched_ops(&self, best: &Candidate) -> impl Iterator<Item = H::Op> {
        let count = self.tables.pattern(best.pattern).matched_ops as usize;
        (self.input_ops - count..self.input_ops).filter_map(|register| self.inputs.ops[register])
    }
}
