//! Makes a C table of functions a host.
//!
//! The VM asks several things of one op in a row, so the answer of the latest `read_op` is kept. Whatever may change the IR
//! drops it first.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_void};
use std::iter::{from_fn, successors};
use std::ops::Range;
use std::ptr::{self, NonNull};

use hashbrown::HashMap;
use pdl_vm::{CastIr, EditIr, HostError, InsertPoint, ReadIr, WalkIr};
use pdlvm_foreign::Diagnostic;
use pdlvm_natives::foreign::{ForeignIr, Mirror};

use crate::boundary::{read_sized, refusal, slice};
use crate::messages::Buffer;
use crate::table::{
    self, Attr, AttrName, Block, BlockInfo, Location, NewOp, Op, OpInfo, OpName, Template, Type, Value,
};

/// Calls a function that the table is known to have.
macro_rules! call {
    ($host:ident.$function:ident($($argument:expr),*)) => {
        match $host.table.$function {
            Some(function) => unsafe { function($host.ir, $($argument),*) },
            None => $crate::host::lacks(stringify!($function)),
        }
    };
}

/// Calls a function if the table has it.
macro_rules! try_call {
    ($host:ident.$function:ident($($argument:expr),*)) => {
        $host.table.$function.map(|function| unsafe { function($host.ir, $($argument),*) })
    };
}

pub(crate) use {call, try_call};

#[cold]
pub(crate) fn lacks(function: &str) -> ! {
    panic!("the host has no function `{function}`")
}

/// An op's name as a small number, with which the VM uses tables in place of hash maps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct NameId(u32);

const RECENT_NAMES: usize = 4096;

type RecentName = Cell<(Option<NonNull<OpName>>, NameId)>;

struct Names {
    /// Some of the pairs in `ids`, each in the place that its handle's bits give.
    recent: Box<[RecentName; RECENT_NAMES]>,
    ids: RefCell<HashMap<NonNull<OpName>, NameId>>,
    /// By number. The first number stands for no name.
    handles: RefCell<Vec<Option<NonNull<OpName>>>>,
}

impl Names {
    #[inline(always)]
    fn id(&self, name: Option<NonNull<OpName>>) -> NameId {
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        let bits = name.map_or(0, |name| name.addr().get()) as u64;
        let slot = &self.recent[(bits.wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - RECENT_NAMES.ilog2())) as usize];
        if slot.get().0 != name {
            slot.set((name, self.look_up(name)));
        }
        slot.get().1
    }

    #[inline(never)]
    fn look_up(&self, name: Option<NonNull<OpName>>) -> NameId {
        let Some(handle) = name else { return NameId::default() };
        *self.ids.borrow_mut().entry(handle).or_insert_with(|| {
            let mut handles = self.handles.borrow_mut();
            handles.push(name);
            NameId(handles.len() as u32 - 1)
        })
    }
}

type TemplateKey = (NonNull<OpName>, Vec<NonNull<AttrName>>);

pub(crate) struct TableHost {
    pub(crate) table: table::Host,
    pub(crate) ir: *mut c_void,
    /// The op that `info` and `name` are of.
    known: Cell<Option<NonNull<Op>>>,
    info: Cell<OpInfo>,
    name: Cell<NameId>,
    names: Names,
    /// Each points to the names in its key, so none is ever removed.
    templates: HashMap<TemplateKey, Template>,
    pub(crate) mirror: Mirror<Self>,
}

impl TableHost {
    pub(crate) unsafe fn new(table: *const table::Host, ir: *mut c_void) -> Result<Self, Vec<Diagnostic>> {
        let table = unsafe { read_sized(table) };
        let missing = table.missing();
        if !missing.is_empty() {
            return Err(refusal(format!("the host lacks `{}`, or its `size` is too small", missing.join("`, `"))));
        }
        let recent = Box::new(std::array::from_fn(|_| Cell::default()));
        let names = Names { recent, ids: RefCell::default(), handles: vec![None].into() };
        let (known, info, name, templates, mirror) = Default::default();
        Ok(Self { table, ir, known, info, name, names, templates, mirror })
    }

    /// Must be called whenever the IR may have changed.
    #[inline]
    pub(crate) fn forget(&self) {
        self.known.set(None);
    }

