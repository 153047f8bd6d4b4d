//! The kinds of thing that a pattern can bind, each with its own bank of registers.

use std::fmt;

/// What a pattern's variable stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// `!pdl.operation`
    Op,
    /// `!pdl.value`
    Value,
    /// `!pdl.type`
    Type,
    /// `!pdl.attribute`
    Attr,
    /// `!pdl.range<operation>`
    Ops,
    /// `!pdl.range<value>`
    Values,
    /// `!pdl.range<type>`
    Types,
}

impl Kind {
    /// The number of kinds.
    #[doc(hidden)]
    pub const COUNT: usize = 7;

    /// The kind of a range's elements, or the kind itself.
    #[inline]
    pub fn element(self) -> Kind {
        match self {
            Kind::Ops => Kind::Op,
            Kind::Values => Kind::Value,
            Kind::Types => Kind::Type,
            single => single,
        }
    }

    /// Whether it is a range.
    #[inline]
    pub fn is_range(self) -> bool {
        self != self.element()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["op", "value", "type", "attr", "ops", "values", "types"][*self as usize])
    }
}
