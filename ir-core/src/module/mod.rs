//! The tables of ops, values, blocks and regions.
//!
//! Erased parts leave their slots to later ones, so creating and erasing ops calls no allocator once the tables have
//! grown. Every access checks the handle's generation.

mod edit;
mod read;
mod slots;
mod uses;

pub use edit::{NewOp, StillUsed};
pub use uses::Use;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::location::Locations;
use crate::resources::Resource;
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
    ops: Slots<OpData>,
    values: Slots<ValueData>,
    /// Free runs of two or more neighbouring values.
    value_runs: FreeRuns<Value>,
    blocks: Slots<BlockData>,
    regions: Slots<RegionData>,
    uses: UsePool,
    /// Indexed by [`OpData::rare`]. Entry 0 is empty, and shared by most ops.
    rare: Vec<RareParts>,
    free_rare: Vec<RareId>,
    arguments: HashMap<Value, (Block, Location)>,
    pub(crate) locations: Locations,
    pub(crate) resources: Vec<Resource>,
}

#[derive(Clone, Copy)]
struct OpData {
    id: Option<Op>,
    name: OpName,
    operand_count: u32,
    result_count: u32,
    first_operand: UseId,
    first_result: Value,
    properties: Dict,
    attributes: Dict,
    block: Option<Block>,
    previous: Option<Op>,
    next: Option<Op>,
    rare: RareId,
    location: Location,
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

#[derive(Clone, Copy)]
struct ValueData {
    id: Option<Value>,
    ty: Type,
    first_use: UseId,
    /// `None` for a block's argument.
    op: Option<Op>,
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
    ($($data:ident: $handle:ident),*) => {$(
        impl Record for $data {
            type Handle = $handle;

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

records!(OpData: Op, ValueData: Value, BlockData: Block, RegionData: Region);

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
            ops: Slots::default(),
            values: Slots::default(),
            value_runs: FreeRuns::default(),
            blocks: Slots::default(),
            regions: Slots::default(),
            uses: UsePool::default(),
            rare: vec![RareParts::default()],
            free_rare: Vec::new(),
            arguments: HashMap::new(),
            locations: Locations::default(),
            resources: Vec::new(),
        }
    }

    /// Makes room for about this many ops, so that the tables need not move while they fill. Room that is never used
    /// costs no memory.
    pub(crate) fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops + ops / 8);
        self.values.reserve(ops + ops / 4);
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
    pub fn into_context(self) -> Context {
        self.context
    }
}
