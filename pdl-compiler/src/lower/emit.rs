//! Writes the tree as code, depth first and with every jump forward.
//!
//! A position is loaded at the first test that needs it, and a test is fused with its load where one instruction does
//! both. A match jumps straight to the next alternative that could beat it.

use hashbrown::{HashMap, HashSet};
use pdl_vm::Kind;
use pdl_vm::bytecode::*;

use super::positions::{Path, Position, Positions};
use super::questions::{Answer, Lowered, Question, Subject};
use super::rewrites::Items;
use super::tree::{Branch, Node, Tree};
use super::{LoweredId, rewrites};
use crate::output::{Banks, Output, Part, Rank, Side, attr_out, op_in, op_out};
use crate::pattern::{CONSTANT_VALUE, Var};
use crate::writer::Label;

/// An alternative that is still open: where to go when all that is nested in the current one has failed.
struct Fallback {
    label: Label,
    /// The best rank that it, or a sibling after it, leads to. `None` if it leads to no match.
    best: Option<Rank>,
    outer: Option<FallbackId>,
    /// Whether it can be reached with a match in hand.
    after_match: bool,
    /// Whether that match may be better than all that it leads to.
    maybe_beaten: bool,
}

#[derive(Clone, Copy)]
struct FallbackId(usize);

/// What is loaded at some point of the code.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    banks: Banks,
    loaded: usize,
    loops: u32,
}

enum Task {
    /// The branches of a node from one on. `entry` is set for all but the first.
    Branches {
        node: Node,
        first: usize,
        label: Option<Label>,
        entry: Option<FallbackId>,
        scope: Scope,
        fail: FallbackId,
    },
    Repeat {
        label: Label,
        head: Label,
    },
}

pub(super) struct Emitter<'a> {
    tree: &'a Tree,
    lowered: &'a [Lowered<'a>],
    pub(super) positions: &'a Positions,
    pub(super) output: &'a mut Output,
    items: Vec<Option<Item>>,
    blocks: HashMap<Position, BlockIn>,
    /// The positions in `items` and `blocks`, in the order in which they were loaded.
    loaded: Vec<Position>,
    fallbacks: Vec<Fallback>,
    tasks: Vec<Task>,
    /// The nodes whose one test was fused with an earlier one.
    answered: HashSet<Node>,
    finish: Label,
}

/// A test of rank costs about as much as the first test of a branch, so it pays only before a branch of this many patterns.
const WORTH_A_RANK_TEST: u32 = 4;

/// How many tests ahead a fusion is sought, which keeps a huge pattern from taking quadratic time.
const FUSION_REACH: usize = 64;

/// Emits the search for all PDL patterns. It goes on at `next`, below which `next_best` is the best rank.
pub(super) fn tree<'a>(
    tree: &'a Tree,
    lowered: &'a [Lowered<'a>],
    positions: &'a Positions,
    output: &'a mut Output,
    (next, next_best): (Label, Option<Rank>),
    finish: Label,
) {
    let Some(root) = positions.find(&Path::Root) else { return };
    let (banks, root_item) = Banks::at_start();
    let mut items = vec![None; positions.len()];
    items[root.index()] = Some(root_item);
    let mut emitter = Emitter {
        tree,
        lowered,
        positions,
        output,
        items,
        blocks: HashMap::new(),
        loaded: Vec::new(),
        fallbacks: Vec::new(),
        tasks: Vec::new(),
        answered: HashSet::new(),
        finish,
    };
    let fail = emitter.fallback(next, next_best, None);
    let scope = Scope { banks, loaded: 0, loops: 0 };
    emitter.tasks.push(Task::Branches { node: Tree::ROOT, first: 0, label: None, entry: None, scope, fail });
    while let Some(task) = emitter.tasks.pop() {
        emitter.run(task);
    }
}

impl<'a> Emitter<'a> {
    fn fallback(&mut self, label: Label, best: Option<Rank>, outer: Option<FallbackId>) -> FallbackId {
        self.fallbacks.push(Fallback { label, best, outer, after_match: false, maybe_beaten: false });
        FallbackId(self.fallbacks.len() - 1)
    }

    pub(super) fn emit(&mut self, instr: Instr) {
        self.output.writer.emit(instr);
    }

