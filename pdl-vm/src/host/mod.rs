//! What the VM needs from a compiler's IR.
//!
//! A host implements [`ReadIr`], [`WalkIr`] and [`EditIr`]. The methods with a default cover features that an IR may
//! lack. Calls are monomorphised, and the VM never passes a handle to something that it has erased.
//! [`check_host`](crate::check_host) tests an implementation.

mod check;
mod handle_map;
#[cfg(feature = "ir")]
mod module;
pub(crate) mod walk;

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use crate::error::{ApplyError, HostError, RewriteError};
pub use check::{HostFault, HostRule, check_cast_host, check_host};
pub(crate) use handle_map::HandleMap;

/// A cheap name for a part of the IR: an index or a pointer. Two handles are equal exactly when they name one thing.
pub trait Handle: Copy + Eq + Hash + Debug + 'static {}

impl<T: Copy + Eq + Hash + Debug + 'static> Handle for T {}

/// An op's numbers of operands and results, which compare in one step.
#[doc(hidden)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub struct Counts(u64);

impl Counts {
    #[inline]
    pub(crate) fn new(operands: usize, results: usize) -> Self {
        Self(operands as u64 | (results as u64) << u32::BITS)
    }

    #[inline]
    pub(crate) fn of<H: ReadIr + ?Sized>(host: &H, op: H::Op) -> Self {
        Self::new(host.operand_count(op), host.result_count(op))
    }
}

/// An IR that patterns can run on.
pub trait Host: EditIr {}

impl<H: EditIr> Host for H {}

/// The questions that matching asks.
///
/// Give ops, values, types and attributes distinct handle types: natives' signatures are told from them.
pub trait ReadIr {
    /// An operation.
    type Op: Handle;
    /// An op's result, or an argument.
    type Value: Handle;
    /// A type. Equal types must have equal handles.
    type Type: Handle;
    /// An attribute. Equal attributes must have equal handles.
    type Attr: Handle;
    /// The name of a kind of op.
    type OpName: Handle;
    /// The name of an attribute.
    type AttrName: Handle;

    /// The name spelled `text`, such as `arith.addi`, or `None` if no op can ever have it.
    fn resolve_op_name(&mut self, text: &str) -> Option<Self::OpName>;

    /// The attribute name spelled `text`, or `None` if no op can ever have it.
    fn resolve_attr_name(&mut self, text: &str) -> Option<Self::AttrName>;

    /// Reads a type as MLIR prints it, such as `i32`.
    ///
    /// # Errors
    /// If the IR has no such type.
    fn resolve_type(&mut self, text: &str) -> Result<Self::Type, HostError>;

    /// Reads an attribute as MLIR prints it, such as `0 : i32`.
    ///
    /// A type or an attribute that mentions `distinct[N]` or a resource is followed by a section `{-# ... #-}`, which has
    /// the resource's data and tells one pattern file from another.
    ///
    /// # Errors
    /// If the IR has no such attribute.
    fn resolve_attr(&mut self, text: &str) -> Result<Self::Attr, HostError>;

    /// How an op name is spelled, for messages.
    fn spell_op_name(&self, name: Self::OpName) -> String;

    /// The op's name.
    fn op_name(&self, op: Self::Op) -> Self::OpName;

    /// The number of operands.
    fn operand_count(&self, op: Self::Op) -> usize;

    /// One operand, or `None` past the last.
    fn operand(&self, op: Self::Op, position: usize) -> Option<Self::Value>;

    /// The number of results.
    fn result_count(&self, op: Self::Op) -> usize;

    /// One result, or `None` past the last.
    fn result(&self, op: Self::Op, position: usize) -> Option<Self::Value>;

    /// The op's attribute called `name`.
    fn attr(&self, op: Self::Op, name: Self::AttrName) -> Option<Self::Attr>;

    /// The op whose result the value is.
    fn defining_op(&self, value: Self::Value) -> Option<Self::Op>;

    /// The value's type.
    fn value_type(&self, value: Self::Value) -> Self::Type;

    /// The op of each use of the value. Rewrites follow this order; MLIR's is newest use first.
    fn users(&self, value: Self::Value) -> impl Iterator<Item = Self::Op>;

