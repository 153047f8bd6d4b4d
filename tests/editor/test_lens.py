"""The line above each pattern."""

import asyncio
import os
import shutil

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

RULES = """Pattern Right => replace op<arith.subi>(x: Value, constant(0)) with x;
Pattern Wrong => replace op<arith.subi>(x: Value, x) with x;
for Binary in [arith.addi, arith.ori, arith.muli] {
  Pattern Some => replace op<Binary>(either(x: Value, constant(0))) with x;
}
Pattern Foreign => erase op<demo.nop>;
"""
SAMPLE = """func.func @f(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %b = arith.subi %a, %zero : i32
  %c = arith.addi %b, %zero : i32
  %d = arith.ori %zero, %c : i32
  return %d : i32
}
"""


async def titles(document):
    found = {}
    for lens in await document.ask("codeLens"):
        found.setdefault(document[lens.range].removeprefix("Pattern "), []).append(lens.command.title)
    return found


async def test_each_pattern_has_its_verdict(editor):
    document = editor.open(RULES)
    found = await titles(document)
    assert [found[name][0].split(":")[0] for name in ["Right", "Wrong", "Foreign"]] == [
        "proved",
        "refuted",
        "unsupported",
    ]
    assert found["Some"][0].startswith("1 refuted, 2 proved; @Some_3 refuted")
    assert {len(lines) for lines in found.values()} == {1}
    document.replace("constant(0)", "constant(1)")
    assert (await titles(document))["Right"][0].startswith("refuted")


async def test_each_pattern_has_its_matches_or_its_nearest_miss(editor):
    editor.save("pdlvm.toml", 'samples = ["one.mlir", "models"]')
    editor.save("one.mlir", SAMPLE)
    editor.save("models/deep/two.mlir", SAMPLE)
    document = editor.open(RULES)
    found = {name: lines[1] for name, lines in (await titles(document)).items()}
    assert (found["Right"], found["Some"]) == ("2 matches in the samples", "4 matches in the samples")
    assert found["Foreign"] == "no match in the samples; there is no `demo.nop`"
    assert found["Wrong"].startswith("no match in the samples; nearest miss at one.mlir:3: wants `%a`, found `%zero`")

    editor.save("models/three.mlir", '"demo.nop"() : () -> ()')
    assert (await titles(document))["Foreign"][1] == "1 match in the samples"
    editor.save("one.mlir", "\n%oops")
    assert "one.mlir:2:" in (await titles(document))["Foreign"][1]


async def test_a_native_that_is_lacking_gives_no_count(editor):
    editor.save("pdlvm.toml", 'samples = ["one.mlir"]')
    editor.save("one.mlir", SAMPLE)
    text = """Constraint mine(x: Value); Constraint has_one_use(x: Value) [{ return failure(); }];
        Pattern A => erase op<arith.addi>(x: mine, _: Value);
        Pattern B => erase op<arith.addi>(x: has_one_use, _: Value);"""
    assert [lines[1] for lines in (await titles(editor.open(text))).values()] == [
        "cannot be tried on the samples: `mine` is not registered",
        "cannot be tried on the samples: the body of `has_one_use` is C++",
    ]


async def test_an_editor_that_can_ask_again_is_answered_before_the_proofs(unstarted):
    editor = await unstarted.start(can_refresh=True)
    document = editor.open(RULES)
    assert (await titles(document))["Right"] == ["proving…"]
    await editor.wait(lambda: editor.refreshes)
    assert (await titles(document))["Right"] == ["proved"]
    document.replace("Pattern Right", "// It has only moved.\nPattern Right")
    assert (await titles(document))["Right"][0].startswith("proved")


async def test_typing_goes_on_while_the_solver_is_busy(unstarted, tmp_path, monkeypatch):
    # This solver says that it has started, and then waits until the test lets it go on.
    started, allowed, solver = tmp_path / "started", tmp_path / "allowed", tmp_path / "bin/z3"
    os.mkfifo(started)
    solver.parent.mkdir()
    solver.write_text(f"""#!/bin/sh
        [ -e {allowed} ] || echo > {started}
        while [ ! -e {allowed} ]; do sleep 0.05; done
        exec {shutil.which("z3")} "$@"
    """)
    solver.chmod(0o755)
    monkeypatch.setenv("PATH", f"{solver.parent}:{os.environ['PATH']}")
    document = (await unstarted.start()).open(RULES)
    lenses = asyncio.create_task(document.ask("codeLens"))
    await asyncio.to_thread(started.read_text)
    document.replace("with x", "with y")
    assert len(await document.diagnostics()) > 0
    assert await document.ask("hover", position=types.Position(0, 9))
    assert not lenses.done()
    allowed.touch()
    with pytest.raises(JsonRpcException, match="changed"):
        await lenses


async def test_an_op_of_ones_own_is_proved_by_its_meaning(unstarted):
    unstarted.save("toy.dialect", "pdlvm-dialect 1\nop toy.minus\n  operand a: i8\n  operand b: i8\n  result c: i8\n")
    meaning = "Pattern => replace op<toy.minus>(a: Value, b: Value) with op<arith.subi>(a, b);"
    unstarted.save("meaning.pdll", meaning)
    editor = await unstarted.start("--meaning", str(unstarted.folder / "meaning.pdll"))
    document = editor.open('#include "toy.dialect"\nPattern P => replace op<toy.minus>(x: Value, constant(0)) with x;')
    assert (await titles(document))["P"] == ["proved"]
    editor.save("meaning.pdll", meaning.replace("arith.subi>(a, b)", "arith.andi>(a,  b)"))
    assert (await titles(document))["P"][0].startswith("refuted")