    pub(super) fn lowered(&self, id: LoweredId) -> &'a Lowered<'a> {
        &self.lowered[id.0 as usize]
    }

    pub(super) fn scope(&self, loops: u32) -> Scope {
        Scope { banks: self.output.banks, loaded: self.loaded.len(), loops }
    }

    /// Forgets what was loaded since `scope`.
    pub(super) fn return_to(&mut self, scope: Scope) {
        self.output.banks = scope.banks;
        for position in self.loaded.drain(scope.loaded..) {
            if self.items[position.index()].take().is_none() {
                self.blocks.remove(&position);
            }
        }
    }

    fn run(&mut self, task: Task) {
        let (mut node, first, label, entry, scope, mut fail) = match task {
            Task::Branches { node, first, label, entry, scope, fail } => (node, first, label, entry, scope, fail),
            Task::Repeat { label, head } => {
                self.output.writer.place_label(label);
                return self.emit(Instr::Repeat { head: head.into() });
            }
        };
        if let Some(label) = label {
            self.output.writer.place_label(label);
        }
        self.return_to(scope);
        while self.answered.remove(&node) {
            node = self.tree.branches(node)[0].cases[0].1;
        }
        let branches = self.tree.branches(node);
        if let Some(sibling) = branches.get(first + 1) {
            let (label, outer) = (self.output.writer.label(), fail);
            fail = self.fallback(label, Some(sibling.best), Some(outer));
            self.tasks.push(Task::Branches {
                node,
                first: first + 1,
                label: Some(label),
                entry: Some(fail),
                scope,
                fail: outer,
            });
        }
        let branch = &branches[first];
        if let Some(entry) = entry.filter(|entry| self.fallbacks[entry.0].after_match) {
            let is_costly = branch.patterns >= WORTH_A_RANK_TEST
                || matches!(branch.question, Question::Condition(..) | Question::Search(_));
            if self.fallbacks[entry.0].maybe_beaten && is_costly {
                // Later siblings are worse still, so they are skipped too.
                let outer = self.fallbacks[entry.0].outer.unwrap_or(fail);
                self.reach_with_match(outer);
                self.emit(Instr::CheckRank { rank: Number(branch.best.0), fail: self.fallbacks[outer.0].label.into() });
            }
            self.reach_with_match(fail);
        }
        self.branch(branch, scope.loops, fail);
    }

    fn reach_with_match(&mut self, fallback: FallbackId) {
        let fallback = &mut self.fallbacks[fallback.0];
        (fallback.after_match, fallback.maybe_beaten) = (true, true);
    }

    fn branch(&mut self, branch: &Branch, mut loops: u32, mut fail: FallbackId) {
        let on_failure = self.fallbacks[fail.0].label;
        let mut labels = Vec::new();
        match branch.question {
            Question::Record(pattern) => return self.record(pattern, fail),
            Question::Search(user) => {
                let (head, label) = (self.output.writer.label(), self.output.writer.label());
                self.search(user, loops, head, on_failure);
                self.tasks.push(Task::Repeat { label, head });
                (fail, loops) = (self.fallback(label, Some(branch.best), Some(fail)), loops + 1);
            }
            Question::Order(_) => {}
            Question::Condition(id, number) => self.condition(id, number, on_failure),
            Question::IsConstant(at) if self.items[at.index()].is_some() => {}
            Question::Absent(at) => {
                let attr = self.load(at);
                self.unless(on_failure, |fail| Instr::CheckPresent { item: attr.into(), fail });
            }
            question if branch.cases.len() == 1 => self.check(question, branch.cases[0], on_failure.into()),
            question => {
                labels = branch.cases.iter().map(|_| self.output.writer.label()).collect();
                let cases = branch.cases.iter().map(|case| case.0.0).zip(labels.iter().copied()).collect();
                let cases = self.output.writer.cases(cases, on_failure);
                self.switch(question, cases, on_failure.into());
            }
        }
        let scope = self.scope(loops);
        for (case, &(_, node)) in branch.cases.iter().enumerate().rev() {
            self.tasks.push(Task::Branches {
                node,
                first: 0,
                label: labels.get(case).copied(),
                entry: None,
                scope,
                fail,
            });
        }
    }

