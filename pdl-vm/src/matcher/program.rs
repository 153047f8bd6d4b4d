//! One program of a matcher, with its machine.

use std::sync::Arc;

use crate::accel::Prefilter;
use crate::bytecode::{PatternIndex, Program, Tables, Target};
use crate::edit::PatternId;
use crate::error::{LinkError, RewriteError};
use crate::exec::{Keep, Machine};
use crate::host::Host;
use crate::natives::Natives;

pub(super) enum ProgramRef<'p> {
    Borrowed(&'p Program<'p>),
    Shared(Arc<Program<'static>>),
}

impl ProgramRef<'_> {
    fn get(&self) -> &Program<'_> {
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

    pub(super) fn id(&self, pattern: PatternIndex) -> PatternId {
        PatternId(self.first + pattern.0)
    }

    #[inline(always)]
    pub(super) fn may_match(&self, host: &H, op: H::Op) -> bool {
        self.prefilter.start(&self.machine.links, host, op).is_some()
    }

    /// Leaves the best match at `op` in the machine.
    #[inline]
    pub(super) fn search(
        &mut self,
        host: &mut H,
        natives: &mut Natives<'_, H>,
        op: H::Op,
        keep: Keep,
        has_short_cuts: bool,
    ) -> Result<(), RewriteError> {
        let (tables, machine) = (self.code.borrow_dependent(), &mut self.machine);
        let start = if has_short_cuts { self.prefilter.start(&machine.links, host, op) } else { Some(Target(0)) };
        let Some(start) = start else {
            machine.best = None;
            debug_assert!(
                machine.search(tables, host, natives, (op, Target(0)), keep).is_ok() && machine.best.is_none()
            );
            return Ok(());
        };
        machine.search(tables, host, natives, (op, start), keep)
    }
}
