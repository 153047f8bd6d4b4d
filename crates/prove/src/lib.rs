//! Proves that a pattern keeps a program's meaning, or finds an input on which it does not.
//!
//! A replacement is right if it *refines* what it replaces: it gives the same result wherever that was a number, and has no
//! undefined behaviour that was not there before. This package serves pdlvm's own tools, and is no part of the promised
//! interface.
//!
//! ```
//! use pdlvm_compiler::{Compiler, Source};
//! use pdlvm_prove::Prover;
//!
//! let mut compiler = Compiler::new();
//! let rule = "Pattern Halve => replace op<arith.divsi>(x: Value<t: Type>, constant(2)) with op<arith.shrsi>(x, constant(1 : t));";
//! compiler.add_source(&Source::new("halve.pdll", rule))?;
//! assert_eq!(Prover::new(Default::default()).prove(&compiler.patterns()[0]).name(), "refuted");
//! # Ok::<(), pdlvm_compiler::CompileError>(())
//! ```
#![forbid(unsafe_code)]

mod claim;
mod constants;
mod counterexample;
mod evaluate;
mod ops;
mod run;
mod samples;
mod solver;
mod term;
#[cfg(test)]
mod tests;
mod value;
mod verdict;

use std::time::Duration;

use pdlvm_compiler::pattern::Pattern;
use pdlvm_ir::{Dialects, Module};

pub use claim::Doubt;
use claim::{Claim, Decision, Effort};
pub use counterexample::{Counterexample, Fault};
pub use evaluate::Difference;
pub use run::Meanings;
use run::{INDEX_WIDTHS, Library, Picks, Run, Stop};
pub use solver::Solver;
use term::Terms;
use value::Ty;
pub use verdict::Verdict;

/// How often a pattern is run in search of its combinations of types, and how many of those there may be.
const MAX_RUNS: usize = 500_000;
const MAX_COMBINATIONS: usize = 20_000;
/// The most ops in a pattern. Making them up recurses.
const MAX_OPS: usize = 100;

/// After one query has timed out, wider types are not going to be proved, but a solver still refutes quickly.
const TIME_TO_REFUTE: Duration = Duration::from_secs(1);

/// One combination of types, of orders of `either`, and of optional attributes.
struct Combination {
    index_width: u32,
    picks: Picks,
    types: Vec<Ty>,
}

impl Combination {
    /// Such as `i8, index of 32 bits`.
    fn name(&self) -> String {
        let name = |ty: &Ty| if ty.is_index() { format!("index of {} bits", ty.width()) } else { ty.to_string() };
        Vec::from_iter(self.types.iter().map(name)).join(" and ")
    }
}

/// Proves patterns. Any number of threads may share one.
#[must_use]
pub struct Prover {
    dialects: Dialects,
    meanings: Meanings,
    solver: Option<Solver>,
}

impl Prover {
    /// A prover with no solver, which knows these dialects.
    pub fn new(dialects: Dialects) -> Self {
        Self { dialects, meanings: Meanings::default(), solver: None }
    }

    /// Without a solver, it can refute, but proves only what is plain from the terms or has few inputs.
    pub fn solver(self, solver: Option<Solver>) -> Self {
        Self { solver, ..self }
    }

    /// Gives further ops a meaning.
    pub fn meanings(self, meanings: Meanings) -> Self {
        Self { meanings, ..self }
    }

    /// Looks for arguments for which the last function in `after` no longer returns what that in `before` does. It needs no
    /// solver, and looks only at the results that depend on no op without a meaning.
    pub fn compare(&self, before: &Module, after: &Module) -> Option<Difference> {
        evaluate::compare(&mut Library::new(&self.dialects, &self.meanings), [before, after], None, 64)
    }