    /// Goes on only if `check` fails, and else jumps to `target`.
    pub(super) fn unless(&mut self, target: Label, check: impl FnOnce(Target) -> Instr) {
        let next = self.output.writer.label();
        self.emit(check(next.into()));
        self.emit(Instr::Jump { to: target.into() });
        self.output.writer.place_label(next);
    }

    pub(super) fn note(&mut self, position: Position, item: Item) -> Item {
        self.items[position.index()] = Some(item);
        self.loaded.push(position);
        item
    }

    /// A new register for `position`, which the caller's instruction writes.
    fn allocate(&mut self, position: Position, kind: Kind) -> Item {
        let item = self.output.banks.allocate(kind);
        self.note(position, item)
    }

    /// The item for `position`, after the code that loads it. The op that it belongs to was tested, and so is loaded:
    /// the recursion is a few calls deep.
    fn load(&mut self, position: Position) -> Item {
        if let Some(item) = self.items[position.index()] {
            return item;
        }
        let item = match self.positions[position] {
            Path::Producer(of) => {
                let of = self.load(of).into();
                self.output.bind(Kind::Op, |to| Instr::BindDefiningOp { of, to: op_out(to) })
            }
            Path::Part(op, side, part, kind) => {
                let op = self.load(op);
                self.output.part(op, side, part, kind)
            }
            Path::Attr(op, name) => {
                let op = self.load_op(op);
                self.output.bind(Kind::Attr, |to| Instr::BindAttr { op, name, to: attr_out(to) })
            }
            Path::TypeOf(of) => {
                let of = self.load(of);
                self.output.type_of(of)
            }
            Path::ConstantType(ty) => Item::Type(ty),
            Path::ConstantAttr(attr) => Item::Attr(attr),
            Path::ConstantTypes(ref types) => {
                self.output.join(Kind::Types, &types.iter().map(|&ty| Item::Type(ty)).collect::<Vec<_>>())
            }
            Path::Join(ref parts, kind) => {
                let parts: Items = parts.iter().map(|&part| self.load(part)).collect();
                self.output.join(kind, &parts)
            }
            Path::InRange(range, part) => {
                let range = self.load(range);
                self.output.part_of_range(range, part)
            }
            Path::Other(pair, first) => {
                let (range, of) = (self.load(pair).into(), self.load(first).into());
                self.output.bind(Kind::Value, |to| Instr::BindOther { range, of, to: to.into() })
            }
            Path::BlockOp(block) => {
                let block = self.load_block(block);
                self.output.bind(Kind::Op, |to| Instr::BindBlockOp { block, to: op_out(to) })
            }
            Path::Arguments(block) => {
                let block = self.load_block(block);
                self.output.bind(Kind::Values, |to| Instr::BindArguments { block, to: to.into() })
            }
            Path::Ops(block) => {
                let block = self.load_block(block);
                self.output.bind(Kind::Ops, |to| Instr::BindOps { block, to: to.into() })
            }
            Path::Block(..) | Path::ParentBlock(_) => unreachable!("a block is no item"),
            Path::Root | Path::User(..) | Path::Each(..) | Path::Output(..) | Path::Local(..) | Path::ConstantOf(_) => {
                unreachable!("the test that binds it comes first")
            }
        };
        self.note(position, item)
    }

    fn load_block(&mut self, position: Position) -> BlockIn {
        let block = match (self.blocks.get(&position), &self.positions[position]) {
            (Some(&block), _) => return block,
            (None, &Path::Block(op, place)) => {
                let op = self.load(op);
                self.output.block_of(op, place)
            }
            (None, &Path::ParentBlock(of)) => {
                let of = self.load(of).into();
                self.output.bind_block(|to| Instr::BindParentBlock { of, to })
            }
            _ => unreachable!("nothing else is a block"),
        };
        self.blocks.insert(position, block);
        self.loaded.push(position);
        block
    }

    fn can_fuse(&self) -> bool {
        self.output.banks.are_short()
    }

    fn load_op(&mut self, position: Position) -> OpIn {
        op_in(self.load(position))
    }

    /// The op and the operand whose producer is at `position`, if that is not loaded yet and one instruction can do so.
    fn unloaded_producer(&mut self, position: Position) -> Option<(OpIn, Number)> {
        match (self.items[position.index()], &self.positions[position]) {
            (None, &Path::Producer(of)) => match self.load(of) {
                Item::Operand(op, at) if self.can_fuse() => Some((op, Number(at.into()))),
                _ => None,
            },
            _ => None,
        }
    }

