//! The banks of registers, and how an instruction's items are read from them.

use super::Links;
use crate::bytecode::{BLOCK_BANK, Dest, Item, Kind, Needs, OpIn, Source, Word};
use crate::error::RewriteError;
use crate::host::{Host, results};
use crate::natives::{Frame, Marks, Slot};

/// A loop that is under way.
pub(super) struct Loop<H: Host> {
    pub(super) range: Slot<H>,
    pub(super) next: usize,
    /// The pools as they were before its body.
    pub(super) marks: Marks,
}

pub(super) struct Registers<H: Host> {
    pub(super) ops: Box<[Option<H::Op>]>,
    pub(super) attrs: Box<[Option<H::Attr>]>,
    pub(super) blocks: Box<[Option<H::Block>]>,
    /// The banks of the other kinds, which the commonest tests do not use.
    others: [Box<[Slot<H>]>; Kind::COUNT],
    pub(super) loops: Box<[Loop<H>]>,
    pub(super) frame: Frame<H>,
    /// How many range elements and loop steps were used at this op, and how many may be.
    steps: u64,
    limit: u64,
}

impl<H: Host> Registers<H> {
    pub(super) fn new(needs: &Needs) -> Self {
        let [ops, attrs] = [Kind::Op, Kind::Attr].map(|kind| needs.registers[kind as usize] as usize);
        let is_other = |kind: usize| ![Kind::Op as usize, Kind::Attr as usize].contains(&kind);
        let other = |kind| vec![Slot::Null; if is_other(kind) { needs.registers[kind] as usize } else { 0 }].into();
        let loops = (0..needs.loops).map(|_| Loop { range: Slot::Null, next: 0, marks: [0; 3] }).collect();
        let (ops, attrs, frame) = (vec![None; ops].into(), vec![None; attrs].into(), Frame::default());
        let blocks = vec![None; needs.registers[BLOCK_BANK] as usize].into();
        Self { ops, attrs, blocks, others: std::array::from_fn(other), loops, frame, steps: 0, limit: 0 }
    }

    /// Begins at another op.
    #[inline]
    pub(super) fn reset(&mut self, limit: u64) {
        self.frame.pools.truncate([0; 3]);
        (self.steps, self.limit) = (0, limit);
    }

