//! The tables of ops, values, blocks and regions.
//!
//! Ops and values share one table, in which an op's record is also that of its first result. The step from an operand to
//! the op that defines it, which matching takes most, then reads one cache line.
//!
//! Erased parts leave their slots to later ones, so creating and erasing ops calls no allocator once the tables have
//! grown. Every access checks the handle's generation.

mod edit;
mod read;
mod slots;
mod uses;

pub use edit::{NewOp, StillUsed};
pub use uses::Use;

use smallvec::SmallVec;

use crate::location::Locations;
use crate::resources::Resources;
use crate::{Attr, Block, Context, Dict, Location, Op, OpName, Region, Type, Value};
use slots::{FreeRuns, Record, Slots};
use uses::{UseId, UsePool};

/// A tree of ops under one top-level op, with the [`Context`] that its names, types and attributes live in.
///
/// # Panics
/// Every method panics with a message if it is given a handle to something that was erased.
pub struct Module {
    context: Context,
    root: Op,
    nodes: Slots<Node>,
    /// Free runs of two or more neighbouring nodes.
    node_runs: FreeRuns<Op>,
    blocks: Slots<BlockData>,
    regions: Slots<RegionData>,
    uses: UsePool,
    /// Indexed by [`Node::rare`]. Entry 0 is empty, and shared by most ops.
    rare: Vec<RareParts>,
    free_rare: Vec<RareId>,
    pub(crate) locations: Locations,
    pub(crate) resources: Resources,
    /// The checksum of the text that it was parsed from, if that holds patterns.
    pub(crate) checksum: Option<u32>,
}

/// An op and its first result, a further result, or a block's argument.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Node {
    id: Option<Op>,
    /// The op itself, or the op whose further result this is.
    op: Option<Op>,
    /// A further result repeats the counts and the name of its op.
    operand_count: u32,
    result_count: u32,
    name: OpName,
    ty: Type,
    first_use: UseId,
    first_operand: UseId,
    properties: Dict,
    attributes: Dict,
    /// Of an op or an argument, as is the location.
    block: Option<Block>,
    location: Location,
    previous: Option<Op>,
    next: Option<Op>,
    rare: RareId,
}

impl Node {
    /// A value that nothing defines or uses.
    #[inline(always)]
    fn value(ty: Type) -> Self {
        Self {
            id: None,
            op: None,
            operand_count: 0,
            result_count: 0,
            name: OpName::NONE,
            ty,
            first_use: UseId::END,
            first_operand: UseId::END,
            properties: Dict::EMPTY,
            attributes: Dict::EMPTY,
            block: None,
            location: Location::UNKNOWN,
            previous: None,
            next: None,
            rare: RareId::NONE,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct RareId(u32);

impl RareId {
    const NONE: RareId = RareId(0);
}

/// The parts that few ops have.
#[derive(Default)]
struct RareParts {
    regions: SmallVec<[Region; 4]>,
    successors: SmallVec<[Block; 4]>,
    raw_properties: Option<Attr>,
}

#[derive(Clone, Default)]
struct BlockData {
    id: Option<Block>,
    first: Option<Op>,
    last: Option<Op>,
    region: Option<Region>,
    /// The region's op, repeated here because drivers climb to it at every push.
    op: Option<Op>,
    arguments: SmallVec<[Value; 4]>,
}

#[derive(Clone, Default)]
struct RegionData {
    id: Option<Region>,
    op: Option<Op>,
    blocks: SmallVec<[Block; 4]>,
}

macro_rules! records {
    ($($data:ident: $handle:ident = $vacant:expr),*) => {$(
        impl Record for $data {
            type Handle = $handle;

            fn vacant() -> Self {
                $vacant
            }

            #[inline]
            fn id(&self) -> Option<$handle> {
                self.id
            }

            #[inline]
            fn set_id(&mut self, id: Option<$handle>) {
                self.id = id;
            }
        }
    )*};
}

records!(Node: Op = Node::value(Type::NONE), BlockData: Block = Self::default(), RegionData: Region = Self::default());

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Module").field("source", &self.source_name()).finish_non_exhaustive()
    }
}

impl Module {
    /// An empty `builtin.module`.
    pub fn new(context: Context) -> Self {
        let mut module = Self::without_root(context);
        let (region, block) = (module.create_region(), module.create_block());
        module.append_block(region, block);
        let name = module.context.op_name("builtin.module");
        module.root = module.create_op(&NewOp { regions: &[region], ..NewOp::new(name) });
        module
    }

    /// Tables with nothing in them. The caller must call [`Self::set_root`].
    pub(crate) fn without_root(context: Context) -> Self {
        Self {
            context,
            root: Op::NONE,
            nodes: Slots::default(),
            node_runs: FreeRuns::default(),
            blocks: Slots::default(),
            regions: Slots::default(),
            uses: UsePool::default(),
            rare: vec![RareParts::default()],
            free_rare: Vec::new(),
            locations: Locations::default(),
            resources: Resources::default(),
            checksum: None,
        }
    }

    /// Makes room for about this many ops, so that the tables need not move while they fill. Room that is never used
    /// costs no memory.
    pub(crate) fn reserve(&mut self, ops: usize) {
        self.nodes.reserve(ops + ops / 4);
        self.uses.reserve(2 * ops + ops / 2);
    }

    pub(crate) fn set_root(&mut self, root: Op) {
        self.root = root;
    }

    /// The top-level op.
    #[inline]
    pub fn root(&self) -> Op {
        self.root
    }

    /// Where the module's names, types and attributes live.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The context, for interning.
    #[inline]
    pub fn context_mut(&mut self) -> &mut Context {
        &mut self.context
    }

    /// Drops the IR and keeps the context, so that patterns linked to it can serve the next module.
    ///
    /// They must be linked again if that module has another use for the number of a `distinct` attribute of theirs, or
    /// for the name of one of their blobs. Until then, running them is an error.
    pub fn into_context(self) -> Context {
        self.context
    }
}
