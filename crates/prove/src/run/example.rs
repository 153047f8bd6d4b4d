//! Writes the IR that a run made up, with given values for its unknowns.

use std::fmt::Write;

use pdlvm_compiler::pattern::{Def, Var};

use super::{Bound, Rewrite, Run, ValueId};
use crate::constants::{attr_text, number_text};
use crate::evaluate::{Input, shown};
use crate::term::Assignment;
use crate::value::{Attr, Ty};

/// One function, on which a pattern is expected to go wrong.
pub(crate) struct Example {
    pub(crate) text: String,
    /// The position of the pattern's root among the function's ops.
    pub(crate) root: usize,
    pub(crate) arguments: Vec<Input>,
    /// The name of each of the author's variables, and what it stands for.
    pub(crate) variables: Vec<(String, String)>,
    pub(crate) needs_conversion: bool,
}

impl<'t> Run<'_, '_, 't> {
    pub(crate) fn example(&mut self, rewrite: &Rewrite<'_, 't>, inputs: &mut Assignment) -> Option<Example> {
        let mut same = Vec::from_iter((0..self.values.len()).map(ValueId));
        for &([a, b], _) in self.aliases.iter().filter(|alias| inputs.holds(alias.1)) {
            let (free, other) = if self.values[b.0].producer.is_none() { (b, a) } else { (a, b) };
            same[free.0] = same[other.0];
        }
        let ops = Vec::from_iter(self.matched.iter().map(|op| self.ops[op.0].clone()));
        let mut values =
            Vec::from_iter(ops.iter().flat_map(|op| op.operands.iter().chain(&op.results)).map(|it| same[it.0]));
        values.sort_by_key(|value| value.0);
        values.dedup();

        let (mut body, mut parameters, mut arguments, mut returned) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &id in &values {
            let (value, is_last) = (self.value(id), self.uses_in_match(id) == 0);
            let (ty, ssa) = (self.type_text(value.ty)?, &self.values[id.0]);
            let uses = ssa.other_uses.map_or(is_last.into(), |uses| inputs.value(uses) as usize);
            returned.extend(std::iter::repeat_n(id, uses));
            let input = Input::of(value, inputs);
            match (ssa.producer, ssa.is_constant.is_some_and(|it| inputs.holds(it)), input) {
                (Some(_), ..) => {}
                (None, true, Input::Poison) => body.push(format!("%{} = ub.poison : {ty}", id.0)),
                (None, true, Input::Bits(bits)) => {
                    body.push(format!("%{} = arith.constant {}", id.0, self.constant_text(value.ty, bits)?));
                }
                (None, false, _) => {
                    parameters.push(format!("%{}: {ty}", id.0));
                    arguments.push(input);
                }
            }
        }
        let Some(Bound::Op(root)) = rewrite.frame.bindings[rewrite.frame.pattern.root.index()] else { return None };
        let root = body.len() + self.matched.iter().position(|&op| op == root)?;
        let names = |ids: &[ValueId]| Vec::from_iter(ids.iter().map(|id| format!("%{}", same[id.0].0))).join(", ");
        for op in &ops {
            let mut attrs = String::new();
            for (name, attr) in &op.attrs {
                let text = match attr {
                    Attr::Number(number) if &**name == "value" && !inputs.holds(number.poison) => {
                        self.constant_text(number.ty, inputs.value(number.term))
                    }
                    _ => attr_text(attr, |term| Some(inputs.value(term))),
                };
                write!(attrs, "{}{name:?} = {}", if attrs.is_empty() { "" } else { ", " }, text?).ok()?;
            }
            let (from, to) = (self.types_text(&op.operands)?, self.types_text(&op.results)?);
            body.push(format!(
                "{} = {:?}({}) {{{attrs}}} : ({from}) -> ({to})",
                names(&op.results),
                op.name,
                names(&op.operands)
            ));
        }
        let types = self.types_text(&returned)?;
        body.push(format!("\"func.return\"({}) : ({types}) -> ()", names(&returned)));
        let text = format!("func.func @example({}) -> ({types}) {{\n{}\n}}", parameters.join(", "), body.join("\n"));
        Some(Example {
            text,
            root,
            arguments,
            variables: self.variables(rewrite, inputs),
            needs_conversion: self.converts,
        })
    }

    fn variables(&self, rewrite: &Rewrite<'_, 't>, inputs: &mut Assignment) -> Vec<(String, String)> {
        let pattern = rewrite.frame.pattern;
        let is_input = |var: Var| !matches!(pattern[var].def, Def::Op(_)) && !pattern[var].def.is_constant();
        let described = pattern.named_vars().filter(|named| is_input(named.0)).filter_map(|(var, name)| {
            let texts = match rewrite.frame.bindings[var.index()].as_ref()? {
                Bound::Op(_) => return None,
                Bound::Values(values) => values.iter().map(|&value| shown(self.value(value), inputs)).collect(),
                Bound::Types(types) => types.iter().map(Ty::to_string).collect(),
                Bound::Attr(None) => vec!["absent".into()],
                Bound::Attr(Some(Attr::Number(number))) => vec![shown(*number, inputs)],
                Bound::Attr(Some(attr)) => vec![attr_text(attr, |term| Some(inputs.value(term)))?],
            };
            Some((name.to_owned(), texts.join(", ")))
        });
        described.collect()
    }

    fn type_text(&mut self, ty: Ty) -> Option<String> {
        let (scalar, context) = (self.library.real_type(ty)?, self.library.module.context_mut());
        let real = self.library.shape.map_or(Some(scalar), |shape| context.with_element_type(shape, scalar))?;
        Some(context.type_text(real))
    }

    fn types_text(&mut self, values: &[ValueId]) -> Option<String> {
        Some(self.types_of(values).into_iter().map(|ty| self.type_text(ty)).collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn constant_text(&mut self, ty: Ty, bits: u128) -> Option<String> {
        let number = number_text(ty, bits);
        Some(match self.library.shape {
            Some(_) => format!("dense<{number}> : {}", self.type_text(ty)?),
            None if ty == Ty::BOOL => number,
            None => format!("{number} : {ty}"),
        })
    }
}
