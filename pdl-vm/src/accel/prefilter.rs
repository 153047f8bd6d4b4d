//! Starts the search at an op past its first tests, by table lookups. At most ops it shows that no search is needed.
//!
//! **Invariant:** a search from the first instruction would reach the start that [`Prefilter::start`] gives, having bound
//! nothing and asked no native. The tables are made by following the code for as long as the root's name, counts and type
//! decide its tests, or the names of its first two producers show that they fail.
//!
//! ```text
//! 0  check_shape op0, arith.addi/2/1               else -> 9    any other op starts at 9, so not at all
//! 1  op1 = check_producer op0, 0, arith.muli/2/1   else -> 5    `addi(muli, _)` starts here
//! 5  check_same_operand op0, 0, op0, 1             else -> 9    `addi(x, x)` starts here, and any other `addi` not at all
//! 9  finish
//! ```

use std::hint::select_unpredictable;

use crate::bytecode::{Instr, Number, OpOut, ShapeId, Tables, Target};
use crate::exec::{Key, Links};
use crate::host::{Counts, HandleMap, Host};

/// Which rows serve the ops of one name. The default, for names that no pattern tests for, has only the first row.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Entry {
    /// For these counts, the rows from `first_row` on: one for each of `types` result types from the key `first_type` up,
    /// and one for all other types.
    counts: Counts,
    first_row: u32,
    first_type: u32,
    types: u32,
    /// The row for other counts.
    other_row: u32,
    /// Whether one of these rows, or the first, starts a search. In real programs that is so for few names.
    is_root: bool,
}

/// Stands for a run of tests of the root's first two operands, each of which leads to the next when it fails.
struct Row {
    /// For each operand, a bit for the name of every producer that may pass a test. Names may share a bit.
    producers: [u64; 2],
    /// The first test that can pass. Bits 0 and 1 of the index say that an operand has such a producer, and bit 2 that
    /// both operands are equal.
    starts: [Target; 8],
}

impl Row {
    fn starts_a_search(&self) -> bool {
        self.starts != [NO_SEARCH; 8]
    }
}

const SAME_OPERANDS: usize = 1 << 2;
/// The start of a search that would end at once.
const NO_SEARCH: Target = Target(u32::MAX);
/// Building the tables follows this many tests at most, and tells this many types apart.
const MOST_TESTS: usize = 16;
const MOST_TYPES: u32 = 32;

pub(crate) struct Prefilter<H: Host> {
    entries: HandleMap<H::OpName, Entry>,
    rows: Vec<Row>,
    /// The entry for the names that are not in `entries`, unless no search starts at those.
    other_names: Option<Entry>,
}

impl<H: Host> Prefilter<H> {
    pub(crate) fn new(tables: &Tables<'_>, links: &Links<H>) -> Self {
        let mut builder = Builder { tables, links, rows: Vec::new(), effort: 4096 + 4 * tables.code.len() };
        builder.add_row(Root { name: Key::default(), shape: Some(Key::default()) }, Target::FIRST);
        let mut entries = HandleMap::default();
        for &name in links.op_names.iter().flatten() {
            let known = links.name_entry(name);
            let other_shape = (!known.has_further_shapes).then(Key::default);
            let other_row = builder.add_row(Root { name: known.name, shape: other_shape }, Target::FIRST);
            let entry = builder.add_rows(Root { name: known.name, shape: Some(known.shape) });
            let is_root = builder.rows[other_row as usize..].iter().chain(&builder.rows[..1]).any(Row::starts_a_search);
            entries.replace(name, H::op_name_index(name), Entry { counts: known.counts, other_row, is_root, ..entry });
        }
        Self { entries, other_names: builder.rows[0].starts_a_search().then(Entry::default), rows: builder.rows }
    }

    /// `None` if no search starts at any op of this name.
    #[inline(always)]
    pub(crate) fn entry(&self, name: H::OpName) -> Option<&Entry> {
        match self.entries.find(name, H::op_name_index(name)) {
            Some(entry) if entry.is_root => Some(entry),
            _ => self.other_names.as_ref(),
        }
    }

    /// Where the search at `op` starts, unless nothing can match there.
    #[inline(always)]
    pub(crate) fn start(&self, links: &Links<H>, host: &H, op: H::Op) -> Option<Target> {
        let entry = self.entry(host.op_name(op))?;
        let mut typed_row = entry.first_row;
        if entry.types > 0 {
            let ty = host.result(op, 0).map_or(Key::default(), |result| links.type_key(host.value_type(result)));
            typed_row += ty.0.wrapping_sub(entry.first_type).min(entry.types);
        }
        let row =
            &self.rows[select_unpredictable(Counts::of(host, op) == entry.counts, typed_row, entry.other_row) as usize];
        let index = host.first_producers(op).map_or(row.starts.len() - 1, |(names, are_same)| {
            let may_pass =
                |operand: usize| (row.producers[operand].wrapping_shr(names[operand] as u32) as usize & 1) << operand;
            may_pass(0) | may_pass(1) | (usize::from(are_same) * SAME_OPERANDS)
        });
        Some(row.starts[index]).filter(|&start| start != NO_SEARCH)
    }
}

/// What is known of the root. Its shape is `None` if it may be one of several.
#[derive(Clone, Copy)]
struct Root {
    name: Key,
    shape: Option<Key>,
}

