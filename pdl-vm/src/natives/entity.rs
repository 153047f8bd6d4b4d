//! What a variable is bound to, for code that learns its kind only at run time.

use std::fmt;

use crate::bytecode::Kind;
use crate::host::ReadIr;

/// Something of any [`Kind`] that a variable is bound to.
#[expect(missing_docs, reason = "the variants are those of `Kind`")]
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
        impl<H: ReadIr> Clone for Entity<H> {
            fn clone(&self) -> Self {
                match self {
                    $(Self::$variant(inner) => Self::$variant(Clone::clone(inner)),)*
                }
            }
        }

        impl<H: ReadIr> PartialEq for Entity<H> {
            fn eq(&self, other: &Self) -> bool {
                match (self, other) {
                    $((Self::$variant(left), Self::$variant(right)) => left == right,)*
                    _ => false,
                }
            }
        }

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

impl<H: ReadIr> Eq for Entity<H> {}
