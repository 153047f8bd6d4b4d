//! Turns a pattern into an ordered list of tests, which all hold exactly when it matches.
//!
//! No test can go wrong on what does not exist, so tests may come in any order within one search. The order is the same
//! for every pattern, so that lists share long prefixes, and the most telling tests come first.

use bumpalo::Bump;
use hashbrown::HashMap;
use pdl_vm::Kind;
use pdl_vm::bytecode::{AttrId, AttrNameId, OpNameId, PatternIndex, ShapeRow, TypeId};

use super::LoweredId;
use super::positions::{Path, Position, Positions};
use super::rewrites::{self, Inputs};
use crate::output::{Part, Rank, Side};
use crate::pattern::*;
use crate::writer::Writer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Question {
    /// The op's name and counts. The answer is a shape.
    Shape(Position),
    /// The answer is an op name.
    Name(Position),
    /// Which constant type or attribute it is.
    Constant(Position),
    Count {
        op: Position,
        side: Side,
        least: u32,
        most: u32,
    },
    Present(Position),
    Equal(Position, Position),
    Absent(Position),
    /// Whether a constant-like op defines the value whose [`Path::ConstantOf`] this is.
    IsConstant(Position),
    Length {
        range: Position,
        least: u32,
        most: u32,
    },
    /// Whether the op has this region, with this many blocks.
    BlockCount(Position, u32, Option<u32>),
    SuccessorCount(Position, u32),
    SameBlock(Position, Position),
    /// It asks nothing, but keeps the copies of a pattern for the orders of its `either`s apart, and so in their order.
    Order(u32),
    /// Tries what follows for each user, or each element of a range.
    Search(Position),
    /// The n-th condition of a pattern. No two patterns share a call.
    Condition(LoweredId, u32),
    Record(LoweredId),
}

/// A row of the table that the question implies. Questions of yes or no have [`YES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Answer(pub(super) u32);

const YES: Answer = Answer(0);

/// The order of tests within one search.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Root,
    RootType,
    Structure,
    Attrs,
    Equality,
    /// In well-typed IR these seldom fail.
    Types,
}

const STAGES: usize = Stage::Types as usize + 1;

/// What is lowered.
#[derive(Clone, Copy)]
pub(super) struct Subject<'p> {
    pub(super) pattern: &'p Pattern,
    pub(super) id: LoweredId,
    /// The row of the pattern, which all its copies share.
    pub(super) index: PatternIndex,
    pub(super) rank: Rank,
    /// Which copy it is, if the pattern's `either`s are unrolled.
    pub(super) order: Option<u32>,
}

pub(super) struct Lowered<'p> {
    pub(super) subject: Subject<'p>,
    /// Ends in the record of the match.
    pub(super) tests: &'p [(Question, Answer)],
    /// Where each variable of the match part is.
    pub(super) positions: &'p [Option<Position>],
    /// The next two are worked out here, while the pattern is in the cache.
    pub(super) inputs: Inputs<'p>,
    /// The variables of the match part that have names.
    pub(super) named: Vars,
}

/// The writer's rows for texts, by each text's address. Patterns share their texts, so few are hashed whole.
struct Rows<Id>(HashMap<*const u8, Id>);

impl<Id> Default for Rows<Id> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<Id: Copy> Rows<Id> {
    #[inline]
    fn of(&mut self, text: &Text, add: impl FnOnce(&str) -> Id) -> Id {
        *self.0.entry(text.as_ptr()).or_insert_with(|| add(text))
    }
}

/// What is kept from one pattern to the next of one program, so that few patterns allocate.
#[derive(Default)]
pub(super) struct Workspace {
    op_names: Rows<OpNameId>,
    attr_names: Rows<AttrNameId>,
    types: Rows<TypeId>,
    attrs: Rows<AttrId>,
    /// The variables that are yet to be bound, the next one last.
    pending: Vec<(Var, Position)>,
    /// The tests since the last that must follow all earlier ones, by stage.
    unordered: [Vec<(Question, Answer)>; STAGES],
    tests: Vec<(Question, Answer)>,
}

