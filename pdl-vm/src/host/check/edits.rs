//! Edits the sample as the VM would, and compares the IR after each edit with what it should be.

use hashbrown::HashSet;

use super::survey::{Facts, Survey, describe};
use super::vocabulary::AttrNames;
use super::{HostFault, HostRule, Trial};
use crate::host::walk::nested_in_erase_order;
use crate::host::{Host, InsertPoint, NewOp};

/// Each edit is followed by a survey of everything, so only this many ops are copied, and this many erased.
pub(super) const MOST_OPS: usize = 64;

pub(super) struct Editor<'a, 'p, H: Host> {
    pub(super) trial: &'a Trial,
    pub(super) host: &'a mut H,
    pub(super) root: H::Op,
    pub(super) names: &'a AttrNames<'p, H>,
    /// What the IR should be.
    pub(super) model: Survey<H>,
}

pub(super) fn check<H: Host>(
    trial: &Trial,
    host: &mut H,
    root: H::Op,
    names: &AttrNames<'_, H>,
    further: impl FnOnce(&mut Editor<'_, '_, H>) -> Result<(), HostFault>,
) -> Result<(), HostFault> {
    let is_top_level = host.parent_block(root).is_none();
    trial.of(HostRule::Sample).ensure(is_top_level, || format!("{} is in a block", describe(host, root)))?;
    let model = Survey::take(trial, host, root, names)?;
    let has_branches = model.blocks.keys().any(|&block| host.successors(block).next().is_some());
    let needs_branches = model.facts().flat_map(|(_, facts)| &facts.regions).any(|region| region.len() > 1);
    trial.of(HostRule::Successors).ensure(has_branches || !needs_branches, || {
        "a region has several blocks, but no block has a successor, so the drivers would skip or erase them".to_owned()
    })?;

    let mut editor = Editor { trial, host, root, names, model };
    editor.check_merging()?;
    editor.copy_ops()?;
    if editor.host.supports_regions() {
        editor.check_blocks()?;
        editor.edit_regions()?;
    }
    further(&mut editor)?;
    editor.erase_unreachable_blocks()?;
    editor.erase_ops()
}

impl<H: Host> Editor<'_, '_, H> {
    /// Compares the IR with the model, after an `edit` that `rule` governs.
    pub(super) fn compare(&mut self, rule: HostRule, edit: &str) -> Result<(), HostFault> {
        let found = Survey::take(self.trial, self.host, self.root, self.names)
            .map_err(|fault| HostFault { finding: format!("after {edit}, {}", fault.finding), ..fault })?;
        let difference = found.facts().find_map(|(op, facts)| {
            let difference = facts.difference(self.model.ops.get(&op)?).or_else(|| {
                facts.regions.iter().flatten().find_map(|block| {
                    let (ops, expected) = (&found.blocks[block], &self.model.blocks[block]);
                    (ops != expected).then(|| format!("holds {ops:?}, and should hold {expected:?}"))
                })
            })?;
            Some(format!("after {edit}, {} {difference}", describe(self.host, op)))
        });
        self.model = found;
        difference.map_or(Ok(()), |finding| Err(self.trial.of(rule).fault(finding)))
    }

    /// Puts a copy in the place of each op, and then the op back in the place of its copy.
    fn copy_ops(&mut self) -> Result<(), HostFault> {
        let is_plain = |facts: &Facts<H>| facts.regions.is_empty() && !facts.results.is_empty();
        let plain = self.model.facts().filter(|&(op, facts)| op != self.root && is_plain(facts));
        let mut originals: Vec<H::Op> = plain.map(|(op, _)| op).collect();
        originals.sort_by_cached_key(|&op| !self.model.is_used(op));
        let (mut moved_uses, mut refusal) = (false, String::new());
        for original in originals.into_iter().take(MOST_OPS) {
            let Some(block) = self.host.parent_block(original) else { continue };
            for at in [InsertPoint::Before(original), InsertPoint::End(block)] {
                let copy = match self.copy(original, block, at)? {
                    Ok(copy) => copy,
                    Err(reason) => {
                        refusal = format!("; the last refusal was: {reason}");
                        continue;
                    }
                };
                if at == InsertPoint::Before(original) {
                    moved_uses |= self.model.is_used(original);
                    self.replace_uses(original, copy)?;
                    self.replace_uses(copy, original)?;
                }
                self.erase(copy)?;
            }
        }
        let finding = || format!("the sample has no used op that can be copied, so edits cannot be tested{refusal}");
        self.trial.of(HostRule::Sample).ensure(moved_uses, finding)
    }

