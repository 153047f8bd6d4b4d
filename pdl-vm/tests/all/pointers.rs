//! A host whose handles behave as pointers do: it numbers nothing, and a new op often has the handle of an erased one.

use std::cell::RefCell;
use std::collections::HashMap;

use pdl_vm::{EditIr, HostError, InsertPoint, NewOp, ReadIr, WalkIr};
use pdlvm_ir::{Attr, Block, Location, Module, Name, Op, OpName, OpTemplate, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pointer<const SORT: char>(usize);

/// What lies at each address. The module panics if that has been erased.
pub(crate) struct Heap<T>(RefCell<HashMap<usize, T>>);

macro_rules! heaps {
    ($($handle:ident $sort:literal)*) => {$(
        impl Heap<$handle> {
            pub(crate) fn point_at(&self, handle: $handle) -> Pointer<$sort> {
                self.0.borrow_mut().insert(handle.index(), handle);
                Pointer(handle.index())
            }

            pub(crate) fn read(&self, pointer: Pointer<$sort>) -> $handle {
                self.0.borrow()[&pointer.0]
            }
        }
    )*};
}

heaps!(Op 'o' Value 'v' Block 'b');

pub(crate) struct Pointers {
    pub(crate) ir: Module,
    pub(crate) ops: Heap<Op>,
    values: Heap<Value>,
    blocks: Heap<Block>,
}

impl Pointers {
    pub(crate) fn new(ir: Module) -> Self {
        Self { ir, ops: Heap(RefCell::default()), values: Heap(RefCell::default()), blocks: Heap(RefCell::default()) }
    }
}

impl ReadIr for Pointers {
    type Op = Pointer<'o'>;
    type Value = Pointer<'v'>;
    type Type = Type;
    type Attr = Attr;
    type OpName = OpName;
    type AttrName = Name;

    fn resolve_op_name(&mut self, text: &str) -> Option<OpName> {
        self.ir.resolve_op_name(text)
    }

    fn resolve_attr_name(&mut self, text: &str) -> Option<Name> {
        self.ir.resolve_attr_name(text)
    }

    fn resolve_type(&mut self, text: &str) -> Result<Type, HostError> {
        self.ir.resolve_type(text)
    }

    fn resolve_attr(&mut self, text: &str) -> Result<Attr, HostError> {
        self.ir.resolve_attr(text)
    }

    fn spell_op_name(&self, name: OpName) -> String {
        self.ir.spell_op_name(name)
    }

    fn op_name(&self, op: Self::Op) -> OpName {
        self.ir.op_name(self.ops.read(op))
    }

    fn operand_count(&self, op: Self::Op) -> usize {
        self.ir.operand_count(self.ops.read(op))
    }

    fn operand(&self, op: Self::Op, position: usize) -> Option<Self::Value> {
        self.ir.operand(self.ops.read(op), position).map(|value| self.values.point_at(value))
    }

    fn result_count(&self, op: Self::Op) -> usize {
        self.ir.result_count(self.ops.read(op))
    }

    fn result(&self, op: Self::Op, position: usize) -> Option<Self::Value> {
        self.ir.result(self.ops.read(op), position).map(|value| self.values.point_at(value))
    }

    fn attr(&self, op: Self::Op, name: Name) -> Option<Attr> {
        self.ir.attr(self.ops.read(op), name)
    }

    fn defining_op(&self, value: Self::Value) -> Option<Self::Op> {
        self.ir.defining_op(self.values.read(value)).map(|op| self.ops.point_at(op))
    }

    fn value_type(&self, value: Self::Value) -> Type {
        self.ir.value_type(self.values.read(value))
    }

    fn users(&self, value: Self::Value) -> impl Iterator<Item = Self::Op> {
        self.ir.users(self.values.read(value)).map(|op| self.ops.point_at(op))
    }
}

impl WalkIr for Pointers {
    type Block = Pointer<'b'>;

    fn region_count(&self, op: Self::Op) -> usize {
        self.ir.region_count(self.ops.read(op))
    }

    fn blocks(&self, op: Self::Op, region: usize) -> impl Iterator<Item = Self::Block> {
        WalkIr::blocks(&self.ir, self.ops.read(op), region).map(|block| self.blocks.point_at(block))
    }

    fn first_op(&self, block: Self::Block) -> Option<Self::Op> {
        self.ir.first_op(self.blocks.read(block)).map(|op| self.ops.point_at(op))
    }

    fn next_op(&self, op: Self::Op) -> Option<Self::Op> {
        self.ir.next_op(self.ops.read(op)).map(|op| self.ops.point_at(op))
    }

    fn parent_block(&self, op: Self::Op) -> Option<Self::Block> {
        self.ir.parent_block(self.ops.read(op)).map(|block| self.blocks.point_at(block))
    }

    fn block_op(&self, block: Self::Block) -> Option<Self::Op> {
        self.ir.block_op(self.blocks.read(block)).map(|op| self.ops.point_at(op))
    }

    fn is_removable(&self, op: Self::Op) -> bool {
        self.ir.is_removable(self.ops.read(op))
    }

    fn is_standalone(&self, op: Self::Op) -> bool {
        self.ir.is_standalone(self.ops.read(op))
    }
}

impl EditIr for Pointers {
    type Template = OpTemplate;
    type Location = Location;

    fn template(&mut self, name: &str, attr_names: &[&str]) -> Result<OpTemplate, HostError> {
        self.ir.template(name, attr_names)
    }

    fn create_op(&mut self, new: &NewOp<'_, Self>) -> Result<Self::Op, HostError> {
        let at = match new.at {
            InsertPoint::Before(op) => InsertPoint::Before(self.ops.read(op)),
            InsertPoint::End(block) => InsertPoint::End(self.blocks.read(block)),
        };
        let operands: Vec<Value> = new.operands.iter().map(|&value| self.values.read(value)).collect();
        let mut parts = NewOp::new(new.template, new.location, at);
        (parts.operands, parts.attrs, parts.result_types) = (&operands, new.attrs, new.result_types);
        Ok(self.ops.point_at(EditIr::create_op(&mut self.ir, &parts)?))
    }

    fn replace_uses(&mut self, from: Self::Value, to: Self::Value) {
        self.ir.replace_uses(self.values.read(from), self.values.read(to));
    }

    fn erase_op(&mut self, op: Self::Op) -> Result<(), HostError> {
        EditIr::erase_op(&mut self.ir, self.ops.read(op))
    }

    fn location(&self, op: Self::Op) -> Location {
        self.ir.location(self.ops.read(op))
    }

    fn fuse_locations(&mut self, matched: &[Self::Op]) -> Location {
        let matched: Vec<Op> = matched.iter().map(|&op| self.ops.read(op)).collect();
        self.ir.fuse_locations(&matched)
    }

    fn drop_operands(&mut self, op: Self::Op) {
        self.ir.drop_operands(self.ops.read(op));
    }
}