struct Lowering<'a> {
    pattern: &'a Pattern,
    id: LoweredId,
    positions: &'a mut Positions,
    writer: &'a mut Writer,
    bound: &'a mut [Option<Position>],
    blocks: Vec<Option<Position>>,
    work: &'a mut Workspace,
}

pub(super) fn lower<'p>(
    subject: Subject<'p>,
    positions: &mut Positions,
    writer: &mut Writer,
    (work, arena): (&mut Workspace, &'p Bump),
) -> Lowered<'p> {
    let Subject { pattern, id, .. } = subject;
    let (bound, blocks) = (arena.alloc_slice_fill_copy(pattern.match_size, None), vec![None; pattern.blocks.len()]);
    work.tests.clear();
    let mut lowering = Lowering { pattern, id, positions, writer, bound, blocks, work };
    let root = lowering.positions.at(Path::Root);
    lowering.bind(pattern.root, root);
    if let Some(order) = subject.order {
        lowering.test(Stage::Root, Question::Order(order), YES);
    }
    for (number, &search) in (0..).zip(&pattern.searches) {
        lowering.search(search, number);
    }
    lowering.check_blocks();
    lowering.conditions();
    lowering.then(Question::Record(id));
    Lowered {
        subject,
        named: pattern.named_vars().map(|(var, _)| var).collect(),
        tests: arena.alloc_slice_copy(&work.tests),
        positions: bound,
        inputs: rewrites::inputs(pattern, arena),
    }
}

