//! How a host follows the rewrites as they happen.

use crate::host::Host;

/// A pattern of a [`Matcher`](crate::Matcher). Patterns are numbered from zero in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PatternId(pub(crate) u32);

impl PatternId {
    /// Its number, for use in side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Hears of each rewrite and of each edit in it. Every method does nothing by default.
pub trait Listener<H: Host> {
    /// `pattern` matched at `root`, and its rewrite begins.
    fn rewrite_started(&mut self, _host: &H, _pattern: PatternId, _root: H::Op) {}

    /// The rewrite is over. If it was not `applied`, a native failed and the ops that it created are erased again.
    fn rewrite_finished(&mut self, _host: &H, _pattern: PatternId, _applied: bool) {}

    /// `op` was created and is in its place.
    fn op_created(&mut self, _host: &H, _op: H::Op) {}

    /// An operand, an attribute or a region of `op` is about to change.
    fn op_modified(&mut self, _host: &H, _op: H::Op) {}

    /// The results of `op` are about to be replaced with `values`.
    fn op_replaced(&mut self, _host: &H, _op: H::Op, _values: &[H::Value]) {}

    /// The uses of `op` have gone to the equivalent op `kept`, and `op` is erased next.
    fn op_merged(&mut self, _host: &H, _op: H::Op, _kept: H::Op) {}

    /// `op` is about to be erased. Outside a rewrite, it is dead, unreachable or merged.
    fn op_erased(&mut self, _host: &H, _op: H::Op) {}
}