    /// The op and the name of the attribute at `position`, if that is not loaded yet.
    fn unloaded_attr(&mut self, position: Position) -> Option<(OpIn, AttrNameId)> {
        match (self.items[position.index()], &self.positions[position]) {
            (None, &Path::Attr(op, name)) => Some((self.load_op(op), name)).filter(|_| self.can_fuse()),
            _ => None,
        }
    }

    /// Takes the test of the type of the only result of the op at `op`, if all patterns from `node` on make it before any
    /// branch or call.
    fn take_type_test(&mut self, op: Position, shape: ShapeId, node: Node) -> Option<TypeId> {
        let is_result_type = |at: Position| match self.positions[at] {
            Path::TypeOf(of) => self.positions[of] == Path::Part(op, Side::Results, Part::One(0), Kind::Value),
            _ => false,
        };
        let mut tests = self.tree.straight_tests(node).take(FUSION_REACH);
        let (node, _, Answer(ty)) =
            tests.find(|test| matches!(test.1, Question::Constant(at) if is_result_type(at)))?;
        (self.output.writer.shape_row(shape).results == 1 && self.answered.insert(node)).then_some(TypeId(ty))
    }

    fn check(&mut self, question: Question, (Answer(answer), next): (Answer, Node), fail: Target) {
        let instr = match question {
            Question::Shape(at) => match self.unloaded_producer(at) {
                Some((op, position)) => {
                    let (shape, to) = (ShapeId(answer), op_out(self.allocate(at, Kind::Op)));
                    match self.take_type_test(at, shape, next) {
                        Some(ty) => Instr::CheckTypedProducer { op, position, shape, ty, fail, to },
                        None => Instr::CheckProducer { op, position, shape, fail, to },
                    }
                }
                None => Instr::CheckShape { op: self.load_op(at), shape: ShapeId(answer), fail },
            },
            Question::Name(at) => Instr::CheckName { op: self.load_op(at), name: OpNameId(answer), fail },
            Question::Constant(at) => match self.unloaded_attr(at) {
                Some((op, name)) => Instr::CheckAttr { op, name, value: AttrId(answer), fail },
                None => match self.load(at) {
                    Item::ResultType(op, at) if self.can_fuse() => {
                        Instr::CheckResultType { op, position: Number(at.into()), ty: TypeId(answer), fail }
                    }
                    item => {
                        let constant = if item.kind() == Kind::Type {
                            Item::Type(TypeId(answer))
                        } else {
                            Item::Attr(AttrId(answer))
                        };
                        Instr::CheckEqual { left: item.into(), right: constant.into(), fail }
                    }
                },
            },
            Question::Count { op, side, least, most } => {
                let (op, least, most) = (self.load_op(op), Number(least), Number(most));
                match side {
                    Side::Operands => Instr::CheckOperandCount { op, least, most, fail },
                    Side::Results => Instr::CheckResultCount { op, least, most, fail },
                }
            }
            Question::Present(at) => match self.unloaded_attr(at) {
                Some((op, name)) => Instr::CheckHasAttr { op, name, fail, to: attr_out(self.allocate(at, Kind::Attr)) },
                None => Instr::CheckPresent { item: self.load(at).into(), fail },
            },
            Question::Equal(left, right) => match (self.load(left), self.load(right)) {
                (Item::Operand(op, at), Item::Operand(other, other_at)) if self.can_fuse() => Instr::CheckSameOperand {
                    op,
                    position: Number(at.into()),
                    other,
                    other_position: Number(other_at.into()),
                    fail,
                },
                (left, right) => Instr::CheckEqual { left: left.into(), right: right.into(), fail },
            },
            Question::IsConstant(at) => self.constant_value(at, fail),
            Question::Length { range, least, most } => {
                Instr::CheckLength { range: self.load(range).into(), least: Number(least), most: Number(most), fail }
            }
            Question::BlockCount(op, region, count) => {
                let (region, count) = (Number(region), Number(count.unwrap_or(u32::MAX)));
                Instr::CheckBlockCount { op: self.load_op(op), region, count, fail }
            }
            Question::SuccessorCount(op, count) => {
                Instr::CheckSuccessorCount { op: self.load_op(op), count: Number(count), fail }
            }
            Question::SameBlock(left, right) => {
                Instr::CheckSameBlock { block: self.load_block(left), other_block: self.load_block(right), fail }
            }
            Question::Absent(_)
            | Question::Order(_)
            | Question::Search(_)
            | Question::Condition(..)
            | Question::Record(_) => {
                unreachable!("these are more than one check, or less")
            }
        };
        self.emit(instr);
    }

