//! The variables of a pattern, and the blocks that it names.

use pdl_vm::Kind;
use smallvec::SmallVec;

use crate::{Site, Text};

/// A variable of one pattern. Those of the match come first, and each comes after those that its [`Def`] mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub(crate) u32);

impl Var {
    /// Its number, for use in side tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A block of one pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockVar(pub(crate) u32);

impl BlockVar {
    /// Its number, for use in side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A list of variables. Most are short enough to need no allocation.
pub type Vars = SmallVec<[Var; 4]>;

/// A side table with an entry for each variable, which for most patterns needs no allocation.
pub type PerVar<T> = SmallVec<[T; 64]>;

/// An op to match or to create.
#[derive(Clone, Debug, Default)]
pub struct OpSpec {
    /// `None` matches any op.
    pub name: Option<Text>,
    /// Values and ranges of values.
    pub operands: Vars,
    /// The attributes that it names. Only a [`Def::OptionalAttr`] may be absent, and a new op then goes without.
    pub attrs: SmallVec<[(Text, Var); 1]>,
    /// Types and ranges of types.
    pub types: Vars,
    /// For each `either`, the position among the operands of the first of its two values.
    pub eithers: Vec<usize>,
    /// The attributes that it must lack.
    pub absent_attrs: Vec<Text>,
    /// The blocks that it branches to. `None` is not tested.
    pub successors: Option<Vec<BlockVar>>,
    /// The blocks of each of its first regions. `None` is any region.
    pub regions: Vec<Option<Vec<BlockVar>>>,
}

impl OpSpec {
    /// Its operands, attributes and types.
    pub fn parts(&self) -> impl Iterator<Item = Var> + Clone {
        self.operands.iter().chain(self.attrs.iter().map(|attr| &attr.1)).chain(&self.types).copied()
    }

    /// Whether this entry of the operands is in an `either`.
    pub fn is_in_either(&self, entry: usize) -> bool {
        self.eithers.iter().any(|&first| entry.wrapping_sub(first) < 2)
    }

    /// Each block that it mentions, with its place.
    pub fn blocks(&self) -> impl Iterator<Item = (BlockVar, BlockPlace)> {
        let successors =
            (0..).zip(self.successors.iter().flatten()).map(|(at, &block)| (block, BlockPlace::Successor(at)));
        let in_regions = (0..).zip(&self.regions).flat_map(|(region, blocks)| {
            let placed = move |(position, &block)| (block, BlockPlace::InRegion { region, position });
            (0..).zip(blocks.iter().flatten()).map(placed)
        });
        successors.chain(in_regions)
    }

    /// The blocks in its regions.
    pub fn nested_blocks(&self) -> impl DoubleEndedIterator<Item = BlockVar> {
        self.regions.iter().flatten().flatten().copied()
    }
}

/// How a block is found from an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum BlockPlace {
    /// The successor at this position.
    Successor(u32),
    /// The block at `position` in the op's `region`.
    InRegion { region: u32, position: u32 },
}

/// A block to match or to create.
#[derive(Clone, Debug)]
pub struct BlockSpec {
    /// Its label without `^`.
    pub name: Option<Text>,
    /// Where it is first written.
    pub site: Site,
    /// Values, and at most one range of them. `None` is not tested.
    pub arguments: Option<Vars>,
    /// The ops that it must directly contain, or that are created in it.
    pub ops: Vec<Var>,
}

/// How a variable is declared. The first nine are the `pdl` ops.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Def {
    /// `pdl.operation`
    Op(Box<OpSpec>),
    /// `pdl.operand` or `pdl.operands`, or the argument of a block. In a rewrite only the last, and then it has a type.
    Operand { ty: Option<Var> },
    /// `pdl.result`
    Result { op: Var, position: u32 },
    /// `pdl.results`, as a range or as a single value
    Results { op: Var, group: Option<u32> },
    /// `pdl.attribute`
    Attr { ty: Option<Var>, value: Option<Text> },
    /// `pdl.type`
    Type(Option<Text>),
    /// `pdl.types`
    Types(Option<Box<[Text]>>),
    /// `pdl.range`. Where a matched op lists it, at most one part is itself a range.
    Range(Box<[Var]>),
    /// A result of a native, or of another [`Condition`](crate::Condition) or [`Action`](crate::Action).
    Native,
    /// An attribute that one matched op may have or lack. Nothing else binds it.
    OptionalAttr,
    /// In a match, a value that a constant-like op defines with the attribute `attr`.
    Constant { attr: Var },
    /// In a rewrite, the type of an attribute.
    TypeOf(Var),
    /// The ops directly in a block.
    Ops(BlockVar),
}

impl Def {
    /// Whether it stands for one thing whatever is matched.
    #[inline]
    pub fn is_constant(&self) -> bool {
        matches!(self, Def::Attr { value: Some(_), .. } | Def::Type(Some(_)) | Def::Types(Some(_)))
    }

    /// Whether it says nothing of what it stands for but perhaps its type, so that something else must bind it.
    #[inline]
    pub fn is_free(&self) -> bool {
        use Def::*;
        matches!(
            self,
            Operand { .. } | Attr { value: None, .. } | OptionalAttr | Constant { .. } | Type(None) | Types(None)
        )
    }

    /// The op of `pdl.result` or `pdl.results`.
    #[inline]
    pub fn result_of(&self) -> Option<Var> {
        match self {
            Def::Result { op, .. } | Def::Results { op, .. } => Some(*op),
            _ => None,
        }
    }

    /// Gives `visit` each variable that it mentions.
    pub(crate) fn visit(&mut self, mut visit: impl FnMut(&mut Var)) {
        match self {
            Def::Op(spec) => {
                let attrs = spec.attrs.iter_mut().map(|attr| &mut attr.1);
                spec.operands.iter_mut().chain(attrs).chain(&mut spec.types).for_each(visit);
            }
            Def::Operand { ty } | Def::Attr { ty, .. } => ty.iter_mut().for_each(visit),
            Def::Result { op: var, .. }
            | Def::Results { op: var, .. }
            | Def::Constant { attr: var }
            | Def::TypeOf(var) => visit(var),
            Def::Range(parts) => parts.iter_mut().for_each(visit),
            Def::Type(_) | Def::Types(_) | Def::Native | Def::OptionalAttr | Def::Ops(_) => {}
        }
    }
}

/// What a variable is.
#[derive(Clone, Debug)]
pub struct Variable {
    /// How it is declared.
    pub def: Def,
    /// What it stands for.
    pub kind: Kind,
}
