//! The search's instructions as one host runs them, with its names and constants in place of the program's numbers.
//!
//! An instruction becomes a step when it first runs, so linking does not pay for code that is never reached, and steps lie
//! in the order in which they were needed. There is room for all from the start, so matching allocates nothing.

use std::num::NonZeroU32;

use super::Candidate;
use super::link::{Call, Key, Links};
use super::swaps::SwapId;
use crate::bytecode::*;
use crate::host::Counts;
use crate::natives::NativeId;
use crate::{Host, Kind, ReadIr};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct StepId(u32);

impl StepId {
    /// The `finish` that ends the code, where most searches end.
    pub(super) const END: StepId = StepId(0);
}

/// Where a test leads.
#[derive(Clone, Copy)]
pub(super) struct Ways {
    pub(super) pass: StepId,
    pub(super) fail: StepId,
}

/// Where a switch leads.
#[derive(Clone, Copy)]
pub(super) enum Fork {
    /// From `start` on, the exits have one step for each of `count` keys from `first` up, and one for all others.
    Row { start: u32, first: u32, count: u32 },
    /// The keys are too far apart for a row.
    Sparse { cases: CasesId, fail: Target },
}

/// The registers of a call that takes one or two attributes, and gives at most one back.
#[derive(Clone, Copy)]
pub(super) struct OnAttrs {
    /// With one argument, both are the same.
    pub(super) arguments: [u8; 2],
    pub(super) count: u8,
    pub(super) result: Option<u8>,
}

impl OnAttrs {
    fn of(tables: &Tables<'_>, call: CallId) -> Option<Self> {
        let register = |word| u8::try_from(Item::register_of(Kind::Attr, word)?.0).ok();
        let (row, is_short) = (tables.call(call), |list: ListId, most| tables.list(list).len() <= most);
        let (arguments, result) = (tables.list(row.arguments), tables.list(row.results).first());
        let registers = Self {
            arguments: [register(arguments.first()?)?, register(arguments.last()?)?],
            count: arguments.len() as u8,
            result: result.map_or(Some(None), |result| register(result).map(Some))?,
        };
        (is_short(row.arguments, 2) && is_short(row.results, 1)).then_some(registers)
    }
}

/// Each variant does what the instruction of its name does. Registers in one byte need no bounds check.
#[repr(u8, align(32))]
pub(super) enum Step<H: ReadIr> {
    /// `check_producer`, or with a type `check_typed_producer`.
    CheckProducer {
        op: u8,
        position: u8,
        to: u8,
        name: H::OpName,
        counts: Counts,
        ty: Option<H::Type>,
        ways: Ways,
    },
    CheckShape {
        op: OpIn,
        name: H::OpName,
        counts: Counts,
        ways: Ways,
    },
    CheckName {
        op: OpIn,
        name: H::OpName,
        ways: Ways,
    },
    CheckResultType {
        op: u8,
        position: u8,
        ty: H::Type,
        ways: Ways,
    },
    CheckAttr {
        op: u8,
        name: H::AttrName,
        value: H::Attr,
        ways: Ways,
    },
    CheckHasAttr {
        op: u8,
        to: u8,
        name: H::AttrName,
        ways: Ways,
    },
    CheckSameOperand {
        op: u8,
        position: u8,
        other: u8,
        other_position: Number,
        ways: Ways,
    },
    CheckEqual {
        left: Source,
        right: Source,
        ways: Ways,
    },
    /// `check_native`, or if the `wanted` answer is no, `check_native_fails`.
    CheckNative {
        wanted: bool,
        call: CallId,
        ways: Ways,
    },
    /// The commonest sort of `check_native`.
    CheckNativeOnAttrs {
        registers: OnAttrs,
        native: NativeId,
        call: CallId,
        ways: Ways,
    },
    CheckRank {
        rank: u32,
        ways: Ways,
    },
    SwitchProducer {
        op: u8,
        position: u8,
        to: u8,
        fork: Fork,
    },
    SwitchShape {
        op: OpIn,
        fork: Fork,
    },
    SwitchName {
        op: OpIn,
        fork: Fork,
    },
    SwitchResultType {
        op: u8,
        position: u8,
        fork: Fork,
    },
    SwitchAttr {
        op: u8,
        name: H::AttrName,
        fork: Fork,
    },
    /// Also any test for a name that the host's ops cannot have.
    Jump {
        to: StepId,
    },
    Record {
        found: Candidate,
        ways: Ways,
    },
    /// A `finish`, or an instruction that edits.
    Stop,
    /// An instruction that runs from the code as it is.
    Rare {
        pc: Target,
    },
    /// An instruction that has not run yet.
    Pending,
}

