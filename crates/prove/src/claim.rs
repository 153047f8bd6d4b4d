//! Decides whether new ops can ever give a result that the old ones rule out.
//!
//! Where ops may give either of two results, as under `nsz`, the new ops are wrong if *some* choice of theirs is ruled out
//! by *every* choice of the old. A solver gets no such quantifier. It is asked about one guess at the old choices, and each
//! answer that other choices excuse adds those to the next question.

use std::time::Duration;

use crate::ops::Freedom;
use crate::samples::Samples;
use crate::solver::{Answer, Solver};
use crate::term::{Assignment, Formula, Sort, Term};

/// The most choices of the old ops of which all combinations are tried.
const MAX_CHOICES: usize = 12;
/// The most questions that a solver is asked about one claim.
const MAX_QUESTIONS: usize = 24;
/// How many counterexamples may turn out not to be real before the search is given up.
const MAX_UNCONFIRMED: usize = 8;

pub(crate) struct Claim<'t> {
    /// Whether the new ops are wrong, for given choices of the old.
    is_wrong: Term<'t>,
    /// Whether the old ops allow results that no formula describes, so that being wrong shows nothing.
    is_inexact: Term<'t>,
    /// Each choice of the old ops, with the first guess at it.
    choices: Vec<(Term<'t>, Term<'t>)>,
    /// An unknown that is tested for being a power of two. A solver is far quicker if it is given each such power in turn.
    pub(crate) power_of_two: Option<Term<'t>>,
}

/// How hard to try.
#[derive(Clone, Copy)]
pub(crate) struct Effort<'s> {
    /// Every input is tried if there are at most this many.
    pub(crate) all_up_to: u64,
    /// Otherwise, this many are.
    pub(crate) samples: u64,
    pub(crate) solver: Option<(&'s Solver, Duration)>,
}

/// Why a claim is neither shown nor refuted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// Only a solver could try all inputs.
    NoSolver,
    /// The solver ran out of time.
    TimedOut,
    /// The solver failed, for this reason.
    SolverFailed(String),
    /// The results differ, but only where the ops have no exact meaning.
    Inexact,
    /// A counterexample was found, but the bytecode did not do as the proof expected.
    Unconfirmed,
    /// There are too many combinations of types or of choices to try.
    TooLarge,
    /// The pattern matches at none of the types that were tried.
    NeverMatches,
}

pub(crate) enum Decision<T> {
    Holds,
    Refuted(T),
    Open(Doubt),
}

impl<'t> Claim<'t> {
    /// The claim that `term` is never true.
    pub(crate) fn never(term: Term<'t>) -> Self {
        Self { is_wrong: term, is_inexact: term.terms.truth(false), choices: Vec::new(), power_of_two: None }
    }

    /// The claim that the new ops are never wrong where the rewrite `applies`. The old choices that `kept` depends on are
    /// those of ops which stay, and are made for both sides.
    pub(crate) fn new(applies: Term<'t>, is_wrong: Term<'t>, [old, new]: [&Freedom<'t>; 2], kept: &[Term<'t>]) -> Self {
        let terms = applies.terms;
        let gains_flag = terms.any(old.inexact_flags.iter().zip(new.inexact_flags).map(|(&old, new)| new & !old));
        let is_inexact = terms.any(old.inexact_flags) | old.reads_nan | gains_flag & !is_wrong;
        let is_wrong = applies & (is_wrong | gains_flag);
        let (made, used) = (Vec::from_iter(kept.iter().flat_map(|term| term.variables())), is_wrong.variables());
        let (mut choices, mut unpaired) = (Vec::new(), new.choices.clone());
        for choice in old.choices.iter().filter(|it| used.contains(&it.variable) && !made.contains(&it.variable)) {
            let about = choice.about.map(|term| term.substitute(&choices));
            let paired = unpaired.iter().position(|other| other.about == about).map(|at| unpaired.remove(at));
            choices.push((choice.variable, paired.map_or(terms.truth(false), |other| other.variable)));
        }
        Self { is_wrong, is_inexact, choices, power_of_two: None }
    }

    /// Also counts the new ops as wrong where `is_vague` holds, which says that they have no exact meaning.
    pub(crate) fn unless(self, is_vague: Term<'t>) -> Self {
        Self { is_wrong: self.is_wrong | is_vague, is_inexact: self.is_inexact | is_vague, ..self }
    }

    /// Whether no choice of the old ops excuses the new at `inputs`. If one does, it is left there.
    fn is_wrong_at(&self, formula: &Formula, inputs: &mut Assignment) -> bool {
        self.choices.len() <= MAX_CHOICES
            && (0..1 << self.choices.len()).all(|combination: u128| {
                (0..).zip(&self.choices).for_each(|(bit, choice)| inputs.set(choice.0, combination >> bit & 1));
                formula.value(inputs) == 1
            })
    }