impl Lowering<'_> {
    #[inline]
    fn test(&mut self, stage: Stage, question: Question, answer: Answer) {
        self.work.unordered[stage as usize].push((question, answer));
    }

    /// Adds a test that must follow all earlier ones.
    fn then(&mut self, question: Question) {
        for stage in &mut self.work.unordered {
            self.work.tests.append(stage);
        }
        self.work.tests.push((question, YES));
    }

    fn position_of(&mut self, var: Var) -> Position {
        self.complete(var);
        self.bound[var.index()].unwrap_or_else(|| unreachable!("a search starts from what is found"))
    }

    /// Adds a loop that binds `var` to each of the things that `path` stands for.
    fn try_each(&mut self, var: Var, path: Path) -> Position {
        let each = self.positions.at(path);
        self.then(Question::Search(each));
        self.bind(var, each);
        each
    }

    fn search(&mut self, search: Search, number: u32) {
        match search {
            Search::User { used, user } => {
                let used = self.position_of(used);
                self.try_each(user, Path::User(used, number));
            }
            Search::Either { op, position } => {
                let (Some(spec), at) = (self.pattern.op_spec(op), self.position_of(op)) else { return };
                let pair = self.entries(&spec.operands, |part, kind| Path::Part(at, Side::Operands, part, kind));
                let pair = Box::from([pair[position].1, pair[position + 1].1]);
                let pair = self.positions.at(Path::Join(pair, Kind::Values));
                let first = self.try_each(spec.operands[position], Path::Each(pair, number));
                let second = self.positions.at(Path::Other(pair, first));
                self.bind(spec.operands[position + 1], second);
            }
            Search::InBlock { block, op } => {
                let Some(block) = self.blocks[block.index()] else { unreachable!("the op around it is found first") };
                let ops = self.positions.at(Path::Ops(block));
                self.try_each(op, Path::Each(ops, number));
            }
            Search::Around { inner, outer } => {
                let inner = self.position_of(inner);
                let block = self.positions.at(Path::ParentBlock(inner));
                let around = self.positions.at(Path::BlockOp(block));
                self.bind(outer, around);
            }
        }
    }

    /// Tests that each op which a block lists is in it, unless it was sought there.
    fn check_blocks(&mut self) {
        let pattern = self.pattern;
        for (number, spec) in pattern.blocks.iter().enumerate() {
            let Some(block) = self.blocks[number] else { continue };
            for &op in &spec.ops {
                let op = self.position_of(op);
                if !matches!(self.positions[op], Path::Each(ops, _) if self.positions[ops] == Path::Ops(block)) {
                    let parent = self.positions.at(Path::ParentBlock(op));
                    self.test(Stage::Equality, Question::SameBlock(block, parent), YES);
                }
            }
        }
    }

    fn conditions(&mut self) {
        let (pattern, id) = (self.pattern, self.id);
        pattern.match_vars().for_each(|var| self.complete(var));
        let is_range = |var: Var| matches!(pattern[var].def, Def::Range(_));
        let has_ranges = !pattern.conditions.is_empty() && pattern.match_vars().any(is_range);
        for (number, condition) in (0..).zip(&pattern.conditions) {
            self.then(Question::Condition(id, number));
            for (output, &var) in (0..).zip(condition.outputs()) {
                let position = self.positions.at(Path::Output(id, number, output));
                self.bind(var, position);
            }
            if condition.outputs().iter().any(|&var| has_ranges || pattern[var].kind == Kind::Op) {
                pattern.match_vars().for_each(|var| self.complete(var));
            }
        }
        // What is still free is bound, and tested, inside a condition.
        let nested = pattern.conditions.iter().filter(|condition| condition.call().is_none());
        let mut locals =
            nested.flat_map(|condition| condition.with_nested().split_off(1)).flat_map(Condition::outputs).peekable();
        if locals.peek().is_some() {
            locals.for_each(|&var| self.bound[var.index()] = Some(self.positions.at(Path::Local(id, var))));
            for var in pattern.match_vars() {
                self.bound[var.index()] = self.bound[var.index()].or_else(|| self.derived(var));
            }
        }
    }

    fn equal(&mut self, stage: Stage, left: Position, right: Position) {
        if left != right {
            self.test(stage, Question::Equal(left.min(right), left.max(right)), YES);
        }
    }

    #[inline(always)]
    fn constant(&mut self, var: Var) -> Option<Path> {
        Some(match &self.pattern[var].def {
            Def::Attr { value: Some(text), .. } => {
                Path::ConstantAttr(self.work.attrs.of(text, |text| self.writer.attr_constant(text)))
            }
            Def::Type(Some(text)) => {
                Path::ConstantType(self.work.types.of(text, |text| self.writer.type_constant(text)))
            }
            Def::Types(Some(texts)) => {
                Path::ConstantTypes(texts.iter().map(|text| self.writer.type_constant(text)).collect())
            }
            _ => return None,
        })
    }

    /// Binds `var` to a position and follows its declaration, depth first.
    fn bind(&mut self, var: Var, position: Position) {
        let pattern = self.pattern;
        self.work.pending.push((var, position));
        while let Some((var, position)) = self.work.pending.pop() {
            let stage = self.stage(pattern[var].kind, position);
            if let Some(constant) = self.constant(var) {
                match constant {
                    Path::ConstantAttr(attr) => self.test(stage, Question::Constant(position), Answer(attr.0)),
                    Path::ConstantType(ty) => self.test(stage, Question::Constant(position), Answer(ty.0)),
                    _ => {
                        let types = self.positions.at(constant);
                        self.equal(stage, types, position);
                    }
                }
                continue;
            }
            if let Some(earlier) = self.bound[var.index()] {
                self.equal(stage.max(Stage::Equality), earlier, position);
                continue;
            }
            self.bound[var.index()] = Some(position);
            if self.may_be_null(position) && !pattern.is_optional(var) {
                self.test(stage, Question::Present(position), YES);
            }
            match &pattern[var].def {
                Def::Op(spec) => self.follow_op(spec, position),
                Def::Operand { ty: Some(ty) } | Def::Attr { ty: Some(ty), .. } => {
                    self.work.pending.push((*ty, self.positions.at(Path::TypeOf(position))));
                }
                Def::Result { op, .. } | Def::Results { op, .. } => {
                    let producer = self.positions.at(Path::Producer(position));
                    // The only result of the op that defines a value is that value.
                    let has_one = pattern.op_spec(*op).is_some_and(|spec| self.singles(&spec.types) == (1, true));
                    if !(has_one && matches!(pattern[var].def, Def::Result { position: 0, .. })) {
                        let result = self.result(var, producer);
                        self.equal(Stage::Equality, result, position);
                    }
                    self.work.pending.push((*op, producer));
                }
                Def::Constant { attr } => {
                    let constant = self.positions.at(Path::ConstantOf(position));
                    self.positions.askers.entry(constant).or_insert((self.id, var));
                    self.test(Stage::Attrs, Question::IsConstant(constant), YES);
                    self.work.pending.push((*attr, constant));
                }
                Def::Range(parts) => self.split(position, parts),
                _ => {}
            }
        }
    }

    fn stage(&self, kind: Kind, position: Position) -> Stage {
        let is_root_result = |of: Position| matches!(self.positions[of], Path::Part(op, Side::Results, ..) if matches!(self.positions[op], Path::Root));
        match (kind.element(), &self.positions[position]) {
            (Kind::Type, &Path::TypeOf(of)) if is_root_result(of) => Stage::RootType,
            (Kind::Type, _) => Stage::Types,
            (Kind::Attr, _) => Stage::Attrs,
            (_, Path::Root) => Stage::Root,
            _ => Stage::Structure,
        }
    }

    /// Whether the tests of an op's name and counts leave it open that nothing is at `position`.
    fn may_be_null(&self, position: Position) -> bool {
        match self.positions[position] {
            Path::Attr(..) | Path::Part(_, _, Part::Group { .. } | Part::Tail { .. }, _) => true,
            Path::TypeOf(of) => {
                matches!(self.positions[of], Path::Attr(..) | Path::ConstantOf(_) | Path::Output(..))
                    || self.may_be_null(of)
            }
            _ => false,
        }
    }

    /// The number of singles in a list, and whether that is all.
    fn singles(&self, entries: &[Var]) -> (u32, bool) {
        let singles = entries.iter().filter(|&&entry| !self.pattern[entry].kind.is_range()).count();
        (singles as u32, singles == entries.len())
    }

    fn follow_op(&mut self, spec: &OpSpec, op: Position) {
        let stage = self.stage(Kind::Op, op);
        let name = spec.name.as_ref().map(|name| self.work.op_names.of(name, |name| self.writer.op_name(name)));
        match (name, self.singles(&spec.operands), self.singles(&spec.types)) {
            (Some(name), (operands, true), (results, true)) => {
                let shape = self.writer.shape(ShapeRow { name, operands, results });
                self.test(stage, Question::Shape(op), Answer(shape.0));
            }
            (name, operands, results) => {
                match name {
                    Some(name) => self.test(stage, Question::Name(op), Answer(name.0)),
                    None => self.test(stage, Question::Present(op), YES),
                }
                for (side, (least, exact)) in [(Side::Operands, operands), (Side::Results, results)] {
                    if exact || least > 0 {
                        self.test(
                            stage,
                            Question::Count { op, side, least, most: if exact { least } else { u32::MAX } },
                            YES,
                        );
                    }
                }
            }
        }
        let (pattern, start) = (self.pattern, self.work.pending.len());
        for (name, attr) in &spec.attrs {
            let name = self.work.attr_names.of(name, |name| self.writer.attr_name(name));
            self.work.pending.push((*attr, self.positions.at(Path::Attr(op, name))));
        }
        for (side, entries) in [(Side::Results, &spec.types), (Side::Operands, &spec.operands)] {
            let is_range = |entry: &Var| pattern[*entry].kind.is_range();
            for (at, (entry, part)) in entries.iter().zip(Part::of_entries(entries.iter().map(is_range))).enumerate() {
                if side == Side::Operands && spec.is_in_either(at) {
                    continue;
                }
                let kind = if is_range(entry) { Kind::Values } else { Kind::Value };
                let values = self.positions.at(Path::Part(op, side, part, kind));
                self.work.pending.push((
                    *entry,
                    if side == Side::Results { self.positions.at(Path::TypeOf(values)) } else { values },
                ));
            }
        }
        for name in &spec.absent_attrs {
            let name = self.writer.attr_name(name);
            let attr = self.positions.at(Path::Attr(op, name));
            self.test(Stage::Attrs, Question::Absent(attr), YES);
        }
        if spec.successors.is_some() || !spec.regions.is_empty() {
            self.follow_blocks(spec, op);
        }
        self.work.pending[start..].reverse();
    }

    fn follow_blocks(&mut self, spec: &OpSpec, op: Position) {
        if let Some(successors) = &spec.successors {
            self.test(Stage::Structure, Question::SuccessorCount(op, successors.len() as u32), YES);
        }
        for (region, blocks) in (0..).zip(&spec.regions) {
            let count = blocks.as_ref().map(|blocks| blocks.len() as u32);
            self.test(Stage::Structure, Question::BlockCount(op, region, count), YES);
        }
        for (block, place) in spec.blocks() {
            let position = self.positions.at(Path::Block(op, place));
            let earlier = *self.blocks[block.index()].get_or_insert(position);
            if earlier != position {
                self.test(Stage::Equality, Question::SameBlock(earlier, position), YES);
            }
            if let (BlockPlace::InRegion { .. }, Some(arguments)) = (place, &self.pattern[block].arguments) {
                let all = self.positions.at(Path::Arguments(position));
                self.split(all, arguments);
            }
        }
    }

    /// Each entry of a list, with the position that `path` gives its part.
    fn entries(&mut self, entries: &[Var], path: impl Fn(Part, Kind) -> Path) -> Vec<(Var, Position)> {
        let pattern = self.pattern;
        let parts = Part::of_entries(entries.iter().map(|&entry| pattern[entry].kind.is_range()));
        entries
            .iter()
            .zip(parts)
            .map(|(&entry, part)| (entry, self.positions.at(path(part, pattern[entry].kind))))
            .collect()
    }

    /// Shares the elements of the `range` out among `entries`, of which at most one is a range.
    fn split(&mut self, range: Position, entries: &[Var]) {
        let (least, is_exact) = self.singles(entries);
        self.test(
            Stage::Structure,
            Question::Length { range, least, most: if is_exact { least } else { u32::MAX } },
            YES,
        );
        let entries = self.entries(entries, |part, _| Path::InRange(range, part));
        self.work.pending.extend(entries);
    }

    /// Where the result or results that `var` names are, on the op at `op`.
    fn result(&mut self, var: Var, op: Position) -> Position {
        let part = match self.pattern[var].def {
            Def::Result { position, .. } => Part::One(position),
            Def::Results { group, .. } => Part::of_group(group),
            _ => Part::All,
        };
        self.positions.at(Path::Part(op, Side::Results, part, self.pattern[var].kind))
    }

    /// Binds `var`, if it is still free and follows from what is bound.
    #[inline]
    fn complete(&mut self, var: Var) {
        if self.bound[var.index()].is_none() {
            self.complete_free(var);
        }
    }

    fn complete_free(&mut self, var: Var) {
        let pattern = self.pattern;
        self.bound[var.index()] = self.derived(var);
        if let (Some(op), Some(result)) = (pattern[var].def.result_of(), self.bound[var.index()]) {
            let counted = pattern.op_spec(op).map_or(0, |spec| self.singles(&spec.types).0);
            if !matches!(pattern[var].def, Def::Result { position, .. } if position < counted) {
                self.test(Stage::Equality, Question::Present(result), YES);
            }
        }
    }

    /// Where `var` is, if its declaration and what is bound say so.
    fn derived(&mut self, var: Var) -> Option<Position> {
        let Variable { def, kind } = &self.pattern[var];
        let path = match def {
            Def::Result { op, .. } | Def::Results { op, .. } => return Some(self.result(var, self.bound[op.index()]?)),
            Def::Range(parts) => {
                Path::Join(parts.iter().map(|part| self.bound[part.index()]).collect::<Option<_>>()?, *kind)
            }
            Def::Ops(block) => Path::Ops(self.blocks[block.index()]?),
            _ => self.constant(var)?,
        };
        Some(self.positions.at(path))
    }
}
