//! Gives the ops of an instance their regions and successors.
//!
//! An op is drawn before the op that holds it. So it is first added to the function as a stand-in, where it is verified and
//! gives its users their values, and is made again in its block when that exists.

use pdl_vm::Entity;
use pdlvm_compiler::pattern::{BlockVar, Def, OpSpec, Pattern, Var};
use pdlvm_ir::{Op, Type, Value};

use super::body::{Draft, DraftBlock};
use super::groups::{groups, share_out};
use super::instance::Instance;

/// For each variable of the match, the block that lists it, or else one whose values it uses.
pub(super) fn homes(pattern: &Pattern) -> Vec<Option<BlockVar>> {
    let mut homes = vec![None; pattern.match_size];
    for block in pattern.matched_ops().filter_map(|op| pattern.op_spec(op)).flat_map(OpSpec::nested_blocks) {
        let listed = pattern[block].arguments.iter().flatten().chain(&pattern[block].ops);
        listed.for_each(|var| homes[var.index()] = Some(block));
    }
    for var in pattern.match_vars() {
        let used = match &pattern[var].def {
            Def::Op(spec) => &spec.operands[..],
            Def::Range(parts) => parts,
            Def::Result { op, .. } | Def::Results { op, .. } => std::slice::from_ref(op),
            _ => &[],
        };
        homes[var.index()] = homes[var.index()].or_else(|| used.iter().find_map(|part| homes[part.index()]));
    }
    homes
}

impl Instance<'_, '_, '_, '_> {
    /// Adds the op for `var`, or its stand-in.
    pub(super) fn add(&mut self, var: Var, draft: Draft) -> Option<Op> {
        let home = self.homes[var.index()];
        if home.is_none() && draft.successors.is_empty() {
            return self.body.add(&draft);
        }
        let op = self.body.add_stand_in(&draft)?;
        match home {
            Some(block) => self.residents[block.index()].push((draft, op)),
            // The function keeps its one block, so a branch gets a region of its own.
            None => {
                let regions = vec![Some(vec![DraftBlock { ops: vec![(draft, op)], ..DraftBlock::default() }])];
                self.body.add(&Draft { regions, ..Draft::new("fuzz.region", Vec::new(), Vec::new()) })?;
            }
        }
        Some(op)
    }

    /// Stand-ins for some arguments of a block.
    pub(super) fn arguments(&mut self, types: Vec<Type>) -> Option<Vec<Value>> {
        let op = self.body.add_stand_in(&Draft::new("fuzz.arguments", Vec::new(), types))?;
        Some(self.body.module.results(op).collect())
    }

    /// The operands of the last terminator that `spec` lists.
    pub(super) fn yielded(&self, spec: &OpSpec) -> Option<Vec<Value>> {
        let mut ops = spec.nested_blocks().flat_map(|block| &self.residents[block.index()]);
        ops.rfind(|op| op.0.successors.is_empty() && self.body.may_end_block(&op.0)).map(|op| op.0.operands.clone())
    }

    /// Gives `draft` its regions and successors. `sizes` has the number of operands for each entry of its list.
    pub(super) fn draft_blocks(
        &mut self,
        spec: &OpSpec,
        draft: &mut Draft,
        sizes: &[usize],
        attempt: usize,
    ) -> Option<()> {
        for region in &spec.regions {
            let blocks = match region {
                Some(blocks) if !self.slips() => {
                    Some(blocks.iter().map(|&block| self.draft_block(block, draft, attempt)).collect::<Option<_>>()?)
                }
                _ => None,
            };
            draft.regions.push(blocks);
        }
        let definition = self.body.dialects.op(&draft.name);
        let labels = match &spec.successors {
            Some(blocks) => blocks.iter().copied().map(Some).collect(),
            None => vec![None; definition.map_or(0, |definition| definition.least_successors())],
        };
        // A branch passes its last groups of operands to its successors, one each.
        let [groups, _] = groups(definition.filter(|_| !labels.is_empty()));
        let mut sizes =
            if sizes.len() == groups.len() { sizes.to_vec() } else { share_out(draft.operands.len(), &groups) };
        let mut types = self.body.types_of(&draft.operands);
        for label in labels.into_iter().rev() {
            let passed = types.split_off(types.len().saturating_sub(sizes.pop().unwrap_or(0)));
            draft.successors.insert(0, (label, passed));
        }
        Some(())
    }

    fn draft_block(&mut self, block: BlockVar, holder: &Draft, attempt: usize) -> Option<DraftBlock> {
        let mut ops = self.residents[block.index()].clone();
        ops.sort_by_key(|op| self.body.may_end_block(&op.0));
        let Some(entries) = &self.pattern[block].arguments else {
            return Some(DraftBlock { label: Some(block), arguments: None, ops });
        };
        let (usual, mut arguments) = (self.body.usual_arguments(holder), Vec::new());
        for &entry in entries {
            let is_free = matches!(self.pattern[entry].def, Def::Operand { ty: None });
            let values = match (&self.bindings[entry.index()], &usual) {
                (Some(Entity::Value(value)), _) => vec![*value],
                (Some(Entity::Values(values)), _) => values.clone(),
                (_, Some(usual)) if is_free => {
                    let is_range = self.pattern[entry].kind.is_range();
                    let length = if is_range { (usual.len() + 1).checked_sub(entries.len())? } else { 1 };
                    self.arguments(usual.get(arguments.len()..arguments.len() + length)?.to_vec())?
                }
                _ => {
                    let length = self.part_length(entry);
                    self.values(entry, length, &|_| None, attempt)?
                }
            };
            arguments.extend(values);
        }
        Some(DraftBlock { label: Some(block), arguments: Some(arguments), ops })
    }
}
