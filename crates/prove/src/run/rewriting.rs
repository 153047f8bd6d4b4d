//! Carries out a pattern's rewrite, and states what would make it wrong.

use pdl_vm::bytecode::Typing;
use pdlvm_compiler::pattern::{Action, Pattern, Replacement, Text, Var};
use pdlvm_ir::OpTraits;

use super::matching::name_of;
use super::natives::converted;
use super::{Bound, Frame, OpId, Run, Stop, ValueId};
use crate::claim::Claim;
use crate::ops::Freedom;
use crate::term::Term;
use crate::value::{Attrs, Ty};

/// What one run has found out about a pattern.
pub(crate) struct Rewrite<'p, 't> {
    /// Whether the pattern matches valid IR, and its rewrite goes through.
    pub(crate) applies: Term<'t>,
    pub(crate) claim: Claim<'t>,
    pub(super) frame: Frame<'p, 't>,
}

impl<'t> Run<'_, '_, 't> {
    pub(crate) fn rewrite<'p>(&mut self, pattern: &'p Pattern) -> Result<Rewrite<'p, 't>, Stop> {
        let (terms, mut frame) = (self.terms, Frame::new(self.terms, pattern));
        let root = self.match_op(&mut frame, pattern.root, &|_| true)?;
        for op in pattern.matched_ops() {
            self.match_op(&mut frame, op, &|_| true)?;
        }
        let lacks_meaning = self.take_lack_of_meaning();
        self.assumed &= !lacks_meaning;
        let old = std::mem::replace(&mut self.freedom, Freedom::new(terms));
        self.check_conditions(&mut frame)?;
        let mut is_wrong = match self.act(&mut frame) {
            Err(Stop::Invalid(name)) if self.library.meanings.has(&name) => {
                self.lacks_meaning = terms.truth(true);
                terms.truth(false)
            }
            Err(Stop::Invalid(_)) => terms.truth(true),
            acted => acted.map(|()| terms.truth(false))?,
        };

        let mut kept = vec![frame.undefined];
        let results = self.ops[root.0].results.iter().map(|&result| self.value(result).undefined);
        is_wrong |= frame.undefined & !terms.any(results);
        for (op, values) in &frame.replacements {
            let results = &self.ops[op.0].results;
            is_wrong |= terms.truth(results.len() != values.len());
            for (&result, &replacement) in results.iter().zip(values) {
                let (old, new) = (self.value(result), self.value(replacement));
                let keeps_type = old.ty == new.ty || self.converts && converted(old.ty) == new.ty;
                is_wrong |= self.is_used(result) & if keeps_type { old.rules_out(new) } else { terms.truth(true) };
                kept.extend([new.term, new.poison]);
            }
        }
        let applies = self.assumed & frame.applies;
        let mut claim =
            Claim::new(applies, is_wrong, [&old, &self.freedom], &kept).unless(applies & self.lacks_meaning);
        claim.power_of_two = self.power_of_two;
        Ok(Rewrite { applies, claim, frame })
    }

    fn is_used(&self, value: ValueId) -> Term<'t> {
        let others = self.values[value.0].other_uses.filter(|_| self.uses_in_match(value) == 0);
        others.map_or(self.terms.truth(true), |others| !others.is(0))
    }

    pub(super) fn act(&mut self, frame: &mut Frame<'_, 't>) -> Result<(), Stop> {
        for action in &frame.pattern.actions {
            match action {
                &Action::Create { op, typing, types_of, .. } => self.create(frame, op, typing, types_of)?,
                // A rewrite whose native fails is undone.
                Action::Call(call) => self.call(frame, call).and_then(|truth| Self::require(frame, truth.is_true()))?,
                Action::Replace { op, with, .. } => {
                    let values = match with {
                        Replacement::Op(new) => self.ops[bound_op(frame, *new)?.0].results.clone(),
                        Replacement::Values(values) => self.joined(frame, values, Bound::into_values)?,
                    };
                    let op = bound_op(frame, *op)?;
                    frame.replacements.push((op, values));
                }
                // An op that has a meaning has no effect, and one that is still used cannot be erased.
                Action::Bind(_) | Action::Erase { .. } => {}
                Action::InsertIn(_) | Action::InsertAfter(_) | Action::Inline { .. } => {
                    return Err(Stop::Unsupported("a region".into()));
                }
            }
        }
        Ok(())
    }

    fn create(
        &mut self,
        frame: &mut Frame<'_, 't>,
        var: Var,
        typing: Typing,
        types_of: Option<Var>,
    ) -> Result<(), Stop> {
        let spec = frame.pattern.op_spec(var).ok_or_else(|| frame.unsupported(var))?;
        let (name, operands) = (name_of(spec)?, self.joined(frame, &spec.operands, Bound::into_values)?);
        let mut attrs = Attrs::new();
        for (name, var) in &spec.attrs {
            let Some(Bound::Attr(attr)) = self.get(frame, *var)? else { return Err(frame.unsupported(*var)) };
            attrs.extend(attr.map(|attr| (name.clone(), attr)));
        }
        let definition = self.library.module.context().dialects().op(name);
        let types = match types_of {
            _ if typing == Typing::Listed => Some(self.joined(frame, &spec.types, Bound::into_types)?),
            _ if definition.is_some_and(|it| it.traits().contains(OpTraits::INFERS_TYPES)) => None,
            Some(op) => Some(self.types_of(&self.ops[bound_op(frame, op)?.0].results)),
            None => Some(Vec::new()),
        };
        let op = self.build(name, operands, attrs, types.as_deref())?;
        let results = self.ops[op.0].results.clone();
        frame.undefined |= self.terms.any(results.iter().map(|&result| self.value(result).undefined));
        frame.bind(var, Bound::Op(op));
        if typing != Typing::Listed && !spec.types.is_empty() {
            // Only the types that are free get a meaning here.
            self.bind_list(frame, &spec.types, &self.types_of(&results)).map_err(|_| frame.unsupported(var))?;
        }
        Ok(())
    }

    /// Adds an op, whose result types are inferred unless they are given.
    pub(super) fn build(
        &mut self,
        name: &Text,
        operands: Vec<ValueId>,
        attrs: Attrs<'t>,
        types: Option<&[Ty]>,
    ) -> Result<OpId, Stop> {
        let values = Vec::from_iter(operands.iter().map(|&operand| self.value(operand)));
        let results = self.results(name, &values, &attrs, types)?;
        Ok(self.add_op(name, operands, attrs, results))
    }
}

fn bound_op(frame: &Frame<'_, '_>, var: Var) -> Result<OpId, Stop> {
    if let Some(Bound::Op(op)) = frame.bindings[var.index()] { Ok(op) } else { Err(frame.unsupported(var)) }
}