    /// Looks for a counterexample that `confirm` finds to be real.
    pub(crate) fn decide<T>(
        &self,
        effort: Effort<'_>,
        mut confirm: impl FnMut(&mut Assignment) -> Option<T>,
    ) -> Decision<T> {
        let mut question = self.is_wrong.substitute(&self.choices);
        if question.value() == Some(0) {
            return Decision::Holds;
        }
        let (formula, inexact) = (Formula::new(self.is_wrong), Formula::new(self.is_inexact));
        let mut variables = self.is_wrong.variables();
        variables.retain(|&variable| self.choices.iter().all(|choice| choice.0 != variable));
        let (mut doubt, mut unconfirmed) = (None, 0);
        // Gives the decision if `inputs`, at which the new ops are wrong, end the search.
        let mut judge = |inputs: &mut Assignment, doubt: &mut Option<Doubt>| {
            let mut simpler = inputs.clone();
            self.simplify(&variables, &mut simpler, |at| self.is_wrong_at(&formula, at) && inexact.value(at) == 0);
            if inexact.value(&mut simpler) == 1 {
                doubt.get_or_insert(Doubt::Inexact);
                return None;
            }
            (*doubt, unconfirmed) = (Some(Doubt::Unconfirmed), unconfirmed + 1);
            let confirmed = confirm(&mut simpler).map(Decision::Refuted);
            confirmed.or((unconfirmed == MAX_UNCONFIRMED).then_some(Decision::Open(Doubt::Unconfirmed)))
        };

        let (mut samples, mut inputs) = (Samples::new(&formula, &variables, effort), Assignment::default());
        while samples.next(&mut inputs) {
            if self.is_wrong_at(&formula, &mut inputs)
                && (doubt.is_none() || inexact.value(&mut inputs) == 0)
                && let Some(decision) = judge(&mut inputs, &mut doubt)
            {
                return decision;
            }
        }
        if samples.are_all && self.choices.len() <= MAX_CHOICES {
            return doubt.map_or(Decision::Holds, Decision::Open);
        }
        let Some((solver, timeout)) = effort.solver else { return Decision::Open(doubt.unwrap_or(Doubt::NoSolver)) };
        if let Some(number) = self.power_of_two {
            let powers = (0..number.width()).map(|bit| number.like(1 << bit));
            let cases = powers.map(|power| number.same(power) & question.substitute(&[(number, power)]));
            question = question.terms.any(cases) | !number.is_power_of_two() & question;
        }
        for _ in 0..MAX_QUESTIONS {
            if doubt == Some(Doubt::Inexact) {
                question &= !self.is_inexact.substitute(&self.choices);
            }
            let mut inputs = match solver.ask(question, timeout) {
                Answer::Yes(inputs) => inputs,
                Answer::No => return doubt.map_or(Decision::Holds, Decision::Open),
                Answer::TimedOut => return Decision::Open(Doubt::TimedOut),
                Answer::Failed(reason) => return Decision::Open(Doubt::SolverFailed(reason)),
            };
            if !inputs.holds(question) {
                return Decision::Open(Doubt::SolverFailed("its values do not satisfy the question".into()));
            } else if !self.is_wrong_at(&formula, &mut inputs) {
                let excuse = self.choices.iter().map(|&(choice, _)| (choice, choice.like(inputs.value(choice))));
                question &= self.is_wrong.substitute(&Vec::from_iter(excuse));
            } else if let Some(decision) = judge(&mut inputs, &mut doubt) {
                return decision;
            } else if doubt == Some(Doubt::Unconfirmed) {
                break;
            }
        }
        Decision::Open(doubt.unwrap_or(Doubt::TooLarge))
    }

    /// Takes poison and flags out of `inputs`, and makes numbers small, as far as they stay a counterexample.
    fn simplify(&self, variables: &[Term<'t>], inputs: &mut Assignment, refutes: impl Fn(&mut Assignment) -> bool) {
        let flags = self.is_inexact.variables().into_iter().filter(|it| it.sort() == Sort::Bool);
        let mut exact = inputs.clone();
        flags.for_each(|flag| exact.set(flag, 0));
        if refutes(&mut exact) {
            *inputs = exact;
        }
        for &variable in variables {
            let before = inputs.value(variable);
            let keeps_refuting = |&bits: &u128| {
                inputs.set(variable, bits);
                refutes(inputs)
            };
            let simplest = (0..before.min(3)).find(keeps_refuting);
            inputs.set(variable, simplest.unwrap_or(before));
        }
    }
}