/// A row may be this long, however few its cases are.
const SHORT_ROW: usize = 64;

pub(super) struct Steps<H: ReadIr> {
    steps: Vec<Step<H>>,
    /// Each step's instruction.
    origins: Vec<Target>,
    /// For each instruction, the number of its step plus one, or zero.
    numbers: Vec<u32>,
    exits: Vec<StepId>,
    next_swap: SwapId,
}

impl<H: Host> Steps<H> {
    pub(super) fn new(tables: &Tables<'_>) -> Self {
        let length = tables.code.len();
        let mut steps = Self {
            steps: Vec::with_capacity(length + 1),
            origins: Vec::with_capacity(length + 1),
            numbers: vec![0; length],
            exits: Vec::with_capacity(8 * length + 16 * SHORT_ROW),
            next_swap: SwapId::FIRST,
        };
        steps.steps.push(Step::Stop);
        steps.origins.push(Target(length as u32 - 1));
        steps.numbers[length - 1] = u32::from(tables.instructions().next_back() == Some(Instr::Finish {}));
        steps
    }

    #[inline(always)]
    pub(super) fn get(&self, id: StepId) -> &Step<H> {
        &self.steps[id.0 as usize]
    }

    pub(super) fn origin(&self, id: StepId) -> Target {
        self.origins[id.0 as usize]
    }

    /// The step of the instruction at `pc`.
    #[inline]
    pub(super) fn at(&mut self, pc: Target) -> StepId {
        let number = &mut self.numbers[pc.index()];
        if *number == 0 {
            self.steps.push(Step::Pending);
            self.origins.push(pc);
            *number = self.steps.len() as u32;
        }
        StepId(*number - 1)
    }

    /// Where a switch leads for `key`. Whether there is a case is as hard to predict as which, so it costs no branch.
    #[inline(always)]
    pub(super) fn follow(&mut self, tables: &Tables<'_>, fork: Fork, key: Key) -> StepId {
        match fork {
            Fork::Row { start, first, count } => {
                self.exits[start as usize + key.0.wrapping_sub(first).min(count) as usize]
            }
            Fork::Sparse { cases, fail } => self.follow_sparse(tables, cases, key, fail),
        }
    }

    #[cold]
    fn follow_sparse(&mut self, tables: &Tables<'_>, cases: CasesId, key: Key, fail: Target) -> StepId {
        self.at(tables.cases(cases).follow(key.0).unwrap_or(fail))
    }

    fn fork(&mut self, tables: &Tables<'_>, id: CasesId, fail: Target) -> Fork {
        let cases = tables.cases(id);
        let room = SHORT_ROW.max(4 * cases.iter().len()).min(self.exits.capacity() - self.exits.len());
        let Some((first, count)) = cases.span().filter(|span| (span.1 as usize) < room) else {
            return Fork::Sparse { cases: id, fail };
        };
        let (start, fail) = (self.exits.len(), self.at(fail));
        self.exits.resize(start + count as usize + 1, fail);
        for (key, target) in cases.iter() {
            self.exits[start + (key - first) as usize] = self.at(target);
        }
        Fork::Row { start: start as u32, first, count }
    }

    /// Makes the step that is [`Step::Pending`] under `id`.
    #[cold]
    pub(super) fn prepare(&mut self, tables: &Tables<'_>, links: &Links<H>, id: StepId) {
        let pc = self.origin(id);
        let instr = Instr::decode(&tables.code[pc.index()]).unwrap_or(Instr::Finish {});
        self.steps[id.0 as usize] = self.translate(tables, links, pc, instr).unwrap_or_else(|to| Step::Jump { to });
    }

