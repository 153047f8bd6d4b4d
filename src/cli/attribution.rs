//! Works out from bytecode alone which patterns each instruction serves.
//!
//! A test serves a pattern if that pattern's match can be recorded only after the test has passed. A bind serves what
//! the next test does, and so do the tests and jumps of a `||` or a `!`. A rewrite's code serves its own pattern.

use pdl_vm::bytecode::{Instr, Listing, OpIn, PatternIndex, Tables, Target};

/// A test, and where the code goes on once it has passed.
#[derive(Clone, Copy)]
struct Guard {
    test: usize,
    entry: usize,
}

/// What one pattern cost in a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    /// At how many ops it was tried: those with its root's name.
    pub(crate) attempts: u64,
    /// Each run of an instruction is split evenly among the patterns that it serves.
    pub(crate) instructions: f64,
}

pub(crate) struct Attribution {
    code: Vec<Instr>,
    /// For each instruction, the last test that must have passed before it runs.
    guards: Vec<Option<Guard>>,
    /// For each instruction, the test or `record` whose patterns it serves.
    owners: Vec<Option<usize>>,
    in_rewrite: Vec<bool>,
    /// For tests and records, the patterns that they serve, in order. A pattern with an `either` may have several records.
    served: Vec<Vec<PatternIndex>>,
}

/// One way on from an instruction.
pub(crate) struct Edge {
    /// What a listing calls it. It is empty for the next instruction.
    pub(crate) condition: String,
    pub(crate) to: usize,
    /// Whether taking it means that a test has passed, or that a rewrite begins.
    pub(crate) is_pass: bool,
}

/// The ways on from the instruction at `pc`.
pub(crate) fn edges(listing: &Listing<'_>, pc: usize, instr: Instr) -> Vec<Edge> {
    let jumps = listing.jumps(instr);
    let is_record = matches!(instr, Instr::Record { .. });
    // A switch lists its cases, and then where it goes on failure.
    let cases = if instr.falls_through() || is_record { 0 } else { jumps.len().saturating_sub(1) };
    let next =
        Edge { condition: String::new(), to: pc + 1, is_pass: jumps.iter().any(|jump| jump.1.index() != pc + 1) };
    let jump =
        |(at, (condition, to)): (usize, (String, Target))| Edge { condition, to: to.index(), is_pass: at < cases };
    (instr.falls_through() || is_record)
        .then_some(next)
        .into_iter()
        .chain(jumps.into_iter().enumerate().map(jump))
        .collect()
}

impl Attribution {
    pub(crate) fn new(tables: Tables<'_>) -> Self {
        let code: Vec<Instr> = tables.instructions().collect();
        let (listing, length) = (Listing(tables), code.len());
        // For each instruction, the last one that every way to it passes through, and whether all those ways pass it.
        let mut dominators: Vec<Option<(usize, bool)>> = vec![None; length];
        let (mut guards, mut in_rewrite) = (vec![None::<Guard>; length], vec![false; length]);
        for (pc, &instr) in code.iter().enumerate() {
            match dominators[pc] {
                Some((test, true)) if !in_rewrite[test] => {
                    guards[pc] = Some(Guard { test, entry: pc });
                    in_rewrite[pc] = matches!(code[test], Instr::Record { .. });
                }
                Some((before, _)) => (guards[pc], in_rewrite[pc]) = (guards[before], in_rewrite[before]),
                None if pc > 0 => continue,
                None => {}
            }
            for edge in edges(&listing, pc, instr).into_iter().filter(|edge| (pc + 1..length).contains(&edge.to)) {
                dominators[edge.to] = Some(match dominators[edge.to] {
                    None => (pc, edge.is_pass),
                    Some((other, is_pass)) if other == pc => (pc, is_pass && edge.is_pass),
                    Some((other, _)) => (common_dominator(&dominators, other, pc), false),
                });
            }
        }
        let (mut owners, mut served) = (vec![None; length], vec![Vec::new(); length]);
        for (pc, instr) in code.iter().enumerate().rev() {
            if let Instr::Record { pattern, .. } = instr {
                served[pc] = vec![*pattern];
            }
            served[pc].sort_unstable_by_key(|pattern| pattern.0);
            served[pc].dedup();
            let leads_to = |pc: usize| edges(&listing, pc, code[pc]).into_iter().map(|edge| edge.to);
            let next = owners.get(pc + 1).copied().flatten();
            owners[pc] = match instr {
                _ if in_rewrite[pc] => guards[pc].map(|guard| guard.test),
                _ if !served[pc].is_empty() => Some(pc),
                _ if instr.falls_through() => next,
                Instr::Repeat { head } => Some(head.index()),
                Instr::Jump { .. } if pc > 0 && leads_to(pc - 1).any(|to| to == pc + 1) => next,
                _ => None,
            };
            if let Some(guard) = guards[pc] {
                let (outer, inner) = served.split_at_mut(pc);
                outer[guard.test].extend_from_slice(&inner[0]);
            }
        }
        Self { code, guards, owners, in_rewrite, served }
    }

    /// The patterns that an instruction serves. The end of the search serves none.
    pub(crate) fn of(&self, pc: usize) -> &[PatternIndex] {
        self.owners[pc].map_or(&[], |owner| &self.served[owner])
    }

    pub(crate) fn is_in_rewrite(&self, pc: usize) -> bool {
        self.in_rewrite[pc]
    }

    /// The cost of each of the program's `patterns`, given how often each instruction ran.
    pub(crate) fn costs(&self, runs: &[u64], patterns: usize) -> Vec<Cost> {
        let mut costs = vec![Cost::default(); patterns];
        let (mut attempts, mut knows_root) = (vec![runs[0]; self.code.len()], vec![false; self.code.len()]);
        for (pc, instr) in self.code.iter().enumerate() {
            let served = self.of(pc);
            for pattern in served {
                costs[pattern.0 as usize].instructions += runs[pc] as f64 / served.len() as f64;
            }
            if let Some(Guard { test, entry }) = self.guards[pc] {
                let names_root = !knows_root[test] && tests_root_name(self.code[test]);
                knows_root[pc] = knows_root[test] || names_root;
                attempts[pc] = if names_root { runs[entry] } else { attempts[test] };
            }
            // The records of one pattern are all tried at the same ops.
            if let Instr::Record { pattern, .. } = instr {
                let cost = &mut costs[pattern.0 as usize];
                cost.attempts = cost.attempts.max(attempts[pc]);
            }
        }
        costs
    }
}

/// Jumps go forward, so an instruction's dominators all come before it.
fn common_dominator(dominators: &[Option<(usize, bool)>], mut left: usize, mut right: usize) -> usize {
    while left != right {
        (left, right) = (left.min(right), dominators[left.max(right)].map_or(0, |dominator| dominator.0));
    }
    left
}

fn tests_root_name(instr: Instr) -> bool {
    matches!(
        instr,
        Instr::CheckName { op: OpIn(0), .. }
            | Instr::CheckShape { op: OpIn(0), .. }
            | Instr::SwitchName { op: OpIn(0), .. }
            | Instr::SwitchShape { op: OpIn(0), .. }
    )
}
