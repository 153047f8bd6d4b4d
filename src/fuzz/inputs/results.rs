//! Chooses the results of an op that has no definition, where PDLL leaves them out.
//!
//! The pattern then matches any results. But an author who erases the op knows that it has none, and one who replaces it
//! knows their types, so other results would only give findings on IR that does not exist.

use pdl_vm::Entity;
use pdlvm_compiler::pattern::{Action, Def, Language, Pattern, Replacement, Var};
use pdlvm_ir::Type;

use super::body::Draft;
use super::instance::Instance;

/// Whether the one range that stands for the result types of `op` is not written anywhere but as the op itself.
pub(super) fn leaves_out_types(pattern: &Pattern, op: Var) -> bool {
    let is_left_out = |ty: Var| pattern[ty].kind.is_range() && pattern.site_of(ty).span == pattern.site_of(op).span;
    pattern.language == Language::Pdll
        && pattern.op_spec(op).is_some_and(|spec| matches!(spec.types[..], [ty] if is_left_out(ty)))
}

impl Instance<'_, '_, '_, '_> {
    /// The result types that the rewrite of `op` takes for granted, if the pattern leaves them out.
    pub(super) fn implied_types(&mut self, op: Var, draft: &Draft, attempt: usize) -> Option<Vec<Type>> {
        let pattern = self.pattern;
        leaves_out_types(pattern, op).then_some(())?;
        let action = pattern.actions.iter().find(
            |action| matches!(action, Action::Erase { op: it, .. } | Action::Replace { op: it, .. } if *it == op),
        )?;
        let parts: Vec<Option<Var>> = match action {
            Action::Replace { with: Replacement::Values(values), .. } => values.iter().copied().map(Some).collect(),
            &Action::Replace { with: Replacement::Op(new), .. } => match pattern.op_spec(new)? {
                new if new.types.is_empty() => vec![None; self.body.dialects.op(new.name.as_ref()?)?.result_bounds().0],
                new => new.types.iter().copied().map(Some).collect(),
            },
            _ => Vec::new(),
        };
        (parts.len() >= self.results_named(op)).then_some(())?;
        let mut types = Vec::new();
        for part in parts {
            match (part.and_then(|part| self.bindings.get(part.index())?.as_ref()), part.map(|part| &pattern[part])) {
                (Some(Entity::Value(value)), _) => types.extend(self.body.types_of(&[*value])),
                (Some(Entity::Values(values)), _) => types.extend(self.body.types_of(values)),
                (Some(Entity::Type(ty)), _) => types.push(*ty),
                (_, Some(variable)) if let Def::Type(Some(text)) = &variable.def => {
                    types.push(self.body.module.context_mut().parse_type(text).ok()?);
                }
                (_, Some(variable)) if variable.kind.is_range() => return None,
                _ => types.push(
                    self.body.types_of(&draft.operands).first().copied().or_else(|| self.free_type(&[], attempt))?,
                ),
            }
        }
        Some(types)
    }
}