    /// The copy, or the host's reason for making none. A host may refuse, since the copy has only the attributes that
    /// the program names.
    pub(super) fn copy(
        &mut self,
        original: H::Op,
        block: H::Block,
        at: InsertPoint<H::Op, H::Block>,
    ) -> Result<Result<H::Op, crate::error::HostError>, HostFault> {
        self.trial.of(HostRule::Create);
        let Facts { name, operands, result_types, attrs, regions, .. } = &self.model.ops[&original];
        let (names, values): (Vec<&str>, Vec<H::Attr>) =
            self.names.iter().zip(attrs).filter_map(|(&(name, _), &attr)| Some((name, attr?))).unzip();
        let spelling = self.host.spell_op_name(*name);
        let location = self.host.fuse_locations(&[original]);
        let created = self.host.template(&spelling, &names).and_then(|template| {
            let infers = at == InsertPoint::End(block) && self.host.infers_types(&template);
            let result_types = (!infers).then_some(&result_types[..]);
            self.host.create_op(&NewOp {
                operands,
                attrs: &values,
                result_types,
                regions: regions.len(),
                ..NewOp::new(&template, &location, at)
            })
        });
        let Ok(copy) = created else {
            let outcome = self.compare(HostRule::Refusal, &format!("`create_op` refused a `{spelling}`"));
            return outcome.map(|()| created).map_err(|fault| HostFault { rule: HostRule::Refusal, ..fault });
        };
        let is_new = !self.model.ops.contains_key(&copy);
        self.trial.ensure(is_new, || format!("`create_op` gave {copy:?}, which was there before"))?;
        let facts = Facts {
            name: *name,
            operands: operands.clone(),
            results: (0..self.host.result_count(copy))
                .filter_map(|position| self.host.result(copy, position))
                .collect(),
            result_types: result_types.clone(),
            attrs: attrs.clone(),
            regions: vec![Vec::new(); regions.len()],
        };
        self.model.ops.insert(copy, facts);
        let ops = self.model.blocks.entry(block).or_default();
        ops.insert(ops.iter().position(|&op| at == InsertPoint::Before(op)).unwrap_or(ops.len()), copy);
        self.compare(HostRule::Create, &format!("`create_op` of a `{spelling}` at {at:?}"))?;
        Ok(created)
    }

    fn replace_uses(&mut self, from: H::Op, to: H::Op) -> Result<(), HostFault> {
        for (from, to) in self.model.ops[&from].results.clone().into_iter().zip(self.model.ops[&to].results.clone()) {
            self.trial.of(HostRule::ReplaceUses);
            self.host.replace_uses(from, to);
            let operands = self.model.ops.values_mut().flat_map(|facts| &mut facts.operands);
            operands.filter(|operand| **operand == from).for_each(|operand| *operand = to);
            self.compare(HostRule::ReplaceUses, &format!("`replace_uses` of {from:?} with {to:?}"))?;
        }
        Ok(())
    }

    pub(super) fn erase(&mut self, op: H::Op) -> Result<(), HostFault> {
        self.trial.of(HostRule::Erase);
        let edit = format!("`erase_op` of {}", describe(self.host, op));
        for nested in nested_in_erase_order(self.host, op).0 {
            self.host.drop_operands(nested);
        }
        self.host.erase_op(op).map_err(|error| self.trial.fault(format!("{edit} failed: {error}")))?;
        self.model.blocks.values_mut().for_each(|ops| ops.retain(|&other| other != op));
        self.compare(HostRule::Erase, &edit)
    }

    fn erase_unreachable_blocks(&mut self) -> Result<(), HostFault> {
        self.trial.of(HostRule::EraseBlocks);
        let (mut reached, mut pending, mut unreachable) = (HashSet::new(), Vec::new(), Vec::new());
        for (op, facts) in self.model.facts() {
            if self.host.parent_block(op).is_some_and(|block| !reached.contains(&block)) {
                continue;
            }
            for region in &facts.regions {
                pending.extend(region.first());
                while let Some(block) = pending.pop() {
                    if reached.insert(block) {
                        pending.extend(self.host.successors(block));
                    }
                }
                unreachable.extend(region.iter().filter(|&block| !reached.contains(block)));
            }
        }
        if unreachable.is_empty() {
            return Ok(());
        }
        let erased = self.host.erase_blocks(&unreachable);
        if erased {
            let regions = self.model.ops.values_mut().flat_map(|facts| &mut facts.regions);
            regions.for_each(|region| region.retain(|block| !unreachable.contains(block)));
        }
        self.compare(HostRule::EraseBlocks, &format!("`erase_blocks` of {unreachable:?} gave {erased}"))
    }

    /// Erases the unused ops that are removable or have regions, innermost first.
    fn erase_ops(&mut self) -> Result<(), HostFault> {
        for _ in 0..MOST_OPS {
            self.trial.of(HostRule::Erase);
            let may_go = |&(op, facts): &(H::Op, &Facts<H>)| {
                op != self.root && (self.host.is_removable(op) || !facts.regions.is_empty()) && !self.model.is_used(op)
            };
            let Some((op, _)) = self.model.facts().rev().find(may_go) else { break };
            self.erase(op)?;
        }
        Ok(())
    }
}
