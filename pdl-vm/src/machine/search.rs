//! The interpreter's loop, and the search for the best match at an op.

use std::time::Instant;

use super::link::{Call, Key};
use super::registers::{Bank, Registers};
use super::steps::{OnAttrs, Step, StepId, Ways};
use super::{Candidate, Machine, Slot, Tried};
use crate::bytecode::*;
use crate::host::Counts;
use crate::natives::NativeId;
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
        let start = self.starts.at(&self.links, host, op);
        self.best = None;
        if start == StepId::END {
            return Ok(());
        }
        self.search_from::<KEEP>(host, natives, op, start)
    }

    /// Tells `found` the best pattern at each op that `next` gives and that has one. An error comes with its op.
    ///
    /// The starts of a batch of ops are looked up first, so that none waits for another, or for a mispredicted branch.
    #[inline(always)]
    pub(crate) fn search_each(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        mut next: impl FnMut(&H) -> Option<H::Op>,
        mut found: impl FnMut(H::Op, PatternIndex),
    ) -> Result<(), (H::Op, RewriteError)> {
        const BATCH: usize = 32;
        let Some(mut op) = next(host) else { return Ok(()) };
        let (mut batch, mut is_last) = ([(op, StepId::END); BATCH], false);
        while !is_last {
            let mut length = 0;
            for _ in 0..BATCH {
                let start = self.starts.at_any(&self.links, host, op);
                batch[length % BATCH] = (op, start);
                length += usize::from(start != StepId::END);
                let Some(following) = next(host) else {
                    is_last = true;
                    break;
                };
                op = following;
            }
            for &(op, start) in &batch[..length] {
                self.best = None;
                self.search_from::<false>(host, natives, op, start).map_err(|error| (op, error))?;
                if let Some(best) = &self.best {
                    found(op, best.pattern);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn search_from<const KEEP: bool>(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        op: H::Op,
        start: StepId,
    ) -> Result<(), RewriteError> {
        self.registers.ops[0] = Some(op);
        if self.is_used && self.start_afresh() {
            return self.run(host, natives, 0).map(drop);
        }
        if let Step::Record { found, ways: Ways { pass: StepId::END, .. } } = *self.steps.get(start)
            && !self.is_picky
        {
            (self.best, self.has_inputs) = (Some(found), false);
            return Ok(());
        }
        self.interpret::<false, KEEP>(host, natives, start)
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
        let rank = self.tables.pattern(pattern).rank;
        self.tried = Tried { rank, count: if rank == self.tried.rank { self.tried.count + 1 } else { 1 } };
        (self.best, self.met, self.is_used, self.is_picky) = (None, 0, true, true);
        self.registers.frame.pools.truncate([0; 3]);
        self.registers.ops[0] = Some(op);
        self.run(host, natives, 0).map(drop)
    }

    /// Runs from `pc` to a `finish` or an instruction that edits, and returns that one's position.
    #[inline(never)]
    pub(super) fn run(&mut self, host: &mut H, natives: &mut Natives<'_, H>, pc: usize) -> Result<usize, RewriteError> {
        let first = self.steps.at(Target(pc as u32));
        match self.profile {
            None => self.interpret::<false, true>(host, natives, first)?,
            Some(_) => self.interpret::<true, true>(host, natives, first)?,
        }
        Ok(self.steps.origin(self.stop).index())
    }

    /// Runs from the step `at` on.
    #[inline(never)]
    fn interpret<const PROFILE: bool, const KEEP: bool>(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        mut at: StepId,
    ) -> Result<(), RewriteError> {
        loop {
            if PROFILE {
                self.count(at);
            }
            let Self { registers: Registers { ops, attrs, .. }, links, steps, tables, .. } = self;
            let ir = &*host;
            let near = |register: u8| ops[register.into()];
            let operand = |op: u8, position: u8| ir.operand(near(op)?, position.into());
            let result_type = |op: u8, position: u8| Some(ir.value_type(ir.result(near(op)?, position.into())?));
            let shape = |op: H::Op| (ir.op_name(op), Counts::of(ir, op));
            let choose = |holds: bool, ways: &Ways| if holds { ways.pass } else { ways.fail };
            at = match *steps.get(at) {
                Step::CheckProducer { op, position, to, name, counts, ty, ref ways } => match operand(op, position) {
                    Some(value) => {
                        let (producer, shape) = ir.definer(value);
                        ops[to.into()] = producer;
                        choose(shape == Some((name, counts)) && ty.is_none_or(|ty| ty == ir.value_type(value)), ways)
                    }
                    None => ways.fail,
                },
                Step::CheckShape { op, name, counts, ref ways } => {
                    choose(ops[op.index()].map(shape) == Some((name, counts)), ways)
                }
                Step::CheckName { op, name, ref ways } => {
                    choose(ops[op.index()].is_some_and(|op| ir.op_name(op) == name), ways)
                }
                Step::CheckResultType { op, position, ty, ref ways } => {
                    choose(result_type(op, position) == Some(ty), ways)
                }
                Step::CheckAttr { op, name, value, ref ways } => {
                    choose(near(op).and_then(|op| ir.attr(op, name)) == Some(value), ways)
                }
                Step::CheckHasAttr { op, to, name, ref ways } => {
                    let found = near(op).and_then(|op| ir.attr(op, name));
                    attrs[to.into()] = found;
                    choose(found.is_some(), ways)
                }
                Step::CheckSameOperand { op, position, other, other_position, ref ways } => {
                    let other = near(other).and_then(|other| ir.operand(other, other_position.index()));
                    choose(operand(op, position) == other, ways)
                }
                Step::SwitchProducer { op, position, to, fork } => {
                    let (producer, shape) = operand(op, position).map_or((None, None), |value| ir.definer(value));
                    ops[to.into()] = producer;
                    steps.follow(tables, fork, shape.map_or(Key::default(), |shape| links.shape_key(shape)))
                }
                Step::SwitchShape { op, fork } => {
                    steps.follow(tables, fork, ops[op.index()].map_or(Key::default(), |op| links.shape_key(shape(op))))
                }
                Step::SwitchName { op, fork } => {
                    steps.follow(tables, fork, ops[op.index()].map_or(Key::default(), |op| links.name_key(ir, op)))
                }
                Step::SwitchResultType { op, position, fork } => steps.follow(
                    tables,
                    fork,
                    result_type(op, position).map_or(Key::default(), |ty| links.type_key(ty)),
                ),
                Step::SwitchAttr { op, name, fork } => {
                    let found = near(op).and_then(|op| ir.attr(op, name));
                    steps.follow(tables, fork, found.map_or(Key::default(), |attr| links.attr_key(attr)))
                }
                Step::Jump { to } => to,
                Step::CheckRank { rank, ref ways } => {
                    choose(self.best.as_ref().is_none_or(|best| rank < best.rank), ways)
                }
                Step::CheckEqual { left, right, ways } => choose(self.equal(ir, left, right), &ways),
                Step::CheckNative { wanted, call, ways } => {
                    choose(self.constrain::<PROFILE>(host, natives, call)? == Some(wanted), &ways)
                }
                Step::CheckNativeOnAttrs { registers, native, call, ways } => {
                    let holds = match PROFILE {
                        true => self.constrain::<PROFILE>(host, natives, call)? == Some(true),
                        false => self.constrain_attrs(host, natives, (native, call), registers)?,
                    };
                    choose(holds, &ways)
                }
                Step::Record { found, ways } => {
                    if !self.record(ir, found) {
                        ways.fail
                    } else if ways.pass == StepId::END {
                        return Ok(());
                    } else {
                        if KEEP {
                            self.read_inputs_early(ir);
                        }
                        ways.pass
                    }
                }
                Step::Stop => {
                    self.stop = at;
                    return Ok(());
                }
                Step::Rare { pc } => {
                    let next = self.step(ir, pc.index())?;
                    self.steps.at(Target(next as u32))
                }
                Step::Pending => {
                    steps.prepare(tables, links, at);
                    at
                }
            };
        }
    }

    /// Counts the instruction of a step that is about to run. The last `finish` is only a place to jump to.
    fn count(&mut self, at: StepId) {
        if let Some(profile) = &mut self.profile {
            let runs = at != StepId::END && !matches!(self.steps.get(at), Step::Pending);
            profile.instructions[self.steps.origin(at).index()] += u64::from(runs);
        }
    }

    #[inline(never)]
    fn equal(&mut self, host: &H, left: Source, right: Source) -> bool {
        self.is_used = true;
        let left = self.registers.read(&self.links, host, left.item());
        let right = self.registers.read(&self.links, host, right.item());
        self.registers.frame.pools.equal(left, right)
    }

    /// Whether a stateless constraint on attributes holds.
    #[inline(always)]
    fn constrain_attrs(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        (native, call): (NativeId, CallId),
        OnAttrs { arguments, count, result }: OnAttrs,
    ) -> Result<bool, RewriteError> {
        let Registers { attrs, frame, .. } = &mut self.registers;
        frame.slots.clear();
        let holds = match (attrs[arguments[0].into()], attrs[arguments[1].into()]) {
            (Some(first), Some(second)) => {
                frame.slots.extend([Slot::Attr(first), Slot::Attr(second)]);
                frame.slots.truncate(count.into());
                natives.call_constraint(native, host, frame)
            }
            _ => Ok(false),
        };
        if let Some(result) = result {
            attrs[result.into()] = if let [Slot::Attr(attr)] = frame.slots[..] { Some(attr) } else { None };
        }
        holds.map_err(|error| self.blame_native(call, &error))
    }

    /// Whether a native constraint holds. `None` if it was not asked, because an argument is null.
    #[inline(never)]
    fn constrain<const PROFILE: bool>(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        call: CallId,
    ) -> Result<Option<bool>, RewriteError> {
        let (row, Call { native, is_stateless }) = (self.tables.call(call), self.links.calls[call.index()]);
        self.looked_far |= !is_stateless;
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

    /// Keeps a match if it is the best so far.
    #[inline(always)]
    fn record(&mut self, host: &H, found: Candidate) -> bool {
        if self.best.as_ref().is_some_and(|best| best.rank <= found.rank) {
            return false;
        }
        if self.is_picky {
            return self.record_with_care(host, found);
        }
        (self.best, self.has_inputs) = (Some(found), false);
        true
    }

    #[inline(never)]
    fn record_with_care(&mut self, host: &H, found: Candidate) -> bool {
        if self.disabled.get(found.pattern.index()) == Some(&true)
            || (self.tried.count > 0 && self.has_tried(found.rank))
        {
            return false;
        }
        (self.best, self.has_inputs) = (Some(found), false);
        if self.wants_variables {
            self.keep_variables(host, found.inputs);
        }
        true
    }

    fn has_tried(&mut self, rank: u32) -> bool {
        self.met += u64::from(rank == self.tried.rank);
        rank < self.tried.rank || (rank == self.tried.rank && self.met <= self.tried.count)
    }

    #[inline(never)]
    fn read_inputs_early(&mut self, host: &H) {
        self.read_inputs(host);
    }

    /// Copies the inputs of the best match to the rewrite's registers, unless that is done.
    #[inline(always)]
    pub(super) fn read_inputs(&mut self, host: &H) {
        let Some(Candidate { inputs: list, .. }) = self.best.filter(|_| !self.has_inputs) else { return };
        self.has_inputs = true;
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
    from: (&Bank<O>, &Bank<A>),
    to: (&mut Bank<O>, &mut Bank<A>),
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
