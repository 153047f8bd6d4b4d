//! The banks of registers, and the pools that hold the elements of their ranges.

use std::ops::{Index, IndexMut};

use crate::bytecode::{Dest, Needs, OpIn, SHORT_REGISTERS};
use crate::natives::Frame;
use crate::{Entity, Kind, ReadIr};

/// A range's place in its pool.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    pub(super) fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

/// The content of a register of any bank.
pub enum Slot<H: ReadIr> {
    Null,
    Op(H::Op),
    Value(H::Value),
    Type(H::Type),
    Attr(H::Attr),
    Ops(Span),
    Values(Span),
    Types(Span),
}

impl<H: ReadIr> Clone for Slot<H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H: ReadIr> Copy for Slot<H> {}

impl<H: ReadIr> Slot<H> {
    #[inline(always)]
    pub(super) fn is_null(self) -> bool {
        matches!(self, Slot::Null)
    }

    pub(super) fn span(self) -> Option<Span> {
        match self {
            Slot::Ops(span) | Slot::Values(span) | Slot::Types(span) => Some(span),
            _ => None,
        }
    }
}

pub(crate) struct Pool<T>(pub(super) Vec<T>);

impl<T: Copy> Pool<T> {
    /// A loop gives back what its body added. Crafted code can keep a span of that, which then reads as empty.
    #[inline]
    pub(crate) fn get(&self, span: Span) -> &[T] {
        self.0.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn add(&mut self, elements: impl IntoIterator<Item = T>) -> Span {
        let start = self.0.len() as u32;
        self.0.extend(elements);
        self.since(start)
    }

    #[inline]
    pub(super) fn since(&self, start: u32) -> Span {
        Span { start, end: (self.0.len() as u32).max(start) }
    }

    pub(super) fn copy_to_end(&mut self, span: Span) {
        if span.end as usize <= self.0.len() {
            self.0.extend_from_within(span.start as usize..span.end as usize);
        }
    }
}

/// The elements of all ranges.
pub struct Pools<H: ReadIr> {
    pub(crate) ops: Pool<H::Op>,
    pub(crate) values: Pool<H::Value>,
    pub(crate) types: Pool<H::Type>,
}

impl<H: ReadIr> Default for Pools<H> {
    fn default() -> Self {
        Self { ops: Pool(Vec::new()), values: Pool(Vec::new()), types: Pool(Vec::new()) }
    }
}

/// The lengths of the three pools.
pub(super) type Marks = [u32; 3];

impl<H: ReadIr> Pools<H> {
    #[inline]
    pub(super) fn marks(&self) -> Marks {
        [self.ops.0.len(), self.values.0.len(), self.types.0.len()].map(|length| length as u32)
    }

    #[inline(always)]
    pub(super) fn truncate(&mut self, [ops, values, types]: Marks) {
        self.ops.0.truncate(ops as usize);
        self.values.0.truncate(values as usize);
        self.types.0.truncate(types as usize);
    }

    /// One element of a range.
    pub(super) fn element(&self, range: Slot<H>, position: usize) -> Slot<H> {
        match range {
            Slot::Ops(span) => self.ops.get(span).get(position).copied().map(Slot::Op),
            Slot::Values(span) => self.values.get(span).get(position).copied().map(Slot::Value),
            Slot::Types(span) => self.types.get(span).get(position).copied().map(Slot::Type),
            _ => None,
        }
        .unwrap_or(Slot::Null)
    }

    #[inline(always)]
    pub(super) fn equal(&self, left: Slot<H>, right: Slot<H>) -> bool {
        match (left, right) {
            (Slot::Null, Slot::Null) => true,
            (Slot::Op(left), Slot::Op(right)) => left == right,
            (Slot::Value(left), Slot::Value(right)) => left == right,
            (Slot::Type(left), Slot::Type(right)) => left == right,
            (Slot::Attr(left), Slot::Attr(right)) => left == right,
            (Slot::Ops(left), Slot::Ops(right)) => self.ops.get(left) == self.ops.get(right),
            (Slot::Values(left), Slot::Values(right)) => self.values.get(left) == self.values.get(right),
            (Slot::Types(left), Slot::Types(right)) => self.types.get(left) == self.types.get(right),
            _ => false,
        }
    }

