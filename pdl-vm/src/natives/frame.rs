//! How arguments and results travel between registers and natives. A range is a span of a pool, so no call allocates.

use derive_where::derive_where;

use super::Entity;
use crate::host::ReadIr;

/// The arguments of a call, and after it the results.
#[derive_where(Default)]
pub struct Frame<H: ReadIr> {
    pub(crate) slots: Vec<Slot<H>>,
    pub(crate) pools: Pools<H>,
}

impl<H: ReadIr> Frame<H> {
    pub(super) fn set(&mut self, entities: &[Entity<H>]) {
        self.slots = entities.iter().map(|entity| self.pools.store(entity)).collect();
    }

    /// Leaves the frame empty.
    pub(super) fn take(&mut self) -> Vec<Entity<H>> {
        self.slots.drain(..).filter_map(|slot| self.pools.entity(slot)).collect()
    }
}

/// A range's place in its pool.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

/// The content of a register of any bank.
#[derive_where(Clone, Copy)]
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

impl<H: ReadIr> Slot<H> {
    #[inline]
    pub(crate) fn is_null(self) -> bool {
        matches!(self, Slot::Null)
    }

    pub(crate) fn span(self) -> Option<Span> {
        match self {
            Slot::Ops(span) | Slot::Values(span) | Slot::Types(span) => Some(span),
            _ => None,
        }
    }
}

#[derive_where(Default)]
pub(crate) struct Pool<T>(pub(crate) Vec<T>);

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
    pub(crate) fn since(&self, start: u32) -> Span {
        Span { start, end: (self.0.len() as u32).max(start) }
    }

    pub(crate) fn copy_to_end(&mut self, span: Span) {
        if span.end as usize <= self.0.len() {
            self.0.extend_from_within(span.start as usize..span.end as usize);
        }
    }
}

/// The elements of all ranges.
#[derive_where(Default)]
pub struct Pools<H: ReadIr> {
    pub(crate) ops: Pool<H::Op>,
    pub(crate) values: Pool<H::Value>,
    pub(crate) types: Pool<H::Type>,
}

/// The lengths of the three pools.
pub(crate) type Marks = [u32; 3];

impl<H: ReadIr> Pools<H> {
    #[inline]
    pub(crate) fn marks(&self) -> Marks {
        [self.ops.0.len(), self.values.0.len(), self.types.0.len()].map(|length| length as u32)
    }

    #[inline]
    pub(crate) fn truncate(&mut self, [ops, values, types]: Marks) {
        self.ops.0.truncate(ops as usize);
        self.values.0.truncate(values as usize);
        self.types.0.truncate(types as usize);
    }

    /// One element of a range.
    pub(crate) fn element(&self, range: Slot<H>, position: usize) -> Slot<H> {
        match range {
            Slot::Ops(span) => self.ops.get(span).get(position).copied().map(Slot::Op),
            Slot::Values(span) => self.values.get(span).get(position).copied().map(Slot::Value),
            Slot::Types(span) => self.types.get(span).get(position).copied().map(Slot::Type),
            _ => None,
        }
        .unwrap_or(Slot::Null)
    }

    #[inline]
    pub(crate) fn equal(&self, left: Slot<H>, right: Slot<H>) -> bool {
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
    pub(crate) fn import(&mut self, slot: Slot<H>, other: &Self) -> Slot<H> {
        match slot {
            Slot::Ops(span) => Slot::Ops(self.ops.add(other.ops.get(span).iter().copied())),
            Slot::Values(span) => Slot::Values(self.values.add(other.values.get(span).iter().copied())),
            Slot::Types(span) => Slot::Types(self.types.add(other.types.get(span).iter().copied())),
            single => single,
        }
    }

    fn store(&mut self, entity: &Entity<H>) -> Slot<H> {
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
