//! One program of a matcher, with its machine.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::accel::Prefilter;
use crate::bytecode::{Program, Tables, Target};
use crate::edit::PatternId;
use crate::error::{LinkError, RewriteError};
use crate::exec::{Keep, Machine};
use crate::host::Host;
use crate::natives::Natives;

/// The least wins: the highest benefit, then the pattern that was added first.
pub(super) type Priority = (Reverse<u16>, PatternId);

pub(super) enum ProgramRef<'p> {
    Borrowed(&'p Program<'p>),
    Shared(Arc<Program<'static>>),
}

impl ProgramRef<'_> {
    pub(super) fn get(&self) -> &Program<'_> {
        match self {
            Self::Borrowed(program) => program,
            Self::Shared(program) => program,
        }
    }
}

self_cell::self_cell! {
    /// A program beside its tables, which point into it.
    pub(super) struct Code<'p> {
        owner: ProgramRef<'p>,
        #[covariant]
        dependent: Tables,
    }
}

pub(super) struct Linked<'p, H: Host> {
    pub(super) code: Code<'p>,
    pub(super) machine: Machine<H>,
    pub(super) prefilter: Prefilter<H>,
    /// The number in the matcher of its first pattern.
    pub(super) first: u32,
}

impl<'p, H: Host> Linked<'p, H> {
    pub(super) fn new(
        program: ProgramRef<'p>,
        first: u32,
        host: &mut H,
        natives: &Natives<'_, H>,
    ) -> Result<Self, LinkError> {
        let machine = Machine::link(program.get(), host, natives)?;
        let code = Code::new(program, |program| program.get().tables());
        Ok(Self { prefilter: Prefilter::new(code.borrow_dependent(), &machine.links), code, machine, first })
    }

    pub(super) fn tables(&self) -> &Tables<'_> {
        self.code.borrow_dependent()
    }

    /// That of the best match of the last search.
    #[inline]
    pub(super) fn priority(&self) -> Option<Priority> {
        let best = self.machine.best?;
        Some((Reverse(best.benefit), PatternId(self.first + best.pattern.0)))
    }

    /// Where the search at `op` starts, unless nothing can match there.
    #[inline(always)]
    pub(super) fn start(&self, host: &H, op: H::Op) -> Option<Target> {
        self.prefilter.start(&self.machine.links, host, op)
    }

    /// Leaves the best match at `op` in the machine.
    #[inline(always)]
    pub(super) fn search(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        at: (H::Op, Target),
        keep: Keep,
    ) -> Result<(), RewriteError> {
        self.machine.search(self.code.borrow_dependent(), host, natives, at, keep)
    }
}
