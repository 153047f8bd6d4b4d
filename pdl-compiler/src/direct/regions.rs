//! Matches an op's successors and regions.

use pdl_vm::{Entity, Host};

use super::{Attempt, Pending, Reason, Stop, first_value};
use crate::pattern::*;

impl<H: Host> Attempt<'_, '_, H> {
    /// Binds the blocks that `spec` names, and queues their arguments.
    pub(super) fn follow_blocks(&mut self, var: Var, spec: &OpSpec, pending: &mut Pending<H>) -> Result<(), Stop<H>> {
        let op = self.op;
        if let Some(successors) = &spec.successors {
            let found: Vec<H::Block> = self.host.op_successors(op).collect();
            if found.len() != successors.len() {
                return Err(self.miss(var, Reason::SuccessorCount { wanted: successors.len(), found: found.len() }));
            }
            successors.iter().zip(found).try_for_each(|(&block, found)| self.bind_block(var, block, found))?;
        }
        if self.host.region_count(op) < spec.regions.len() {
            return Err(
                self.miss(var, Reason::RegionCount { wanted: spec.regions.len(), found: self.host.region_count(op) })
            );
        }
        for (region, blocks) in spec.regions.iter().enumerate() {
            let (Some(blocks), found) = (blocks, Vec::from_iter(self.host.blocks(op, region))) else { continue };
            if found.len() != blocks.len() {
                return Err(self.miss(var, Reason::BlockCount { region, wanted: blocks.len(), found: found.len() }));
            }
            for (&block, found) in blocks.iter().zip(found) {
                self.bind_block(var, block, found)?;
                let Some(entries) = &self.pattern[block].arguments else { continue };
                let wrong_count = |wanted, at_least, found| Reason::ArgumentCount { block, wanted, at_least, found };
                let arguments = Vec::from_iter(self.host.arguments(found));
                let shares =
                    self.share_out(var, entries, &arguments, None, wrong_count, (Entity::Value, Entity::Values))?;
                pending.extend(entries.iter().zip(shares).map(|(&entry, share)| (entry, share, op)));
            }
        }
        Ok(())
    }

    fn bind_block(&mut self, op: Var, block: BlockVar, found: H::Block) -> Result<(), Stop<H>> {
        let is_same = *self.blocks[block.index()].get_or_insert(found) == found;
        if is_same { Ok(()) } else { Err(self.miss(op, Reason::OtherBlock(block))) }
    }

    pub(super) fn block_ops(&self, block: H::Block) -> Vec<H::Op> {
        std::iter::successors(self.host.first_op(block), |&op| self.host.next_op(op)).collect()
    }

    /// The op that directly holds `inner`, which is an op or a block's argument.
    pub(super) fn op_around(&self, inner: Var) -> Option<H::Op> {
        self.host.block_op(match self.bindings[inner.index()].as_ref()? {
            Entity::Op(op) => self.host.parent_block(*op)?,
            values => self.host.argument_block(first_value(values)?)?,
        })
    }

    /// Tests that each block holds the ops that it lists.
    pub(super) fn check_blocks(&self) -> Result<(), Stop<H>> {
        let pattern = self.pattern;
        for block in pattern.matched_ops().filter_map(|op| pattern.op_spec(op)).flat_map(OpSpec::nested_blocks) {
            for (var, op) in pattern[block].ops.iter().filter_map(|&var| Some((var, self.bound_op(var)?))) {
                if self.host.parent_block(op) != self.blocks[block.index()] {
                    return Err(Stop::Miss(var, op, Reason::NotInBlock(block)));
                }
            }
        }
        Ok(())
    }
}