    fn switch(&mut self, question: Question, cases: CasesId, fail: Target) {
        let instr = match question {
            Question::Shape(at) => match self.unloaded_producer(at) {
                Some((op, position)) => {
                    Instr::SwitchProducer { op, position, fail, to: op_out(self.allocate(at, Kind::Op)), cases }
                }
                None => Instr::SwitchShape { op: self.load_op(at), fail, cases },
            },
            Question::Name(at) => Instr::SwitchName { op: self.load_op(at), fail, cases },
            Question::Constant(at) => match self.unloaded_attr(at) {
                Some((op, name)) => Instr::SwitchAttr { op, name, fail, cases },
                None => match self.load(at) {
                    Item::ResultType(op, at) if self.can_fuse() => {
                        Instr::SwitchResultType { op, position: Number(at.into()), fail, cases }
                    }
                    item => Instr::SwitchConstant { item: item.into(), fail, cases },
                },
            },
            _ => unreachable!("other questions have one answer"),
        };
        self.emit(instr);
    }

    fn search(&mut self, each: Position, depth: u32, head: Label, done: Label) {
        let range = match self.positions[each] {
            Path::Each(range, _) => self.load(range),
            Path::User(used, _) => {
                let mut used = self.load(used);
                if used.kind().is_range() {
                    used = self.output.part_of_range(used, Part::One(0));
                }
                self.output.bind(Kind::Ops, |to| Instr::BindUsers { of: used.into(), to: to.into() })
            }
            _ => unreachable!("nothing else is sought"),
        };
        self.output.writer.place_label(head);
        let to = self.allocate(each, range.kind().element()).into();
        self.emit(Instr::ForEach { depth: Number(depth), range: range.into(), done: done.into(), to });
    }

    pub(super) fn load_var(&mut self, id: LoweredId, var: Var) -> Item {
        let Some(position) = self.lowered(id).positions[var.index()] else {
            unreachable!("building the pattern has checked that every variable is bound")
        };
        self.load(position)
    }

    fn constant_value(&mut self, at: Position, fail: Target) -> Instr {
        let (Path::ConstantOf(value), (id, var)) = (&self.positions[at], self.positions.askers[&at]) else {
            unreachable!("the question is asked of nothing else")
        };
        let (value, Subject { pattern, index, .. }) = (self.load(*value), self.lowered(id).subject);
        let written = (&pattern.source, &pattern.site_of(var));
        let (call, results) =
            self.output.call((CONSTANT_VALUE, false), &[value], [Kind::Attr].into_iter(), Some(index), written);
        self.note(at, results[0]);
        Instr::CheckNative { call, fail }
    }

    fn record(&mut self, id: LoweredId, fail: FallbackId) {
        let &Lowered { subject: Subject { pattern, index, rank, .. }, inputs: ref input_vars, ref named, .. } =
            self.lowered(id);
        let inputs: Items = input_vars.handed.iter().map(|&(var, _)| self.load_var(id, var)).collect();
        let variables: Vec<Item> = named.iter().map(|&var| self.load_var(id, var)).collect();

        let mut open = std::iter::successors(Some(fail), |fallback| self.fallbacks[fallback.0].outer);
        let taken = match open.find(|fallback| self.fallbacks[fallback.0].best.is_some_and(|best| best < rank)) {
            Some(better) => {
                self.fallbacks[better.0].after_match = true;
                self.fallbacks[better.0].label
            }
            None => self.finish,
        };
        let inputs = self.output.writer.list(&inputs);
        self.output.writer.list(&variables);
        self.emit(Instr::Record {
            pattern: index,
            inputs,
            taken: taken.into(),
            refused: self.fallbacks[fail.0].label.into(),
        });
        rewrites::emit(pattern, index, input_vars, self.output);
    }
}
