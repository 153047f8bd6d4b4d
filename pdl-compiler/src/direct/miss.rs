//! Why a pattern does not match.

use pdl_vm::{Entity, Host};

use super::Bindings;
use crate::pattern::{BlockVar, Text, Var};

/// The first test that failed.
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Reason<H: Host> {
    /// The op has another name than the pattern's.
    Name,
    /// The op has `found` operands, and the pattern wants `wanted`, or with `at_least` that many or more.
    OperandCount { wanted: usize, at_least: bool, found: usize },
    /// The same for results.
    ResultCount { wanted: usize, at_least: bool, found: usize },
    /// The op has no group of operands or results for this entry of the list, or one of the wrong size.
    Group { entry: usize },
    /// The op has no attribute of this name.
    NoAttr(Text),
    /// The op has an attribute of this name, which it must lack.
    UnwantedAttr(Text),
    /// No constant-like op defines this value.
    NotConstant(H::Value),
    /// The variable is a tuple that stands for a range, and the range has another length. See `OperandCount`.
    Length { wanted: usize, at_least: bool, found: usize },
    /// The op has fewer regions than the pattern writes.
    RegionCount { wanted: usize, found: usize },
    /// This region of the op has another number of blocks.
    BlockCount { region: usize, wanted: usize, found: usize },
    /// The op has another number of successors.
    SuccessorCount { wanted: usize, found: usize },
    /// This block of the op has another number of arguments. See `OperandCount`.
    ArgumentCount { block: BlockVar, wanted: usize, at_least: bool, found: usize },
    /// The op has another block where the pattern names this one, which is already bound.
    OtherBlock(BlockVar),
    /// The op is not directly in this block, which lists it, or the block has no op to try.
    NotInBlock(BlockVar),
    /// What the op must hold is in no op, or is no block's argument.
    NoParent,
    /// The attribute has no type.
    Untyped(H::Attr),
    /// The variable is a result, and this is a block's argument or an empty range.
    NoProducer(Entity<H>),
    /// The op lacks the result that the variable names.
    NoResult,
    /// The variable is a constant or is already bound, and what was found differs.
    Differs { wanted: Entity<H>, found: Entity<H> },
    /// Nothing uses the value through which this op is sought.
    NoUser,
    /// The condition at this position among the pattern's is false, or cannot be evaluated.
    Condition(usize),
}

/// Why a pattern does not match.
pub struct Miss<H: Host> {
    /// The variable whose test failed. For a condition, its first input or else the root.
    pub var: Var,
    /// The op of the IR that was being looked at.
    pub op: H::Op,
    /// The test.
    pub reason: Reason<H>,
    /// What was bound until then.
    pub bindings: Bindings<H>,
}

impl<H: Host> Miss<H> {
    /// How far matching got: the number of variables that were bound.
    pub fn progress(&self) -> usize {
        self.bindings.iter().flatten().count()
    }

    /// Of two ops that were tried for one variable, one with the right name got further.
    pub(super) fn is_further_than(&self, other: &Self) -> bool {
        let has_better_name =
            self.var == other.var && matches!(other.reason, Reason::Name) && !matches!(self.reason, Reason::Name);
        (self.progress(), has_better_name) > (other.progress(), false)
    }
}
