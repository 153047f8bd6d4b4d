//! What a variable is bound to, for code that learns its kind only at run time.

use std::fmt;

use derive_where::derive_where;

use crate::bytecode::Kind;
use crate::host::ReadIr;

/// Something of any [`Kind`] that a variable is bound to.
#[expect(missing_docs, reason = "the variants are those of `Kind`")]
#[derive_where(Clone, PartialEq, Eq)]
pub enum Entity<H: ReadIr> {
    Op(H::Op),
    Value(H::Value),
    Type(H::Type),
    Attr(H::Attr),
    Ops(Vec<H::Op>),
    Values(Vec<H::Value>),
    Types(Vec<H::Type>),
}

macro_rules! entity_traits {
    ($($variant:ident)*) => {
        impl<H: ReadIr> fmt::Debug for Entity<H> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$variant(inner) => inner.fmt(f),)*
                }
            }
        }

        impl<H: ReadIr> Entity<H> {
            /// Its kind.
            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$variant(_) => Kind::$variant,)*
                }
            }
        }
    };
}

entity_traits!(Op Value Type Attr Ops Values Types);
