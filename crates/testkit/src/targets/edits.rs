//! After any edit the links and use lists are whole, and the module holds what a plain model of it holds.

use pdlvm::fuzz::{Dice, Unstructured};
use pdlvm_ir::{Block, Context, Location, Module, NewOp, Op, Type, Value};

use super::links::check_links;

const MAX_EDITS: usize = 200;

/// Takes the bytes as a list of edits. Its main check needs an op that was erased.
pub fn edits(data: &[u8]) -> bool {
    let mut bytes = Unstructured::new(data);
    let mut module = Module::new(Context::new());
    let ty = module.context_mut().int_type(32);
    let mut editor = Editor { module, ty, dice: Dice::new(&mut bytes), operands: Vec::new(), erased: Vec::new() };
    for _ in 0..(data.len() / 2).clamp(40, MAX_EDITS) {
        editor.edit();
        editor.check();
    }
    let _ = (editor.module.verify(), editor.module.to_text(&Default::default()));
    !editor.erased.is_empty()
}

struct Editor<'u, 'data> {
    module: Module,
    ty: Type,
    dice: Dice<'u, 'data>,
    /// The model: each op but the root, with its operands.
    operands: Vec<(Op, Vec<Value>)>,
    erased: Vec<(Op, Vec<Value>)>,
}

impl Editor<'_, '_> {
    fn blocks_under(&self, op: Op) -> Vec<Block> {
        let module = &self.module;
        module.walk(op).flat_map(|op| module.regions(op)).flat_map(|&region| module.blocks(region)).copied().collect()
    }

    fn values_of(&self, ops: &[Op], blocks: &[Block]) -> Vec<Value> {
        let arguments = blocks.iter().flat_map(|&block| self.module.arguments(block)).copied();
        ops.iter().flat_map(|&op| self.module.results(op)).chain(arguments).collect()
    }

    fn edit(&mut self) -> Option<()> {
        let blocks = self.blocks_under(self.module.root());
        let ops: Vec<Op> = self.operands.iter().map(|entry| entry.0).collect();
        let values = self.values_of(&ops, &blocks);
        let count = self.dice.among([0, 1, 2, 2, 3, 9]);
        let some: Vec<Value> = (0..count).filter_map(|_| self.dice.pick(&values)).collect();
        let (block, at) = (self.dice.pick(&blocks)?, self.dice.below(ops.len()));
        match self.dice.below(15) {
            0..4 => {
                let types = vec![self.ty; self.dice.among([1, 1, 0, 2, 3, 9])];
                let mut new = NewOp::new(self.module.context_mut().op_name("t.op"));
                (new.operands, new.result_types) = (&some, &types);
                let op = self.module.create_op(&new);
                self.place(op, block);
                self.operands.push((op, some));
            }
            4 => {
                self.module.set_operands(*ops.get(at)?, &some);
                self.operands[at].1 = some;
            }
            5 => {
                let (op, operands) = self.operands.get_mut(at)?;
                let position = self.dice.below(operands.len());
                *operands.get_mut(position)? = *some.first()?;
                self.module.set_operand(*op, position, some[0]);
            }
            6 => {
                let (from, to) = (*some.first()?, *some.last()?);
                self.module.replace_uses(from, to);
                self.move_uses(from, to);
            }
            7 => {
                let op = *ops.get(at).filter(|&&op| !self.blocks_under(op).contains(&block))?;
                self.module.detach_op(op);
                self.place(op, block);
            }
            8 | 9 => {
                let op = *ops.get(at)?;
                self.erase(self.module.walk(op).collect(), self.blocks_under(op), |module| module.erase_op(op).is_ok());
            }
            10 => {
                let (op, new) = (*ops.get(at)?, self.module.create_block());
                if self.module.regions(op).is_empty() || self.dice.one_in(2) {
                    let region = self.module.create_region();
                    self.module.append_region(op, region);
                }
                self.module.append_block(*self.module.regions(op).last()?, new);
            }
            11 => _ = self.module.append_argument(block, self.ty, Location::UNKNOWN),
            12 => {
                let from = *ops.get(at)?;
                let to = self.dice.pick(&ops).filter(|&to| self.module.walk(from).skip(1).all(|inner| inner != to))?;
                for region in self.module.take_regions(from) {
                    self.module.append_region(to, region);
                }
            }
            _ if block != blocks[0] => {
                let inner: Vec<Op> = self.module.ops(block).collect();
                let doomed = inner.iter().flat_map(|&op| self.module.walk(op)).collect();
                let blocks = inner.iter().flat_map(|&op| self.blocks_under(op)).chain([block]).collect();
                self.erase(doomed, blocks, |module| module.erase_blocks(&[block]).is_ok());
            }
            _ => {}
        }
        Some(())
    }

    fn move_uses(&mut self, from: Value, to: Value) {
        let uses = self.operands.iter_mut().flat_map(|entry| &mut entry.1);
        uses.filter(|value| **value == from).for_each(|value| *value = to);
    }

    fn place(&mut self, op: Op, block: Block) {
        let mut expected: Vec<Op> = self.module.ops(block).collect();
        let position = self.dice.below(expected.len() + 1);
        match expected.get(position) {
            Some(&anchor) => self.module.insert_before(op, anchor),
            None => self.module.append_op(block, op),
        }
        expected.insert(position, op);
        assert!(self.module.ops(block).eq(expected));
    }

    /// Erasing must succeed exactly if no op that remains uses what is erased.
    fn erase(&mut self, ops: Vec<Op>, blocks: Vec<Block>, erase: impl FnOnce(&mut Module) -> bool) {
        let values = self.values_of(&ops, &blocks);
        let mut remaining = self.operands.iter().filter(|entry| !ops.contains(&entry.0));
        let is_free = remaining.all(|entry| entry.1.iter().all(|value| !values.contains(value)));
        assert_eq!(erase(&mut self.module), is_free);
        if is_free {
            assert!(blocks.iter().all(|&block| !self.module.contains_block(block)));
            self.operands.retain(|entry| !ops.contains(&entry.0));
            self.erased.extend(ops.into_iter().map(|op| (op, values.clone())));
        }
    }

    fn check(&self) {
        let module = &self.module;
        check_links(module);
        assert_eq!(module.walk(module.root()).count(), self.operands.len() + 1);
        for (op, operands) in &self.operands {
            assert!(module.operands(*op).eq(operands.iter().copied()), "the operands of {op:?}");
        }
        for (op, values) in &self.erased {
            let is_back = module.contains_op(*op) || values.iter().any(|&value| module.contains_value(value));
            assert!(!is_back, "a handle to what was erased with {op:?} is valid again");
        }
    }
}
