//! The verifier's one pass over all ops.
//!
//! Blocks are visited down the dominator tree. A value is stamped with its block when it is defined, and a block is
//! open while the blocks that it dominates are visited, so a use is valid exactly if its value's block is open.

use super::dominators::{self, Visit};
use super::symbols::Symbols;
use super::{Checked, Fault, Rule, VerifyError};
use crate::dialect::{Facts, dialect_of};
use crate::memo::{Memo, OpKey};
use crate::{Block, Module, Op, OpTraits, Region, Value};

/// Counts the isolated ops that were entered. Values are visible only within the scope that they were defined in.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Scope(u32);

impl Scope {
    const CLOSED: Self = Self(0);
}

enum Task {
    Region(Region),
    /// Opens a block and visits its ops.
    Enter {
        block: Block,
        is_reachable: bool,
    },
    /// Makes all of a block's values visible, as they are to an unreachable block.
    Reveal(Block),
    Close(Block),
    /// Goes on after an op whose regions are done.
    Resume {
        op: Op,
        scope: Scope,
        is_reachable: bool,
    },
}

struct Verifier<'m> {
    module: &'m Module,
    tasks: Vec<Task>,
    /// By value: the index of its block, or 0 before its definition.
    stamps: Vec<u32>,
    /// By block: the scope that it is open in.
    open: Vec<Scope>,
    scope: Scope,
    scopes: u32,
    /// By block: its position in its region, for the region that was last looked at.
    positions: Vec<u32>,
    /// The ops whose properties and types fit their definitions, and whether such an op is valid wherever it stands, if
    /// it has no regions or successors.
    memo: Memo<bool>,
    /// By op name.
    rules: Vec<Option<Rule>>,
    symbols: Symbols<'m>,
}

pub(super) fn verify(module: &Module) -> Result<(), VerifyError> {
    let (values, blocks) = module.index_bounds();
    let mut verifier = Verifier {
        module,
        tasks: Vec::new(),
        stamps: vec![0; values],
        open: vec![Scope::CLOSED; blocks],
        scope: Scope(1),
        scopes: 1,
        positions: vec![0; blocks],
        memo: Memo::default(),
        rules: Vec::new(),
        symbols: Symbols::default(),
    };
    verifier.run(Some(module.root()), 0, true)?;
    while let Some(task) = verifier.tasks.pop() {
        verifier.perform(task)?;
    }
    Ok(())
}

