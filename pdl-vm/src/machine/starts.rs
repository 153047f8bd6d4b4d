//! Where the search at an op starts: past the first tests, as far as the op's name, counts, type and producers decide them.
//!
//! Each of those tests is a branch that the processor cannot predict. Here they are table lookups, with no branch.

use std::hint::select_unpredictable;

use super::link::{Key, Links};
use super::steps::{StepId, Steps};
use crate::Host;
use crate::bytecode::*;
use crate::host::Counts;
use crate::key_map::KeyMap;

/// The gates for ops of one name. The default, for other names, has none.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// For these counts there is a row of gates: one for each of `types` result types from the key `first_type` up, and
    /// one for all others.
    counts: Counts,
    first_type: u32,
    types: u32,
    row: u32,
    /// The gate for other counts.
    otherwise: u32,
}

/// Stands for a run of tests of the root's first two operands, each of which leads to the next when it fails.
struct Gate {
    /// For each operand, the [`bit`] of every producer that may pass a test.
    producers: [u64; 2],
    /// The first test that can pass, or else where the last fails to, by which [`Clue`]s are there.
    starts: [StepId; 8],
}

/// What a test needs in order to pass, as a bit: one of its producers at the first operand or at the second, or that
/// those operands are equal.
#[derive(Clone, Copy)]
struct Clue(usize);

const SAME: Clue = Clue(1 << 2);
const NO_CLUE: Clue = Clue(0);

/// Names that share a bit are told apart by the tests themselves.
fn bit(name_number: usize) -> u64 {
    1 << (name_number % u64::BITS as usize)
}

pub(super) struct Starts<H: Host> {
    entries: KeyMap<H::OpName, Entry>,
    gates: Vec<Gate>,
    /// The start for names that the program does not test for.
    of_others: StepId,
    /// Whether anything can match at such a name.
    pub(super) match_other_names: bool,
    /// Whether any entry has gates by type.
    has_types: bool,
}

/// The row of an [`Entry`] for a name whose ops all start where those of other names do.
const NO_ROW: u32 = 0;
const MOST_TESTS: usize = 8;
const MOST_TYPES: u32 = 32;

impl<H: Host> Starts<H> {
    pub(super) fn new(tables: &Tables<'_>, links: &Links<H>, steps: &mut Steps<H>) -> Self {
        let others = skip_root_tests(tables, Key::default(), Key::default());
        let mut builder = Builder { tables, links, steps, gates: Vec::new(), effort: 4096 + 4 * tables.code.len() };
        builder.add_gate(others);
        let (mut entries, mut has_types) = (KeyMap::default(), false);
        for (name, known) in links.known_names() {
            let with_shape = skip_root_tests(tables, known.name, known.shape);
            let otherwise = if known.shape == Key::default() { with_shape } else { Target(0) };
            if (with_shape, otherwise) != (others, others) {
                let otherwise = builder.add_gate(otherwise);
                let entry = Entry { counts: known.counts, otherwise, ..builder.add_row(with_shape) };
                entries.replace(name, H::op_name_index(name), entry);
                has_types |= entry.types > 0;
            }
        }
        entries.pad();
        let (gates, of_others) = (builder.gates, builder.steps.at(others));
        Self { entries, gates, of_others, match_other_names: of_others != StepId::END, has_types }
    }

    /// Makes every search start at the first instruction, so that a profile counts all.
    pub(super) fn skip_nothing(&mut self, steps: &mut Steps<H>) {
        (self.entries, self.of_others) = (KeyMap::default(), steps.at(Target(0)));
    }

    #[inline(always)]
    pub(super) fn at(&self, links: &Links<H>, host: &H, op: H::Op) -> StepId {
        let name = host.op_name(op);
        let Some(entry) = self.entries.find(name, H::op_name_index(name)).filter(|entry| entry.row != NO_ROW) else {
            return self.of_others;
        };
        self.through(entry, entry.types > 0, links, host, op)
    }

    /// Like [`Self::at`], with no branch even on whether the op's name has gates. That pays where many ops are looked up
    /// in a row.
    #[inline(always)]
    pub(super) fn at_any(&self, links: &Links<H>, host: &H, op: H::Op) -> StepId {
        let name = host.op_name(op);
        let Some(entry) = self.entries.find_in_padded(name, H::op_name_index(name)) else { return self.of_others };
        self.through(entry, self.has_types, links, host, op)
    }

    #[inline(always)]
    fn through(&self, entry: &Entry, has_types: bool, links: &Links<H>, host: &H, op: H::Op) -> StepId {
        let mut typed = entry.row;
        if has_types {
            let ty = host.result(op, 0).map_or(Key::default(), |result| links.type_key(host.value_type(result)));
            typed += ty.0.wrapping_sub(entry.first_type).min(entry.types);
        }
        let gate = select_unpredictable(Counts::of(host, op) == entry.counts, typed, entry.otherwise);
        let gate = &self.gates[gate as usize];
        let Some((names, are_same)) = host.first_producers(op) else { return gate.starts[gate.starts.len() - 1] };
        let clue =
            |position: usize| (gate.producers[position].wrapping_shr(names[position] as u32) as usize & 1) << position;
        gate.starts[clue(0) | clue(1) | (usize::from(are_same) * SAME.0)]
    }
}