    /// All operands, first to last. A host may have a faster way than asking for each.
    fn operands(&self, op: Self::Op) -> impl Iterator<Item = Self::Value> {
        (0..self.operand_count(op)).filter_map(move |position| self.operand(op, position))
    }

    /// The op whose result the value is, with its name and counts. Where there is no such op, a host may still give a
    /// name, if no op has it.
    #[doc(hidden)]
    #[inline]
    #[expect(clippy::type_complexity, reason = "it is spelled out once")]
    fn definer(&self, value: Self::Value) -> (Option<Self::Op>, Option<(Self::OpName, Counts)>) {
        let op = self.defining_op(value);
        (op, op.map(|op| (self.op_name(op), Counts::of(self, op))))
    }

    /// For each of the first two operands, the [number](Self::op_name_index) of its producer's name, or any number if
    /// there is no such op; and whether both operands are equal or missing. Only a host that needs no branch for it gains.
    #[doc(hidden)]
    #[inline]
    fn first_producers(&self, _op: Self::Op) -> Option<([usize; 2], bool)> {
        None
    }

    /// The type of a typed attribute.
    fn attr_type(&self, _attr: Self::Attr) -> Option<Self::Type> {
        None
    }

    /// The positions of each group of operands, if the op has sized segments.
    fn operand_segments(&self, _op: Self::Op) -> Option<impl Iterator<Item = Range<usize>>> {
        None::<std::iter::Empty<_>>
    }

    /// The positions of each group of results, if the op has sized segments.
    fn result_segments(&self, _op: Self::Op) -> Option<impl Iterator<Item = Range<usize>>> {
        None::<std::iter::Empty<_>>
    }

    /// Tells apart hosts whose names, types and attributes have different handles. A matcher refuses to run on a host
    /// whose identity differs from that of the host it was linked to.
    fn identity(&self) -> u64 {
        0
    }

    /// A small number that no other live op has. With it, drivers use a table in place of a hash map.
    fn op_index(_op: Self::Op) -> Option<usize> {
        None
    }

    /// A small number that no other op name has. With it, matching uses a table in place of a hash map.
    fn op_name_index(_name: Self::OpName) -> Option<usize> {
        None
    }

    /// A small number that no other type has. With it, matching uses a table in place of a hash map.
    fn type_index(_ty: Self::Type) -> Option<usize> {
        None
    }

    /// A small number that no other attribute has. With it, matching uses a table in place of a hash map.
    fn attr_index(_attr: Self::Attr) -> Option<usize> {
        None
    }
}

/// How ops are arranged, for the drivers. The op that a driver is given holds the ops that it visits.
pub trait WalkIr: ReadIr {
    /// A list of ops.
    type Block: Handle;

    /// The number of the op's regions, each a list of blocks.
    fn region_count(&self, op: Self::Op) -> usize;

    /// The blocks of one of the op's regions, the entry first.
    fn blocks(&self, op: Self::Op, region: usize) -> impl Iterator<Item = Self::Block>;

    /// The block's first op.
    fn first_op(&self, block: Self::Block) -> Option<Self::Op>;

    /// The next op in the same block.
    fn next_op(&self, op: Self::Op) -> Option<Self::Op>;

    /// The block that holds the op.
    fn parent_block(&self, op: Self::Op) -> Option<Self::Block>;

    /// The op that holds the block.
    fn block_op(&self, block: Self::Block) -> Option<Self::Op>;

    /// Whether the op, with all that is in it, may be erased once its results are unused. This may not depend on which
    /// values its operands are.
    fn is_removable(&self, op: Self::Op) -> bool;

    /// The blocks that the block may branch to. A host whose regions have several blocks must implement this, or all
    /// but the entry count as unreachable.
    fn successors(&self, _block: Self::Block) -> impl Iterator<Item = Self::Block> {
        std::iter::empty()
    }

    /// Whether nothing in the op uses a value from outside it, and it is never removable, as with a function. The greedy
    /// driver then finishes one such op before it starts the next, which is faster and gives the same IR.
    fn is_standalone(&self, _op: Self::Op) -> bool {
        false
    }