    /// Whether `pattern` is right for all operands, constants and flags, at every combination of the types that are tried.
    pub fn prove(&self, pattern: &Pattern) -> Verdict {
        let mut library = Library::new(&self.dialects, &self.meanings);
        library.note_types(pattern);
        let combinations = match combinations(&mut library, pattern) {
            Ok(combinations) => combinations,
            Err(verdict) => return verdict,
        };
        let mut effort = match &self.solver {
            Some(solver) => Effort { all_up_to: 1 << 10, samples: 100, solver: Some((solver, solver.timeout)) },
            None => Effort { all_up_to: 1 << 18, samples: 4_000, solver: None },
        };
        let (mut doubt, mut open, mut can_match) = (None, Vec::new(), Decision::Holds);
        for combination in &combinations {
            let terms = Terms::default();
            let mut run = Run::new(&terms, &mut library, combination.index_width, combination.picks.clone());
            let Ok(rewrite) = run.rewrite(pattern) else { unreachable!("a run with the same picks went through") };
            let confirm = |inputs: &mut _| {
                let example = run.example(&rewrite, inputs)?;
                let mut library = Library::new(&self.dialects, &self.meanings);
                counterexample::confirm(&mut library, pattern, example, (combination.name(), combination.index_width))
            };
            match rewrite.claim.decide(effort, confirm) {
                Decision::Refuted(counterexample) => return Verdict::Refuted(Box::new(counterexample)),
                Decision::Holds => {}
                Decision::Open(reason) => {
                    if let (Doubt::TimedOut, Some((_, timeout))) = (&reason, &mut effort.solver) {
                        *timeout = TIME_TO_REFUTE.min(*timeout);
                    }
                    doubt.get_or_insert(reason);
                    open.push(combination.name());
                }
            }
            if !matches!(can_match, Decision::Refuted(())) {
                let found = Claim::never(rewrite.applies).decide(effort, |_| Some(()));
                can_match = if matches!(found, Decision::Holds) { can_match } else { found };
            }
        }
        let mut proved = Vec::new();
        for name in combinations.iter().map(Combination::name).filter(|name| !open.contains(name)) {
            proved.extend((!proved.contains(&name)).then_some(name));
        }
        match (doubt, can_match) {
            (_, Decision::Holds) => Verdict::Unknown { doubt: Doubt::NeverMatches, proved: Vec::new() },
            (None, Decision::Refuted(())) => Verdict::Proved,
            (Some(doubt), _) | (None, Decision::Open(doubt)) => Verdict::Unknown { doubt, proved },
        }
    }
}

/// All combinations at which the pattern may apply, the narrowest first.
fn combinations(library: &mut Library<'_>, pattern: &Pattern) -> Result<Vec<Combination>, Verdict> {
    let too_large = || Verdict::Unknown { doubt: Doubt::TooLarge, proved: Vec::new() };
    if let Some(name) = pattern
        .vars()
        .filter_map(|var| pattern.op_spec(var)?.name.as_ref())
        .find(|name| ops::meaning(name).is_none() && !library.meanings.has(name))
    {
        return Err(Verdict::Unsupported(format!("the op `{name}`")));
    } else if pattern.matched_ops().count() > MAX_OPS {
        return Err(too_large());
    }
    let (mut all, mut runs) = (Vec::new(), 0..MAX_RUNS);
    for index_width in INDEX_WIDTHS {
        let mut next = Some(Picks::default());
        while let Some(picks) = next {
            runs.next().filter(|_| all.len() < MAX_COMBINATIONS).ok_or_else(too_large)?;
            let terms = Terms::default();
            let mut run = Run::new(&terms, library, index_width, picks);
            match run.rewrite(pattern) {
                Ok(_) if index_width == INDEX_WIDTHS[0] || run.has_index() => {
                    all.push(Combination { index_width, picks: run.picks.clone(), types: run.types() });
                }
                Err(Stop::Unsupported(what)) => return Err(Verdict::Unsupported(what)),
                Ok(_) | Err(Stop::Skip | Stop::Invalid(_)) => {}
            }
            next = run.picks.next();
        }
    }
    all.sort_by_key(|combination| combination.types.iter().map(|ty| ty.width()).sum::<u32>());
    Ok(all)
}
