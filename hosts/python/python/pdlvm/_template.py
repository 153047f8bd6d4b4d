"""Creates xDSL ops for rewrites, and infers their result types from their definitions."""

from collections.abc import Sequence

from xdsl.dialects.builtin import LocationAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import AttrOrPropDef, IRDLOperation, OpDef, VariadicDef, VerificationContext
from xdsl.rewriter import InsertPoint


def definition_of(op_class: type[Operation]) -> OpDef | None:
    return op_class.get_irdl_definition() if issubclass(op_class, IRDLOperation) else None


def declaration_of(op_class: type[Operation], name: str) -> AttrOrPropDef | None:
    definition = definition_of(op_class)
    return None if definition is None else definition.properties.get(name, definition.attributes.get(name))


def is_property(op_class: type[Operation], name: str) -> bool:
    definition = definition_of(op_class)
    return definition is not None and name in definition.properties


def default_of(op_class: type[Operation], name: str) -> Attribute | None:
    declaration = declaration_of(op_class, name)
    return None if declaration is None else declaration.default_value


class Template:
    """What is worked out once for many new ops of one class and one list of attribute names."""

    def __init__(self, op_class: type[Operation], attr_names: Sequence[str]) -> None:
        definition = definition_of(op_class)
        self.op_class = op_class
        self.attrs = [(name, is_property(op_class, name), declaration_of(op_class, name)) for name in attr_names]
        operands = [operand for _, operand in definition.operands] if definition else []
        self.results = [result for _, result in definition.results] if definition else []
        # With a variadic one among them, it is not known which value belongs to which operand.
        self.operands = [] if any(isinstance(operand, VariadicDef) for operand in operands) else operands

        known = {variable for operand in self.operands for variable in operand.constr.variables()}
        known.update(variable for _, _, declared in self.attrs if declared for variable in declared.constr.variables())
        self.infers_types = bool(self.results) and all(
            not isinstance(result, VariadicDef) and result.constr.can_infer(known, length_known=True)
            for result in self.results
        )

    def infer(self, operands: Sequence[SSAValue], attrs: Sequence[Attribute]) -> list[Attribute]:
        if self.operands and len(operands) != len(self.operands):
            raise ValueError(f"it takes {len(self.operands)} operands, not {len(operands)}")
        variables = VerificationContext()
        for declared, operand in zip(self.operands, operands, strict=False):
            declared.constr.verify((operand.type,), variables)
        for (_, _, declaration), attr in zip(self.attrs, attrs, strict=True):
            if declaration is not None:
                declaration.constr.verify(attr, variables)
        return [result.constr.infer(variables, length=1)[0] for result in self.results]

    def create(
        self,
        operands: Sequence[SSAValue],
        attrs: Sequence[Attribute],
        result_types: Sequence[Attribute] | None,
        successors: Sequence[Block],
        region_count: int,
        location: LocationAttr,
        anchor: Operation | Block,
    ) -> Operation:
        """Creates an op before `anchor`, or at its end if that is a block."""
        properties: dict[str, Attribute] = {}
        attributes: dict[str, Attribute] = {}
        for (name, goes_to_properties, _), attr in zip(self.attrs, attrs, strict=True):
            (properties if goes_to_properties else attributes)[name] = attr
        block = anchor if isinstance(anchor, Block) else InsertPoint.before(anchor).block
        op = self.op_class.create(
            operands=operands,
            result_types=self.infer(operands, attrs) if result_types is None else result_types,
            properties=properties,
            attributes=attributes,
            location=location,
            successors=successors,
            regions=[Region() for _ in range(region_count)],
        )
        if isinstance(anchor, Block):
            block.add_op(op)
        else:
            block.insert_op_before(op, anchor)
        return op
