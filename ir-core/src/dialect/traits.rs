//! The facts about an op that other crates may ask for, in a type that promises nothing of another crate's.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

/// Facts about every op of one name. `|` joins two sets of them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct OpTraits(u32);

impl OpTraits {
    /// The op has a definition.
    pub const DEFINED: Self = Self(1 << 0);
    /// It ends a block.
    pub const TERMINATOR: Self = Self(1 << 1);
    /// Its one result is a constant, which is usually in an attribute.
    pub const CONSTANT_LIKE: Self = Self(1 << 2);
    /// Its result types follow from its operands and attributes.
    pub const INFERS_TYPES: Self = Self(1 << 3);
    /// It has at least one result.
    pub const NEEDS_RESULTS: Self = Self(1 << 4);

    /// By bit.
    const NAMES: [&str; 5] = ["DEFINED", "TERMINATOR", "CONSTANT_LIKE", "INFERS_TYPES", "NEEDS_RESULTS"];

    /// No facts, as of an op with no definition.
    pub const fn empty() -> Self {
        Self(0)
    }

    /// Whether all of `other` hold.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for OpTraits {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for OpTraits {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl fmt::Debug for OpTraits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let held = (0..).zip(Self::NAMES).filter(|(bit, _)| self.contains(Self(1 << bit)));
        write!(f, "OpTraits({})", held.map(|(_, name)| name).collect::<Vec<_>>().join(" | "))
    }
}