    pub(crate) fn name_id(&self, name: NonNull<OpName>) -> NameId {
        self.names.id(Some(name))
    }

    #[inline(always)]
    fn read(&self, op: NonNull<Op>) -> OpInfo {
        if self.known.get() != Some(op) {
            call!(self.read_op(op, self.info.as_ptr()));
            self.name.set(self.names.id(self.info.get().name));
            self.known.set(Some(op));
        }
        self.info.get()
    }

    fn block_info(&self, block: NonNull<Block>) -> BlockInfo {
        let mut info = BlockInfo::default();
        call!(self.read_block(block, &mut info));
        info
    }

    fn op_name_handle(&self, text: &str) -> Option<NonNull<OpName>> {
        let text = CString::new(text).ok()?;
        call!(self.resolve_op_name(text.as_ptr()))
    }

    /// The ranges that the sizes stand for, if they add up to `total`.
    fn segments(&self, op: NonNull<Op>, of_results: bool, total: usize) -> Option<impl Iterator<Item = Range<usize>>> {
        let mut count = 0;
        let sizes = try_call!(self.segment_sizes(op, of_results, &mut count)).filter(|sizes| !sizes.is_null())?;
        let sizes = unsafe { slice(sizes, count) };
        let sum = sizes.iter().try_fold(0usize, |sum, &size| sum.checked_add(size.try_into().ok()?))?;
        let range = |end: &mut usize, &size: &i32| Some(std::mem::replace(end, *end + size as usize)..*end);
        (sum == total).then(|| sizes.iter().scan(0, range))
    }
}

impl ReadIr for TableHost {
    type Op = NonNull<Op>;
    type Value = NonNull<Value>;
    type Type = NonNull<Type>;
    type Attr = NonNull<Attr>;
    type OpName = NameId;
    type AttrName = NonNull<AttrName>;

    fn resolve_op_name(&mut self, text: &str) -> Option<NameId> {
        self.op_name_handle(text).map(|name| self.name_id(name))
    }

    fn resolve_attr_name(&mut self, text: &str) -> Option<Self::AttrName> {
        let text = CString::new(text).ok()?;
        call!(self.resolve_attr_name(text.as_ptr()))
    }

    fn resolve_type(&mut self, text: &str) -> Result<Self::Type, HostError> {
        self.parse_type(text)
    }

    fn resolve_attr(&mut self, text: &str) -> Result<Self::Attr, HostError> {
        self.parse_attr(text)
    }

    fn spell_op_name(&self, name: NameId) -> String {
        let handle = self.names.handles.borrow()[name.0 as usize];
        handle.map(|name| Buffer::filled_by(|out| call!(self.print_op_name(name, out)))).unwrap_or_default()
    }

    #[inline(always)]
    fn op_name(&self, op: Self::Op) -> NameId {
        self.read(op);
        self.name.get()
    }

    #[inline(always)]
    fn operand_count(&self, op: Self::Op) -> usize {
        self.read(op).operand_count as usize
    }

    #[inline(always)]
    fn operand(&self, op: Self::Op, position: usize) -> Option<Self::Value> {
        call!(self.operand(op, position))
    }

    #[inline(always)]
    fn result_count(&self, op: Self::Op) -> usize {
        self.read(op).result_count as usize
    }

    #[inline(always)]
    fn result(&self, op: Self::Op, position: usize) -> Option<Self::Value> {
        call!(self.result(op, position))
    }

    #[inline(always)]
    fn attr(&self, op: Self::Op, name: Self::AttrName) -> Option<Self::Attr> {
        call!(self.attr(op, name))
    }

    #[inline(always)]
    fn defining_op(&self, value: Self::Value) -> Option<Self::Op> {
        call!(self.read_value(value)).producer
    }

    #[inline(always)]
    fn value_type(&self, value: Self::Value) -> Self::Type {
        call!(self.read_value(value)).value_type.expect("the host's `read_value` must give a type")
    }

    #[inline(always)]
    fn users(&self, value: Self::Value) -> impl Iterator<Item = Self::Op> {
        let mut cursor = ptr::null_mut();
        from_fn(move || call!(self.next_user(value, &mut cursor))).fuse()
    }

