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
        (self.tried, self.fuel) = (Tried::default(), self.search_limit);
        self.search_untried(host, natives, op)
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
        self.search_untried(host, natives, op)
    }

    #[inline(always)]
    fn search_untried(&mut self, host: &mut H, natives: &mut Natives<'_, H>, op: H::Op) -> Result<(), RewriteError> {
        (self.best, self.met) = (None, 0);
        self.registers.frame.pools.truncate([0; 3]);
        self.registers.ops[0] = Some(op);
        self.run(host, natives, 0).map(drop)
    }

    /// Runs from `pc` to a `finish` or an instruction that edits, and returns that one's position.
    #[inline(always)]
    pub(super) fn run(&mut self, host: &mut H, natives: &mut Natives<'_, H>, pc: usize) -> Result<usize, RewriteError> {
        match self.profile {
            None => self.interpret::<false>(host, natives, pc),
            Some(_) => self.interpret::<true>(host, natives, pc),
        }
    }

    #[inline(never)]
    fn interpret<const PROFILE: bool>(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        mut pc: usize,
    ) -> Result<usize, RewriteError> {
        let code = self.tables.code;
        loop {
            let raw = &code[pc];
            if PROFILE && let Some(profile) = &mut self.profile {
                profile.instructions[pc] += 1;
            }
            let (links, registers, ir) = (&self.links, &self.registers, &*host);
            let unless = |holds: bool, fail: Target| if holds { pc + 1 } else { fail.index() };
            let tables = &self.tables;
            let switch = |key: Option<Key>, cases: CasesId, fail: Target| {
                key.and_then(|key| tables.cases(cases).target(key.0)).unwrap_or(fail).index()
            };
            let operand = |op: OpIn, position: Number| ir.operand(registers.op(op)?, position.index());
            let producer = |op: OpIn, position: Number| ir.defining_op(operand(op, position)?);
            let result_type =
                |op: OpIn, position: Number| Some(ir.value_type(ir.result(registers.op(op)?, position.index())?));
            let attr = |op: OpIn, name: AttrNameId| ir.attr(registers.op(op)?, links.attr_names[name.index()]?);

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
                    switch(attr(op, name).map(|attr| links.attr_key(attr)), cases, fail)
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
                Some(Instr::CheckName { op, name, fail }) => unless(
                    registers.op(op).is_some_and(|op| links.op_names[name.index()] == Some(ir.op_name(op))),
                    fail,
                ),
                Some(Instr::CheckResultType { op, position, ty, fail }) => {
                    unless(result_type(op, position) == Some(links.types[ty.index()]), fail)
                }
                Some(Instr::CheckAttr { op, name, value, fail }) => {
                    unless(attr(op, name) == Some(links.attrs[value.index()]), fail)
                }
                Some(Instr::CheckHasAttr { op, name, fail, to }) => {
                    let found = attr(op, name);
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
                    if self.record(ir, pattern, inputs, pc + 1) { taken } else { refused }.index()
                }
                Some(Instr::Finish {}) | None => return Ok(pc),
                Some(Instr::Create { .. } | Instr::Replace { .. } | Instr::Erase { .. } | Instr::CallNative { .. }) => {
                    return Ok(pc);
                }
                Some(_) => self.step(ir, pc)?,
            };
        }
    }

    #[inline(never)]
    fn equal(&mut self, host: &H, left: Source, right: Source) -> bool {
        let (left, right) = (self.read(host, left.item()), self.read(host, right.item()));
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
        self.registers.frame.slots.clear();
        for item in self.tables.items(row.arguments) {
            match self.read(host, item) {
                Slot::Null => {
                    self.registers.frame.slots.clear();
                    self.take_results(row.results);
                    return Ok(None);
                }
                argument => self.registers.frame.slots.push(argument),
            }
        }
        let start = PROFILE.then(Instant::now);
        let verdict = natives.call_constraint(self.links.natives[call.index()], host, &mut self.registers.frame);
        self.note_call(call, start);
        let holds = verdict.map_err(|error| self.blame_native(call, &error))?;
        self.take_results(row.results);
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

    /// Moves a native's results to their registers. One that failed has left none, and they become null.
    #[inline(always)]
    pub(super) fn take_results(&mut self, results: ListId) {
        for (position, item) in self.tables.items(results).enumerate() {
            let result = self.registers.frame.slots.get(position).copied().unwrap_or(Slot::Null);
            self.registers.set(item.into(), result);
        }
    }

    /// Keeps a match if it is the best so far, with its inputs in the rewrite's registers.
    #[inline(never)]
    fn record(&mut self, host: &H, pattern: PatternIndex, inputs: ListId, entry: usize) -> bool {
        let row = self.tables.pattern(pattern);
        if self.best.as_ref().is_some_and(|best| best.row.rank <= row.rank)
            || row.rank < self.tried.rank
            || self.disabled.get(pattern.index()) == Some(&true)
        {
            return false;
        }
        if row.rank == self.tried.rank {
            self.met += 1;
            if self.met <= self.tried.count {
                return false;
            }
        }
        self.spare.frame.pools.truncate([0; 3]);
        let mut filled = [0; Kind::COUNT];
        let mut next = |kind: Kind| {
            filled[kind as usize] += 1;
            filled[kind as usize] - 1
        };
        for item in self.tables.items(inputs) {
            match item {
                Item::Register(Kind::Op, op) => self.spare.ops[next(Kind::Op)] = self.registers.ops[op.index()],
                Item::Operand(op, position) => {
                    let operand = self.registers.op(op).and_then(|op| host.operand(op, position.into()));
                    self.spare.values[next(Kind::Value)] = operand;
                }
                _ => {
                    let input = self.read(host, item);
                    let input = self.spare.frame.pools.import(input, &self.registers.frame.pools);
                    self.spare.put(item.kind(), next(item.kind()), input);
                }
            }
        }
        self.best = Some(Candidate { pattern, row, entry, input_ops: filled[Kind::Op as usize] });
        if self.variables.is_some() {
            self.keep_variables(host, inputs);
        }
        true
    }

    #[cold]
    fn keep_variables(&mut self, host: &H, inputs: ListId) {
        let items = self.tables.items(self.tables.variables_after(inputs));
        let variables = items.map(|item| {
            let slot = self.read(host, item);
            self.registers.frame.pools.entity(slot)
        });
        self.variables = Some(variables.collect());
    }
}
