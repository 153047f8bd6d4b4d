//! Tests a host's implementation of the traits, and names the rule that it breaks.
//!
//! A survey reads the whole IR and checks that the answers agree with each other. Each edit is then made both to the
//! IR and to the survey, and a new survey must equal the edited one.

mod casts;
mod edits;
mod merging;
mod regions;
mod survey;
mod vocabulary;

use std::cell::Cell;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{CastIr, Host};
use crate::bytecode::Program;

macro_rules! rules {
    ($(#[doc = $text:literal] $name:ident,)*) => {
        /// Something that the VM relies on, and that [`check_host`] tests.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum HostRule {
            $(#[doc = $text] $name,)*
        }

        impl fmt::Display for HostRule {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {$(Self::$name => $text.trim_start(),)*})
            }
        }
    };
}

rules! {
    /// The sample is a top-level op, and holds an op that the host can create and whose result is used.
    Sample,
    /// One spelling of a name always gives one handle, which no other spelling gives.
    Names,
    /// The host reads the program's types and attributes, and equal ones have equal handles.
    Constants,
    /// The host has a template for each op that the program creates.
    Templates,
    /// `operand` and `result` give a value at each position below the count, and `None` from there on.
    Counts,
    /// `defining_op` gives the op that has the value as a result, and `None` for an argument.
    Definitions,
    /// `users` gives the op of each use, once for each use.
    Users,
    /// Each op is in one block and each block in one op, and `parent_block` and `block_op` say which.
    Nesting,
    /// `successors` gives the blocks of the same region that a block may branch to.
    Successors,
    /// A standalone op is not removable, and nothing in it uses a value from outside it.
    Standalone,
    /// Segments follow one another and cover all operands or results.
    Segments,
    /// An index is given for every handle of its kind or for none, and is small and unique.
    Indices,
    /// A host's identity never changes.
    Identity,
    /// `create_op` makes the op that it is asked for, at the given place, and changes nothing else.
    Create,
    /// `create_op` changes nothing when it gives an error.
    Refusal,
    /// `replace_uses` moves every use, and changes nothing else.
    ReplaceUses,
    /// `erase_op` removes an unused op and all that is in it, and changes nothing else.
    Erase,
    /// `erase_blocks` removes all of the blocks and says so, or changes nothing and says that.
    EraseBlocks,
    /// `argument_block` gives the block of an argument and `None` for a result, and a block has its last op's successors.
    Blocks,
    /// `move_op` and `move_blocks` move what they are asked to, and change nothing else.
    Move,
    /// `add_block` adds an empty block with arguments of the given types, or changes nothing and gives an error.
    AddBlock,
    /// A mergeable op has the same attributes as itself, and ops with the same attributes agree in `attr` and hash alike.
    Merging,
    /// Nothing in a standalone op may be merged with an op outside it, so it is isolated.
    Isolation,
    /// `dominator_tree` starts at the entry, lists no block twice, and puts a block only below those that dominate it.
    Dominators,
    /// `create_cast` makes one cast to the given type right after the value's definition, and `is_cast` knows it.
    Casts,
    /// `signature_changes` changes no op, and `set_type` and `set_operand` make the change asked for and no other.
    Signatures,
}

/// A rule that a host breaks.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{finding}\nrule {rule:?}: {rule}")]
#[non_exhaustive]
pub struct HostFault {
    /// The rule.
    pub rule: HostRule,
    /// What the host did.
    pub finding: String,
}

// Tests show this through `unwrap` or `?`.
impl fmt::Debug for HostFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Exercises a host's [`ReadIr`](crate::ReadIr), [`WalkIr`](crate::WalkIr) and [`EditIr`](crate::EditIr). Call it in
/// the host's tests. A host that implements [`CastIr`] calls [`check_cast_host`] instead.
///
/// `root` is the top-level op of a small sample of IR, **which the check destroys**. Only what the sample has is
/// tested, so give it a value with several uses and, where the IR has them, nested regions, branches, an unreachable
/// block and segments. `program` is the host's own patterns, and supplies the names, types and attributes to try.
///
/// # Errors
/// With the first rule that is broken. A panic in the host counts as breaking the rule that was being tested.
pub fn check_host<H: Host>(host: &mut H, root: H::Op, program: &Program<'_>) -> Result<(), HostFault> {
    run_trial(host, root, program, |_| Ok(()))
}

/// Like [`check_host`], and also exercises [`CastIr`]. Give the sample values of two types, and a function with an argument.
///
/// # Errors
/// With the first rule that is broken.
pub fn check_cast_host<H: CastIr>(host: &mut H, root: H::Op, program: &Program<'_>) -> Result<(), HostFault> {
    run_trial(host, root, program, |editor| editor.check_casts())
}

fn run_trial<H: Host>(
    host: &mut H,
    root: H::Op,
    program: &Program<'_>,
    further: impl FnOnce(&mut edits::Editor<'_, '_, H>) -> Result<(), HostFault>,
) -> Result<(), HostFault> {
    let trial = Trial(Cell::new(HostRule::Sample));
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let identity = host.identity();
        let attr_names = vocabulary::check(&trial, host, program)?;
        edits::check(&trial, host, root, &attr_names, further)?;
        trial.of(HostRule::Identity).ensure(host.identity() == identity, || "`identity` changed".to_owned())
    }));
    outcome.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(trial.fault(format!("the host panicked: {}", message.unwrap_or("no message"))))
    })
}

/// Remembers which rule is being tested, so that a panic can be put down to it.
struct Trial(Cell<HostRule>);

impl Trial {
    fn of(&self, rule: HostRule) -> &Self {
        self.0.set(rule);
        self
    }

    fn fault(&self, finding: String) -> HostFault {
        HostFault { rule: self.0.get(), finding }
    }

    fn ensure(&self, holds: bool, finding: impl FnOnce() -> String) -> Result<(), HostFault> {
        if holds { Ok(()) } else { Err(self.fault(finding())) }
    }
}
