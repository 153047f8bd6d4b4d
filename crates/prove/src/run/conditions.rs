//! Turns a pattern's conditions into terms.

use pdlvm_compiler::pattern::{Call, Condition, Test, Var};

use super::{Bound, Frame, Run, Stop, ValueId};
use crate::term::{Sort, Term};
use crate::value::{Attr, Ty, Value};

/// A condition is true, is false, or cannot be evaluated, and then the match fails whatever it is nested in.
#[derive(Clone, Copy)]
pub(super) struct Truth<'t> {
    is_known: Term<'t>,
    holds: Term<'t>,
}

impl<'t> Truth<'t> {
    fn known(holds: Term<'t>) -> Self {
        Self { is_known: holds.terms.truth(true), holds }
    }

    /// That of a step which holds wherever it can be taken.
    fn step(is_known: Term<'t>) -> Self {
        Self { is_known, holds: is_known.terms.truth(true) }
    }

    pub(super) fn is_true(self) -> Term<'t> {
        self.is_known & self.holds
    }
}

impl<'t> Run<'_, '_, 't> {
    /// Has the pattern apply only where `holds`, and ends the run if that is nowhere.
    pub(super) fn require(frame: &mut Frame<'_, 't>, holds: Term<'t>) -> Result<(), Stop> {
        frame.applies &= holds;
        if frame.applies.value() == Some(0) { Err(Stop::Skip) } else { Ok(()) }
    }

    pub(super) fn check_conditions(&mut self, frame: &mut Frame<'_, 't>) -> Result<(), Stop> {
        frame.pattern.conditions.iter().try_for_each(|condition| {
            let truth = self.evaluate(frame, condition)?;
            Self::require(frame, truth.is_true())
        })
    }

    fn evaluate(&mut self, frame: &mut Frame<'_, 't>, condition: &Condition) -> Result<Truth<'t>, Stop> {
        let terms = self.terms;
        Ok(match &condition.test {
            Test::Call(call) => self.call(frame, call)?,
            &Test::Equal(left, right) => match self.arguments(frame, &[left, right])?.as_deref() {
                Some([left, right]) => Truth::known(self.same(left, right)),
                _ => Truth::step(terms.truth(false)),
            },
            Test::Absent(var) => {
                Truth::known(terms.truth(matches!(frame.bindings[var.index()], Some(Bound::Attr(None)))))
            }
            Test::Not(list) => self.all(frame, list).map(|truth| Truth { holds: !truth.holds, ..truth })?,
            Test::Any(lists) => {
                let mut any = Truth::known(terms.truth(false));
                for list in lists {
                    let next = self.all(frame, list)?;
                    any = Truth { is_known: any.is_known & (any.holds | next.is_known), holds: any.holds | next.holds };
                }
                any
            }
            Test::Store(list, var) => {
                let Truth { is_known, holds } = self.all(frame, list)?;
                let stored = Bound::Attr(Some(Attr::Number(Value::new(Ty::BOOL, holds.to_integer(1)))));
                Truth::step(is_known & self.bind_result(frame, *var, stored)?)
            }
        })
    }

    /// Evaluates a nested list, and forgets what that binds.
    fn all(&mut self, frame: &mut Frame<'_, 't>, list: &[Condition]) -> Result<Truth<'t>, Stop> {
        let (before, mut all) = (frame.bindings.clone(), Truth::known(self.terms.truth(true)));
        for condition in list {
            if all.is_true().value() != Some(0) {
                let next = self.evaluate(frame, condition)?;
                all = Truth { is_known: all.is_known & (!all.holds | next.is_known), holds: all.holds & next.holds };
            }
        }
        frame.bindings = before;
        Ok(all)
    }

    /// What `vars` stand for, unless one is an absent attribute.
    fn arguments(&mut self, frame: &Frame<'_, 't>, vars: &[Var]) -> Result<Option<Vec<Bound<'t>>>, Stop> {
        let all = vars.iter().map(|&var| self.get(frame, var)?.ok_or_else(|| frame.unsupported(var)));
        let all: Vec<_> = all.collect::<Result<_, _>>()?;
        Ok(Some(all).filter(|all| !all.iter().any(|bound| matches!(bound, Bound::Attr(None)))))
    }

    pub(super) fn call(&mut self, frame: &mut Frame<'_, 't>, call: &Call) -> Result<Truth<'t>, Stop> {
        let never = Truth::step(self.terms.truth(false));
        let Some(arguments) = self.arguments(frame, &call.arguments)? else { return Ok(never) };
        let (succeeds, result) = self.native(call, &arguments)?;
        Ok(match (&call.results[..], result) {
            ([], _) => Truth::known(if call.negated { !succeeds } else { succeeds }),
            (&[var], Some(result)) => Truth::step(succeeds & self.bind_result(frame, var, result)?),
            _ => never,
        })
    }

    /// Binds `var`, and says whether that agrees with what it stood for before.
    fn bind_result(&mut self, frame: &mut Frame<'_, 't>, var: Var, result: Bound<'t>) -> Result<Term<'t>, Stop> {
        match (self.get(frame, var)?, result) {
            (Some(bound), result) => return Ok(self.same(&bound, &result)),
            (None, Bound::Attr(attr)) => _ = self.match_attr(frame, var, |_| Ok(attr))?,
            (None, result) => frame.bind(var, result),
        }
        Ok(self.terms.truth(true))
    }

    pub(super) fn same(&mut self, left: &Bound<'t>, right: &Bound<'t>) -> Term<'t> {
        match (left, right) {
            (Bound::Attr(Some(left)), Bound::Attr(Some(right))) => left.same(right, self.terms),
            (Bound::Types(left), Bound::Types(right)) => self.terms.truth(left == right),
            (Bound::Values(left), Bound::Values(right)) if left.len() == right.len() => {
                left.iter().zip(right).fold(self.terms.truth(true), |all, (&a, &b)| all & self.same_value([a, b]))
            }
            (&Bound::Op(left), &Bound::Op(right)) if self.ops[left.0].name == self.ops[right.0].name => {
                let [left, right] = [left, right].map(|op| Bound::Values(self.ops[op.0].results.clone()));
                self.same(&left, &right)
            }
            _ => self.terms.truth(false),
        }
    }

    /// Two variables may stand for one SSA value, but only if they are equal as numbers.
    fn same_value(&mut self, pair: [ValueId; 2]) -> Term<'t> {
        let [a, b] = pair.map(|value| self.value(value));
        if pair[0] == pair[1] || a.ty != b.ty {
            return self.terms.truth(pair[0] == pair[1]);
        } else if let Some(known) = self.aliases.iter().find(|alias| pair.iter().all(|it| alias.0.contains(it))) {
            return known.1;
        }
        let is_alias = self.terms.variable(Sort::Bool);
        self.aliases.push((pair, is_alias));
        self.assumed &= !is_alias | Attr::Number(a).same(&Attr::Number(b), self.terms);
        is_alias
    }
}