    /// Says that the ops some way after `op` will soon be read. A host whose ops lie in order in memory can prefetch them.
    #[doc(hidden)]
    #[inline]
    fn read_ahead(&self, _op: Self::Op) {}

    /// The block's arguments.
    fn arguments(&self, _block: Self::Block) -> impl Iterator<Item = Self::Value> {
        std::iter::empty()
    }

    /// Whether patterns may match and build regions, blocks and successors. Without this, linking refuses such patterns.
    ///
    /// A host that says yes implements [`Self::arguments`], the methods below, [`EditIr::add_block`], [`EditIr::move_op`]
    /// and [`EditIr::move_blocks`], and gives a [`NewOp`] its successors and regions.
    fn supports_regions(&self) -> bool {
        false
    }

    /// The blocks that the op may branch to.
    fn op_successors(&self, _op: Self::Op) -> impl Iterator<Item = Self::Block> {
        std::iter::empty()
    }

    /// The block whose argument the value is.
    fn argument_block(&self, _value: Self::Value) -> Option<Self::Block> {
        None
    }

    /// Whether the op, which is the last of its block, is or may be a terminator.
    fn may_be_terminator(&self, _op: Self::Op) -> bool {
        true
    }

    /// Whether the op itself touches no memory, so that it gives the same results as an equal op that ran before it. Only
    /// such ops are merged by a driver's [`cse`](crate::Greedy::cse).
    ///
    /// A host that says yes implements [`Self::have_same_attrs`] and [`Self::hash_attrs`]. A terminator may say yes too: it is
    /// never merged, but lets the op around it be.
    fn is_mergeable(&self, _op: Self::Op) -> bool {
        false
    }

    /// Whether two ops of one name have the same attributes, and agree in all else that the traits do not show.
    fn have_same_attrs(&self, _first: Self::Op, _second: Self::Op) -> bool {
        false
    }

    /// Hashes what [`Self::have_same_attrs`] compares. Without this, merging many different constants takes quadratic time.
    fn hash_attrs(&self, _op: Self::Op, _hasher: &mut impl Hasher) {}

    /// Whether the op has two operands that may change places.
    fn is_commutative(&self, _op: Self::Op) -> bool {
        false
    }

    /// Whether the op is a constant, which may stand anywhere. Of two equal ones that do not dominate each other, merging
    /// [moves](EditIr::move_op) one to the start of the nearest isolated region.
    fn is_constant_like(&self, _op: Self::Op) -> bool {
        false
    }

    /// Whether the ops in this op's regions must not be merged with ops outside it.
    fn is_isolated(&self, _op: Self::Op) -> bool {
        true
    }

    /// The blocks of a region in pre-order of its dominator tree, each with its depth there. Unreachable blocks may be left
    /// out. The default says only that the entry dominates all others.
    fn dominator_tree(&self, op: Self::Op, region: usize) -> Vec<(Self::Block, usize)> {
        self.blocks(op, region).enumerate().map(|(position, block)| (block, position.min(1))).collect()
    }
}

/// Where a new op goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint<Op, Block> {
    /// Right before this op.
    Before(Op),
    /// At the end of this block.
    End(Block),
}

/// The parts of an op that a rewrite creates.
#[non_exhaustive]
pub struct NewOp<'a, H: EditIr + ?Sized> {
    /// Its name and the names of its attributes, as [`EditIr::template`] prepared them.
    pub template: &'a H::Template,
    /// The values that it uses.
    pub operands: &'a [H::Value],
    /// A value for each of the template's attribute names, in their order.
    pub attrs: &'a [H::Attr],
    /// The type of each result. `None` asks the host to infer them, and only if [`EditIr::infers_types`] said it can.
    pub result_types: Option<&'a [H::Type]>,
    /// Where it comes from.
    pub location: &'a H::Location,
    /// Where it goes.
    pub at: InsertPoint<H::Op, H::Block>,
    /// The blocks that it may branch to. There are none unless the host [supports regions](WalkIr::supports_regions).
    pub successors: &'a [H::Block],
    /// How many regions it has, which start empty. Likewise, other hosts are asked for none.
    pub regions: usize,
}

