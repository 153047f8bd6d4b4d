//! Places in the IR, as paths from the root. Equal paths of different patterns are one position.

use std::ops::Index;

use hashbrown::HashMap;
use pdl_vm::Kind;
use pdl_vm::bytecode::{AttrId, AttrNameId, PatternIndex, TypeId};

use super::output::{Part, Side};

/// A position. Those that it is built from have lower numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Position(u32);

impl Position {
    pub(super) fn index(self) -> usize {
        self.0 as usize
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
    /// One result of one constraint of one pattern.
    Native(PatternIndex, u32, u32),
}

#[derive(Default)]
pub(super) struct Positions {
    paths: Vec<Path>,
    by_path: HashMap<Path, Position>,
}

impl Positions {
    pub(super) fn at(&mut self, path: Path) -> Position {
        *self.by_path.entry(path).or_insert_with_key(|path| {
            self.paths.push(path.clone());
            Position(self.paths.len() as u32 - 1)
        })
    }

    pub(super) fn find(&self, path: &Path) -> Option<Position> {
        self.by_path.get(path).copied()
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