    #[inline(always)]
    fn first_producers(&self, op: Self::Op) -> Option<([usize; 2], bool)> {
        let mut names = [None; 2];
        let are_same = try_call!(self.first_producers(op, names.as_mut_ptr()))?;
        Some(([self.names.id(names[0]).0 as usize, self.names.id(names[1]).0 as usize], are_same))
    }

    fn attr_type(&self, attr: Self::Attr) -> Option<Self::Type> {
        try_call!(self.attr_type(attr))?
    }

    fn operand_segments(&self, op: Self::Op) -> Option<impl Iterator<Item = Range<usize>>> {
        self.segments(op, false, self.operand_count(op))
    }

    fn result_segments(&self, op: Self::Op) -> Option<impl Iterator<Item = Range<usize>>> {
        self.segments(op, true, self.result_count(op))
    }

    #[inline(always)]
    fn op_name_index(name: NameId) -> Option<usize> {
        Some(name.0 as usize)
    }
}

impl WalkIr for TableHost {
    type Block = NonNull<Block>;

    #[inline(always)]
    fn region_count(&self, op: Self::Op) -> usize {
        self.read(op).region_count as usize
    }

    #[inline]
    fn blocks(&self, op: Self::Op, region: usize) -> impl Iterator<Item = Self::Block> {
        let after = move |previous| call!(self.next_block(op, region, previous));
        successors(after(None), move |&block| after(Some(block)))
    }

    fn first_op(&self, block: Self::Block) -> Option<Self::Op> {
        self.block_info(block).first
    }

    #[inline(always)]
    fn next_op(&self, op: Self::Op) -> Option<Self::Op> {
        self.read(op).next
    }

    #[inline(always)]
    fn parent_block(&self, op: Self::Op) -> Option<Self::Block> {
        self.read(op).block
    }

    fn block_op(&self, block: Self::Block) -> Option<Self::Op> {
        self.block_info(block).op
    }

    #[inline]
    fn is_removable(&self, op: Self::Op) -> bool {
        call!(self.is_removable(op))
    }

    fn successors(&self, block: Self::Block) -> impl Iterator<Item = Self::Block> {
        self.block_info(block).last.into_iter().flat_map(|last| self.op_successors(last))
    }

    fn is_standalone(&self, op: Self::Op) -> bool {
        try_call!(self.is_standalone(op)) == Some(true)
    }

    fn arguments(&self, block: Self::Block) -> impl Iterator<Item = Self::Value> {
        (0..).map_while(move |position| try_call!(self.argument(block, position))?).fuse()
    }

    fn supports_regions(&self) -> bool {
        let table::Host { argument, argument_block, successor, add_block, move_op, move_blocks, .. } = self.table;
        argument.and(argument_block).and(successor).and(add_block).and(move_op).and(move_blocks).is_some()
    }

    fn op_successors(&self, op: Self::Op) -> impl Iterator<Item = Self::Block> {
        (0..).map_while(move |position| try_call!(self.successor(op, position))?).fuse()
    }

    fn argument_block(&self, value: Self::Value) -> Option<Self::Block> {
        try_call!(self.argument_block(value))?
    }

    fn may_be_terminator(&self, op: Self::Op) -> bool {
        try_call!(self.may_be_terminator(op)) != Some(false)
    }
}

/// The refusal of an edit for which the table has no function.
pub(crate) fn unsupported(function: &str) -> HostError {
    HostError::new(format!("the host has no function `{function}`"))
}

impl EditIr for TableHost {
    type Template = Template;
    type Location = Option<NonNull<Location>>;

    fn template(&mut self, name: &str, attr_names: &[&str]) -> Result<Template, HostError> {
        let name = self.op_name_handle(name).ok_or_else(|| HostError::new("the host has no such op"))?;
        let resolve = |text: &&str| {
            self.resolve_attr_name(text).ok_or_else(|| HostError::new(format!("the host has no attribute `{text}`")))
        };
        let key = (name, attr_names.iter().map(resolve).collect::<Result<Vec<_>, _>>()?);
        if let Some(known) = self.templates.get(&key) {
            return Ok(*known);
        }
        let (attr_names, attr_count, prepared) = (key.1.as_ptr(), key.1.len(), ptr::null_mut());
        let mut template = Template { name, attr_names, attr_count, prepared, infers_types: false };
        Buffer::or_reason(|error| {
            try_call!(self.prepare_template(&mut template, error)).unwrap_or(true).then_some(())
        })?;
        Ok(*self.templates.entry(key).or_insert(template))
    }