impl<'a, H: EditIr + ?Sized> NewOp<'a, H> {
    /// An op with no operands, attributes or results so far. A host that wraps another passes a request on with this.
    pub fn new(template: &'a H::Template, location: &'a H::Location, at: InsertPoint<H::Op, H::Block>) -> Self {
        Self { template, operands: &[], attrs: &[], result_types: Some(&[]), location, at, successors: &[], regions: 0 }
    }
}

/// The changes that rewrites make. Natives should make them through a [`Rewriter`](crate::Rewriter), so that the driver
/// hears of them.
pub trait EditIr: WalkIr {
    /// Whatever the host wants to work out once for many new ops of one name and one list of attribute names.
    type Template;
    /// The origin of an op. `()` serves an IR that keeps none.
    type Location: Clone + Debug + 'static;

    /// Prepares to create ops called `name` with these distinct attribute names.
    ///
    /// # Errors
    /// If the IR has no such op.
    fn template(&mut self, name: &str, attr_names: &[&str]) -> Result<Self::Template, HostError>;

    /// Creates an op and puts it in its place.
    ///
    /// # Errors
    /// If the parts do not make an op. Nothing may be changed then.
    fn create_op(&mut self, new: &NewOp<'_, Self>) -> Result<Self::Op, HostError>;

    /// Makes every user of `from` use `to` instead.
    fn replace_uses(&mut self, from: Self::Value, to: Self::Value);

    /// Erases an op whose results are unused, and all that is in it.
    ///
    /// # Errors
    /// If that would leave another op with a missing operand.
    fn erase_op(&mut self, op: Self::Op) -> Result<(), HostError>;

    /// Whether a driver of the host's own is running, which may put edits off, as MLIR's dialect conversion does. Ops are
    /// then replaced through [`Self::replace_op`], and [`Self::erase_op`] must itself refuse an op that is in use.
    #[doc(hidden)]
    #[inline]
    fn has_own_driver(&self) -> bool {
        false
    }

    /// Replaces each result of `op` with a value, and erases it.
    #[doc(hidden)]
    fn replace_op(&mut self, _op: Self::Op, _values: &[Self::Value]) -> Result<(), HostError> {
        Err(HostError::new("the host has no driver of its own"))
    }

    /// Where the op comes from.
    fn location(&self, op: Self::Op) -> Self::Location;

    /// The location of an op made from `matched`, which is not empty. By default that of the last, usually the root.
    fn fuse_locations(&mut self, matched: &[Self::Op]) -> Self::Location {
        self.location(matched[matched.len() - 1])
    }

    /// Whether the result types of ops of this template follow from their operands and attributes.
    fn infers_types(&self, _template: &Self::Template) -> bool {
        false
    }

    /// Ends the uses by an op that is about to be erased along with the op that holds it. Without this the greedy
    /// driver may revisit ops in another order than MLIR's.
    fn drop_operands(&mut self, _op: Self::Op) {}

    /// Erases unreachable blocks, which may use each other's values, and says whether it did. By default they stay, and
    /// are not visited.
    fn erase_blocks(&mut self, _blocks: &[Self::Block]) -> bool {
        false
    }

    /// Adds a block at the end of a region that `op` has, with an argument of each type.
    ///
    /// # Errors
    /// If the region cannot have such a block. Nothing may be changed then.
    fn add_block(
        &mut self,
        _op: Self::Op,
        _region: usize,
        _types: &[Self::Type],
        _location: &Self::Location,
    ) -> Result<Self::Block, HostError> {
        Err(no_regions())
    }

    /// Moves `op`, with all that is in it, right before `anchor`, which is in a block and not inside `op`.
    ///
    /// # Errors
    /// If it cannot stand there. Nothing may be changed then.
    fn move_op(&mut self, _op: Self::Op, _anchor: Self::Op) -> Result<(), HostError> {
        Err(no_regions())
    }

    /// Moves all blocks of one region to the end of another, each named by its op and its position there. The second op is
    /// not inside the first region. If it has too few regions, the host may give it more.
    ///
    /// # Errors
    /// If the second op cannot have such a region. Nothing may be changed then.
    fn move_blocks(&mut self, _from: (Self::Op, usize), _to: (Self::Op, usize)) -> Result<(), HostError> {
        Err(no_regions())
    }
}

fn no_regions() -> HostError {
    HostError::new("the host does not support regions")
}

/// An IR with an op that changes a value's type and means nothing else, such as `builtin.unrealized_conversion_cast`.
pub trait CastIr: Host {
    /// Creates a cast of `value` to `ty`, right after the op that defines `value`, or first in the block that does.
    ///
    /// # Errors
    /// If there is no such place. Nothing may be changed then.
    fn create_cast(&mut self, value: Self::Value, ty: Self::Type) -> Result<Self::Op, HostError>;

