//! Typed 32-bit handles.
//!
//! Interned handles stay valid as long as their context. Handles to parts of the IR carry a generation beside their
//! slot, so one that outlives its part never names the slot's next occupant.

use std::fmt;
use std::num::NonZeroU32;

/// A handle into one of a context's tables.
pub(crate) trait Interned: Copy {
    fn from_index(index: usize) -> Self;
    fn to_index(self) -> usize;
}

macro_rules! interned {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// A small number that no other handle of this type in the same context has, for use in side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl Interned for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                let raw = u32::try_from(index + 1).ok().and_then(NonZeroU32::new);
                Self(raw.expect(concat!("the context's table of `", stringify!($name), "` is full")))
            }

            #[inline]
            fn to_index(self) -> usize {
                self.index()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

interned! {
    /// An identifier, such as an attribute's or a symbol's name.
    Name
    /// The name of a kind of op, such as `arith.addi`.
    OpName
    /// A type. See [`TypeKind`](crate::TypeKind).
    Type
    /// An attribute. See [`AttrKind`](crate::AttrKind).
    Attr
    /// Named attributes, sorted by name.
    Dict
}

impl OpName {
    /// Stands in the record of a value that no op defines.
    pub(crate) const NONE: OpName = OpName(NonZeroU32::MAX);
}

impl Type {
    /// Stands in the record of an op that has no result.
    pub(crate) const NONE: Type = Type(NonZeroU32::MAX);
}

impl Dict {
    /// The dictionary with no entries, in every context.
    pub const EMPTY: Dict = Dict(NonZeroU32::MIN);
}

const SLOT_BITS: u32 = 25;
/// The number of slots in each of a module's tables.
pub(crate) const SLOTS: usize = 1 << SLOT_BITS;

/// A handle into one of a module's tables. Slot 0 is never used, which makes every handle non-zero.
pub(crate) trait Generational: Copy + Eq + fmt::Debug {
    /// The first occupant of `slot`.
    fn first_in(slot: usize) -> Self;
    fn slot(self) -> usize;
    /// The slot's next occupant. `None` retires the slot, because its generations are used up.
    fn successor(self) -> Option<Self>;
}

macro_rules! generational {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl $name {
            /// A small number that no other live handle of this type in the same module has, for use in side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize % SLOTS
            }
        }

        impl Generational for $name {
            #[inline]
            fn first_in(slot: usize) -> Self {
                let raw = NonZeroU32::new(slot as u32).filter(|_| slot < SLOTS);
                Self(raw.expect(concat!("the module's table of `", stringify!($name), "` is full")))
            }

            #[inline]
            fn slot(self) -> usize {
                self.index()
            }

            #[inline(always)]
            fn successor(self) -> Option<Self> {
                self.0.checked_add(1 << SLOT_BITS).map(Self)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({}v{})", stringify!($name), self.index(), self.0.get() >> SLOT_BITS)
            }
        }
    )*};
}

generational! {
    /// An operation.
    Op
    /// An op's result or a block's argument.
    Value
    /// A list of ops, with arguments.
    Block
    /// A list of blocks.
    Region
}

impl Value {
    /// Fills records that are not in use. Its slot is the first, which is never given out.
    pub(crate) const NONE: Value = Value(NonZeroU32::new(1 << SLOT_BITS).unwrap());

    /// The key of its record in the table that ops and values share.
    #[inline(always)]
    pub(crate) fn key(self) -> Op {
        Op(self.0)
    }

    /// The value `distance` slots on. An op's results are neighbours and share a generation.
    #[inline]
    pub(crate) fn offset(self, distance: u32) -> Value {
        Value(self.0.saturating_add(distance))
    }
}

impl Op {
    /// Fills records that are not in use.
    pub(crate) const NONE: Op = Op(NonZeroU32::MAX);

    /// The value that has the same record: the op's first result, if it has any.
    #[inline(always)]
    pub(crate) fn as_value(self) -> Value {
        Value(self.0)
    }
}
