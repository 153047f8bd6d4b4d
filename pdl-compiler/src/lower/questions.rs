//! Turns a pattern into an ordered list of tests, which all hold exactly when it matches.
//!
//! No test can go wrong on what does not exist, so tests may come in any order within one search. The order is the same
//! for every pattern, so that lists share long prefixes, and the most telling tests come first.

use bumpalo::Bump;
use hashbrown::HashMap;
use pdl_vm::Kind;
use pdl_vm::bytecode::{AttrId, AttrNameId, OpNameId, PatternIndex, ShapeRow, TypeId};

use super::Rank;
use super::output::{Part, Side};
use super::positions::{Path, Position, Positions};
use super::rewrites::{self, Inputs};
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
    /// Tries what follows for each user.
    Search(Position),
    /// The n-th constraint of a pattern. No two patterns share a call.
    Constraint(PatternIndex, u32),
    Record(PatternIndex),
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

pub(super) struct Lowered<'p> {
    pub(super) pattern: &'p Pattern,
    pub(super) rank: Rank,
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
    positions: &'a mut Positions,
    writer: &'a mut Writer,
    bound: &'a mut [Option<Position>],
    work: &'a mut Workspace,
}

pub(super) fn lower<'p>(
    pattern: &'p Pattern,
    index: PatternIndex,
    rank: Rank,
    positions: &mut Positions,
    writer: &mut Writer,
    (work, arena): (&mut Workspace, &'p Bump),
) -> Lowered<'p> {
    let bound = arena.alloc_slice_fill_copy(pattern.match_size, None);
    work.tests.clear();
    let mut lowering = Lowering { pattern, positions, writer, bound, work };
    let root = lowering.positions.at(Path::Root);
    lowering.bind(pattern.root, root);
    for (number, climb) in pattern.climbs.iter().enumerate() {
        lowering.complete(climb.used);
        let Some(used) = lowering.bound[climb.used.index()] else { unreachable!("a climb starts from what is found") };
        let user = lowering.positions.at(Path::User(used, number as u32));
        lowering.then(Question::Search(user));
        lowering.bind(climb.user, user);
    }
    pattern.match_vars().for_each(|var| lowering.complete(var));
    for (number, call) in pattern.constraints.iter().enumerate() {
        lowering.then(Question::Constraint(index, number as u32));
        for (result, &var) in call.results.iter().enumerate() {
            let position = lowering.positions.at(Path::Native(index, number as u32, result as u32));
            lowering.bind(var, position);
        }
        if call.results.iter().any(|&var| pattern[var].kind == Kind::Op) {
            pattern.match_vars().for_each(|var| lowering.complete(var));
        }
    }
    lowering.then(Question::Record(index));
    Lowered {
        pattern,
        rank,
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
            if self.may_be_null(position) {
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
            Path::TypeOf(of) => matches!(self.positions[of], Path::Attr(..)) || self.may_be_null(of),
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
            for (entry, part) in entries.iter().zip(Part::of_entries(entries.iter().map(is_range))) {
                let kind = if is_range(entry) { Kind::Values } else { Kind::Value };
                let values = self.positions.at(Path::Part(op, side, part, kind));
                self.work.pending.push((
                    *entry,
                    if side == Side::Results { self.positions.at(Path::TypeOf(values)) } else { values },
                ));
            }
        }
        self.work.pending[start..].reverse();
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

    /// Binds `var`, if it is still free and is a constant or a result of an op that is bound.
    #[inline]
    fn complete(&mut self, var: Var) {
        if self.bound[var.index()].is_none() {
            self.complete_free(var);
        }
    }

    fn complete_free(&mut self, var: Var) {
        let pattern = self.pattern;
        if let Some(op) = pattern[var].def.result_of() {
            let Some(producer) = self.bound[op.index()] else { return };
            let result = self.result(var, producer);
            let counted = pattern.op_spec(op).map_or(0, |spec| self.singles(&spec.types).0);
            if !matches!(pattern[var].def, Def::Result { position, .. } if position < counted) {
                self.test(Stage::Equality, Question::Present(result), YES);
            }
            self.bound[var.index()] = Some(result);
        } else if let Some(constant) = self.constant(var) {
            self.bound[var.index()] = Some(self.positions.at(constant));
        }
    }
}