    /// `slot`, with its elements copied here from `other`.
    pub(super) fn import(&mut self, slot: Slot<H>, other: &Self) -> Slot<H> {
        match slot {
            Slot::Ops(span) => Slot::Ops(self.ops.add(other.ops.get(span).iter().copied())),
            Slot::Values(span) => Slot::Values(self.values.add(other.values.get(span).iter().copied())),
            Slot::Types(span) => Slot::Types(self.types.add(other.types.get(span).iter().copied())),
            single => single,
        }
    }

    pub(crate) fn store(&mut self, entity: &Entity<H>) -> Slot<H> {
        match entity {
            Entity::Op(op) => Slot::Op(*op),
            Entity::Value(value) => Slot::Value(*value),
            Entity::Type(ty) => Slot::Type(*ty),
            Entity::Attr(attr) => Slot::Attr(*attr),
            Entity::Ops(ops) => Slot::Ops(self.ops.add(ops.iter().copied())),
            Entity::Values(values) => Slot::Values(self.values.add(values.iter().copied())),
            Entity::Types(types) => Slot::Types(self.types.add(types.iter().copied())),
        }
    }

    pub(crate) fn entity(&self, slot: Slot<H>) -> Option<Entity<H>> {
        Some(match slot {
            Slot::Null => return None,
            Slot::Op(op) => Entity::Op(op),
            Slot::Value(value) => Entity::Value(value),
            Slot::Type(ty) => Entity::Type(ty),
            Slot::Attr(attr) => Entity::Attr(attr),
            Slot::Ops(span) => Entity::Ops(self.ops.get(span).to_vec()),
            Slot::Values(span) => Entity::Values(self.values.get(span).to_vec()),
            Slot::Types(span) => Entity::Types(self.types.get(span).to_vec()),
        })
    }
}

/// A loop that is under way.
pub(super) struct Loop<H: ReadIr> {
    pub(super) range: Slot<H>,
    pub(super) next: usize,
    /// The pools as they were before its body.
    pub(super) marks: Marks,
}

const SHORT: usize = SHORT_REGISTERS as usize;

/// A bank whose first registers lie in the machine itself, so that the fused tests need no pointer or bounds check.
pub(super) struct Bank<T> {
    near: [Option<T>; SHORT],
    far: Box<[Option<T>]>,
    /// How many of `near` the program uses.
    near_in_use: usize,
}

impl<T: Copy> Bank<T> {
    fn new(size: usize) -> Self {
        Self { near: [None; SHORT], far: vec![None; size.saturating_sub(SHORT)].into(), near_in_use: size.min(SHORT) }
    }

    fn in_use(&mut self) -> impl Iterator<Item = &mut Option<T>> {
        self.near[..self.near_in_use].iter_mut().chain(&mut self.far)
    }

    fn exchange(&mut self, other: &mut Self) {
        self.near[..self.near_in_use].swap_with_slice(&mut other.near[..self.near_in_use]);
        std::mem::swap(&mut self.far, &mut other.far);
    }
}

impl<T> Index<usize> for Bank<T> {
    type Output = Option<T>;

