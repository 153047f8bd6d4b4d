//! The program being written, and the registers in use at the instruction being written.
//!
//! Each bank is a stack. What a failed alternative or a finished branch bound is dead, so its registers are used again.

use pdl_vm::Kind;
use pdl_vm::bytecode::*;

use crate::Source;
use crate::pattern::{BlockPlace, Site};
use crate::writer::{Making, Writer};

/// A pattern's standing: the lowest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(pub(crate) u32);

/// How many registers of each bank are live.
#[derive(Clone, Copy, Default)]
pub(crate) struct Banks([u32; BANKS]);

impl Banks {
    /// The banks at the start of a search, and the register that holds the op to match at.
    pub(crate) fn at_start() -> (Banks, Item) {
        let mut banks = Banks::default();
        let root = banks.allocate(Kind::Op);
        (banks, root)
    }

    pub(crate) fn allocate(&mut self, kind: Kind) -> Item {
        self.0[kind as usize] += 1;
        Item::Register(kind, Register(self.0[kind as usize] - 1))
    }

    /// Whether a fused test can name every op and attribute register, and the next of each.
    pub(crate) fn are_short(&self) -> bool {
        self.0[Kind::Op as usize].max(self.0[Kind::Attr as usize]) < SHORT_REGISTERS
    }

    /// What is live on both of two paths.
    pub(crate) fn meet(self, other: Banks) -> Banks {
        Banks(std::array::from_fn(|bank| self.0[bank].min(other.0[bank])))
    }
}

fn register(item: Item) -> u32 {
    match item {
        Item::Register(_, register) => register.0,
        _ => unreachable!("ops and the results of instructions are always in registers"),
    }
}

pub(crate) fn op_in(item: Item) -> OpIn {
    OpIn(register(item))
}

pub(crate) fn op_out(item: Item) -> OpOut {
    OpOut(register(item))
}

pub(crate) fn attr_out(item: Item) -> AttrOut {
    AttrOut(register(item))
}

/// Operands or results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Operands,
    Results,
}

/// Which operands or results an entry of a list stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    /// The one at this position.
    One(u32),
    All,
    /// A segment; without segments, all from this position on but the last few.
    Group {
        group: u32,
        after: u32,
    },
    /// A segment; without segments, the one that has this many behind it.
    Tail {
        group: u32,
        after: u32,
    },
}

impl Part {
    /// The part for one entry of a list, given which entries are ranges.
    pub(crate) fn of_entries(are_ranges: impl ExactSizeIterator<Item = bool> + Clone) -> impl Iterator<Item = Part> {
        let (count, ranges) = (are_ranges.len(), are_ranges.clone().filter(|&is_range| is_range).count());
        let first_range = are_ranges.clone().position(|is_range| is_range).unwrap_or(count);
        (0..count).map(move |entry| {
            let (group, after) = (entry as u32, (count - entry - 1) as u32);
            match ranges {
                _ if entry < first_range => Part::One(group),
                _ if count == 1 => Part::All,
                1 if entry == first_range => Part::Group { group, after },
                1 => Part::Tail { group, after },
                _ => Part::Group { group, after: 0 },
            }
        })
    }

    /// The part for `pdl.results`, `get_operands` and `get_results`.
    pub(crate) fn of_group(group: Option<u32>) -> Part {
        group.map_or(Part::All, |group| Part::Group { group, after: 0 })
    }
}

pub(crate) struct Output {
    pub(crate) writer: Writer,
    pub(crate) banks: Banks,
    strip: bool,
}

impl Output {
    pub(crate) fn new(strip: bool) -> Self {
        Self { writer: Writer::default(), banks: Banks::default(), strip }
    }

    pub(crate) fn place(&mut self, source: &Source, site: &Site) -> Option<PlaceId> {
        place(&mut self.writer, self.strip, source, site)
    }

