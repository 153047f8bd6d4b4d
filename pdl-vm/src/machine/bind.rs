//! The instructions that few patterns need, kept out of the interpreter's loop: ranges, groups, users and loops.

use std::ops::Range;

use super::registers::Loop;
use super::{Machine, Slot};
use crate::bytecode::*;
use crate::{Host, Kind, RewriteError};

enum Side {
    Operands,
    Results,
}

/// Which positions a group stands for, among `count` operands or results.
fn group_positions(
    count: usize,
    segments: Option<impl Iterator<Item = Range<usize>>>,
    group: Number,
    unsegmented: impl FnOnce(usize) -> Option<Range<usize>>,
) -> Option<Range<usize>> {
    let positions = match segments {
        Some(mut segments) => segments.nth(group.index()),
        None => unsegmented(count),
    };
    positions.filter(|positions| positions.start <= positions.end && positions.end <= count)
}

impl<H: Host> Machine<'_, H> {
    #[inline(never)]
    fn source(&mut self, host: &H, source: Source) -> Slot<H> {
        self.registers.read(&self.links, host, source.item())
    }

    /// Runs the instruction at `pc`, and returns the position of the next.
    #[inline(never)]
    pub(super) fn step(&mut self, host: &H, pc: usize) -> Result<usize, RewriteError> {
        let unless = |holds: bool, fail: Target| Ok(if holds { pc + 1 } else { fail.index() });
        let between = |count: Option<usize>, least: Number, most: Number| {
            count.is_some_and(|count| (least.index()..=most.index()).contains(&count))
        };
        self.is_used = true;
        let instr = Instr::decode(&self.tables.code[pc]).unwrap_or(Instr::Finish {});
        match instr {
            Instr::CheckPresent { item, fail } => return unless(!self.source(host, item).is_null(), fail),
            Instr::CheckOperandCount { op, least, most, fail } => {
                return unless(between(self.registers.op(op).map(|op| host.operand_count(op)), least, most), fail);
            }
            Instr::CheckResultCount { op, least, most, fail } => {
                return unless(between(self.registers.op(op).map(|op| host.result_count(op)), least, most), fail);
            }
            Instr::SwitchConstant { item, fail, cases } => {
                let key = match self.source(host, item) {
                    Slot::Type(ty) => self.links.type_key(ty),
                    Slot::Attr(attr) => self.links.attr_key(attr),
                    _ => return Ok(fail.index()),
                };
                return Ok(self.tables.cases(cases).follow(key.0).unwrap_or(fail).index());
            }
            Instr::ForEach { depth, range, .. } => {
                let range = self.source(host, range);
                self.registers.loops[depth.index()] =
                    Loop { range, next: 0, marks: self.registers.frame.pools.marks() };
                return self.advance(pc);
            }
            Instr::Repeat { head } => return self.advance(head.index()),
            Instr::BindDefiningOp { of, to } => {
                let value = match self.source(host, of) {
                    range @ Slot::Values(_) => self.registers.frame.pools.element(range, 0),
                    single => single,
                };
                self.registers.ops[to.index()] =
                    if let Slot::Value(value) = value { host.defining_op(value) } else { None };
            }
            Instr::BindAttr { op, name, to } => {
                let found = self.registers.op(op).zip(self.links.attr_names[name.index()]);
                self.registers.attrs[to.index()] = found.and_then(|(op, name)| host.attr(op, name));
            }
            _ => {
                if let Some((to, bound)) = self.bind(host, instr)? {
                    let bound = bound.unwrap_or(Slot::Null);
                    self.spend(bound.span().map_or(0, |span| span.len()))?;
                    self.registers.set(to, bound);
                }
            }
        }
        Ok(pc + 1)
    }

    /// Where a bind instruction writes, and what.
    #[expect(clippy::type_complexity, reason = "it is spelled out once")]
    fn bind(&mut self, host: &H, instr: Instr) -> Result<Option<(Dest, Option<Slot<H>>)>, RewriteError> {
        let rest =
            |group: Number, after: Number| move |count: usize| Some(group.index()..count.checked_sub(after.index())?);
        let one =
            |after: Number| move |count: usize| count.checked_sub(after.index() + 1).map(|start| start..start + 1);
        Ok(Some(match instr {
            Instr::Bind { from, to } => (to, Some(self.source(host, from))),
            Instr::BindJoin { items, to } => (to, self.join(host, items, to.kind())?),
            Instr::BindOperand { op, position, to } => {
                (to, self.registers.op(op).and_then(|op| host.operand(op, position.index())).map(Slot::Value))
            }
            Instr::BindResult { op, position, to } => {
                (to, self.registers.op(op).and_then(|op| host.result(op, position.index())).map(Slot::Value))
            }
            Instr::BindOperands { op, to } => {
                (to, self.registers.op(op).map(|op| self.values(0..host.operand_count(op), |at| host.operand(op, at))))
            }
            Instr::BindOperandGroup { op, group, after, to } => {
                (to, self.group(host, op, Side::Operands, group, rest(group, after)))
            }
            Instr::BindResultGroup { op, group, after, to } => {
                (to, self.group(host, op, Side::Results, group, rest(group, after)))
            }
            Instr::BindOperandTail { op, group, after, to } => {
                (to, self.group(host, op, Side::Operands, group, one(after)))
            }
            Instr::BindResultTail { op, group, after, to } => {
                (to, self.group(host, op, Side::Results, group, one(after)))
            }
            Instr::BindElement { range, position, to } => {
                let range = self.source(host, range);
                (to, Some(self.registers.frame.pools.element(range, position.index())))
            }
            Instr::BindOnly { range, to } => {
                let range = self.source(host, range);
                (to, range.span().filter(|span| span.len() == 1).map(|_| self.registers.frame.pools.element(range, 0)))
            }
            Instr::BindType { of, to } => {
                let of = self.source(host, of);
                let pools = &mut self.registers.frame.pools;
                let ty = match of {
                    Slot::Value(value) => Some(Slot::Type(host.value_type(value))),
                    Slot::Attr(attr) => host.attr_type(attr).map(Slot::Type),
                    Slot::Values(span) => {
                        Some(Slot::Types(pools.types.add(pools.values.get(span).iter().map(|&v| host.value_type(v)))))
                    }
                    _ => None,
                };
                (to, ty)
            }
            Instr::BindUsers { of, to } => {
                self.looked_far = true;
                let (of, most) = (self.source(host, of), (self.fuel as usize).saturating_add(1));
                let pools = &mut self.registers.frame.pools;
                let users = match of {
                    Slot::Value(value) => pools.ops.add(host.users(value)),
                    Slot::Values(span) => {
                        pools.ops.add(pools.values.get(span).iter().flat_map(|&value| host.users(value)).take(most))
                    }
                    _ => pools.ops.add([]),
                };
                (to, Some(Slot::Ops(users)))
            }
            _ => return Ok(None),
        }))
    }

    fn values(&mut self, positions: Range<usize>, value: impl FnMut(usize) -> Option<H::Value>) -> Slot<H> {
        Slot::Values(self.registers.frame.pools.values.add(positions.filter_map(value)))
    }

    fn group(
        &mut self,
        host: &H,
        op: OpIn,
        side: Side,
        group: Number,
        unsegmented: impl FnOnce(usize) -> Option<Range<usize>>,
    ) -> Option<Slot<H>> {
        let op = self.registers.op(op)?;
        Some(match side {
            Side::Operands => {
                let positions = group_positions(host.operand_count(op), host.operand_segments(op), group, unsegmented)?;
                self.values(positions, |position| host.operand(op, position))
            }
            Side::Results => {
                let positions = group_positions(host.result_count(op), host.result_segments(op), group, unsegmented)?;
                self.values(positions, |position| host.result(op, position))
            }
        })
    }

    /// The items as one range, or `None` if one is null.
    fn join(&mut self, host: &H, items: ListId, kind: Kind) -> Result<Option<Slot<H>>, RewriteError> {
        // Reading an item can add to a pool, so all are read before the range begins.
        self.registers.frame.slots.clear();
        for item in self.tables.items(items) {
            let part = self.registers.read(&self.links, host, item);
            self.spend(part.span().map_or(0, |span| span.len()))?;
            self.registers.frame.slots.push(part);
        }
        let frame = &mut self.registers.frame;
        let [ops, values, types] = frame.pools.marks();
        for &part in &frame.slots {
            match part {
                Slot::Op(op) => frame.pools.ops.0.push(op),
                Slot::Value(value) => frame.pools.values.0.push(value),
                Slot::Type(ty) => frame.pools.types.0.push(ty),
                Slot::Ops(span) => frame.pools.ops.copy_to_end(span),
                Slot::Values(span) => frame.pools.values.copy_to_end(span),
                Slot::Types(span) => frame.pools.types.copy_to_end(span),
                Slot::Null | Slot::Attr(_) => return Ok(None),
            }
        }
        Ok(Some(match kind {
            Kind::Ops => Slot::Ops(frame.pools.ops.since(ops)),
            Kind::Values => Slot::Values(frame.pools.values.since(values)),
            _ => Slot::Types(frame.pools.types.since(types)),
        }))
    }

    /// Takes the next element of the loop that starts at `head`, and returns where to go on.
    fn advance(&mut self, head: usize) -> Result<usize, RewriteError> {
        let Some(Instr::ForEach { depth, done, to, .. }) = Instr::decode(&self.tables.code[head]) else {
            return Err(RewriteError::new("a loop has no head"));
        };
        self.spend(1)?;
        let running = &mut self.registers.loops[depth.index()];
        let pools = &mut self.registers.frame.pools;
        pools.truncate(running.marks);
        let element = pools.element(running.range, running.next);
        running.next += 1;
        if element.is_null() {
            return Ok(done.index());
        }
        self.registers.set(to, element);
        Ok(head + 1)
    }

    /// Counts loop steps and range elements against the search limit, which bounds time and memory at one op.
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), RewriteError> {
        self.fuel = self.fuel.checked_sub(steps as u64).ok_or_else(|| {
            RewriteError::new(format!("loops and ranges passed the limit of {} steps at one op", self.search_limit))
                .with_help("searches through users multiply; give the pattern fewer roots, or a rarer shared value")
        })?;
        Ok(())
    }
}
