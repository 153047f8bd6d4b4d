//! Makes xDSL's IR a host. A plain field is read from here, and all else goes through the bridge.

use std::iter::from_fn;
use std::ops::Range;

use pdl_vm::{EditIr, HostError, NewOp, ReadIr, WalkIr};
use pdlvm_natives::foreign::{ForeignIr, Mirror};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use super::objects::{Attr, Block, Name, Op, Other, Type, Value, Xdsl, answer, attempt};

/// Calls a method of the bridge. A handle among the arguments is marked with `*`, and stands for its object.
macro_rules! bridge {
    ($host:ident, $py:ident, $method:ident($(*$handle:expr),* $(; $($other:expr),*)?)) => {
        $host.bridge.bind($py).call_method1(intern!($py, stringify!($method)), ($($host.object($py, $handle),)* $($($other,)*)?))
    };
}

/// Reads a field of the object behind a handle.
macro_rules! field {
    ($host:ident, $py:ident, $handle:ident.$field:ident) => {
        $host.object($py, $handle).getattr(intern!($py, stringify!($field)))
    };
}

impl Xdsl {
    fn name(&self, text: &str) -> Name {
        Python::attach(|py| self.handle(&PyString::intern(py, text)))
    }

    fn segments(&self, op: Op, sizes: &str, total: usize) -> Option<impl Iterator<Item = Range<usize>> + use<>> {
        let sizes: Vec<usize> =
            answer(|py| bridge!(self, py, segment_sizes(*op; sizes, total))?.extract::<Option<_>>())?;
        Some(sizes.into_iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size)..*end)))
    }
}

impl ReadIr for Xdsl {
    type Op = Op;
    type Value = Value;
    type Type = Type;
    type Attr = Attr;
    type OpName = Name;
    type AttrName = Name;

    fn resolve_op_name(&mut self, text: &str) -> Option<Name> {
        Some(self.name(text))
    }

    fn resolve_attr_name(&mut self, text: &str) -> Option<Name> {
        Some(self.name(text))
    }

    fn resolve_type(&mut self, text: &str) -> Result<Type, HostError> {
        self.parse_type(text)
    }

    fn resolve_attr(&mut self, text: &str) -> Result<Attr, HostError> {
        self.parse_attr(text)
    }

    fn spell_op_name(&self, name: Name) -> String {
        answer(|py| self.object(py, name).extract())
    }

    fn op_name(&self, op: Op) -> Name {
        self.info(op).name
    }

    fn operand_count(&self, op: Op) -> usize {
        self.info(op).operands.len()
    }

    fn operand(&self, op: Op, position: usize) -> Option<Value> {
        self.info(op).operands.get(position).copied()
    }

    fn result_count(&self, op: Op) -> usize {
        self.info(op).results.len()
    }

    fn result(&self, op: Op, position: usize) -> Option<Value> {
        self.info(op).results.get(position).copied()
    }

    fn attr(&self, op: Op, name: Name) -> Option<Attr> {
        answer(|py| {
            let found = self.object(py, op).call_method1(intern!(py, "get_attr_or_prop"), (self.object(py, name),));
            self.optional_constant(&found?)
        })
    }

    fn defining_op(&self, value: Value) -> Option<Op> {
        let find = || answer(|py| Ok(self.optional(&bridge!(self, py, producer(*value))?)));
        *self.producers.borrow_mut().entry(value).or_insert_with(find)
    }

    fn value_type(&self, value: Value) -> Type {
        answer(|py| self.constant(&self.object(py, value).getattr(intern!(py, "type"))?))
    }

    fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        let uses = answer(|py| Ok(field!(self, py, value.uses)?.try_iter()?.unbind()));
        from_fn(move || {
            answer(|py| {
                let user =
                    |next: PyResult<Bound<'_, PyAny>>| Ok(self.handle(&next?.getattr(intern!(py, "operation"))?));
                uses.bind(py).clone().next().map(user).transpose()
            })
        })
    }

    fn attr_type(&self, attr: Attr) -> Option<Type> {
        answer(|py| self.optional_constant(&bridge!(self, py, attr_type(*attr))?))
    }

    fn operand_segments(&self, op: Op) -> Option<impl Iterator<Item = Range<usize>>> {
        self.segments(op, "operandSegmentSizes", self.operand_count(op))
    }

    fn result_segments(&self, op: Op) -> Option<impl Iterator<Item = Range<usize>>> {
        self.segments(op, "resultSegmentSizes", self.result_count(op))
    }

    fn op_index(op: Op) -> Option<usize> {
        Some(op.index())
    }
}

impl WalkIr for Xdsl {
    type Block = Block;

    fn region_count(&self, op: Op) -> usize {
        self.info(op).region_count
    }

    fn blocks(&self, op: Op, region: usize) -> impl Iterator<Item = Block> {
        answer(|py| self.handles(&field!(self, py, op.regions)?.get_item(region)?.getattr("blocks")?)).into_iter()
    }

    fn first_op(&self, block: Block) -> Option<Op> {
        answer(|py| Ok(self.optional(&field!(self, py, block.first_op)?)))
    }

    fn next_op(&self, op: Op) -> Option<Op> {
        answer(|py| Ok(self.optional(&field!(self, py, op.next_op)?)))
    }

    fn parent_block(&self, op: Op) -> Option<Block> {
        answer(|py| Ok(self.optional(&field!(self, py, op.parent)?)))
    }

    fn block_op(&self, block: Block) -> Option<Op> {
        answer(|py| Ok(self.optional(&self.object(py, block).call_method0(intern!(py, "parent_op"))?)))
    }