    /// Counts loop steps and range elements against the search limit, which bounds time and memory at one op.
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), RewriteError> {
        self.steps += steps as u64;
        if self.steps <= self.limit {
            return Ok(());
        }
        Err(RewriteError::new(format!("loops and ranges passed the limit of {} steps at one op", self.limit))
            .with_help("searches through users multiply; give the pattern fewer roots, or a rarer shared value"))
    }

    /// One more than can be spent.
    pub(super) fn too_many_steps(&self) -> usize {
        self.limit.saturating_sub(self.steps) as usize + 1
    }

    #[inline]
    pub(super) fn op(&self, register: OpIn) -> Option<H::Op> {
        self.ops[register.index()]
    }

    /// What `item` stands for. A constant of the rewrites reads as null, since resolving it takes the host mutably.
    #[inline(always)]
    pub(super) fn read(&mut self, links: &Links<H>, host: &H, item: Item) -> Slot<H> {
        let result = |op: OpIn, position: u8| host.result(self.op(op)?, position.into());
        let found = match item {
            Item::Register(Kind::Op, register) => self.ops[register.index()].map(Slot::Op),
            Item::Register(Kind::Attr, register) => self.attrs[register.index()].map(Slot::Attr),
            Item::Register(kind, register) => Some(self.others[kind as usize][register.index()]),
            Item::Type(ty) => Some(Slot::Type(links.types[ty.index()])),
            Item::Attr(attr) => Some(Slot::Attr(links.attrs[attr.index()])),
            Item::Operand(op, at) => self.op(op).and_then(|op| host.operand(op, at.into())).map(Slot::Value),
            Item::Result(op, at) => result(op, at).map(Slot::Value),
            Item::ResultType(op, at) => result(op, at).map(|value| Slot::Type(host.value_type(value))),
            Item::Results(op) => self.op(op).map(|op| self.all_results(host, op, false)),
            Item::ResultTypes(op) => self.op(op).map(|op| self.all_results(host, op, true)),
            Item::LateType(_) | Item::LateAttr(_) => None,
        };
        found.unwrap_or(Slot::Null)
    }

    /// One copy of [`Self::read`], for the places that are not worth their own.
    #[inline(never)]
    pub(super) fn read_apart(&mut self, links: &Links<H>, host: &H, source: Source) -> Slot<H> {
        self.read(links, host, source.item())
    }

    #[inline(never)]
    fn all_results(&mut self, host: &H, op: H::Op, as_types: bool) -> Slot<H> {
        match as_types {
            true => Slot::Types(self.frame.pools.types.add(results(host, op).map(|result| host.value_type(result)))),
            false => Slot::Values(self.frame.pools.values.add(results(host, op))),
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, kind: Kind, register: usize, slot: Slot<H>) {
        match kind {
            Kind::Op => self.ops[register] = if let Slot::Op(op) = slot { Some(op) } else { None },
            Kind::Attr => self.attrs[register] = if let Slot::Attr(attr) = slot { Some(attr) } else { None },
            _ => self.others[kind as usize][register] = slot,
        }
    }

    /// Writes what a bind instruction found, and counts it if it is a range.
    #[inline(never)]
    pub(super) fn bind(&mut self, to: Dest, found: Option<Slot<H>>) -> Result<(), RewriteError> {
        let slot = found.unwrap_or(Slot::Null);
        self.put(to.kind(), to.register().index(), slot);
        self.spend(slot.span().map_or(0, |span| span.len()))
    }

    /// Moves a native's results to their registers. One that failed has left none, and they become null.
    #[inline(always)]
    pub(super) fn take_results(&mut self, registers: &[Word]) {
        for (position, to) in registers.iter().map(|word| Dest(u32::from_le_bytes(*word))).enumerate() {
            self.put(to.kind(), to.register().index(), self.frame.slots.get(position).copied().unwrap_or(Slot::Null));
        }
    }

    /// Puts the op `new` wherever `old` is held, and likewise the second of each pair of `values`.
    #[cold]
    pub(super) fn substitute(&mut self, [old, new]: [H::Op; 2], values: &[(H::Value, H::Value)]) {
        let pools = &mut self.frame.pools;
        self.ops.iter_mut().flatten().chain(&mut pools.ops.0).filter(|op| **op == old).for_each(|op| *op = new);
        let singles = self.others.iter_mut().flatten().filter_map(|slot| match slot {
            Slot::Value(value) => Some(value),
            _ => None,
        });
        for value in singles.chain(&mut pools.values.0) {
            *value = values.iter().find(|pair| pair.0 == *value).map_or(*value, |pair| pair.1);
        }
    }

    /// Nulls whatever holds an op or a value that was erased, so that the host never sees it again.
    pub(super) fn sweep(&mut self, is_erased_op: impl Fn(&H::Op) -> bool, is_erased_value: impl Fn(&H::Value) -> bool) {
        self.ops.iter_mut().for_each(|op| _ = op.take_if(|op| is_erased_op(op)));
        let looped = self.loops.iter_mut().map(|running| &mut running.range);
        for slot in self.others.iter_mut().flatten().chain(looped) {
            let is_lost = match *slot {
                Slot::Value(value) => is_erased_value(&value),
                Slot::Ops(span) => self.frame.pools.ops.get(span).iter().any(&is_erased_op),
                Slot::Values(span) => self.frame.pools.values.get(span).iter().any(&is_erased_value),
                _ => false,
            };
            if is_lost {
                *slot = Slot::Null;
            }
        }
    }
}