impl Verifier<'_> {
    fn perform(&mut self, task: Task) -> Result<(), VerifyError> {
        let module = self.module;
        match task {
            Task::Region(region) => return self.plan_region(region),
            Task::Reveal(block) => self.reveal(block),
            Task::Close(block) => self.open[block.index()] = Scope::CLOSED,
            Task::Enter { block, is_reachable } => {
                if !is_reachable {
                    self.stamp_results(block, 0);
                }
                self.open_block(block);
                return self.run(module.first_op(block), block.index() as u32, is_reachable);
            }
            Task::Resume { op, scope, is_reachable } => {
                self.scope = scope;
                self.symbols.leave(op);
                let stamp = module.parent_block(op).map_or(0, |block| block.index() as u32);
                self.stamp(module.results(op), stamp);
                return self.run(module.next_op(op), stamp, is_reachable);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn stamp(&mut self, values: impl Iterator<Item = Value>, stamp: u32) {
        for value in values {
            self.stamps[value.index()] = stamp;
        }
    }

    fn stamp_results(&mut self, block: Block, stamp: u32) {
        let module = self.module;
        self.stamp(module.ops(block).flat_map(|op| module.results(op)), stamp);
    }

    fn open_block(&mut self, block: Block) {
        self.open[block.index()] = self.scope;
        self.stamp(self.module.arguments(block).iter().copied(), block.index() as u32);
    }

    fn reveal(&mut self, block: Block) {
        self.open_block(block);
        self.stamp_results(block, block.index() as u32);
    }

    /// Visits the ops from `next` to the end of their block, or to the first that has regions.
    fn run(&mut self, mut next: Option<Op>, stamp: u32, is_reachable: bool) -> Result<(), VerifyError> {
        let module = self.module;
        while let Some(op) = self.pass_known(module, next, stamp) {
            next = module.next_op(op);
            let key = match OpKey::of_values(module, op, |value| self.is_visible(value)) {
                None => {
                    self.check_hidden_operands(op, is_reachable).map_err(|fault| fault.at(module, op))?;
                    OpKey::of_values(module, op, |_| true)
                }
                key => key,
            };
            let known = key.and_then(|key| self.memo.get(key)).copied();
            let is_local = self.check_op(op, known.is_some()).map_err(|fault| fault.at(module, op))?;
            let is_local = is_local && !module.has_rare_parts(op);
            if let Some(key) = key.filter(|_| known < Some(is_local)) {
                *self.memo.claim(key) = is_local;
            }
            if !module.regions(op).is_empty() {
                return self.descend(op, is_reachable);
            }
            self.stamp(module.results(op), stamp);
        }
        Ok(())
    }

    /// Visits ops from `next` on while each is like a valid one and its operands are visible. Returns the first other.
    ///
    /// This loop calls nothing and gets `module` as an argument, so the compiler knows that no table moves meanwhile.
    #[inline(never)]
    fn pass_known(&mut self, module: &Module, mut next: Option<Op>, stamp: u32) -> Option<Op> {
        loop {
            let op = next?;
            if module.has_rare_parts(op) {
                return Some(op);
            }
            let key = OpKey::of_values(module, op, |value| self.is_visible(value));
            if key.and_then(|key| self.memo.get(key)) != Some(&true) {
                return Some(op);
            }
            next = module.next_op(op);
            module.read_ahead(op);
            match module.result_count(op) {
                1 => self.stamp(module.result(op, 0).into_iter(), stamp),
                _ => self.stamp(module.results(op), stamp),
            }
        }
    }

    #[inline(always)]
    fn is_visible(&self, value: Value) -> bool {
        self.stamps.get(value.index()).is_some_and(|&stamp| self.open[stamp as usize] == self.scope)
    }

    fn descend(&mut self, op: Op, is_reachable: bool) -> Result<(), VerifyError> {
        self.tasks.push(Task::Resume { op, scope: self.scope, is_reachable });
        self.tasks.extend(self.module.regions(op).iter().rev().map(|&region| Task::Region(region)));
        if self.module.facts(op).contains(Facts::ISOLATED) {
            self.scopes += 1;
            self.scope = Scope(self.scopes);
        }
        self.symbols.enter(self.module, op)
    }

    fn plan_region(&mut self, region: Region) -> Result<(), VerifyError> {
        let module = self.module;
        let (blocks, Some(owner)) = (module.blocks(region), module.region_op(region)) else { return Ok(()) };
        let may_lack_terminator = blocks.len() == 1 && module.facts(owner).contains(Facts::NO_TERMINATOR);
        for (position, &block) in blocks.iter().enumerate() {
            self.positions[block.index()] = position as u32;
            check_ending(module, owner, block, may_lack_terminator)?;
        }
        match *blocks {
            [] => {}
            [block] => self.tasks.extend([Task::Close(block), Task::Enter { block, is_reachable: true }]),
            _ => {
                let visits =
                    dominators::order(module, blocks, |block| Some(*self.positions.get(block.index())? as usize));
                if visits.len() < 2 * blocks.len() {
                    self.plan_unreachable(blocks, &visits);
                }
                self.tasks.extend(visits.into_iter().rev().map(|visit| match visit {
                    Visit::Enter(block) => Task::Enter { block, is_reachable: true },
                    Visit::Leave(block) => Task::Close(block),
                }));
            }
        }
        Ok(())
    }

    /// Every block dominates an unreachable one, so those come last, with all of the region's values visible.
    fn plan_unreachable(&mut self, blocks: &[Block], visits: &[Visit]) {
        let mut reached = vec![false; blocks.len()];
        for visit in visits {
            let (Visit::Enter(block) | Visit::Leave(block)) = visit;
            reached[self.positions[block.index()] as usize] = true;
        }
        let unreachable = blocks.iter().zip(reached).filter(|entry| !entry.1).map(|entry| *entry.0);
        self.tasks.extend(blocks.iter().map(|&block| Task::Close(block)));
        self.tasks.extend(unreachable.rev().map(|block| Task::Enter { block, is_reachable: false }));
        self.tasks.extend(blocks.iter().map(|&block| Task::Reveal(block)));
    }

    /// Decides about the operands that are not visible. In a graph, and in an unreachable block, that may be in order.
    #[cold]
    fn check_hidden_operands(&mut self, op: Op, is_reachable: bool) -> Checked {
        let module = self.module;
        for (position, value) in module.operands(op).enumerate() {
            if self.is_visible(value) {
                continue;
            }
            let home = module.defining_block(value);
            let is_open = home.is_some_and(|block| self.open[block.index()] == self.scope);
            if let Some(block) = home.filter(|&block| is_open && is_graph(module, block)) {
                self.reveal(block);
            } else if is_reachable || !is_open {
                return Err(self.hidden(op, position, value));
            }
        }
        Ok(())
    }

    fn hidden(&self, op: Op, position: usize, value: Value) -> Fault {
        let module = self.module;
        let definition = match module.defining_op(value) {
            Some(producer) => format!("a result of `{}`", module.op_name_text(producer)),
            None => "a block's argument".into(),
        };
        let outer_scope = module.defining_block(value).map_or(Scope::CLOSED, |block| self.open[block.index()]);
        let mut ancestors = std::iter::successors(module.parent_op(op), |&op| module.parent_op(op));
        let text = match ancestors.find(|&ancestor| module.facts(ancestor).contains(Facts::ISOLATED)) {
            Some(fence) if outer_scope != Scope::CLOSED && outer_scope != self.scope => format!(
                "has as operand #{position} {definition}, which is defined outside `{}`, an op that is isolated from above",
                module.op_name_text(fence)
            ),
            _ => format!("has as operand #{position} {definition}, which does not dominate this use"),
        };
        Fault::from(text).see(module.defining_op(value))
    }

    /// Tests all of an op but its operands' dominance and what is nested in it. Says whether any op with the same
    /// name, properties and types would pass too. `values_fit` if those are known to fit its definition.
    #[inline(never)]
    fn check_op(&mut self, op: Op, values_fit: bool) -> Result<bool, Fault> {
        let (module, context) = (self.module, self.module.context());
        let name = module.op_name(op);
        let ends_block = context.op_traits(name).contains(OpTraits::TERMINATOR);
        let branches = !module.successors(op).is_empty();
        if let Some(next) = module.next_op(op).filter(|_| ends_block || branches) {
            let text = format!("must be the last op in its block, but `{}` follows it", module.op_name_text(next));
            return Err(Fault::from(text).see(Some(next)));
        }
        if branches {
            check_successors(module, op)?;
        }
        let rule = self.rule(op)?;
        let Some(info) = context.op_info(name) else { return Ok(true) };
        if info.needs_parent() {
            info.check_parent(module, op)?;
        }
        if branches || !module.regions(op).is_empty() || !info.may_be_plain() {
            info.check_structure(module, op)?;
        }
        if !values_fit {
            info.check_values(module, op)?;
        }
        let is_symbol = module.facts(op).contains(Facts::SYMBOL);
        if is_symbol {
            super::symbols::check_symbol(module, op)?;
        }
        match rule {
            Rule::None => {}
            Rule::Local(check) | Rule::Surrounded(check) => check(module, op)?,
            Rule::Callee(attr, check) => {
                self.symbols.callee(module, op, attr)?.map_or(Ok(()), |callee| check(module, op, callee))?
            }
        }
        Ok(matches!(rule, Rule::None | Rule::Local(_)) && !ends_block && !is_symbol && !info.needs_parent())
    }

    #[inline]
    fn rule(&mut self, op: Op) -> Result<Rule, Fault> {
        let (module, context) = (self.module, self.module.context());
        let name = module.op_name(op);
        if let Some(&Some(rule)) = self.rules.get(name.index()) {
            return Ok(rule);
        }
        let text = context.op_name_text(name);
        let dialect = dialect_of(text);
        if context.op_info(name).is_none() && dialect != text && context.dialects().is_complete(dialect) {
            return Err(
                format!("is not an op of the `{dialect}` dialect; if your MLIR has it, import that dialect").into()
            );
        }
        self.rules.resize(self.rules.len().max(name.index() + 1), None);
        Ok(*self.rules[name.index()].insert(Rule::of(text)))
    }
}

/// Whether the order of the block's ops does not count.
fn is_graph(module: &Module, block: Block) -> bool {
    module.block_region(block).is_some_and(|region| module.blocks(region).len() == 1)
        && module.block_op(block).is_some_and(|owner| module.facts(owner).contains(Facts::GRAPH_REGIONS))
}

fn check_ending(module: &Module, owner: Op, block: Block, may_lack_terminator: bool) -> Result<(), VerifyError> {
    let may_end = |op| {
        let traits = module.context().op_traits(module.op_name(op));
        traits.contains(OpTraits::TERMINATOR) || !traits.contains(OpTraits::DEFINED)
    };
    match module.last_op(block) {
        _ if may_lack_terminator => Ok(()),
        Some(last) if may_end(last) => Ok(()),
        Some(last) => {
            let owner_name = module.op_name_text(owner);
            let text = format!("is the last op in a block of `{owner_name}`, which must end in a terminator");
            Err(Fault::from(text).see(Some(owner)).at(module, last))
        }
        None => Err(Fault::from("has an empty block, which must end in a terminator").at(module, owner)),
    }
}

fn check_successors(module: &Module, op: Op) -> Checked {
    let region = module.parent_block(op).and_then(|block| module.block_region(block));
    let entry = region.and_then(|region| module.blocks(region).first());
    for (position, successor) in module.successors(op).iter().enumerate() {
        if !module.contains_block(*successor) || region.is_none() || module.block_region(*successor) != region {
            return Err(format!("has as successor #{position} a block that is not in its own region").into());
        }
        if entry == Some(successor) {
            return Err(
                format!("has as successor #{position} the entry block of its region, which takes no branches").into()
            );
        }
    }
    Ok(())
}
