//! What is known at each instruction, whichever way it is reached.
//!
//! Each bank is filled from its first register up, so the registers that are written are told by one count a bank.

use super::{Fault, ensure};
use crate::bytecode::BANKS;

#[derive(Clone, Copy, Default)]
pub(super) struct State {
    /// How many registers of each bank are written.
    pub(super) written: [u32; BANKS],
    /// Whether this is a rewrite, and not the search.
    pub(super) rewriting: bool,
}

impl State {
    #[inline(always)]
    fn meet(&mut self, other: &State) -> Result<(), Fault> {
        for (written, other) in self.written.iter_mut().zip(other.written) {
            *written = other.min(*written);
        }
        ensure(self.rewriting == other.rewriting, "the search and a rewrite share code")
    }
}

/// What holds on all jumps so far to one instruction.
#[derive(Clone, Copy, Default)]
struct Arrival {
    state: State,
    /// Where the first of them is.
    from: u32,
}

/// The jumps whose targets lie ahead.
pub(super) struct Jumps {
    /// For each instruction, its position in `arrivals`. The first position stands for none.
    slots: Vec<u32>,
    arrivals: Vec<Arrival>,
    free: Vec<u32>,
}

impl Jumps {
    pub(super) fn new(instructions: usize) -> Self {
        Self { slots: vec![0; instructions], arrivals: vec![Arrival::default()], free: Vec::new() }
    }

    /// Notes a jump. That it goes forward is what makes every run end.
    #[inline(always)]
    pub(super) fn add(&mut self, from: u32, state: &State, target: u32) -> Result<(), Fault> {
        let slot = self.slots.get_mut(target as usize).filter(|_| target > from);
        let slot = slot.ok_or("a jump does not go forward in the code")?;
        if *slot != 0 {
            return self.arrivals[*slot as usize].state.meet(state);
        }
        *slot = self.free.pop().unwrap_or_else(|| {
            self.arrivals.push(Arrival::default());
            self.arrivals.len() as u32 - 1
        });
        self.arrivals[*slot as usize] = Arrival { state: *state, from };
        Ok(())
    }

    /// Merges the jumps to `pc` into `state`, and says whether `pc` is reached at all. `loop_head` starts the innermost
    /// loop around it.
    #[inline(always)]
    pub(super) fn arrive(
        &mut self,
        pc: u32,
        state: &mut State,
        fell_through: bool,
        loop_head: Option<u32>,
    ) -> Result<bool, Fault> {
        let slot = self.slots[pc as usize];
        if slot == 0 {
            return Ok(fell_through);
        }
        self.free.push(slot);
        let arrival = &self.arrivals[slot as usize];
        // Entering a loop from the side would reach its `repeat` with no range to count down.
        ensure(loop_head.is_none_or(|head| arrival.from > head), "a jump enters a loop")?;
        if fell_through {
            state.meet(&arrival.state)?;
        } else {
            *state = arrival.state;
        }
        Ok(true)
    }
}
