//! The interpreter's loop, and the search for the best match at an op.

use std::time::Instant;

use super::checks::run_checks;
use super::link::{Call, OnAttrs};
use super::registers::Registers;
use super::{Candidate, Machine, Slot, Tried};
use crate::bytecode::*;
use crate::{Host, Kind, Natives, RewriteError};

impl<H: Host> Machine<'_, H> {
    /// Looks for the best match at `op`, and leaves it in `self.best`. Unless `KEEP`, its inputs may be lost.
    #[inline(always)]
    pub(crate) fn search<const KEEP: bool>(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        op: H::Op,
    ) -> Result<(), RewriteError> {
        let start = self.links.start(host, op);
        self.best = None;
        if start == self.links.code.len() && !self.is_used {
            return Ok(());
        }
        self.registers.ops[0] = Some(op);
        if self.is_used && self.start_afresh() {
            return self.run(host, natives, 0).map(drop);
        }
        self.interpret::<false, KEEP>(host, natives, start).map(drop)
    }

    /// Forgets the last search, and says whether the next must be profiled.
    #[inline(never)]
    fn start_afresh(&mut self) -> bool {
        (self.tried, self.fuel, self.is_used) = (Tried::default(), self.search_limit, self.profile.is_some());
        self.is_picky = self.wants_variables || !self.disabled.is_empty();
        self.inputs.frame.pools.truncate([0; 3]);
        self.registers.frame.pools.truncate([0; 3]);
        self.is_used
    }

    /// Looks for the best match at `op` after one of `pattern`, whose rewrite failed and was undone.
    #[cold]
    pub(crate) fn search_again(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        op: H::Op,
        pattern: PatternIndex,
    ) -> Result<(), RewriteError> {
        let rank = self.rank(pattern);
        self.tried = Tried { rank, count: if rank == self.tried.rank { self.tried.count + 1 } else { 1 } };
        (self.best, self.met, self.is_used, self.is_picky) = (None, 0, true, true);
        self.registers.frame.pools.truncate([0; 3]);
        self.registers.ops[0] = Some(op);
        self.run(host, natives, 0).map(drop)
    }

    /// Runs from `pc` to a `finish` or an instruction that edits, and returns that one's position.
    #[inline(never)]
    pub(super) fn run(&mut self, host: &mut H, natives: &mut Natives<'_, H>, pc: usize) -> Result<usize, RewriteError> {
        match self.profile {
            None => self.interpret::<false, true>(host, natives, pc),
            Some(_) => self.interpret::<true, true>(host, natives, pc),
        }
    }

    #[inline(always)]
    fn interpret<const PROFILE: bool, const KEEP: bool>(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        mut pc: usize,
    ) -> Result<usize, RewriteError> {
        let code = self.links.code;
        loop {
            let (ir, profile) = (&*host, &mut self.profile);
            let mut count = |pc: usize| {
                if PROFILE && let Some(profile) = profile {
                    profile.instructions[pc] += 1;
                }
            };
            let (ops, attrs) = self.registers.for_checks();
            pc = match PROFILE {
                true => run_checks(ir, &self.links, ops, attrs, pc, &mut count),
                false => run_checks(ir, &self.links, ops, attrs, pc, |_| {}),
            };
            let Some(raw) = code.get(pc) else { return Ok(pc) };
            count(pc);
            let unless = |holds: bool, fail: Target| if holds { pc + 1 } else { fail.index() };
            pc = match Instr::decode(raw) {
                Some(Instr::CheckRank { rank, fail }) => {
                    unless(self.best.as_ref().is_none_or(|best| rank.0 < self.rank(best.pattern)), fail)
                }
                Some(Instr::CheckEqual { left, right, fail }) => unless(self.equal(ir, left, right), fail),
                Some(Instr::CheckNative { fail, call }) => {
                    unless(self.constrain::<PROFILE>(host, natives, call)? == Some(true), fail)
                }
                Some(Instr::CheckNativeFails { fail, call }) => {
                    unless(self.constrain::<PROFILE>(host, natives, call)? == Some(false), fail)
                }
                Some(Instr::Record { pattern, inputs, taken, refused }) => {
                    if !self.record(ir, pattern, inputs, pc) {
                        refused.index()
                    } else if taken.index() == code.len() {
                        return Ok(taken.index());
                    } else {
                        if KEEP {
                            self.read_inputs(ir);
                        }
                        taken.index()
                    }
                }
                Some(Instr::Finish {}) | None => return Ok(pc),
                Some(instr) if instr.edits() => return Ok(pc),
                Some(_) => self.step(ir, pc)?,
            };
        }
    }

    #[inline(never)]
    fn equal(&mut self, host: &H, left: Source, right: Source) -> bool {
        self.is_used = true;
        let left = self.registers.read(&self.links, host, left.item());
        let right = self.registers.read(&self.links, host, right.item());
        self.registers.frame.pools.equal(left, right)
    }

    /// Whether a native constraint holds. `None` if it was not asked, because an argument is null.
    #[inline(never)]
    fn constrain<const PROFILE: bool>(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        call: CallId,
    ) -> Result<Option<bool>, RewriteError> {
        let Call { native, is_stateless, on_attrs } = self.links.calls[call.index()];
        self.looked_far |= !is_stateless;
        let Some(OnAttrs { first, second, result }) = on_attrs.filter(|_| !PROFILE) else {
            return self.constrain_by_lists::<PROFILE>(host, natives, call);
        };
        let Registers { attrs, frame, .. } = &mut self.registers;
        frame.slots.clear();
        let holds = match (attrs[first.index()], second.map(|second| attrs[second.index()])) {
            (None, _) | (_, Some(None)) => Ok(None),
            (Some(first), second) => {
                frame.slots.push(Slot::Attr(first));
                if let Some(Some(second)) = second {
                    frame.slots.push(Slot::Attr(second));
                }
                natives.call_constraint(native, host, frame).map(Some)
            }
        };
        if let Some(result) = result {
            attrs[result.index()] = if let [Slot::Attr(attr)] = frame.slots[..] { Some(attr) } else { None };
        }
        holds.map_err(|error| self.blame_native(call, &error))
    }

    #[inline(never)]
    fn constrain_by_lists<const PROFILE: bool>(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        call: CallId,
    ) -> Result<Option<bool>, RewriteError> {
        let (row, native) = (self.tables.call(call), self.links.calls[call.index()].native);
        self.is_used = true;
        self.registers.frame.slots.clear();
        for item in self.tables.items(row.arguments) {
            match self.registers.read(&self.links, host, item) {
                Slot::Null => {
                    self.registers.frame.slots.clear();
                    self.registers.take_results(self.tables.items(row.results));
                    return Ok(None);
                }
                argument => self.registers.frame.slots.push(argument),
            }
        }
        let start = PROFILE.then(Instant::now);
        let verdict = natives.call_constraint(native, host, &mut self.registers.frame);
        self.note_call(call, start);
        let holds = verdict.map_err(|error| self.blame_native(call, &error))?;
        self.registers.take_results(self.tables.items(row.results));
        Ok(Some(holds))
    }

    #[inline(always)]
    pub(super) fn note_call(&mut self, call: CallId, start: Option<Instant>) {
        if let (Some(start), Some(profile)) = (start, &mut self.profile) {
            profile.calls[call.index()] += start.elapsed();
        }
    }

    #[cold]
    pub(super) fn blame_native(&self, call: CallId, error: &RewriteError) -> RewriteError {
        error.within(&format!("in `{}`", self.tables.string(self.tables.call(call).name)))
    }

    #[inline(always)]
    fn rank(&self, pattern: PatternIndex) -> u32 {
        self.tables.pattern(pattern).rank
    }

    /// Keeps a match if it is the best so far.
    #[inline(always)]
    fn record(&mut self, host: &H, pattern: PatternIndex, inputs: ListId, pc: usize) -> bool {
        if self.best.is_some_and(|best| self.rank(best.pattern) <= self.rank(pattern))
            || (self.is_picky && self.is_ruled_out(pattern))
        {
            return false;
        }
        self.best = Some(Candidate { pattern, entry: pc as u32 + 1, unread: Some(inputs) });
        if self.is_picky && self.wants_variables {
            self.keep_variables(host, inputs);
        }
        true
    }

    #[inline(never)]
    fn is_ruled_out(&mut self, pattern: PatternIndex) -> bool {
        self.disabled.get(pattern.index()) == Some(&true)
            || (self.tried.count > 0 && self.has_tried(self.rank(pattern)))
    }

    fn has_tried(&mut self, rank: u32) -> bool {
        self.met += u64::from(rank == self.tried.rank);
        rank < self.tried.rank || (rank == self.tried.rank && self.met <= self.tried.count)
    }

    /// Copies the inputs of the best match to the rewrite's registers, unless that is done.
    #[inline(always)]
    pub(super) fn read_inputs(&mut self, host: &H) {
        let Some(list) = self.best.as_mut().and_then(|best| best.unread.take()) else { return };
        let words = self.tables.list(list);
        let (from, to) = (&self.registers, &mut self.inputs);
        self.input_ops = match copy_plain_inputs(words, (&from.ops, &from.attrs), (&mut to.ops, &mut to.attrs)) {
            Some(ops) => ops,
            None => self.read_any_inputs(host, list),
        };
    }

    /// Returns how many of the inputs are ops.
    #[inline(never)]
    fn read_any_inputs(&mut self, host: &H, list: ListId) -> usize {
        self.is_used = true;
        self.inputs.frame.pools.truncate([0; 3]);
        let mut counts = [0; Kind::COUNT];
        for item in self.tables.items(list) {
            let input = self.registers.read(&self.links, host, item);
            let input = self.inputs.frame.pools.import(input, &self.registers.frame.pools);
            self.inputs.put(item.kind(), counts[item.kind() as usize], input);
            counts[item.kind() as usize] += 1;
        }
        counts[Kind::Op as usize]
    }

    #[cold]
    fn keep_variables(&mut self, host: &H, inputs: ListId) {
        self.read_inputs(host);
        self.is_used = true;
        self.variables.clear();
        for item in self.tables.items(self.tables.variables_after(inputs)) {
            let slot = self.registers.read(&self.links, host, item);
            self.variables.push(self.registers.frame.pools.entity(slot));
        }
    }
}

/// Copies inputs that are all op and attribute registers, and returns how many are ops. `None` at any other.
#[inline(always)]
fn copy_plain_inputs<O: Copy, A: Copy>(
    words: &[[u8; 4]],
    from: (&[O], &[A]),
    to: (&mut [O], &mut [A]),
) -> Option<usize> {
    let (mut ops, mut attrs) = (0, 0);
    for word in words {
        if let Some(op) = Item::register_of(Kind::Op, word) {
            to.0[ops] = from.0[op.index()];
            ops += 1;
        } else {
            to.1[attrs] = from.1[Item::register_of(Kind::Attr, word)?.index()];
            attrs += 1;
        }
    }
    Some(ops)
}
