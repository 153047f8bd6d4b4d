//! Evaluates a pattern's conditions. `None` stands for one that cannot be evaluated.

use pdl_vm::{Entity, Host};

use super::{Attempt, Reason, Stop};
use crate::pattern::*;

/// Whether a condition holds.
type Truth<H> = Result<Option<bool>, Stop<H>>;

impl<H: Host> Attempt<'_, '_, H> {
    pub(super) fn check_conditions(&mut self) -> Result<(), Stop<H>> {
        let pattern = self.pattern;
        pattern.match_vars().try_for_each(|var| self.complete(var))?;
        for (position, condition) in pattern.conditions.iter().enumerate() {
            if self.evaluate(condition)? != Some(true) {
                return Err(
                    self.miss(condition.inputs().first().copied().unwrap_or(pattern.root), Reason::Condition(position))
                );
            }
            pattern.match_vars().try_for_each(|var| self.complete(var))?;
        }
        Ok(())
    }

    fn evaluate(&mut self, condition: &Condition) -> Truth<H> {
        let mut inputs = Vec::new();
        for var in condition.inputs() {
            self.complete_with_parts(var)?;
            let Some(input) = self.bindings[var.index()].clone() else { return Ok(None) };
            inputs.push(input);
        }
        let outputs = match &condition.test {
            Test::Call(call) => match self.natives.call(&call.name, self.host, &inputs).map_err(Stop::Error)? {
                results if call.results.is_empty() => return Ok(Some(results.is_some() != call.negated)),
                Some(results) => results,
                None => return Ok(None),
            },
            Test::Equal(..) => return Ok(Some(inputs[0] == inputs[1])),
            Test::Absent(var) => return Ok(Some(self.bindings[var.index()].is_none())),
            Test::Not(list) => return Ok(self.all(list)?.map(|holds| !holds)),
            Test::Any(lists) => {
                let decides = |truth: &Truth<H>| !matches!(truth, Ok(Some(false)));
                return lists.iter().map(|list| self.all(list)).find(decides).unwrap_or(Ok(Some(false)));
            }
            Test::Store(list, _) => {
                let Some(holds) = self.all(list)? else { return Ok(None) };
                vec![Entity::Attr(
                    self.host.resolve_attr(&holds.to_string()).map_err(|error| Stop::Error(error.into()))?,
                )]
            }
        };
        self.bind(condition.outputs().iter().zip(outputs).map(|(&var, output)| (var, output, self.op)).collect())?;
        Ok(Some(true))
    }

    /// Evaluates a nested list, and forgets what that binds.
    fn all(&mut self, list: &[Condition]) -> Truth<H> {
        let before = self.bindings.clone();
        let decides = |truth: &Truth<H>| !matches!(truth, Ok(Some(true)));
        let truth = list.iter().map(|condition| self.evaluate(condition)).find(decides).unwrap_or(Ok(Some(true)));
        self.bindings = before;
        truth
    }

    fn complete_with_parts(&mut self, var: Var) -> Result<(), Stop<H>> {
        let parts = if let Def::Range(parts) = &self.pattern[var].def { &parts[..] } else { &[] };
        parts.iter().chain([&var]).try_for_each(|&var| self.complete(var))
    }
}
