//! The table of functions by which C makes its IR a host.
#![expect(clippy::type_complexity, reason = "the header should show each signature in its place")]

use std::ffi::{c_char, c_void};
use std::ptr::NonNull;

use crate::messages::Buffer;

/// An op of your IR. Like every handle, it is any pointer or number but zero, which pdlvm only stores and compares.
pub struct Op;
/// An op's result, or a block's argument.
pub struct Value;
/// A type. Equal types must have equal handles, which last as long as the matcher.
pub struct Type;
/// An attribute. The same holds as for types.
pub struct Attr;
/// The name of a kind of op. The same holds as for types.
pub struct OpName;
/// The name of an attribute. The same holds as for types.
pub struct AttrName;
/// A list of ops.
pub struct Block;
/// The origin of an op.
pub struct Location;

/// What `read_op` tells.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct OpInfo {
    /// Its name.
    pub name: Option<NonNull<OpName>>,
    /// The block that holds it, or `NULL`.
    pub block: Option<NonNull<Block>>,
    /// The next op in that block, or `NULL`.
    pub next: Option<NonNull<Op>>,
    /// The number of its operands.
    pub operand_count: u32,
    /// The number of its results.
    pub result_count: u32,
    /// The number of its regions, each a list of blocks.
    pub region_count: u32,
}

/// What `read_value` tells.
#[repr(C)]
pub struct ValueInfo {
    /// Its type.
    pub value_type: Option<NonNull<Type>>,
    /// The op whose result it is, or `NULL`.
    pub producer: Option<NonNull<Op>>,
}

/// What `read_block` tells.
#[repr(C)]
#[derive(Default)]
pub struct BlockInfo {
    /// The op that holds it, or `NULL`.
    pub op: Option<NonNull<Op>>,
    /// Its first op, or `NULL`.
    pub first: Option<NonNull<Op>>,
    /// Its last op, or `NULL`.
    pub last: Option<NonNull<Op>>,
}

/// What many new ops have in common.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Template {
    /// Their name.
    pub name: NonNull<OpName>,
    /// The names of their attributes, which are distinct.
    pub attr_names: *const NonNull<AttrName>,
    /// The number of those.
    pub attr_count: usize,
    /// Whatever `prepare_template` has put here. The host owns it.
    pub prepared: *mut c_void,
    /// Whether `prepare_template` has said that result types follow from operands and attributes.
    pub infers_types: bool,
}

/// An op that is to be created.
#[repr(C)]
pub struct NewOp {
    /// Its name, and the names of its attributes.
    pub op_template: *const Template,
    /// A value for each of those names.
    pub attrs: *const NonNull<Attr>,
    /// The values that it uses.
    pub operands: *const NonNull<Value>,
    /// Their number.
    pub operand_count: usize,
    /// The type of each result. `NULL` asks the host to infer them, and only if the template `infers_types`.
    pub result_types: *const NonNull<Type>,
    /// Their number.
    pub result_count: usize,
    /// The blocks that it may branch to.
    pub successors: *const NonNull<Block>,
    /// Their number.
    pub successor_count: usize,
    /// How many regions it has, which start empty.
    pub region_count: usize,
    /// Where it comes from, or `NULL` if the host keeps no locations.
    pub location: Option<NonNull<Location>>,
    /// It goes right before this op, unless that is `NULL`.
    pub before: Option<NonNull<Op>>,
    /// Otherwise it goes at the end of this block.
    pub block: Option<NonNull<Block>>,
}

/// The functions through which pdlvm reads and changes your IR. Each is given the `ir` that the matcher was made with, and
/// never a handle of something that is erased. One that takes an `error` may fail: it then writes why, changes nothing,
/// and gives `NULL` or `false`.
///
/// Those up to `erase_op` are required. Leave any other `NULL` if your IR lacks the feature.
#[repr(C)]
pub struct Host {
    /// `sizeof(PdlvmHost)`. With it, a program keeps working when a later library adds functions at the end.
    pub size: usize,

    /// The name spelled `text`, such as `arith.addi`, or `NULL` if no op can have it.
    pub resolve_op_name: Option<unsafe extern "C" fn(ir: *mut c_void, text: *const c_char) -> Option<NonNull<OpName>>>,
    /// The attribute name spelled `text`, or `NULL` if no op can have it.
    pub resolve_attr_name:
        Option<unsafe extern "C" fn(ir: *mut c_void, text: *const c_char) -> Option<NonNull<AttrName>>>,
    /// Reads a type as MLIR prints it, such as `i32`.
    pub parse_type:
        Option<unsafe extern "C" fn(ir: *mut c_void, text: *const c_char, error: *mut Buffer) -> Option<NonNull<Type>>>,
    /// Reads an attribute as MLIR prints it, such as `0 : i32`. One that mentions `distinct[N]` or a resource is followed
    /// by a section `{-# ... #-}`.
    pub parse_attr:
        Option<unsafe extern "C" fn(ir: *mut c_void, text: *const c_char, error: *mut Buffer) -> Option<NonNull<Attr>>>,
    /// Prints an op's name.
    pub print_op_name: Option<unsafe extern "C" fn(ir: *mut c_void, name: NonNull<OpName>, out: *mut Buffer)>,
    /// Prints a type as MLIR does.
    pub print_type: Option<unsafe extern "C" fn(ir: *mut c_void, ty: NonNull<Type>, out: *mut Buffer)>,
    /// Prints an attribute as MLIR does. The standard natives know constants by this text.
    pub print_attr: Option<unsafe extern "C" fn(ir: *mut c_void, attr: NonNull<Attr>, out: *mut Buffer)>,