    /// The error is where a test leads that nothing can pass.
    fn translate(
        &mut self,
        tables: &Tables<'_>,
        links: &Links<H>,
        pc: Target,
        instr: Instr,
    ) -> Result<Step<H>, StepId> {
        let ways = |steps: &mut Self, fail| Ways { pass: steps.at(Target(pc.0 + 1)), fail: steps.at(fail) };
        let shape = |id: ShapeId, ways: Ways| {
            let ShapeRow { name, operands, results } = tables.shape(id);
            Ok((links.op_names[name.index()].ok_or(ways.fail)?, Counts::new(operands as usize, results as usize)))
        };
        let attr_name = |name: AttrNameId| links.attr_names[name.index()];
        let producer = |ways: Ways, (op, position, to): (OpIn, Number, OpOut), id: ShapeId, ty: Option<TypeId>| {
            let ((name, counts), ty) = (shape(id, ways)?, ty.map(|ty| links.types[ty.index()]));
            Ok(Step::CheckProducer {
                op: op.0 as u8,
                position: position.0 as u8,
                to: to.0 as u8,
                name,
                counts,
                ty,
                ways,
            })
        };
        Ok(match instr {
            Instr::CheckProducer { op, position, shape, fail, to } => {
                producer(ways(self, fail), (op, position, to), shape, None)?
            }
            Instr::CheckTypedProducer { op, position, shape, ty, fail, to } => {
                producer(ways(self, fail), (op, position, to), shape, Some(ty))?
            }
            Instr::CheckShape { op, shape: id, fail } => {
                let ways = ways(self, fail);
                let (name, counts) = shape(id, ways)?;
                Step::CheckShape { op, name, counts, ways }
            }
            Instr::CheckName { op, name, fail } => {
                let ways = ways(self, fail);
                Step::CheckName { op, name: links.op_names[name.index()].ok_or(ways.fail)?, ways }
            }
            Instr::CheckResultType { op, position, ty, fail } => {
                let (op, position) = (op.0 as u8, position.0 as u8);
                Step::CheckResultType { op, position, ty: links.types[ty.index()], ways: ways(self, fail) }
            }
            Instr::CheckAttr { op, name, value, fail } => {
                let (ways, value) = (ways(self, fail), links.attrs[value.index()]);
                Step::CheckAttr { op: op.0 as u8, name: attr_name(name).ok_or(ways.fail)?, value, ways }
            }
            Instr::CheckHasAttr { op, name, fail, to } => {
                let ways = ways(self, fail);
                Step::CheckHasAttr { op: op.0 as u8, to: to.0 as u8, name: attr_name(name).ok_or(ways.fail)?, ways }
            }
            Instr::CheckSameOperand { op, position, other, other_position, fail } => {
                let (op, position, other) = (op.0 as u8, position.0 as u8, other.0 as u8);
                Step::CheckSameOperand { op, position, other, other_position, ways: ways(self, fail) }
            }
            Instr::CheckEqual { left, right, fail } => Step::CheckEqual { left, right, ways: ways(self, fail) },
            Instr::CheckNative { call, fail } => {
                let (ways, Call { native, is_stateless }) = (ways(self, fail), links.calls[call.index()]);
                match OnAttrs::of(tables, call).filter(|_| is_stateless) {
                    Some(registers) => Step::CheckNativeOnAttrs { registers, native, call, ways },
                    None => Step::CheckNative { wanted: true, call, ways },
                }
            }
            Instr::CheckNativeFails { call, fail } => Step::CheckNative { wanted: false, call, ways: ways(self, fail) },
            Instr::CheckRank { rank, fail } => Step::CheckRank { rank: rank.0, ways: ways(self, fail) },
            Instr::SwitchProducer { op, position, fail, to, cases } => {
                let (op, position, to) = (op.0 as u8, position.0 as u8, to.0 as u8);
                Step::SwitchProducer { op, position, to, fork: self.fork(tables, cases, fail) }
            }
            Instr::SwitchShape { op, fail, cases } => Step::SwitchShape { op, fork: self.fork(tables, cases, fail) },
            Instr::SwitchName { op, fail, cases } => Step::SwitchName { op, fork: self.fork(tables, cases, fail) },
            Instr::SwitchResultType { op, position, fail, cases } => Step::SwitchResultType {
                op: op.0 as u8,
                position: position.0 as u8,
                fork: self.fork(tables, cases, fail),
            },
            Instr::SwitchAttr { op, name, fail, cases } => {
                let name = attr_name(name).ok_or_else(|| self.at(fail))?;
                Step::SwitchAttr { op: op.0 as u8, name, fork: self.fork(tables, cases, fail) }
            }
            Instr::Jump { to } => Step::Jump { to: self.at(to) },
            Instr::Record { pattern, inputs, taken, refused } => {
                let ways = Ways { pass: self.at(taken), fail: self.at(refused) };
                let (rank, entry) = (tables.pattern(pattern).rank, NonZeroU32::MIN.saturating_add(pc.0));
                let mut rewrite = tables.code[pc.index() + 1..].iter().take(2).map(Instr::decode);
                let may_swap = rewrite.any(|instr| matches!(instr, Some(Instr::ReplaceWithNew { .. })));
                let swap = may_swap.then(|| self.next_swap.advance());
                Step::Record { found: Candidate { pattern, rank, entry, inputs, swap }, ways }
            }
            _ if instr.edits() || instr == (Instr::Finish {}) => Step::Stop,
            _ => Step::Rare { pc },
        })
    }
}
