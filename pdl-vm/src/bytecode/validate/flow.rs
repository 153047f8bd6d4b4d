//! What is known at each instruction, whichever way it is reached.
//!
//! Each bank is filled from its first register up, so the registers that are written are told by one count a bank.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Fault, ensure};
use crate::Kind;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct State {
    /// How many registers of each bank are written.
    pub(super) written: [u32; Kind::COUNT],
    /// Whether this is a rewrite, and not the search.
    pub(super) rewriting: bool,
}

/// Identifies a stretch of code in which the state only gains registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Stretch(u32);

#[derive(Clone, Copy)]
struct Edge {
    state: State,
    from: u32,
    /// How many jumps that are not reached yet carry this edge.
    jumps: u32,
}

/// The jumps whose targets lie ahead.
#[derive(Default)]
pub(super) struct Jumps {
    /// The target in the high half, and the edge in the low one.
    ahead: BinaryHeap<Reverse<u64>>,
    edges: Vec<Edge>,
    free_edges: Vec<u32>,
    stretch: Stretch,
    /// The last jump. One to the same target from later in its stretch tells nothing new.
    last: Option<(u32, Stretch)>,
}

impl Jumps {
    /// Notes that the state may have lost registers, or changed from search to rewrite.
    #[inline]
    pub(super) fn begin_stretch(&mut self) {
        self.stretch.0 += 1;
    }

    /// Notes jumps from the instruction at `from`.
    #[inline]
    pub(super) fn add(&mut self, from: u32, state: &State, targets: impl Iterator<Item = u32>) {
        let mut edge = None;
        for target in targets {
            if self.last == Some((target, self.stretch)) {
                continue;
            }
            let edge = *edge.get_or_insert_with(|| self.new_edge(Edge { state: *state, from, jumps: 0 }));
            self.edges[edge as usize].jumps += 1;
            self.ahead.push(Reverse(u64::from(target) << 32 | u64::from(edge)));
        }
    }

    /// Notes one jump, and spares the heap its repeats.
    #[inline]
    pub(super) fn add_one(&mut self, from: u32, state: &State, target: u32) {
        self.add(from, state, [target].into_iter());
        self.last = Some((target, self.stretch));
    }

    #[inline]
    fn new_edge(&mut self, edge: Edge) -> u32 {
        match self.free_edges.pop() {
            Some(free) => {
                self.edges[free as usize] = edge;
                free
            }
            None => {
                self.edges.push(edge);
                self.edges.len() as u32 - 1
            }
        }
    }

    /// Merges the jumps to `pc` into `state`, which is `None` if nothing falls through to it. `loop_head` starts the
    /// innermost loop around `pc`.
    #[inline(always)]
    pub(super) fn arrive(&mut self, pc: u32, state: &mut Option<State>, loop_head: Option<u32>) -> Result<(), Fault> {
        while let Some(&Reverse(jump)) = self.ahead.peek().filter(|jump| jump.0 >> 32 == u64::from(pc)) {
            self.ahead.pop();
            self.begin_stretch();
            let edge = &mut self.edges[jump as u32 as usize];
            // Entering a loop from the side would reach its `repeat` with no range to count down.
            ensure(loop_head.is_none_or(|head| edge.from > head), "a jump enters a loop")?;
            let merged = state.get_or_insert(edge.state);
            ensure(merged.rewriting == edge.state.rewriting, "the search and a rewrite share code")?;
            for (written, other) in merged.written.iter_mut().zip(edge.state.written) {
                *written = other.min(*written);
            }
            edge.jumps -= 1;
            if edge.jumps == 0 {
                self.free_edges.push(jump as u32);
            }
        }
        Ok(())
    }
}
