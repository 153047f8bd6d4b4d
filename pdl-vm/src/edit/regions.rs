//! The edits of a [`Rewriter`] that make blocks, and that move ops from one region to another.
//!
//! None leaves an op inside itself, or a branch whose target is in another region.

use super::Rewriter;
use crate::error::{RewriteError, counted};
use crate::host::walk::{ancestors, block_ops};
use crate::host::{Host, InsertPoint};

impl<H: Host> Rewriter<'_, H> {
    /// Adds a block at the end of a region of `op`, with an argument of each type.
    ///
    /// # Errors
    /// If `op` has no such region, or the host refuses.
    pub fn add_block(&mut self, op: H::Op, region: usize, types: &[H::Type]) -> Result<H::Block, RewriteError> {
        if region >= self.host.region_count(op) {
            return Err(RewriteError::new(format!("`{}` has no region {region}", self.spell(op))));
        }
        if !self.state.created.contains(&op) {
            self.begin_change_of_regions(op);
        }
        self.state.worklist.has_new_control_flow = true;
        self.state.work += types.len() as u64;
        Ok(self.host.add_block(op, region, types, &self.location)?)
    }

    /// Moves the ops of `block`, but for its terminator, right before `anchor`, and replaces the block's arguments with
    /// `values`. Gives the terminator's operands.
    ///
    /// # Errors
    /// If the numbers of arguments and values differ, `anchor` is inside the block, or the host refuses.
    pub fn inline_block(
        &mut self,
        block: H::Block,
        anchor: H::Op,
        values: &[H::Value],
    ) -> Result<Vec<H::Value>, RewriteError> {
        let (arguments, mut ops) =
            (Vec::from_iter(self.host.arguments(block)), Vec::from_iter(block_ops(self.host, block)));
        let terminator = ops.pop_if(|last| self.host.may_be_terminator(*last));
        if arguments.len() != values.len() {
            let (arguments, values) = (counted(arguments.len(), "argument"), counted(values.len(), "value"));
            return Err(RewriteError::new(format!("the block has {arguments}, but is given {values}")));
        } else if self.host.parent_block(anchor).is_none() || self.is_within(anchor, |around| around == block) {
            return Err(RewriteError::new(format!("the block's ops cannot go before this `{}`", self.spell(anchor)))
                .with_help("name an op that is outside the block, and in another"));
        } else if let Some(&branch) = ops.iter().find(|&&op| self.host.op_successors(op).next().is_some()) {
            return Err(RewriteError::new(format!(
                "`{}` has successors, and cannot leave its region",
                self.spell(branch)
            )));
        }
        if let Some(owner) = self.host.block_op(block) {
            self.begin_change_of_regions(owner);
        }
        self.state.is_committed = true;
        for (argument, &value) in arguments.into_iter().zip(values) {
            self.redirect(argument, value);
        }
        self.state.work += ops.len() as u64;
        for op in ops {
            self.host.move_op(op, anchor)?;
            self.state.worklist.push(self.host, op);
        }
        Ok(terminator.into_iter().flat_map(|terminator| self.host.operands(terminator)).collect())
    }

    /// Moves all blocks of one region to the end of another, each named by its op and its position there. It says `false`,
    /// and changes nothing, if there is no first region or the second lies in it.
    ///
    /// # Errors
    /// If the host refuses.
    pub fn move_region(&mut self, from: (H::Op, usize), to: (H::Op, usize)) -> Result<bool, RewriteError> {
        if from.1 >= self.host.region_count(from.0) || from == to {
            return Ok(false);
        }
        let blocks = Vec::from_iter(self.host.blocks(from.0, from.1));
        if self.is_within(to.0, |around| blocks.contains(&around)) {
            return Ok(false);
        }
        self.begin_change_of_regions(from.0);
        self.begin_change_of_regions(to.0);
        self.host.move_blocks(from, to)?;
        Ok(true)
    }

    /// Makes a constant the first op of `block`, and says whether the host could.
    pub(crate) fn move_to_start(&mut self, constant: H::Op, block: H::Block) -> bool {
        let first = self.host.first_op(block);
        first.is_some_and(|first| first == constant || self.host.move_op(constant, first).is_ok())
    }

    fn begin_change_of_regions(&mut self, op: H::Op) {
        self.state.is_committed = true;
        self.notify(|listener, host| listener.op_modified(host, op));
        self.state.worklist.visit_all();
        self.state.worklist.push(self.host, op);
    }

    /// Whether one of the blocks around `op`, at any depth, is `wanted`.
    fn is_within(&self, op: H::Op, wanted: impl Fn(H::Block) -> bool) -> bool {
        let around = std::iter::once(op).chain(ancestors(&*self.host, op));
        around.filter_map(|op| self.host.parent_block(op)).any(wanted)
    }

    /// A branch out of its region could outlive its target.
    #[cold]
    pub(super) fn check_successors(
        &mut self,
        at: InsertPoint<H::Op, H::Block>,
        successors: &[H::Block],
    ) -> Result<(), RewriteError> {
        let host = &*self.host;
        let region_of = |block: H::Block| {
            let op = host.block_op(block)?;
            let holds = |region: &usize| host.blocks(op, *region).any(|other| other == block);
            Some((op, (1..host.region_count(op)).find(holds)))
        };
        let here = match at {
            InsertPoint::Before(op) => host.parent_block(op).and_then(region_of),
            InsertPoint::End(block) => region_of(block),
        };
        if successors.iter().any(|&successor| region_of(successor) != here) {
            return Err(RewriteError::new("a successor is not in the region of the op that branches to it"));
        }
        self.state.worklist.has_new_control_flow = true;
        Ok(())
    }
}
