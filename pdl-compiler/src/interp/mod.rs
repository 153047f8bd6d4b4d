//! Translates `pdl_interp` matchers and rewriters, block for block, into the same bytecode as PDL.
//!
//! [`read`] puts each function's blocks in an order in which every jump goes forward, and [`emit`] writes them.

mod emit;
mod read;

use pdl_vm::Kind;
use pdl_vm::bytecode::Typing;

use crate::Source;
use crate::output::{Part, Side};
use crate::pattern::{Site, Text};

/// A value of one function. The function's arguments come first.
#[derive(Clone, Copy)]
struct Handle(usize);

/// A block of one function.
#[derive(Clone, Copy, PartialEq, Eq)]
struct BlockId(usize);

/// What an op does, with its constants spelled out.
enum Operation {
    Part(Side, Part),
    Attr(Text),
    TypeOf,
    DefiningOp,
    Users,
    Element(u32),
    Join,
    Constant(Constant),
    IsPresent,
    AreEqual,
    /// A check or a switch: a successor for each case, then the default.
    Select(Vec<Constant>),
    Constraint {
        name: Text,
        negated: bool,
    },
    Branch,
    /// The successors are the body's first block, and where to go when it is done. The result is the element.
    ForEach,
    /// Ends the innermost loop. It is no op of the source: each `continue` branches to it.
    Repeat,
    /// The position among the matcher's records. The operands are the rewriter's arguments, then the matched ops.
    Record(usize),
    Finalize,
    Create {
        name: Text,
        attr_names: Vec<Text>,
        typing: Typing,
    },
    Replace,
    Erase,
    Native(Text),
}

/// Something that is made, or tested for.
enum Constant {
    Attr(Text),
    Type(Text),
    Types(Vec<Text>),
    OpName(Text),
    Count { side: Side, least: u32, most: u32 },
}

struct Step {
    operation: Operation,
    operands: Vec<Handle>,
    results: Vec<Handle>,
    successors: Vec<BlockId>,
    site: Site,
}

#[derive(Default)]
struct Function {
    /// What each handle stands for.
    kinds: Vec<Kind>,
    arguments: usize,
    block_count: usize,
    /// The blocks that can be reached, each after all that jump to it.
    blocks: Vec<(BlockId, Vec<Step>)>,
}

/// One `pdl_interp.record_match`, which counts as a pattern.
pub(crate) struct Record {
    pub(crate) benefit: u16,
    /// The rewriter's name.
    name: Text,
    /// The position among the matcher's rewriters.
    rewriter: usize,
    matched_ops: usize,
    site: Site,
}

/// A `pdl_interp.func @matcher` and the rewriters that it names.
pub(crate) struct InterpMatcher {
    source: Source,
    matcher: Function,
    rewriters: Vec<Function>,
    pub(crate) records: Vec<Record>,
}
