"""Patterns on xDSL's objects."""

import re
import subprocess
import sys
from pathlib import Path

import pdlvm
import pdlvm.xdsl
import pytest
from xdsl.context import Context
from xdsl.dialects import arith, get_all_dialects
from xdsl.dialects.builtin import IntegerAttr, i32
from xdsl.parser import Parser

PROJECT = Path(__file__).resolve().parents[3]
PEEPHOLES = PROJECT / "examples/peepholes.pdll"
SCALE = (PROJECT / "examples/scale.mlir").read_text()


@pytest.fixture(scope="module")
def context():
    context = Context(allow_unregistered=True)
    for name, dialect in get_all_dialects().items():
        context.register_dialect(name, dialect)
    return context


def parse(context, text):
    return Parser(context, text).parse_module()


def test_untouched_ops_stay_the_same_objects(context):
    module = parse(context, SCALE)
    [function] = module.ops
    terminator = function.body.block.last_op
    assert pdlvm.xdsl.apply(pdlvm.Patterns.from_file(PEEPHOLES), context, module) == 2
    module.verify()
    three, shift, last = function.body.block.ops
    assert last is terminator and module.ops.first is function
    assert isinstance(shift, arith.ShLIOp) and three.value == IntegerAttr(3, i32)
    assert list(shift.operands) == [function.args[0], three.result]


@pytest.mark.parametrize(
    ("patterns", "payload"),
    [
        ("std:arith", "examples/fold.mlir"),
        (PROJECT / "hosts/foreign/cases/natives.pdll", "hosts/foreign/cases/natives.mlir"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"top_down": True}, {"driver": "walk"}])
def test_the_result_is_that_on_text(context, patterns, payload, options):
    patterns, text = pdlvm.Patterns.from_file(patterns), (PROJECT / payload).read_text()
    module = parse(context, text)
    assert pdlvm.xdsl.apply(patterns, context, module, **options) > 0
    expected = parse(context, patterns.apply(text, **options))
    assert module.is_structurally_equivalent(expected), f"{module}\n{expected}"


def test_matches_hold_xdsls_objects(context):
    module, patterns = parse(context, SCALE), pdlvm.Patterns.from_file(PEEPHOLES)
    zero, _, addition, product, _ = module.ops.first.body.block.ops
    first, second = pdlvm.xdsl.match(patterns, context, module)
    assert (first.pattern, first.op, second.op) == ("AddZero", addition, product)
    assert second.bindings["x"] is addition.result
    zero.properties["value"] = IntegerAttr(1, i32)
    [finding] = pdlvm.xdsl.explain(patterns, context, addition)
    assert (finding.pattern, finding.matches) == ("AddZero", False)


def test_natives_get_xdsls_objects_and_a_rewriter(context):
    patterns = pdlvm.Patterns.compile("""
        Constraint is_even(n: Attr);
        Rewrite subtract(root: Op);
        Pattern {
          let root = op<arith.muli>(_: Value, constant(n: Attr));
          is_even(n);
          rewrite root with { subtract(root); };
        }""")
    natives = {
        "is_even": lambda n: n.value.data % 2 == 0,
        "subtract": pdlvm.rewrite(lambda rewriter, root: rewriter.replace(root, arith.SubiOp(root.lhs, root.lhs))),
    }
    module = parse(context, SCALE)
    pdlvm.xdsl.apply(patterns, context, module, natives=natives)
    module.verify()
    names = [op.name for op in module.ops.first.body.block.ops]
    assert names == ["arith.constant", "arith.addi", "arith.subi", "func.return"]
    with pytest.raises(pdlvm.RewriteError) as failed:
        pdlvm.xdsl.apply(patterns, context, parse(context, SCALE), natives=natives | {"is_even": lambda n: n.nothing})
    assert isinstance(failed.value.__cause__, AttributeError)


def test_a_wrong_rewrite_is_an_error(context):
    with pytest.raises(pdlvm.RewriteError, match="still has uses"):
        pdlvm.xdsl.apply(pdlvm.Patterns.compile("Pattern => erase op<arith.addi>;"), context, parse(context, SCALE))


def test_xdsl_opt_finds_the_pass():
    program = Path(sys.executable).with_name("xdsl-opt")
    pipeline = f'pdlvm-apply{{patterns="{PEEPHOLES}"}}'
    done = subprocess.run([program, "-p", pipeline], input=SCALE, capture_output=True, text=True, check=True)
    assert "arith.shli %x" in done.stdout


def test_every_standard_native_is_there_but_those_that_convert(context):
    def is_registered(name):
        pdl = f'pdl.pattern : benefit(1) {{ %root = operation "t.none" rewrite %root with "{name}" }}'
        try:
            pdlvm.xdsl.apply(pdlvm.Patterns.compile(pdl, name="p.mlir"), context, parse(context, SCALE))
        except pdlvm.PatternError as error:
            return "not registered" not in str(error)
        return True

    listing = subprocess.run([sys.executable, "-m", "pdlvm", "natives"], capture_output=True, text=True, check=True)
    names = set(re.findall(r"^  (\w+)\(", listing.stdout, re.MULTILINE))
    assert len(names) > 100
    assert {name for name in names if not is_registered(name)} == {
        name for name in names if re.match("convert|isConverted", name)
    }
