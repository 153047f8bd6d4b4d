//! The further checks for a host that supports regions.

use super::edits::Editor;
use super::survey::describe;
use super::{HostFault, HostRule};
use crate::host::{Host, InsertPoint};

impl<H: Host> Editor<'_, '_, H> {
    pub(super) fn check_blocks(&self) -> Result<(), HostFault> {
        let (trial, host) = (self.trial.of(HostRule::Blocks), &*self.host);
        let results = self.model.facts().flat_map(|(_, facts)| &facts.results).map(|&result| (result, None));
        let arguments_of = |&block: &H::Block| host.arguments(block).map(move |argument| (argument, Some(block)));
        for (value, block) in results.chain(self.model.blocks.keys().flat_map(arguments_of)) {
            let found = host.argument_block(value);
            trial.ensure(found == block, || format!("`argument_block` of {value:?} gave {found:?}, not {block:?}"))?;
        }
        self.model.blocks.iter().filter_map(|(&block, ops)| Some((block, *ops.last()?))).try_for_each(
            |(block, last)| {
                let finding = || format!("{} has other successors than its block", describe(host, last));
                trial.ensure(host.op_successors(last).eq(host.successors(block)), finding)
            },
        )
    }

    /// Copies an op that has blocks, lends the copy those, gives it one of its own, and moves it.
    pub(super) fn edit_regions(&mut self) -> Result<(), HostFault> {
        let has_blocks = |op: &H::Op| self.model.ops[op].regions.first().is_some_and(|blocks| !blocks.is_empty());
        let Some(original) = self.model.order[1..].iter().copied().rfind(has_blocks) else { return Ok(()) };
        let Some(block) = self.host.parent_block(original) else { return Ok(()) };
        let Ok(copy) = self.copy(original, block, InsertPoint::End(block))? else { return Ok(()) };
        let trial = self.trial;
        let refused = |method: &str, error| trial.of(HostRule::Move).fault(format!("`{method}` failed: {error}"));

        trial.of(HostRule::Move);
        self.host.move_op(copy, original).map_err(|error| refused("move_op", error))?;
        let ops = self.model.blocks.entry(block).or_default();
        let position = ops.iter().position(|&op| op == original).unwrap_or_default();
        ops[position..].rotate_right(1);
        self.compare(HostRule::Move, "`move_op`")?;

        for (from, to) in [(original, copy), (copy, original)] {
            trial.of(HostRule::Move);
            self.host.move_blocks((from, 0), (to, 0)).map_err(|error| refused("move_blocks", error))?;
            if let [Some(from), Some(to)] = self.model.ops.get_disjoint_mut([&from, &to]) {
                to.regions[0].append(&mut from.regions[0]);
            }
            self.compare(HostRule::Move, "`move_blocks`")?;
        }

        trial.of(HostRule::AddBlock);
        let types = Vec::from_iter(self.model.facts().flat_map(|(_, facts)| facts.result_types.clone()).take(2));
        if let Ok(new) = self.host.add_block(copy, 0, &types, &self.host.location(copy)) {
            let found = Vec::from_iter(self.host.arguments(new).map(|argument| self.host.value_type(argument)));
            trial.ensure(found == types, || format!("a new block has arguments of {found:?}, not of {types:?}"))?;
            self.model.blocks.insert(new, Vec::new());
            self.model.ops.entry(copy).and_modify(|facts| facts.regions[0].push(new));
        }
        self.compare(HostRule::AddBlock, "`add_block`")?;
        self.erase(copy)
    }
}
