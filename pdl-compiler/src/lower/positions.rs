//! Places in the IR, as paths from the root. Equal paths of different patterns are one position.

use std::num::NonZeroU32;
use std::ops::Index;

use hashbrown::HashMap;
use pdl_vm::Kind;
use pdl_vm::bytecode::{AttrId, AttrNameId, TypeId};

use super::LoweredId;
use crate::output::{Part, Side};
use crate::pattern::{BlockPlace, Var};

/// A position. Those that it is built from have lower numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Position(NonZeroU32);

impl Position {
    pub(super) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Path {
    Root,
    /// The op that defines a value, or the first of a range.
    Producer(Position),
    /// Each user of a value or of the first of a range, in a pattern's n-th search.
    User(Position, u32),
    Part(Position, Side, Part, Kind),
    Attr(Position, AttrNameId),
    TypeOf(Position),
    ConstantType(TypeId),
    ConstantTypes(Box<[TypeId]>),
    ConstantAttr(AttrId),
    /// One output of one of a pattern's conditions.
    Output(LoweredId, u32, u32),
    /// A variable that a nested condition binds.
    Local(LoweredId, Var),
    /// The attribute of the constant-like op that defines a value.
    ConstantOf(Position),
    /// These, as one range of this kind.
    Join(Box<[Position]>, Kind),
    /// Some elements of a range.
    InRange(Position, Part),
    /// Each element of a range, in a pattern's n-th search.
    Each(Position, u32),
    /// Of a range of two, the element that is not the one at the second position.
    Other(Position, Position),
    /// A block of an op, or one of its successors.
    Block(Position, BlockPlace),
    /// The block that holds an op, or that has an argument.
    ParentBlock(Position),
    /// The op that holds a block.
    BlockOp(Position),
    Arguments(Position),
    Ops(Position),
}

/// How many of the paths that go on from a position are found without hashing.
const LINKS: usize = 8;

impl Path {
    /// For the commonest steps, the position that it goes on from and which of that's links leads here.
    #[inline(always)]
    fn link(&self) -> Option<(Position, usize)> {
        match *self {
            Path::Producer(of) => Some((of, 0)),
            Path::TypeOf(of) => Some((of, 1)),
            Path::Part(op, Side::Results, Part::One(0), Kind::Value) => Some((op, 2)),
            Path::Part(op, Side::Operands, Part::One(at), Kind::Value) if (at as usize) < LINKS - 3 => {
                Some((op, 3 + at as usize))
            }
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Positions {
    paths: Vec<Path>,
    links: Vec<[Option<Position>; LINKS]>,
    /// The positions that no link leads to.
    by_path: HashMap<Path, Position>,
    /// For each [`Path::ConstantOf`], the first variable that asks for it. Messages about the call name that.
    pub(super) askers: HashMap<Position, (LoweredId, Var)>,
}

impl Positions {
    #[inline(always)]
    pub(super) fn at(&mut self, path: Path) -> Position {
        match self.find(&path) {
            Some(position) => position,
            None => self.add(path),
        }
    }

    #[cold]
    fn add(&mut self, path: Path) -> Position {
        let position = Position(NonZeroU32::MIN.saturating_add(self.paths.len() as u32));
        match path.link() {
            Some((from, link)) => self.links[from.index()][link] = Some(position),
            None => _ = self.by_path.insert(path.clone(), position),
        }
        self.paths.push(path);
        self.links.push([None; LINKS]);
        position
    }

    #[inline(always)]
    pub(super) fn find(&self, path: &Path) -> Option<Position> {
        match path.link() {
            Some((from, link)) => self.links[from.index()][link],
            None => self.by_path.get(path).copied(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.paths.len()
    }
}

impl Index<Position> for Positions {
    type Output = Path;

    fn index(&self, position: Position) -> &Path {
        &self.paths[position.index()]
    }
}