    /// Fills in every field of `info`.
    pub read_op: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, info: *mut OpInfo)>,
    /// One operand, or `NULL` past the last.
    pub operand:
        Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, position: usize) -> Option<NonNull<Value>>>,
    /// One result, or `NULL` past the last.
    pub result:
        Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, position: usize) -> Option<NonNull<Value>>>,
    /// The op's attribute of this name, or `NULL`.
    pub attr: Option<
        unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, name: NonNull<AttrName>) -> Option<NonNull<Attr>>,
    >,
    /// The value's type and producer.
    pub read_value: Option<unsafe extern "C" fn(ir: *mut c_void, value: NonNull<Value>) -> ValueInfo>,
    /// The op of the value's next use, or `NULL` past the last. `*cursor` is `NULL` at first, and keeps your place between
    /// calls. Rewrites follow this order; MLIR's is newest use first.
    pub next_user: Option<
        unsafe extern "C" fn(ir: *mut c_void, value: NonNull<Value>, cursor: *mut *mut c_void) -> Option<NonNull<Op>>,
    >,
    /// The block after `previous` in one of the op's regions, or the first if that is `NULL`; `NULL` past the last.
    pub next_block: Option<
        unsafe extern "C" fn(
            ir: *mut c_void,
            op: NonNull<Op>,
            region: usize,
            previous: Option<NonNull<Block>>,
        ) -> Option<NonNull<Block>>,
    >,
    /// Fills in `info`, which starts with zeros.
    pub read_block: Option<unsafe extern "C" fn(ir: *mut c_void, block: NonNull<Block>, info: *mut BlockInfo)>,
    /// Whether the op, with all that is in it, may be erased once its results are unused.
    pub is_removable: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>) -> bool>,

    /// Creates an op, and puts it in its place.
    pub create_op:
        Option<unsafe extern "C" fn(ir: *mut c_void, parts: *const NewOp, error: *mut Buffer) -> Option<NonNull<Op>>>,
    /// Makes every user of `from` use `to` instead.
    pub replace_uses: Option<unsafe extern "C" fn(ir: *mut c_void, from: NonNull<Value>, to: NonNull<Value>)>,
    /// Erases an op whose results are unused outside it, and all that is in it.
    pub erase_op: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, error: *mut Buffer) -> bool>,

    /// The type of a typed attribute, or `NULL`.
    pub attr_type: Option<unsafe extern "C" fn(ir: *mut c_void, attr: NonNull<Attr>) -> Option<NonNull<Type>>>,
    /// The size of each of the `*count` segments of the op's operands or its results, or `NULL` if it has none.
    pub segment_sizes: Option<
        unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, of_results: bool, count: *mut usize) -> *const i32,
    >,
    /// Is called once for each template, before any op is made from it. It may set `prepared` and `infers_types`.
    pub prepare_template:
        Option<unsafe extern "C" fn(ir: *mut c_void, op_template: *mut Template, error: *mut Buffer) -> bool>,
    /// Where the op comes from.
    pub location: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>) -> Option<NonNull<Location>>>,
    /// The location of an op that is made from these matched ops. Without this, it is that of the last.
    pub fuse_locations: Option<
        unsafe extern "C" fn(ir: *mut c_void, ops: *const NonNull<Op>, count: usize) -> Option<NonNull<Location>>,
    >,
    /// Ends the uses by an op that is about to be erased along with one around it. Without this, the greedy driver may
    /// visit ops in another order than MLIR's.
    pub drop_operands: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>)>,
    /// Replaces each result of an op with a value, and erases it. Set this only to run under a driver of your own, with
    /// `pdlvm_matcher_apply_at`: it may then put edits off, and `erase_op` must itself refuse an op that is in use.
    pub replace_op: Option<
        unsafe extern "C" fn(
            ir: *mut c_void,
            op: NonNull<Op>,
            values: *const NonNull<Value>,
            error: *mut Buffer,
        ) -> bool,
    >,

    /// One of the blocks that the op may branch to, or `NULL` past the last. Without this, only the first block of a
    /// region can be reached.
    pub successor:
        Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, position: usize) -> Option<NonNull<Block>>>,
    /// Erases blocks that cannot be reached, which may use each other's values. Without this they stay.
    pub erase_blocks: Option<unsafe extern "C" fn(ir: *mut c_void, blocks: *const NonNull<Block>, count: usize)>,
    /// One of the block's arguments, or `NULL` past the last.
    pub argument:
        Option<unsafe extern "C" fn(ir: *mut c_void, block: NonNull<Block>, position: usize) -> Option<NonNull<Value>>>,
    /// The block whose argument the value is, or `NULL`. Patterns with regions need this, `argument`, `successor`,
    /// `add_block`, `move_op` and `move_blocks`.
    pub argument_block: Option<unsafe extern "C" fn(ir: *mut c_void, value: NonNull<Value>) -> Option<NonNull<Block>>>,
    /// Whether the op, which is the last of its block, is or may be a terminator. Without this, each such op is.
    pub may_be_terminator: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>) -> bool>,
    /// Adds a block at the end of a region, with an argument of each type.
    pub add_block: Option<
        unsafe extern "C" fn(
            ir: *mut c_void,
            op: NonNull<Op>,
            region: usize,
            types: *const NonNull<Type>,
            count: usize,
            location: Option<NonNull<Location>>,
        ) -> NonNull<Block>,
    >,
    /// Moves `op`, with all that is in it, right before `anchor`.
    pub move_op: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, anchor: NonNull<Op>)>,
    /// Moves all blocks of one region to the end of another.
    pub move_blocks:
        Option<unsafe extern "C" fn(ir: *mut c_void, from: NonNull<Op>, source: usize, to: NonNull<Op>, target: usize)>,

    /// For the convert driver: creates a cast of the value, right after its definition.
    pub create_cast: Option<
        unsafe extern "C" fn(
            ir: *mut c_void,
            value: NonNull<Value>,
            ty: NonNull<Type>,
            error: *mut Buffer,
        ) -> Option<NonNull<Op>>,
    >,
    /// For the convert driver: whether the op is such a cast.
    pub is_cast: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>) -> bool>,

    /// The value of a constant-like op, or `NULL` for any other. PDLL's `constant(...)` needs this.
    pub constant: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>) -> Option<NonNull<Attr>>>,
    /// For the native `is_pure`: the op is no terminator, and cannot touch memory, trap or loop for ever.
    pub is_pure: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>) -> bool>,
    /// For the native `copy_attrs`: gives `to` each attribute of `from` that it lacks or has at its default.
    pub copy_attrs:
        Option<unsafe extern "C" fn(ir: *mut c_void, from: NonNull<Op>, to: NonNull<Op>, error: *mut Buffer) -> bool>,
    /// For the natives that move regions: adds empty ones until the op has `count`. It gives the op, or else a copy right
    /// before it that has taken its blocks, with which pdlvm then replaces it.
    pub add_regions: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, count: usize) -> NonNull<Op>>,

    /// This and the rest only save time. Whether the op is never removable and nothing in it uses a value from outside,
    /// as with a function.
    pub is_standalone: Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>) -> bool>,
    /// Puts the names of the producers of the first two operands into the two `names`, which start as `NULL`. Says
    /// whether those operands are equal, or both missing.
    pub first_producers:
        Option<unsafe extern "C" fn(ir: *mut c_void, op: NonNull<Op>, names: *mut Option<NonNull<OpName>>) -> bool>,
    /// Whether `first` comes before `second`, which is in the same block.
    pub is_before: Option<unsafe extern "C" fn(ir: *mut c_void, first: NonNull<Op>, second: NonNull<Op>) -> bool>,
    /// The type of an integer that is at most 64 bits wide, or `NULL` for any other attribute. No bit of `*bits` may be
    /// set past its width.
    pub read_integer:
        Option<unsafe extern "C" fn(ir: *mut c_void, attr: NonNull<Attr>, bits: *mut u64) -> Option<NonNull<Type>>>,
    /// The integer of this type with these bits, or `NULL` to have it parsed instead.
    pub make_integer:
        Option<unsafe extern "C" fn(ir: *mut c_void, ty: NonNull<Type>, bits: u64) -> Option<NonNull<Attr>>>,
    /// The `*size` bytes of a dense constant that is no splat, or `NULL` to have it printed instead. Each element takes
    /// whole bytes, least significant first. This needs `attr_type`.
    pub read_elements:
        Option<unsafe extern "C" fn(ir: *mut c_void, attr: NonNull<Attr>, size: *mut usize) -> *const u8>,
    /// The dense constant of this type with such bytes, or `NULL` to have it parsed instead.
    pub make_elements: Option<
        unsafe extern "C" fn(
            ir: *mut c_void,
            ty: NonNull<Type>,
            bytes: *const u8,
            size: usize,
        ) -> Option<NonNull<Attr>>,
    >,
}

impl Host {
    /// The required functions that are `NULL`.
    pub(crate) fn missing(&self) -> Vec<&'static str> {
        macro_rules! those_missing {
            ($($name:ident)*) => { [$(self.$name.is_none().then_some(stringify!($name))),*] };
        }
        let missing = those_missing!(
            resolve_op_name resolve_attr_name parse_type parse_attr print_op_name print_type print_attr read_op operand
            result attr read_value next_user next_block read_block is_removable create_op replace_uses erase_op
        );
        missing.into_iter().flatten().collect()
    }
}