    fn is_removable(&self, op: Op) -> bool {
        answer(|py| bridge!(self, py, is_removable(*op))?.is_truthy())
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let last: Option<Op> = answer(|py| Ok(self.optional(&field!(self, py, block.last_op)?)));
        last.into_iter().flat_map(|last| self.op_successors(last))
    }

    fn arguments(&self, block: Block) -> impl Iterator<Item = Value> {
        answer(|py| self.handles(&field!(self, py, block.args)?)).into_iter()
    }

    fn supports_regions(&self) -> bool {
        true
    }

    fn op_successors(&self, op: Op) -> impl Iterator<Item = Block> {
        answer(|py| self.handles(&field!(self, py, op.successors)?)).into_iter()
    }

    fn argument_block(&self, value: Value) -> Option<Block> {
        self.defining_op(value).is_none().then(|| answer(|py| Ok(self.handle(&field!(self, py, value.owner)?))))
    }

    fn may_be_terminator(&self, op: Op) -> bool {
        answer(|py| bridge!(self, py, may_be_terminator(*op))?.is_truthy())
    }
}

impl EditIr for Xdsl {
    /// The bridge's own, and whether it infers result types.
    type Template = (Other, bool);
    type Location = Other;

    fn template(&mut self, name: &str, attr_names: &[&str]) -> Result<Self::Template, HostError> {
        attempt(|py| {
            let template = bridge!(self, py, template(; name, attr_names.to_vec()))?;
            Ok((self.handle(&template), template.getattr("infers_types")?.is_truthy()?))
        })
    }

    fn create_op(&mut self, new: &NewOp<'_, Self>) -> Result<Op, HostError> {
        attempt(|py| {
            let (operands, attrs) = (self.list(py, new.operands), self.list(py, new.attrs));
            let (types, successors) =
                (new.result_types.map(|types| self.list(py, types)), self.list(py, new.successors));
            let (location, anchor) = (self.object(py, *new.location), self.anchor(py, new.at));
            let parts = (operands, attrs, types, successors, new.regions, location, anchor);
            Ok(self.handle(&self.object(py, new.template.0).call_method1(intern!(py, "create"), parts)?))
        })
    }

    fn replace_uses(&mut self, from: Value, to: Value) {
        self.users(from).for_each(|user| self.forget_op(user));
        answer(|py| {
            self.object(py, from).call_method1(intern!(py, "replace_all_uses_with"), (self.object(py, to),)).map(drop)
        });
    }

    fn erase_op(&mut self, op: Op) -> Result<(), HostError> {
        attempt(|py| bridge!(self, py, erase(*op)).map(drop))
    }

    fn location(&self, op: Op) -> Other {
        answer(|py| Ok(self.handle(&field!(self, py, op.location)?)))
    }

    fn fuse_locations(&mut self, matched: &[Op]) -> Other {
        answer(|py| Ok(self.handle(&bridge!(self, py, fuse_locations(; self.list(py, matched)))?)))
    }

    fn infers_types(&self, template: &Self::Template) -> bool {
        template.1
    }

    fn drop_operands(&mut self, op: Op) {
        self.forget_op(op);
        answer(|py| self.object(py, op).setattr("operands", PyTuple::empty(py)));
    }

    fn erase_blocks(&mut self, blocks: &[Block]) -> bool {
        answer(|py| bridge!(self, py, erase_blocks(; self.list(py, blocks))).map(|_| true))
    }

    fn add_block(&mut self, op: Op, region: usize, types: &[Type], _: &Other) -> Result<Block, HostError> {
        attempt(|py| Ok(self.handle(&bridge!(self, py, add_block(*op; region, self.list(py, types)))?)))
    }

    fn move_op(&mut self, op: Op, anchor: Op) -> Result<(), HostError> {
        attempt(|py| bridge!(self, py, move_op(*op, *anchor)).map(drop))
    }

    fn move_blocks(&mut self, (from, source): (Op, usize), (to, target): (Op, usize)) -> Result<(), HostError> {
        attempt(|py| bridge!(self, py, move_blocks(*from, *to; source, target)).map(drop))
    }
}

impl ForeignIr for Xdsl {
    fn mirror(&self) -> &Mirror<Self> {
        &self.mirror
    }

    fn type_text(&self, ty: Type) -> String {
        answer(|py| Ok(self.object(py, ty).str()?.to_string()))
    }

    fn attr_text(&self, attr: Attr) -> String {
        answer(|py| Ok(self.object(py, attr).str()?.to_string()))
    }

    fn parse_type(&self, text: &str) -> Result<Type, HostError> {
        attempt(|py| self.constant(&bridge!(self, py, parse(; text))?))
    }

    fn parse_attr(&self, text: &str) -> Result<Attr, HostError> {
        attempt(|py| self.constant(&bridge!(self, py, parse(; text))?))
    }

    fn constant_of(&self, op: Op) -> Option<Attr> {
        answer(|py| self.optional_constant(&bridge!(self, py, constant(*op))?))
    }

    fn is_pure(&self, op: Op) -> bool {
        answer(|py| bridge!(self, py, is_pure(*op))?.is_truthy())
    }

    fn copy_attrs(&mut self, from: Op, to: Op) -> Result<(), HostError> {
        attempt(|py| bridge!(self, py, copy_attrs(*from, *to)).map(drop))
    }

    fn with_regions(&mut self, op: Op, count: usize) -> Result<Op, HostError> {
        self.forget_op(op);
        attempt(|py| bridge!(self, py, add_regions(*op; count)).map(|_| op))
    }
}