    #[inline]
    fn create_op(&mut self, new: &pdl_vm::NewOp<'_, Self>) -> Result<Self::Op, HostError> {
        if new.attrs.len() != new.template.attr_count {
            return Err(HostError::new("the new op's attributes and their names differ in number"));
        }
        let (before, block) = match new.at {
            InsertPoint::Before(op) => (Some(op), None),
            InsertPoint::End(block) => (None, Some(block)),
        };
        let parts = NewOp {
            op_template: new.template,
            attrs: new.attrs.as_ptr(),
            operands: new.operands.as_ptr(),
            operand_count: new.operands.len(),
            result_types: new.result_types.map_or(ptr::null(), <[_]>::as_ptr),
            result_count: new.result_types.map_or(0, <[_]>::len),
            successors: new.successors.as_ptr(),
            successor_count: new.successors.len(),
            region_count: new.regions,
            location: *new.location,
            before,
            block,
        };
        self.forget();
        Buffer::or_reason(|error| call!(self.create_op(&parts, error)))
    }

    #[inline]
    fn replace_uses(&mut self, from: Self::Value, to: Self::Value) {
        self.forget();
        call!(self.replace_uses(from, to));
    }

    #[inline]
    fn erase_op(&mut self, op: Self::Op) -> Result<(), HostError> {
        self.forget();
        Buffer::or_reason(|error| call!(self.erase_op(op, error)).then_some(()))
    }

    #[inline]
    fn has_own_driver(&self) -> bool {
        self.table.replace_op.is_some()
    }

    fn replace_op(&mut self, op: Self::Op, values: &[Self::Value]) -> Result<(), HostError> {
        self.forget();
        Buffer::or_reason(|error| call!(self.replace_op(op, values.as_ptr(), error)).then_some(()))
    }

    #[inline]
    fn location(&self, op: Self::Op) -> Self::Location {
        try_call!(self.location(op))?
    }

    #[inline]
    fn fuse_locations(&mut self, matched: &[Self::Op]) -> Self::Location {
        let fused = try_call!(self.fuse_locations(matched.as_ptr(), matched.len()));
        fused.unwrap_or_else(|| self.location(*matched.last()?))
    }

    fn infers_types(&self, template: &Template) -> bool {
        template.infers_types
    }

    fn drop_operands(&mut self, op: Self::Op) {
        self.forget();
        try_call!(self.drop_operands(op));
    }

    fn erase_blocks(&mut self, blocks: &[Self::Block]) -> bool {
        self.forget();
        try_call!(self.erase_blocks(blocks.as_ptr(), blocks.len())).is_some()
    }

    fn add_block(
        &mut self,
        op: Self::Op,
        region: usize,
        types: &[Self::Type],
        location: &Self::Location,
    ) -> Result<Self::Block, HostError> {
        self.forget();
        try_call!(self.add_block(op, region, types.as_ptr(), types.len(), *location))
            .ok_or_else(|| unsupported("add_block"))
    }

    fn move_op(&mut self, op: Self::Op, anchor: Self::Op) -> Result<(), HostError> {
        self.forget();
        try_call!(self.move_op(op, anchor)).ok_or_else(|| unsupported("move_op"))
    }

    fn move_blocks(&mut self, from: (Self::Op, usize), to: (Self::Op, usize)) -> Result<(), HostError> {
        if to.1 >= self.region_count(to.0) {
            return Err(HostError::new(format!("`{}` has no region {}", self.spell_op_name(self.op_name(to.0)), to.1)));
        }
        self.forget();
        try_call!(self.move_blocks(from.0, from.1, to.0, to.1)).ok_or_else(|| unsupported("move_blocks"))
    }
}

impl CastIr for TableHost {
    fn create_cast(&mut self, value: Self::Value, ty: Self::Type) -> Result<Self::Op, HostError> {
        self.forget();
        Buffer::or_reason(|error| call!(self.create_cast(value, ty, error)))
    }

    fn is_cast(&self, op: Self::Op) -> bool {
        call!(self.is_cast(op))
    }
}
