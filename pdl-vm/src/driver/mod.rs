//! The drivers, which decide at which ops patterns are tried and in what order.
//!
//! Pattern sets are rarely confluent, so the order is part of the result. It is MLIR's.

mod budget;
mod convert;
mod cse;
mod greedy;
mod options;
mod walk;

pub use convert::Convert;
pub use greedy::Greedy;
pub use walk::Walk;

/// What a driver did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// How many times a pattern was applied.
    pub rewrites: u64,
    /// How many dead ops were erased, not counting those nested in them.
    pub dead_ops: u64,
    /// How many ops were merged into equivalent ones, not counting those nested in them.
    pub merged_ops: u64,
    /// How many passes were made over the IR.
    pub iterations: u32,
}
