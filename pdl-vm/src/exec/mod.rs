//! Runs one program on one host: [`link`] resolves its names, and [`run`] is the one loop that interprets its code.
//!
//! The validator has proved the code's indices and kinds, so nothing here panics on any program that loads. Null stands
//! for what does not exist: a bind passes it on, a check fails on it, and a rewrite instruction refuses it.

mod calls;
mod link;
mod missing;
mod ranges;
mod regions;
mod registers;
mod rewrite;
mod run;
mod search;

use std::time::Duration;

use crate::bytecode::{PatternIndex, Program, Target};
use crate::error::LinkError;
use crate::host::Host;
use crate::natives::{Entity, Natives};
pub(crate) use link::{Key, Links};
use registers::Registers;
pub(crate) use search::Keep;

/// The best match so far.
#[derive(Clone, Copy)]
pub(crate) struct Best {
    pub(crate) pattern: PatternIndex,
    pub(crate) benefit: u16,
    rank: u32,
    /// Where its rewrite starts.
    entry: Target,
    /// How many ops are among its inputs, if those were kept.
    input_ops: usize,
}

/// How often each instruction ran, and how long each call of a native took in all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// By the instruction's position.
    pub instructions: Vec<u64>,
    /// By the call's row.
    pub calls: Vec<Duration>,
}

/// All that running one program changes. Its methods take the program's tables, which it does not own.
pub(crate) struct Machine<H: Host> {
    pub(crate) links: Links<H>,
    /// Those of the search, and those of the rewrite, which start with the inputs of the best match.
    registers: [Registers<H>; 2],
    pub(crate) best: Option<Best>,
    /// What a search keeps of its best match.
    keep: Keep,
    /// The named variables of the best match, if they were kept.
    pub(crate) variables: Vec<Option<Entity<H>>>,
    pub(crate) excluded: search::Excluded,
    new_op: rewrite::Parts<H>,
    /// How many range elements and loop steps matching at one op may use.
    pub(crate) search_limit: u64,
    pub(crate) profile: Option<Box<Profile>>,
}

const SEARCH: usize = 0;
const REWRITE: usize = 1;

impl<H: Host> Machine<H> {
    pub(crate) fn link(program: &Program<'_>, host: &mut H, natives: &Natives<'_, H>) -> Result<Self, LinkError> {
        Ok(Self {
            links: Links::new(program, host, natives)?,
            registers: [(); 2].map(|()| Registers::new(&program.needs)),
            best: None,
            keep: Keep::Pattern,
            variables: Vec::new(),
            excluded: search::Excluded::default(),
            new_op: rewrite::Parts::default(),
            search_limit: 1 << 26,
            profile: None,
        })
    }
}