    /// Whether the op is such a cast. It may have any number of operands and results.
    fn is_cast(&self, op: Self::Op) -> bool;

    /// How a type is spelled, for messages.
    fn spell_type(&self, ty: Self::Type) -> String {
        format!("{ty:?}")
    }

    /// The types that `ty` is directly made of, such as the element type of a vector. A type that holds an
    /// [illegal](crate::Convert::illegal_type) one is illegal.
    fn inner_types(&self, _ty: Self::Type) -> Vec<Self::Type> {
        Vec::new()
    }

    /// The changes that [convert the signatures](crate::Convert::signatures) in `root`: the types of functions, the
    /// arguments of their blocks, and the operands and results of the ops that only pass values on. It changes no op.
    ///
    /// `convert` gives what a type of an op becomes; for a terminator, name the op around it. `new_ops` are those that
    /// patterns have made, whose regions may hold blocks that were moved there. A host that gives any change implements
    /// [`Self::set_type`] and [`Self::set_operand`].
    #[expect(clippy::type_complexity, reason = "a name for it would only hide the parameters")]
    fn signature_changes(
        &mut self,
        _root: Self::Op,
        _new_ops: &[Self::Op],
        _convert: &mut dyn FnMut(&mut Self, Self::Op, Self::Type) -> Self::Type,
    ) -> Vec<TypeChange<Self>> {
        Vec::new()
    }

    /// Makes a change to a [value](TypedPart::Value) or a [function](TypedPart::Function), and changes nothing else. The
    /// driver puts a cast between the value and its users.
    ///
    /// # Errors
    /// If that type cannot change. Nothing may be changed then.
    fn set_type(&mut self, _change: &TypeChange<Self>) -> Result<(), HostError> {
        Err(HostError::new("the host cannot change a type in place"))
    }

    /// Makes `value` the operand at `position`, which the op has.
    ///
    /// # Errors
    /// If the operand cannot change. Nothing may be changed then.
    fn set_operand(&mut self, _op: Self::Op, _position: usize, _value: Self::Value) -> Result<(), HostError> {
        Err(HostError::new("the host cannot change an operand in place"))
    }
}

/// Something of an op that has a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypedPart<Value> {
    /// The operand at this position.
    Operand(usize),
    /// A result, or an argument of one of its blocks.
    Value(Value),
    /// The op itself, which is a function.
    Function,
}

/// A type that a conversion changes in place.
#[non_exhaustive]
pub struct TypeChange<H: ReadIr + ?Sized> {
    /// The op that changes.
    pub op: H::Op,
    /// What of it changes.
    pub part: TypedPart<H::Value>,
    /// The new type.
    pub ty: H::Type,
}

impl<H: ReadIr + ?Sized> TypeChange<H> {
    /// The change that gives `part` of `op` the type `ty`.
    pub fn new(op: H::Op, part: TypedPart<H::Value>, ty: H::Type) -> Self {
        Self { op, part, ty }
    }
}

/// The results of `op`, first to last.
pub(crate) fn results<H: ReadIr>(host: &H, op: H::Op) -> impl Iterator<Item = H::Value> {
    (0..host.result_count(op)).filter_map(move |position| host.result(op, position))
}

/// The error of a match that could not finish at `op`.
#[cold]
pub(crate) fn match_error<H: Host>(host: &H, op: H::Op, cause: RewriteError) -> ApplyError<H::Location> {
    ApplyError::Match { op: host.spell_op_name(host.op_name(op)), location: host.location(op), cause }
}

#[inline(always)]
pub(crate) fn is_result_used<H: ReadIr>(host: &H, op: H::Op, position: usize) -> bool {
    host.result(op, position).is_some_and(|result| host.users(result).next().is_some())
}