    pub(crate) fn template<'a>(
        &mut self,
        (name, attr_names): (&'a str, impl Iterator<Item = &'a str>),
        making: impl Into<Making>,
        pattern: Option<PatternIndex>,
        (source, site): (&Source, &Site),
    ) -> TemplateId {
        self.writer.template(name, attr_names, making, pattern, |writer| place(writer, self.strip, source, site))
    }

    /// A call of a native, and the registers that its results go to.
    pub(crate) fn call(
        &mut self,
        (name, has_cpp_body): (&str, bool),
        arguments: &[Item],
        results: impl Iterator<Item = Kind>,
        pattern: Option<PatternIndex>,
        (source, site): (&Source, &Site),
    ) -> (CallId, Vec<Item>) {
        let results: Vec<Item> = results.map(|kind| self.banks.allocate(kind)).collect();
        let row = CallRow {
            name: self.writer.string(name),
            has_cpp_body,
            arguments: self.writer.list(arguments),
            results: self.writer.list(&results),
            pattern,
            place: self.place(source, site),
        };
        (self.writer.call(row), results)
    }

    /// Emits an instruction that writes a new register, and returns that.
    pub(crate) fn bind(&mut self, kind: Kind, instr: impl FnOnce(Item) -> Instr) -> Item {
        let to = self.banks.allocate(kind);
        self.writer.emit(instr(to));
        to
    }

    /// Emits an instruction that writes a new block register, and returns that.
    pub(crate) fn bind_block(&mut self, instr: impl FnOnce(BlockOut) -> Instr) -> BlockIn {
        let register = self.banks.0[BLOCK_BANK];
        self.banks.0[BLOCK_BANK] += 1;
        self.writer.emit(instr(BlockOut(register)));
        BlockIn(register)
    }

    /// A successor of `op`, or one of its blocks.
    pub(crate) fn block_of(&mut self, op: Item, place: BlockPlace) -> BlockIn {
        let op = op_in(op);
        self.bind_block(|to| match place {
            BlockPlace::Successor(position) => Instr::BindSuccessor { op, position: Number(position), to },
            BlockPlace::InRegion { region, position } => {
                Instr::BindBlock { op, region: Number(region), position: Number(position), to }
            }
        })
    }

    /// One element of `range` or a run of them, which a list with at most one range names by `part`.
    pub(crate) fn part_of_range(&mut self, range: Item, part: Part) -> Item {
        let (kind, from) = (range.kind(), range.into());
        match part {
            Part::All => range,
            Part::One(position) => self.bind(kind.element(), |to| Instr::BindElement {
                range: from,
                position: Number(position),
                to: to.into(),
            }),
            Part::Group { group, after } => self.bind(kind, |to| Instr::BindSlice {
                range: from,
                first: Number(group),
                after: Number(after),
                to: to.into(),
            }),
            Part::Tail { after, .. } => {
                self.bind(kind.element(), |to| Instr::BindLast { range: from, after: Number(after), to: to.into() })
            }
        }
    }

    /// One range of all of `items`.
    pub(crate) fn join(&mut self, kind: Kind, items: &[Item]) -> Item {
        let items = self.writer.list(items);
        self.bind(kind, |to| Instr::BindJoin { items, to: to.into() })
    }

    /// Some operands or results of `op`, as a value or a range. It emits nothing where an item can say it.
    pub(crate) fn part(&mut self, op: Item, side: Side, part: Part, kind: Kind) -> Item {
        let op = op_in(op);
        let near = |position: u32| u8::try_from(position).ok().filter(|_| op.0 < Item::NEAR_REGISTERS);
        let range = match (side, part) {
            (Side::Operands, Part::One(position)) => {
                let far = |to: Item| Instr::BindOperand { op, position: Number(position), to: to.into() };
                return near(position).map_or_else(|| self.bind(Kind::Value, far), |at| Item::Operand(op, at));
            }
            (Side::Results, Part::One(position)) => {
                let far = |to: Item| Instr::BindResult { op, position: Number(position), to: to.into() };
                return near(position).map_or_else(|| self.bind(Kind::Value, far), |at| Item::Result(op, at));
            }
            (Side::Results, Part::All) => Item::Results(op),
            (Side::Operands, Part::All) => self.bind(Kind::Values, |to| Instr::BindOperands { op, to: to.into() }),
            (_, Part::Group { group, after } | Part::Tail { group, after }) => self.bind(Kind::Values, |to| {
                let (group, after, to) = (Number(group), Number(after), to.into());
                match (side, part) {
                    (Side::Operands, Part::Group { .. }) => Instr::BindOperandGroup { op, group, after, to },
                    (Side::Results, Part::Group { .. }) => Instr::BindResultGroup { op, group, after, to },
                    (Side::Operands, _) => Instr::BindOperandTail { op, group, after, to },
                    (Side::Results, _) => Instr::BindResultTail { op, group, after, to },
                }
            }),
        };
        if kind.is_range() {
            range
        } else {
            self.bind(Kind::Value, |to| Instr::BindOnly { range: range.into(), to: to.into() })
        }
    }

    /// The type of a value or an attribute, or the types of a range. It emits nothing where an item can say it.
    pub(crate) fn type_of(&mut self, of: Item) -> Item {
        match of {
            Item::Result(op, position) => Item::ResultType(op, position),
            Item::Results(op) => Item::ResultTypes(op),
            _ => {
                let kind = if of.kind().is_range() { Kind::Types } else { Kind::Type };
                self.bind(kind, |to| Instr::BindType { of: of.into(), to: to.into() })
            }
        }
    }

    /// `item` as it is now, whatever the IR becomes.
    pub(crate) fn hold(&mut self, item: Item) -> Item {
        match item {
            Item::Register(..) | Item::Type(_) | Item::Attr(_) => item,
            _ => self.bind(item.kind(), |to| Instr::Bind { from: item.into(), to: to.into() }),
        }
    }
}

fn place(writer: &mut Writer, strip: bool, source: &Source, site: &Site) -> Option<PlaceId> {
    (!strip).then(|| site.place(source)).map(|place| writer.place(&place.file, place.line, place.column))
}