    #[inline(always)]
    fn index(&self, register: usize) -> &Option<T> {
        if register < SHORT { &self.near[register] } else { &self.far[register - SHORT] }
    }
}

impl<T> IndexMut<usize> for Bank<T> {
    #[inline(always)]
    fn index_mut(&mut self, register: usize) -> &mut Option<T> {
        if register < SHORT { &mut self.near[register] } else { &mut self.far[register - SHORT] }
    }
}

pub(super) struct Registers<H: ReadIr> {
    pub(super) ops: Bank<H::Op>,
    pub(super) values: Box<[Option<H::Value>]>,
    pub(super) types: Box<[Option<H::Type>]>,
    pub(super) attrs: Bank<H::Attr>,
    /// The banks of ranges of ops, values and types.
    ranges: [Box<[Slot<H>]>; 3],
    pub(super) loops: Box<[Loop<H>]>,
    pub(super) frame: Frame<H>,
}

impl<H: ReadIr> Registers<H> {
    pub(super) fn new(needs: &Needs) -> Self {
        let size = |kind: Kind| needs.registers[kind as usize] as usize;
        Self {
            ops: Bank::new(size(Kind::Op)),
            values: vec![None; size(Kind::Value)].into(),
            types: vec![None; size(Kind::Type)].into(),
            attrs: Bank::new(size(Kind::Attr)),
            ranges: [Kind::Ops, Kind::Values, Kind::Types].map(|kind| vec![Slot::Null; size(kind)].into()),
            loops: (0..needs.loops).map(|_| Loop { range: Slot::Null, next: 0, marks: [0; 3] }).collect(),
            frame: Frame::default(),
        }
    }

    /// Swaps all with the other registers of the same program.
    pub(super) fn exchange(&mut self, other: &mut Self) {
        let Self { ops, values, types, attrs, ranges, loops, frame } = self;
        ops.exchange(&mut other.ops);
        attrs.exchange(&mut other.attrs);
        std::mem::swap(values, &mut other.values);
        std::mem::swap(types, &mut other.types);
        std::mem::swap(ranges, &mut other.ranges);
        std::mem::swap(loops, &mut other.loops);
        std::mem::swap(frame, &mut other.frame);
    }

    #[inline(always)]
    pub(super) fn op(&self, register: OpIn) -> Option<H::Op> {
        self.ops[register.index()]
    }

    #[inline(always)]
    pub(super) fn get(&self, kind: Kind, register: usize) -> Slot<H> {
        match kind {
            Kind::Op => self.ops[register].map_or(Slot::Null, Slot::Op),
            Kind::Value => self.values[register].map_or(Slot::Null, Slot::Value),
            Kind::Type => self.types[register].map_or(Slot::Null, Slot::Type),
            Kind::Attr => self.attrs[register].map_or(Slot::Null, Slot::Attr),
            Kind::Ops => self.ranges[0][register],
            Kind::Values => self.ranges[1][register],
            Kind::Types => self.ranges[2][register],
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, kind: Kind, register: usize, slot: Slot<H>) {
        match kind {
            Kind::Op => self.ops[register] = if let Slot::Op(op) = slot { Some(op) } else { None },
            Kind::Value => self.values[register] = if let Slot::Value(value) = slot { Some(value) } else { None },
            Kind::Type => self.types[register] = if let Slot::Type(ty) = slot { Some(ty) } else { None },
            Kind::Attr => self.attrs[register] = if let Slot::Attr(attr) = slot { Some(attr) } else { None },
            Kind::Ops => self.ranges[0][register] = slot,
            Kind::Values => self.ranges[1][register] = slot,
            Kind::Types => self.ranges[2][register] = slot,
        }
    }

    #[inline]
    pub(super) fn set(&mut self, to: Dest, slot: Slot<H>) {
        self.put(to.kind(), to.register().index(), slot);
    }

    /// Nulls whatever holds an op or a value that was erased, so that the host never sees it again.
    pub(super) fn sweep(&mut self, is_erased_op: impl Fn(&H::Op) -> bool, is_erased_value: impl Fn(&H::Value) -> bool) {
        for op in self.ops.in_use() {
            op.take_if(|op| is_erased_op(op));
        }
        for value in &mut self.values {
            value.take_if(|value| is_erased_value(value));
        }
        let pools = &self.frame.pools;
        let looped = self.loops.iter_mut().map(|running| &mut running.range);
        for range in self.ranges.iter_mut().flatten().chain(looped) {
            let lost = match *range {
                Slot::Ops(span) => pools.ops.get(span).iter().any(&is_erased_op),
                Slot::Values(span) => pools.values.get(span).iter().any(&is_erased_value),
                _ => false,
            };
            if lost {
                *range = Slot::Null;
            }
        }
    }
}