/// Follows code in which only the root's register is written so far, so every test on the way is of the root.
struct Builder<'a, H: Host> {
    tables: &'a Tables<'a>,
    links: &'a Links<H>,
    rows: Vec<Row>,
    /// How many more cases may be looked at. Many names can lead to one switch, which would take quadratic time.
    effort: usize,
}

impl<H: Host> Builder<'_, H> {
    fn spend(&mut self, cases: usize) -> Option<()> {
        self.effort.checked_sub(cases).map(|left| self.effort = left)
    }

    fn instr(&self, pc: Target) -> Option<Instr> {
        Instr::decode(&self.tables.code[pc.index()])
    }

    /// The first instruction from `pc` on whose outcome does not follow from `root`. Stopping early is always right.
    fn skip(&self, root: Root, pc: Target) -> Target {
        let decide = |&pc: &Target| {
            let check = |holds: bool, fail: Target| if holds { Target(pc.0 + 1) } else { fail };
            Some(match self.instr(pc)? {
                Instr::SwitchShape { fail, cases, .. } => self.tables.cases(cases).follow(root.shape?.0, fail),
                Instr::SwitchName { fail, cases, .. } => self.tables.cases(cases).follow(root.name.0, fail),
                Instr::CheckShape { shape, fail, .. } => check(shape.0 == root.shape?.0, fail),
                Instr::CheckName { name, fail, .. } => check(name.0 == root.name.0, fail),
                // No match is in hand yet.
                Instr::CheckRank { fail, .. } => check(true, fail),
                Instr::Jump { to } => to,
                _ => return None,
            })
        };
        std::iter::successors(Some(pc), decide).take(MOST_TESTS).last().unwrap_or(pc)
    }

    /// Adds a row for each result type that the first test tells apart, and one for all others.
    fn add_rows(&mut self, root: Root) -> Entry {
        let (first_row, pc) = (self.rows.len() as u32, self.skip(root, Target::FIRST));
        let (first_type, types, rest) = self.add_typed_rows(root, pc).unwrap_or((0, 0, pc));
        self.add_row(root, rest);
        Entry { first_row, first_type, types, ..Entry::default() }
    }

    /// Returns the first key, the number of rows, and where other types lead.
    fn add_typed_rows(&mut self, root: Root, pc: Target) -> Option<(u32, u32, Target)> {
        match self.instr(pc)? {
            Instr::CheckResultType { position: Number(0), ty, fail, .. } => {
                self.add_row(root, Target(pc.0 + 1));
                Some((ty.0, 1, fail))
            }
            Instr::SwitchResultType { position: Number(0), fail, cases, .. } => {
                let cases = self.tables.cases(cases);
                self.spend(cases.iter().len() + MOST_TYPES as usize)?;
                let (first, count) = cases.span().filter(|span| span.1 <= MOST_TYPES)?;
                (0..count).for_each(|case| _ = self.add_row(root, cases.follow(first + case, fail)));
                Some((first, count, fail))
            }
            _ => None,
        }
    }

    fn add_row(&mut self, root: Root, pc: Target) -> u32 {
        let (mut pc, mut producers, mut starts) = (self.skip(root, pc), [0; 2], [None; 8]);
        for _ in 0..MOST_TESTS {
            let Some((needs, fail)) = self.add_test(&mut producers, pc) else { break };
            (0..starts.len()).filter(|index| index & needs != 0).for_each(|index| _ = starts[index].get_or_insert(pc));
            pc = self.skip(root, fail);
        }
        let rest = if self.tables.is_finish(pc) { NO_SEARCH } else { pc };
        self.rows.push(Row { producers, starts: starts.map(|start| start.unwrap_or(rest)) });
        self.rows.len() as u32 - 1
    }

    /// Adds the producers that may pass the test at `pc`. Returns the bit that it needs in a row's index, and where it
    /// leads without that. A test that would overwrite the root's register is left to run.
    fn add_test(&mut self, producers: &mut [u64; 2], pc: Target) -> Option<(usize, Target)> {
        match self.instr(pc)? {
            Instr::CheckProducer { position, shape, fail, to: OpOut(1..), .. }
            | Instr::CheckTypedProducer { position, shape, fail, to: OpOut(1..), .. } => {
                *producers.get_mut(position.index())? |= self.name_bit(shape)?;
                Some((1 << position.0, fail))
            }
            Instr::SwitchProducer { position, fail, cases, to: OpOut(1..), .. } => {
                let (cases, names) = (self.tables.cases(cases).iter(), producers.get_mut(position.index())?);
                self.spend(cases.len())?;
                for (shape, _) in cases.filter(|case| case.1 != fail) {
                    *names |= self.name_bit(ShapeId(shape))?;
                }
                Some((1 << position.0, fail))
            }
            Instr::CheckSameOperand { position, other_position, fail, .. } => {
                matches!((position.0, other_position.0), (0, 1) | (1, 0)).then_some((SAME_OPERANDS, fail))
            }
            _ => None,
        }
    }

    fn name_bit(&self, shape: ShapeId) -> Option<u64> {
        let row = (shape.index() < self.tables.shape_ids().len()).then(|| self.tables.shape(shape))?;
        self.links.op_names[row.name.index()].map_or(Some(0), |name| Some(1 << (H::op_name_index(name)? % 64)))
    }
}
