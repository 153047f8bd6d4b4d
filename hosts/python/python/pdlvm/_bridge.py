"""What the VM asks of xDSL's IR. The extension module calls these methods by name."""

import sys
from collections.abc import Hashable, Sequence

from xdsl.context import Context
from xdsl.dialects import builtin
from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue, TypeAttribute, TypedAttribute
from xdsl.parser import Parser
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint
from xdsl.traits import ConstantLike, IsTerminator, is_side_effect_free, is_speculatable
from xdsl.transforms.dead_code_elimination import would_be_trivially_dead
from xdsl.utils.exceptions import ParseError

from ._options import Native
from ._template import Template, default_of, is_property

RESULT_CLASSES = {"op": Operation, "value": SSAValue, "type": TypeAttribute, "attr": Attribute}

Edit = tuple[str, Operation]


def name_of(op: Operation) -> str:
    return op.op_name.data if isinstance(op, builtin.UnregisteredOp) else op.name


class Bridge:
    """Serves one run over the ops in `root`."""

    def __init__(self, context: Context, root: Operation) -> None:
        self.context = context
        self.root = root
        self.constants: dict[Hashable, Attribute] = {}

    def first_equal(self, attr: Attribute) -> Attribute:
        """The VM compares by identity, and xDSL does not intern its attributes."""
        try:
            return self.constants.setdefault(attr, attr)
        except TypeError:
            return self.constants.setdefault(str(attr), attr)

    def parse(self, text: str) -> Attribute:
        if text.endswith("#-}"):
            raise ValueError("a pattern for xDSL cannot hold a resource or a `distinct` attribute")
        try:
            return Parser(self.context, text).parse_attribute()
        except ParseError as error:
            raise ValueError(error.msg) from error

    def read(self, op: Operation) -> tuple[str, Sequence[SSAValue], Sequence[SSAValue], int]:
        return sys.intern(name_of(op)), op.operands[:], op.results, len(op.regions)

    def producer(self, value: SSAValue) -> Operation | None:
        return value.op if isinstance(value, OpResult) else None

    def attr_type(self, attr: Attribute) -> Attribute | None:
        if isinstance(attr, TypedAttribute | builtin.DenseIntOrFPElementsAttr):
            return attr.get_type()
        return builtin.NoneType() if isinstance(attr, builtin.StringAttr) else None

    def segment_sizes(self, op: Operation, name: str, total: int) -> list[int] | None:
        attr = op.properties.get(name) if isinstance(op, builtin.UnregisteredOp) else op.get_attr_or_prop(name)
        if not isinstance(attr, builtin.DenseArrayBase):
            return None
        sizes = [int(size) for size in attr.get_values()]
        return sizes if sum(sizes) == total and min(sizes, default=0) >= 0 else None

    def is_removable(self, op: Operation) -> bool:
        return bool(would_be_trivially_dead(op))

    def may_be_terminator(self, op: Operation) -> bool:
        return op.has_trait(IsTerminator)

    def is_pure(self, op: Operation) -> bool:
        return not self.may_be_terminator(op) and is_side_effect_free(op) and bool(is_speculatable(op))

    def constant(self, op: Operation) -> Attribute | None:
        if len(op.results) != 1 or not op.has_trait(ConstantLike, value_if_unregistered=False):
            return None
        # Some constants, such as `ub.poison`, have no folder in xDSL.
        folded = ConstantLike.get_constant_value(op.results[0])
        return op.properties.get("value") if folded is None else folded

    def template(self, name: str, attr_names: Sequence[str]) -> Template:
        return Template(self.context.get_op(name), attr_names)

    def fuse_locations(self, ops: Sequence[Operation]) -> Attribute:
        parts: list[Attribute] = []
        for location in (op.location for op in ops):
            if isinstance(location, builtin.FusedLoc) and isinstance(location.metadata, builtin.NoneAttr):
                assert isinstance(location.locations, builtin.ArrayAttr)
                parts.extend(location.locations)
            elif not isinstance(location, builtin.UnknownLoc):
                parts.append(location)
        parts = list(dict.fromkeys(parts))
        if len(parts) > 1:
            return builtin.FusedLoc(builtin.ArrayAttr(parts), builtin.NoneAttr())
        return parts[0] if parts else ops[-1].location

    def erase(self, op: Operation) -> None:
        if op.regions:
            self.check_erasable(op)
        if op.parent is None:
            raise ValueError(f"`{name_of(op)}` is in no block")
        op.parent.erase_op(op)

    def check_erasable(self, op: Operation) -> None:
        if op.is_ancestor(self.root):
            raise ValueError(f"`{name_of(op)}` holds the ops that are being rewritten")
        for block in op.walk_blocks():
            for value in (*block.args, *(result for nested in block.ops for result in nested.results)):
                if any(not op.is_ancestor(use.operation) for use in value.uses):
                    raise ValueError(f"`{name_of(op)}` is erased, but a value in it still has uses")

    def erase_blocks(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            if block.parent is not None:
                block.parent.erase_block(block, safe_erase=False)

    def add_block(self, op: Operation, region: int, types: Sequence[Attribute]) -> Block:
        block = Block(arg_types=types)
        op.regions[region].add_block(block)
        return block

    def add_regions(self, op: Operation, count: int) -> None:
        while len(op.regions) < count:
            op.add_region(Region())

    def move_op(self, op: Operation, anchor: Operation) -> None:
        block = InsertPoint.before(anchor).block
        op.detach()  # type: ignore[no-untyped-call]
        block.insert_op_before(op, anchor)

    def move_blocks(self, source_op: Operation, target_op: Operation, source: int, target: int) -> None:
        source_op.regions[source].move_blocks(target_op.regions[target])

    def copy_attrs(self, source: Operation, target: Operation) -> None:
        stay_properties = isinstance(source, builtin.UnregisteredOp) and isinstance(target, builtin.UnregisteredOp)
        for name, attr in (source.attributes | source.properties).items():
            # xDSL keeps the name of an unregistered op among its attributes.
            if name != "op_name__" and target.get_attr_or_prop(name) in (None, default_of(type(target), name)):
                goes_to_properties = is_property(type(target), name) or (stay_properties and name in source.properties)
                (target.properties if goes_to_properties else target.attributes)[name] = attr

    def check_result(self, kind: str, result: object) -> None:
        wanted = RESULT_CLASSES[kind]
        if not isinstance(result, wanted):
            raise TypeError(f"the pattern expects a result of class {wanted.__name__}, not {type(result).__name__}")

    def call_rewrite(
        self, native: Native, anchor: Operation | Block | None, arguments: Sequence[object]
    ) -> tuple[object, list[Edit], tuple[Block, Operation | None] | None]:
        """Gives what the native returns, each of its edits, and where new ops go afterwards."""
        if anchor is None:
            raise ValueError("there is no block left to put a new op in")
        rewriter = PatternRewriter(InsertPoint.at_end(anchor) if isinstance(anchor, Block) else anchor)
        edits: list[Edit] = []

        def note_erased(op: Operation) -> None:
            edits.extend(("erased", nested) for nested in op.walk(region_first=True))
            before = rewriter.insertion_point.insert_before
            if op.is_ancestor(rewriter.insertion_point.block if before is None else before):
                rewriter.insertion_point = InsertPoint.after(op)

        rewriter.operation_insertion_handler.append(lambda op: edits.extend(("created", it) for it in op.walk()))
        rewriter.operation_modification_handler.append(lambda op: edits.append(("modified", op)))
        rewriter.operation_removal_handler.append(note_erased)
        returned = native(rewriter, *arguments)
        return returned, edits, (rewriter.insertion_point.block, rewriter.insertion_point.insert_before)
