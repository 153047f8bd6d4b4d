//! The interpreter's loop, and the search for the best match at an op.

use std::time::Instant;

use super::link::Key;
use super::{Candidate, Machine, Slot, Tried};
use crate::bytecode::*;
use crate::{Host, Kind, Natives, RewriteError};

impl<H: Host> Machine<'_, H> {
    /// Looks for the best match at `op`, and leaves it in `self.best`.
    #[inline(always)]
    pub(crate) fn search(&mut self, host: &mut H, natives: &mut Natives<'_, H>, op: H::Op) -> Result<(), RewriteError> {
        self.best = None;
        let start = if self.profile.is_some() { 0 } else { self.links.start(host, op) };
        if start == self.end {
            return Ok(());
        }
        if self.is_used {
            (self.tried, self.fuel, self.is_used) = (Tried::default(), self.search_limit, false);
            self.registers.frame.pools.truncate([0; 3]);
        }
        self.registers.ops[0] = Some(op);
        match self.profile {
            None => self.interpret::<false>(host, natives, start).map(drop),
            Some(_) => self.run(host, natives, start).map(drop),
        }
    }

    /// Looks for the best match at `op` after one of this rank, whose rewrite failed and was undone.
    #[cold]
    pub(crate) fn search_again(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        op: H::Op,
        rank: u32,
    ) -> Result<(), RewriteError> {
        self.tried = Tried { rank, count: if rank == self.tried.rank { self.tried.count + 1 } else { 1 } };
        (self.best, self.met, self.is_used) = (None, 0, true);
        self.registers.frame.pools.truncate([0; 3]);
        self.registers.ops[0] = Some(op);
        self.run(host, natives, 0).map(drop)
    }

    /// Runs from `pc` to a `finish` or an instruction that edits, and returns that one's position.
    #[inline(never)]
    pub(super) fn run(&mut self, host: &mut H, natives: &mut Natives<'_, H>, pc: usize) -> Result<usize, RewriteError> {
        match self.profile {
            None => self.interpret::<false>(host, natives, pc),
            Some(_) => self.interpret::<true>(host, natives, pc),
        }
    }

    #[inline(always)]
    fn interpret<const PROFILE: bool>(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        mut pc: usize,
    ) -> Result<usize, RewriteError> {
        let code = &self.tables.code[..self.end];
        while let Some(raw) = code.get(pc) {
            if PROFILE && let Some(profile) = &mut self.profile {
                profile.instructions[pc] += 1;
            }
            let (links, registers, ir) = (&self.links, &self.registers, &*host);
            let unless = |holds: bool, fail: Target| if holds { pc + 1 } else { fail.index() };
            let tables = &self.tables;
            let switch = |key: Option<Key>, cases: CasesId, fail: Target| {
                key.map_or(fail, |key| tables.switch(cases, key.0, fail)).index()
            };
            let operand = |op: OpIn, position: Number| ir.operand(registers.op(op)?, position.index());
            let producer = |op: OpIn, position: Number| ir.defining_op(operand(op, position)?);
            let result_type =
                |op: OpIn, position: Number| Some(ir.value_type(ir.result(registers.op(op)?, position.index())?));
            let attr = |op: OpIn, name: AttrNameId| registers.op(op).zip(links.attr_names[name.index()]);

            pc = match Instr::decode(raw) {
                Some(Instr::SwitchShape { op, fail, cases }) => {
                    switch(registers.op(op).map(|op| links.shape_key(ir, op)), cases, fail)
                }
                Some(Instr::SwitchProducer { op, position, fail, to, cases }) => {
                    let found = producer(op, position);
                    let target = switch(found.map(|op| links.shape_key(ir, op)), cases, fail);
                    self.registers.ops[to.index()] = found;
                    target
                }
                Some(Instr::SwitchName { op, fail, cases }) => {
                    switch(registers.op(op).map(|op| links.name_key(ir, op)), cases, fail)
                }
                Some(Instr::SwitchResultType { op, position, fail, cases }) => {
                    switch(result_type(op, position).map(|ty| links.type_key(ty)), cases, fail)
                }
                Some(Instr::SwitchAttr { op, name, fail, cases }) => {
                    let found = attr(op, name).and_then(|(op, name)| ir.attr(op, name));
                    switch(found.map(|attr| links.attr_key(attr)), cases, fail)
                }
                Some(Instr::CheckShape { op, shape, fail }) => {
                    unless(registers.op(op).is_some_and(|op| links.shapes[shape.index()].fits(ir, op)), fail)
                }
                Some(Instr::CheckProducer { op, position, shape, fail, to }) => {
                    let found = producer(op, position);
                    let target = unless(found.is_some_and(|op| links.shapes[shape.index()].fits(ir, op)), fail);
                    self.registers.ops[to.index()] = found;
                    target
                }
                Some(Instr::CheckTypedProducer { op, position, shape, ty, fail, to }) => {
                    let value = operand(op, position).filter(|&value| ir.value_type(value) == links.types[ty.index()]);
                    let found = value.and_then(|value| ir.defining_op(value));
                    let target = unless(found.is_some_and(|op| links.shapes[shape.index()].fits(ir, op)), fail);
                    self.registers.ops[to.index()] = found;
                    target
                }
                Some(Instr::CheckName { op, name, fail }) => unless(
                    registers.op(op).is_some_and(|op| links.op_names[name.index()] == Some(ir.op_name(op))),
                    fail,
                ),
                Some(Instr::CheckResultType { op, position, ty, fail }) => {
                    unless(result_type(op, position) == Some(links.types[ty.index()]), fail)
                }
                Some(Instr::CheckAttr { op, name, value, fail }) => {
                    let found = attr(op, name).and_then(|(op, name)| ir.attr(op, name));
                    unless(found == Some(links.attrs[value.index()]), fail)
                }
                Some(Instr::CheckHasAttr { op, name, fail, to }) => {
                    let found = attr(op, name).and_then(|(op, name)| ir.attr(op, name));
                    self.registers.attrs[to.index()] = found;
                    unless(found.is_some(), fail)
                }
                Some(Instr::CheckSameOperand { op, position, other, other_position, fail }) => {
                    unless(operand(op, position) == operand(other, other_position), fail)
                }
                Some(Instr::CheckRank { rank, fail }) => {
                    unless(self.best.as_ref().is_none_or(|best| rank.0 < best.row.rank), fail)
                }
                Some(Instr::CheckEqual { left, right, fail }) => unless(self.equal(ir, left, right), fail),
                Some(Instr::CheckNative { fail, call }) => {
                    unless(self.constrain::<PROFILE>(host, natives, call)? == Some(true), fail)
                }
                Some(Instr::CheckNativeFails { fail, call }) => {
                    unless(self.constrain::<PROFILE>(host, natives, call)? == Some(false), fail)
                }
                Some(Instr::Jump { to }) => to.index(),
                Some(Instr::Record { pattern, inputs, taken, refused }) => {
                    if self.record(ir, pattern, inputs, pc + 1, taken.index() == code.len()) { taken } else { refused }
                        .index()
                }
                Some(Instr::Finish {}) | None => return Ok(pc),
                Some(instr) if instr.edits() => return Ok(pc),
                Some(_) => self.step(ir, pc)?,
            };
        }
        Ok(pc)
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
        let row = self.tables.call(call);
        let native = self.links.natives[call.index()];
        self.is_used = true;
        self.looked_far |= !natives.is_pure(native);
        self.registers.frame.slots.clear();
        for word in self.tables.list(row.arguments) {
            let argument = match Item::register_of(Kind::Attr, word) {
                Some(attr) => self.registers.get(Kind::Attr, attr.index()),
                None => self.registers.read_any(&self.links, host, Item::unpack(u32::from_le_bytes(*word))),
            };
            match argument {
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

    /// Keeps a match if it is the best so far. `is_last` says that the search then ends.
    #[inline(always)]
    fn record(&mut self, host: &H, pattern: PatternIndex, inputs: ListId, entry: usize, is_last: bool) -> bool {
        let row = self.tables.pattern(pattern);
        if self.best.as_ref().is_some_and(|best| best.row.rank <= row.rank)
            || self.disabled.get(pattern.index()) == Some(&true)
            || (self.tried.count > 0 && self.has_tried(row.rank))
        {
            return false;
        }
        self.best = Some(Candidate { pattern, row, entry, unread: Some(inputs), input_ops: 0 });
        if self.wants_variables {
            self.keep_variables(host, inputs);
        } else if !is_last {
            self.read_inputs(host);
        }
        true
    }

    #[cold]
    fn has_tried(&mut self, rank: u32) -> bool {
        self.met += u64::from(rank == self.tried.rank);
        rank < self.tried.rank || (rank == self.tried.rank && self.met <= self.tried.count)
    }

    /// Copies the inputs of the best match to the rewrite's registers, unless that is done.
    #[inline(never)]
    pub(super) fn read_inputs(&mut self, host: &H) {
        let Some(best) = &mut self.best else { return };
        let Some(list) = best.unread.take() else { return };
        self.inputs.frame.pools.truncate([0; 3]);
        let (mut ops, mut attrs, mut others) = (0, 0, [0; Kind::COUNT]);
        for word in self.tables.list(list) {
            if let Some(op) = Item::register_of(Kind::Op, word) {
                self.inputs.ops[ops] = self.registers.ops[op.index()];
                ops += 1;
                continue;
            }
            if let Some(attr) = Item::register_of(Kind::Attr, word) {
                self.inputs.attrs[attrs] = self.registers.attrs[attr.index()];
                attrs += 1;
                continue;
            }
            let item = Item::unpack(u32::from_le_bytes(*word));
            let next = if item.kind() == Kind::Attr { &mut attrs } else { &mut others[item.kind() as usize] };
            self.is_used |= item.kind().is_range();
            self.inputs.import(*next, item, &mut self.registers, &self.links, host);
            *next += 1;
        }
        best.input_ops = ops;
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