/// The first instruction whose outcome does not follow from the root's name and shape.
fn skip_root_tests(tables: &Tables<'_>, name: Key, shape: Key) -> Target {
    let mut pc = Target(0);
    for _ in 0..MOST_TESTS {
        let unless = |holds: bool, fail: Target| if holds { Target(pc.0 + 1) } else { fail };
        pc = match Instr::decode(&tables.code[pc.index()]) {
            Some(Instr::SwitchShape { fail, cases, .. }) => tables.cases(cases).follow(shape.0).unwrap_or(fail),
            Some(Instr::SwitchName { fail, cases, .. }) => tables.cases(cases).follow(name.0).unwrap_or(fail),
            Some(Instr::CheckShape { shape: wanted, fail, .. }) => unless(wanted.0 == shape.0, fail),
            Some(Instr::CheckName { name: wanted, fail, .. }) => unless(wanted.0 == name.0, fail),
            Some(Instr::Jump { to }) => to,
            // So far no register is written but the root's, so the tests above can only be of the root.
            _ => break,
        };
    }
    pc
}

struct Builder<'a, H: Host> {
    tables: &'a Tables<'a>,
    links: &'a Links<H>,
    steps: &'a mut Steps<H>,
    gates: Vec<Gate>,
    /// How many more cases may be looked at. Many names can lead to one switch, which would take quadratic time.
    effort: usize,
}

impl<H: Host> Builder<'_, H> {
    fn spend(&mut self, cases: usize) -> Option<()> {
        self.effort.checked_sub(cases).map(|left| self.effort = left)
    }

    /// Adds a gate for each outcome of the instruction at `pc` if that tests the root's type, and else one for `pc`.
    fn add_row(&mut self, pc: Target) -> Entry {
        let row = self.gates.len() as u32;
        let (first_type, types, rest) = self.add_typed_gates(pc).unwrap_or((0, 0, pc));
        self.add_gate(rest);
        Entry { first_type, types, row, ..Entry::default() }
    }

    /// Returns the first key, the number of gates, and where other types lead.
    fn add_typed_gates(&mut self, pc: Target) -> Option<(u32, u32, Target)> {
        match Instr::decode(&self.tables.code[pc.index()])? {
            Instr::CheckResultType { position: Number(0), ty, fail, .. } => {
                self.add_gate(Target(pc.0 + 1));
                Some((ty.0, 1, fail))
            }
            Instr::SwitchResultType { position: Number(0), fail, cases, .. } => {
                let cases = self.tables.cases(cases);
                self.spend(cases.iter().len())?;
                let (first, count) = cases.span().filter(|span| span.1 <= MOST_TYPES)?;
                self.spend(count as usize)?;
                for case in 0..count {
                    self.add_gate(cases.follow(first + case).unwrap_or(fail));
                }
                Some((first, count, fail))
            }
            _ => None,
        }
    }

    fn add_gate(&mut self, mut pc: Target) -> u32 {
        let (mut producers, mut starts) = ([0; 2], [None; 8]);
        for _ in 0..MOST_TESTS {
            let Some((clue, next)) = self.take_in(&mut producers, pc) else { break };
            for (_, start) in starts.iter_mut().enumerate().filter(|(clues, _)| clues & clue.0 != 0) {
                start.get_or_insert(pc);
            }
            pc = next;
        }
        self.gates.push(Gate { producers, starts: starts.map(|start| self.steps.at(start.unwrap_or(pc))) });
        self.gates.len() as u32 - 1
    }

    /// Adds the producers that may pass the test at `pc`, and returns its clue and where it leads without that.
    ///
    /// Only the root's register is written on the way here. A test that would overwrite it is left to run.
    fn take_in(&mut self, producers: &mut [u64; 2], pc: Target) -> Option<(Clue, Target)> {
        match Instr::decode(&self.tables.code[pc.index()])? {
            Instr::CheckProducer { position, shape, fail, to: OpOut(1..), .. }
            | Instr::CheckTypedProducer { position, shape, fail, to: OpOut(1..), .. } => {
                *producers.get_mut(position.index())? |= self.shape_bit(shape)?;
                Some((Clue(1 << position.0), fail))
            }
            Instr::SwitchProducer { position, fail, cases, to: OpOut(1..), .. } => {
                let (cases, names) = (self.tables.cases(cases).iter(), producers.get_mut(position.index())?);
                self.spend(cases.len())?;
                for (shape, _) in cases.filter(|case| case.1 != fail) {
                    *names |= self.shape_bit(ShapeId(shape))?;
                }
                Some((Clue(1 << position.0), fail))
            }
            Instr::CheckSameOperand { position: Number(left), other_position: Number(right), fail, .. }
                if matches!((left, right), (0, 1) | (1, 0)) =>
            {
                Some((SAME, fail))
            }
            // No match is in hand yet.
            Instr::CheckRank { .. } => Some((NO_CLUE, Target(pc.0 + 1))),
            Instr::Jump { to } => Some((NO_CLUE, to)),
            _ => None,
        }
    }

    fn shape_bit(&self, shape: ShapeId) -> Option<u64> {
        let row = (shape.index() < self.tables.shape_ids().len()).then(|| self.tables.shape(shape))?;
        self.links.op_names[row.name.index()].map_or(Some(0), |name| H::op_name_index(name).map(bit))
    }
}
