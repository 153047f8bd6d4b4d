//! What the instructions on regions, blocks and successors do. A block that does not exist is null, like anything else.

use super::registers::Registers;
use super::{Links, Machine, REWRITE};
use crate::bytecode::{BlockIn, BlockOut, Dest, ListId, Number, OpIn, Source, Tables, Target};
use crate::edit::Rewriter;
use crate::error::RewriteError;
use crate::host::walk::block_ops;
use crate::host::{Host, InsertPoint};
use crate::natives::Slot;

impl<H: Host> Registers<H> {
    pub(super) fn block(&self, register: BlockIn) -> Option<H::Block> {
        self.blocks[register.index()]
    }

    fn region<'h>(&self, host: &'h H, op: OpIn, region: Number) -> Option<impl Iterator<Item = H::Block> + use<'h, H>> {
        let op = self.op(op).filter(|&op| region.index() < host.region_count(op))?;
        Some(host.blocks(op, region.index()))
    }

    #[inline(never)]
    pub(super) fn bind_block(&mut self, host: &H, op: OpIn, (region, position): (Number, Number), to: BlockOut) {
        self.blocks[to.index()] = self.region(host, op, region).and_then(|mut blocks| blocks.nth(position.index()));
    }

    #[inline(never)]
    pub(super) fn bind_successor(&mut self, host: &H, op: OpIn, position: Number, to: BlockOut) {
        self.blocks[to.index()] = self.op(op).and_then(|op| host.op_successors(op).nth(position.index()));
    }

    #[inline(never)]
    pub(super) fn bind_parent_block(&mut self, links: &Links<H>, host: &H, of: Source, to: BlockOut) {
        self.blocks[to.index()] = match self.read_apart(links, host, of) {
            Slot::Op(op) => host.parent_block(op),
            values => self.first_value(values).and_then(|value| host.argument_block(value)),
        };
    }

    #[inline(never)]
    pub(super) fn arguments(&mut self, host: &H, block: BlockIn) -> Option<Slot<H>> {
        self.block(block).map(|block| Slot::Values(self.frame.pools.values.add(host.arguments(block))))
    }

    #[inline(never)]
    pub(super) fn block_ops(&mut self, host: &H, block: BlockIn) -> Option<Slot<H>> {
        self.block(block).map(|block| Slot::Ops(self.frame.pools.ops.add(block_ops(host, block))))
    }

    #[inline(never)]
    pub(super) fn has_blocks(&self, host: &H, op: OpIn, region: Number, count: Number) -> bool {
        let has_count = |blocks| count.0 == u32::MAX || has_length(blocks, count);
        self.region(host, op, region).is_some_and(has_count)
    }

    #[inline(never)]
    pub(super) fn has_successors(&self, host: &H, op: OpIn, count: Number) -> bool {
        self.op(op).is_some_and(|op| has_length(host.op_successors(op), count))
    }
}

/// It reads no more of a long list than it must.
fn has_length(list: impl Iterator, length: Number) -> bool {
    list.take(length.index().saturating_add(1)).count() == length.index()
}

impl<H: Host> Machine<H> {
    pub(super) fn needed_block(&self, block: BlockIn, purpose: &str) -> Result<H::Block, RewriteError> {
        self.registers[REWRITE].block(block).ok_or_else(|| {
            RewriteError::new(format!("{purpose} needs a block that does not exist"))
                .with_help("its op was erased earlier in this rewrite")
        })
    }

    #[inline(never)]
    pub(super) fn create_block(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        pc: Target,
        (op, region): (OpIn, Number),
        (types, to): (ListId, BlockOut),
    ) -> Result<(), RewriteError> {
        const PURPOSE: &str = "creating a block";
        let op = self.needed_op(tables, rewriter, pc, op, PURPOSE)?;
        self.gather_all(tables, rewriter.host, pc, types, PURPOSE)?;
        let block =
            rewriter.add_block(op, region.index(), &self.new_op.types).map_err(|error| error.within(PURPOSE))?;
        self.registers[REWRITE].blocks[to.index()] = Some(block);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn insert_in(&self, rewriter: &mut Rewriter<'_, H>, block: BlockIn) -> Result<(), RewriteError> {
        self.needed_block(block, "building a region").map(|block| rewriter.set_insert_point(InsertPoint::End(block)))
    }

    #[inline(never)]
    pub(super) fn insert_after(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        pc: Target,
        op: OpIn,
    ) -> Result<(), RewriteError> {
        let op = self.needed_op(tables, rewriter, pc, op, "building a region")?;
        let next = rewriter.next_op(op).map(InsertPoint::Before).or(rewriter.parent_block(op).map(InsertPoint::End));
        rewriter.set_insert_point(next.ok_or_else(|| RewriteError::new("nothing can go after the top-level op"))?);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn inline_block(
        &mut self,
        tables: &Tables<'_>,
        rewriter: &mut Rewriter<'_, H>,
        pc: Target,
        (block, op): (BlockIn, OpIn),
        (values, to): (ListId, Dest),
    ) -> Result<(), RewriteError> {
        const PURPOSE: &str = "`inline_block`";
        let (block, op) = (self.needed_block(block, PURPOSE)?, self.needed_op(tables, rewriter, pc, op, PURPOSE)?);
        self.gather_all(tables, rewriter.host, pc, values, PURPOSE)?;
        let given = rewriter.inline_block(block, op, &self.new_op.values);
        let given = given.map_err(|error| error.within(&format!("in {PURPOSE}")))?;
        let registers = &mut self.registers[REWRITE];
        let given = Slot::Values(registers.frame.pools.values.add(given));
        registers.bind(to, Some(given))
    }

    fn gather_all(
        &mut self,
        tables: &Tables<'_>,
        host: &mut H,
        pc: Target,
        list: ListId,
        purpose: &str,
    ) -> Result<(), RewriteError> {
        self.gather(tables, host, list, false)?
            .map_or(Ok(()), |item| Err(self.missing(tables, host, pc, item, purpose)))
    }
}
