//! What the instructions on ranges do: groups of operands and results, users, joins and loops.

use std::ops::Range;

use super::Links;
use super::registers::{Loop, Registers};
use crate::bytecode::{Dest, Item, Kind, Number, OpIn};
use crate::error::RewriteError;
use crate::host::Host;
use crate::natives::Slot;

#[derive(Clone, Copy)]
pub(super) enum Side {
    Operands,
    Results,
}

/// Which operands or results are meant. The first number is the segment, and the second how many come after.
#[derive(Clone, Copy)]
pub(super) enum Group {
    All,
    /// Without segments, those from the first number on.
    Rest(Number, Number),
    /// Without segments, just one.
    Tail(Number, Number),
}

impl Group {
    fn positions(self, count: usize, segments: Option<impl Iterator<Item = Range<usize>>>) -> Option<Range<usize>> {
        let positions = match (self, segments) {
            (Group::All, _) => 0..count,
            (Group::Rest(group, _) | Group::Tail(group, _), Some(mut segments)) => segments.nth(group.index())?,
            (Group::Rest(first, after), None) => first.index()..count.checked_sub(after.index())?,
            (Group::Tail(_, after), None) => count.checked_sub(after.index() + 1).map(|start| start..start + 1)?,
        };
        (positions.start <= positions.end && positions.end <= count).then_some(positions)
    }
}

impl<H: Host> Registers<H> {
    #[inline(never)]
    pub(super) fn group(&mut self, host: &H, op: OpIn, side: Side, group: Group) -> Option<Slot<H>> {
        let (op, values) = (self.op(op)?, &mut self.frame.pools.values);
        Some(Slot::Values(match side {
            Side::Operands => {
                let positions = group.positions(host.operand_count(op), host.operand_segments(op))?;
                values.add(positions.filter_map(|position| host.operand(op, position)))
            }
            Side::Results => {
                let positions = group.positions(host.result_count(op), host.result_segments(op))?;
                values.add(positions.filter_map(|position| host.result(op, position)))
            }
        }))
    }

    /// A value itself, or the first of a range.
    pub(super) fn first_value(&self, of: Slot<H>) -> Option<H::Value> {
        match of {
            Slot::Value(value) => Some(value),
            Slot::Values(span) => self.frame.pools.values.get(span).first().copied(),
            _ => None,
        }
    }

    /// Of a range of two, the element that is not `of`.
    #[inline(never)]
    pub(super) fn other(&self, range: Slot<H>, of: Slot<H>) -> Slot<H> {
        let pools = &self.frame.pools;
        pools.element(range, usize::from(pools.equal(pools.element(range, 0), of)))
    }

    /// The element of a range that has `after` more behind it.
    #[inline(never)]
    pub(super) fn last(&self, range: Slot<H>, after: Number) -> Option<Slot<H>> {
        let position = range.span()?.len().checked_sub(after.index())?.checked_sub(1)?;
        Some(self.frame.pools.element(range, position))
    }

    #[inline(never)]
    pub(super) fn type_of(&mut self, host: &H, of: Slot<H>) -> Option<Slot<H>> {
        let pools = &mut self.frame.pools;
        match of {
            Slot::Value(value) => Some(Slot::Type(host.value_type(value))),
            Slot::Attr(attr) => host.attr_type(attr).map(Slot::Type),
            Slot::Values(span) => {
                Some(Slot::Types(pools.types.add(pools.values.get(span).iter().map(|&value| host.value_type(value)))))
            }
            _ => None,
        }
    }

    #[inline(never)]
    pub(super) fn users(&mut self, host: &H, of: Slot<H>) -> Option<Slot<H>> {
        let (most, pools) = (self.too_many_steps(), &mut self.frame.pools);
        Some(Slot::Ops(match of {
            Slot::Value(value) => pools.ops.add(host.users(value)),
            Slot::Values(span) => {
                pools.ops.add(pools.values.get(span).iter().flat_map(|&value| host.users(value)).take(most))
            }
            _ => pools.ops.add([]),
        }))
    }

    /// Binds the items as one range, which is null if one of them is.
    #[inline(never)]
    pub(super) fn join(
        &mut self,
        links: &Links<H>,
        host: &H,
        items: impl Iterator<Item = Item>,
        to: Dest,
    ) -> Result<(), RewriteError> {
        // Reading an item can add to a pool, so all are read before the range begins.
        self.frame.slots.clear();
        for item in items {
            let part = self.read(links, host, item);
            self.spend(part.span().map_or(0, |span| span.len()))?;
            self.frame.slots.push(part);
        }
        let pools = &mut self.frame.pools;
        let [ops, values, types] = pools.marks();
        for &part in &self.frame.slots {
            match part {
                Slot::Op(op) => pools.ops.0.push(op),
                Slot::Value(value) => pools.values.0.push(value),
                Slot::Type(ty) => pools.types.0.push(ty),
                Slot::Ops(span) => pools.ops.copy_to_end(span),
                Slot::Values(span) => pools.values.copy_to_end(span),
                Slot::Types(span) => pools.types.copy_to_end(span),
                Slot::Null | Slot::Attr(_) => return self.bind(to, None),
            }
        }
        let range = match to.kind() {
            Kind::Ops => Slot::Ops(pools.ops.since(ops)),
            Kind::Values => Slot::Values(pools.values.since(values)),
            _ => Slot::Types(pools.types.since(types)),
        };
        self.bind(to, Some(range))
    }

    /// Binds the next element of the loop at `depth`, and says whether there was one. A `range` begins the loop.
    #[inline(never)]
    pub(super) fn advance(&mut self, depth: Number, range: Option<Slot<H>>, to: Dest) -> Result<bool, RewriteError> {
        self.spend(1)?;
        let (running, pools) = (&mut self.loops[depth.index()], &mut self.frame.pools);
        if let Some(range) = range {
            *running = Loop { range, next: 0, marks: pools.marks() };
        }
        pools.truncate(running.marks);
        let element = pools.element(running.range, running.next);
        running.next += 1;
        if !element.is_null() {
            self.put(to.kind(), to.register().index(), element);
        }
        Ok(!element.is_null())
    }
}

/// The elements of a range from `first` on, less the last `after`.
#[inline(never)]
pub(super) fn slice<H: Host>(mut range: Slot<H>, first: Number, after: Number) -> Option<Slot<H>> {
    let (Slot::Ops(span) | Slot::Values(span) | Slot::Types(span)) = &mut range else { return None };
    (span.start, span.end) = (span.start.checked_add(first.0)?, span.end.checked_sub(after.0)?);
    (span.start <= span.end).then_some(range)
}
