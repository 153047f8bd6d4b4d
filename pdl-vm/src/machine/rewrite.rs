//! Runs the rewrite of the best match.

use std::time::Instant;

use hashbrown::HashSet;

use super::link::Template;
use super::steps::StepId;
use super::{Machine, Slot};
use crate::bytecode::*;
use crate::{Host, Kind, Natives, RewriteError, Rewriter};

/// The parts of the op being made, in buffers that last.
pub(super) struct Parts<H: Host> {
    ops: Vec<H::Op>,
    values: Vec<H::Value>,
    pub(super) attrs: Vec<H::Attr>,
    types: Vec<H::Type>,
}

impl<H: Host> Default for Parts<H> {
    fn default() -> Self {
        Self { ops: Vec::new(), values: Vec::new(), attrs: Vec::new(), types: Vec::new() }
    }
}

impl<H: Host> Machine<'_, H> {
    /// Rewrites the best match at `root`. `false` if a native failed while the rewrite could still be undone.
    #[inline(always)]
    pub(crate) fn rewrite(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        natives: &mut Natives<'_, H>,
        (root, location): (H::Op, &H::Location),
    ) -> Result<bool, RewriteError> {
        self.read_inputs(rewriter);
        let Some(best) = &self.best else { return Ok(false) };
        let (row, entry) = (self.tables.pattern(best.pattern), best.entry.get() as usize);
        let location = match row.matched_ops {
            _ if !row.creates => location.clone(),
            1 if self.inputs.ops[self.input_ops - 1] == Some(root) => location.clone(),
            _ => {
                let mut ops = std::mem::take(&mut self.parts.ops);
                ops.clear();
                self.matched_ops(best).for_each(|op| ops.push(op));
                let fused = if ops.is_empty() { location.clone() } else { rewriter.host_mut().fuse_locations(&ops) };
                self.parts.ops = ops;
                fused
            }
        };
        rewriter.begin(root, location);
        self.run_rewrite(rewriter, natives, entry)
    }

    #[inline(always)]
    fn run_rewrite(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        natives: &mut Natives<'_, H>,
        mut pc: usize,
    ) -> Result<bool, RewriteError> {
        let code = self.tables.code;
        let is_last = |pc: usize| matches!(Instr::decode(&code[pc + 1]), Some(Instr::Finish {}));
        loop {
            match Instr::decode(&code[pc]) {
                Some(Instr::Create { template, parts, to }) => {
                    self.inputs.ops[to.index()] = Some(self.create(rewriter, pc, template, parts)?);
                }
                Some(Instr::ReplaceWithNew { op, template, parts }) => {
                    if let Some(profile) = &mut self.profile {
                        profile.instructions[pc] += 1;
                    }
                    return self.replace_with_new(rewriter, pc, op, template, parts).map(|()| true);
                }
                Some(Instr::Replace { op, values }) => {
                    let op = self.needed_op(rewriter, pc, op, "`replace`")?;
                    if let Some(item) = self.gather(rewriter.host_mut(), values, None)?
                        && rewriter.result_count(op) > 0
                    {
                        return Err(self.missing(rewriter, pc, item, &format!("replacing `{}`", rewriter.spell(op))));
                    }
                    rewriter.ledger.lists_erased = !is_last(pc);
                    rewriter.replace(op, &self.parts.values)?;
                }
                Some(Instr::Erase { op }) => {
                    rewriter.ledger.lists_erased = !is_last(pc);
                    rewriter.erase(self.needed_op(rewriter, pc, op, "`erase`")?)?;
                }
                Some(Instr::CallNative { call }) => {
                    if !self.call_native(rewriter, natives, pc, call)? {
                        return Ok(false);
                    }
                }
                Some(Instr::Finish {}) | None => return Ok(true),
                Some(_) => {
                    pc = self.run_as_search(rewriter.host_mut(), natives, pc)?;
                    continue;
                }
            }
            if let Some(profile) = &mut self.profile {
                profile.instructions[pc] += 1;
            }
            if rewriter.ledger.lists_erased {
                self.sweep(rewriter);
            }
            pc += 1;
        }
    }

    #[inline(always)]
    fn needed_op(&mut self, host: &H, pc: usize, op: OpIn, purpose: &str) -> Result<H::Op, RewriteError> {
        self.inputs.op(op).ok_or_else(|| self.missing(host, pc, Item::Register(Kind::Op, Register(op.0)), purpose))
    }

    /// Runs the instructions from `pc` that do not edit.
    #[inline(never)]
    fn run_as_search(&mut self, host: &mut H, natives: &mut Natives<'_, H>, pc: usize) -> Result<usize, RewriteError> {
        self.registers.exchange(&mut self.inputs);
        let stop = self.run(host, natives, pc);
        self.registers.exchange(&mut self.inputs);
        // The loop counted the instruction that it stopped at, which is yet to run.
        if let (Ok(stop), Some(profile)) = (&stop, &mut self.profile) {
            profile.instructions[*stop] -= u64::from(self.steps.at(Target(*stop as u32)) != StepId::END);
        }
        stop
    }

    #[inline(never)]
    fn sweep(&mut self, rewriter: &mut Rewriter<'_, H>) {
        const FEW: usize = 16;
        let ledger = &mut *rewriter.ledger;
        let (ops, values) = (&ledger.erased_ops, &ledger.erased_values);
        if ops.len() + values.len() > FEW {
            let (ops, values): (HashSet<_>, HashSet<_>) = (ops.iter().collect(), values.iter().collect());
            self.inputs.sweep(|op| ops.contains(op), |value| values.contains(value));
        } else if !ops.is_empty() {
            self.inputs.sweep(|op| ops.contains(op), |value| values.contains(value));
        }
        ledger.erased_ops.clear();
        ledger.erased_values.clear();
        ledger.lists_erased = false;
    }

    #[inline(always)]
    fn read_part(&mut self, host: &mut H, item: Item) -> Result<Slot<H>, RewriteError> {
        Ok(match item {
            Item::LateType(ty) => Slot::Type(self.links.late_type(&self.tables, host, ty)?),
            Item::LateAttr(attr) => Slot::Attr(self.links.late_attr(&self.tables, host, attr)?),
            _ => self.inputs.read(&self.links, host, item),
        })
    }

    /// Sorts a list's items into `self.parts`. Gives an item that is null, unless it is a type and the
    /// template in the slot `creating` infers those.
    #[inline(never)]
    fn gather(&mut self, host: &mut H, list: ListId, creating: Option<usize>) -> Result<Option<Item>, RewriteError> {
        self.parts.values.clear();
        self.parts.attrs.clear();
        self.parts.types.clear();
        for item in self.tables.items(list) {
            let (inputs, parts) = (&self.inputs, &mut self.parts);
            let taken = match item {
                Item::Operand(op, at) => {
                    inputs.op(op).and_then(|op| host.operand(op, at.into())).map(|v| parts.values.push(v))
                }
                Item::Result(op, at) => {
                    inputs.op(op).and_then(|op| host.result(op, at.into())).map(|v| parts.values.push(v))
                }
                Item::Register(Kind::Attr, attr) => inputs.attrs[attr.index()].map(|attr| parts.attrs.push(attr)),
                Item::LateType(ty) => self.links.late_types[ty.index()].map(|ty| parts.types.push(ty)),
                Item::LateAttr(attr) => self.links.late_attrs[attr.index()].map(|attr| parts.attrs.push(attr)),
                Item::ResultType(op, at) => inputs
                    .op(op)
                    .and_then(|op| host.result(op, at.into()))
                    .map(|v| parts.types.push(host.value_type(v))),
                _ => None,
            };
            if taken.is_none()
                && !self.gather_other(host, item)?
                && !(item.kind().element() == Kind::Type
                    && creating.is_some_and(|slot| self.links.templates[slot].infers))
            {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    /// Adds any item to `self.parts`, and says whether it exists.
    #[inline(never)]
    fn gather_other(&mut self, host: &mut H, item: Item) -> Result<bool, RewriteError> {
        let part = self.read_part(host, item)?;
        if let Some(span) = part.span() {
            self.is_used = true;
            self.spend(span.len())?;
        }
        let pools = &self.inputs.frame.pools;
        match part {
            Slot::Value(value) => self.parts.values.push(value),
            Slot::Attr(attr) => self.parts.attrs.push(attr),
            Slot::Type(ty) => self.parts.types.push(ty),
            Slot::Values(span) => self.parts.values.extend_from_slice(pools.values.get(span)),
            Slot::Types(span) => self.parts.types.extend_from_slice(pools.types.get(span)),
            Slot::Null | Slot::Op(_) | Slot::Ops(_) => return Ok(false),
        }
        Ok(true)
    }

    /// Gathers the parts of a new op, and returns the slot of its template.
    #[inline(always)]
    fn prepare(&mut self, host: &mut H, pc: usize, id: TemplateId, parts: ListId) -> Result<usize, RewriteError> {
        let slot = self.links.template_slot(&self.tables, host, id)?;
        match self.gather(host, parts, Some(slot))? {
            Some(item) => Err(self.missing(host, pc, item, &self.creating(id))),
            None => Ok(slot),
        }
    }

    #[cold]
    pub(super) fn creating(&self, id: TemplateId) -> String {
        format!("creating `{}`", self.tables.string(self.tables.template(id).name))
    }

    #[inline(always)]
    fn create(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        pc: usize,
        id: TemplateId,
        parts: ListId,
    ) -> Result<H::Op, RewriteError> {
        let slot = self.prepare(rewriter.host_mut(), pc, id, parts)?;
        self.create_prepared(rewriter, id, slot)
    }

    #[inline(never)]
    fn create_prepared(
        &self,
        rewriter: &mut Rewriter<'_, H>,
        id: TemplateId,
        slot: usize,
    ) -> Result<H::Op, RewriteError> {
        let Template { template, infers } = &self.links.templates[slot];
        let Parts { values, attrs, types, .. } = &self.parts;
        let created = rewriter.create_from(template, values, attrs, (!infers).then_some(types));
        created.map_err(|error| error.within(&self.creating(id)))
    }

    #[inline(always)]
    fn replace_with_new(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        pc: usize,
        op: OpIn,
        id: TemplateId,
        parts: ListId,
    ) -> Result<(), RewriteError> {
        let slot = self.prepare(rewriter.host_mut(), pc, id, parts)?;
        let op = self.needed_op(rewriter, pc, op, "`replace`")?;
        let Template { template, infers } = &self.links.templates[slot];
        let Parts { values, attrs, types, .. } = &self.parts;
        if let (false, &[ty]) = (infers, &types[..])
            && rewriter.can_substitute(op)
        {
            let substituted = rewriter.substitute(op, template, values, attrs, ty);
            return substituted.map_err(|error| error.within(&self.creating(id)));
        }
        let new = self.create_prepared(rewriter, id, slot)?;
        self.parts.values.clear();
        self.parts.values.extend((0..rewriter.result_count(new)).filter_map(|at| rewriter.result(new, at)));
        rewriter.replace(op, &self.parts.values)
    }

    #[inline(never)]
    fn call_native(
        &mut self,
        rewriter: &mut Rewriter<'_, H>,
        natives: &mut Natives<'_, H>,
        pc: usize,
        call: CallId,
    ) -> Result<bool, RewriteError> {
        let row = self.tables.call(call);
        self.inputs.frame.slots.clear();
        for item in self.tables.items(row.arguments) {
            match self.read_part(rewriter.host_mut(), item)? {
                Slot::Null => {
                    return Err(self.missing(
                        rewriter,
                        pc,
                        item,
                        &format!("calling `{}`", self.tables.string(row.name)),
                    ));
                }
                argument => self.inputs.frame.slots.push(argument),
            }
        }
        (rewriter.ledger.lists_erased, self.is_used) = (true, true);
        let start = self.profile.is_some().then(Instant::now);
        let verdict = natives.call_in_rewrite(self.links.calls[call.index()].native, rewriter, &mut self.inputs.frame);
        self.note_call(call, start);
        // Before the results are stored: the host may have given an erased op's handle to a new one.
        self.sweep(rewriter);
        match verdict.map_err(|error| self.blame_native(call, &error))? {
            true => self.inputs.take_results(self.tables.items(row.results)),
            false if rewriter.ledger.committed => {
                let message = format!("`{}` failed after the IR was changed", self.tables.string(row.name));
                return Err(
                    RewriteError::new(message).with_help("call a native that can fail before any replace or erase")
                );
            }
            false => return Ok(false),
        }
        Ok(true)
    }
}
