"""Definitions, references, the outline, links and rename."""

import subprocess

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

LIBRARY = "\ufeffConstraint Once(v: Value) => has_one_use(v);\n"
TOY = """include "mlir/IR/OpBase.td"
def Toy_Dialect : Dialect { let name = "toy"; }
class Toy_Op<string mnemonic> : Op<Toy_Dialect, mnemonic>;
def Small : AnyTypeOf<[I8, I16]>;
def ConstantOp
    : Toy_Op<"constant"> {
  let summary = "a number that never changes";
  let results = (outs Small:$number);
}
"""


def mlir_includes():
    return subprocess.check_output(["llvm-config-22", "--includedir"], text=True).strip()


@pytest.mark.parametrize(
    ("text", "file", "line"),
    [
        ('#include "lib.pdll"\nPattern { op<a.b>(x: On‸ce); }', "lib.pdll", "Once(v: Value)"),
        ('#include "li‸b.pdll"', "lib.pdll", "Constraint Once"),
        ("Pattern { op<a.b>(x: Type); }\nPattern { op<a.b>(x: Value, oops(x‸ }", "rules.pdll", "x: Value"),
        ("for (A, B) in [(a.b, a.c)] { Pattern => erase op<‸B>; }", "rules.pdll", "B) in"),
        ('#include "toy.dialect"\nPattern => erase op<toy.co‸py>;', "toy.dialect", "toy.copy"),
        ('#include "toy.td"\nPattern => erase op<toy.con‸stant>;', "toy.td", "ConstantOp"),
        ('#include "toy.td"\nPattern { let t: Sm‸all; }', "toy.td", "Small :"),
        ('#include "toy.td"\nPattern { let t: I3‸2; }', "CommonTypeConstraints.td", "I32 "),
        (
            '#include "toy.td"\n#include "mlir/Dialect/Arith/IR/ArithOps.td"\nPattern => erase op<arith.‸constant>;',
            "ArithOps.td",
            "Arith_ConstantOp :",
        ),
        ("Pattern => erase op<linalg.gen‸eric>;", "LinalgStructuredOps.td", "GenericOp :"),
        ("Pattern => erase op<func.con‸stant>;", "FuncOps.td", "ConstantOp :"),
        (
            '#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.td"\nPattern { op<cf.‸br>',
            "ControlFlowOps.td",
            "BranchOp",
        ),
    ],
)
async def test_definition(unstarted, text, file, line):
    editor = await unstarted.start("-I", mlir_includes())
    editor.save("lib.pdll", LIBRARY)
    editor.save("toy.td", TOY)
    editor.save("toy.dialect", "pdlvm-dialect 1\nop toy.copy_back toy.copy\n")
    editor.save("rules.pdll", text.replace("‸", ""))
    [location] = await editor.open(text).ask("definition")
    found = editor.line_at(location)
    assert (found[0], found[1][: len(line)]) == (file, line)


async def test_an_op_of_the_project_shows_its_summary_and_no_namesake_does(editor):
    editor.save("pdlvm.toml", f'dialects = ["toy.td"]\ninclude = ["{mlir_includes()}"]')
    editor.save("toy.td", TOY)
    assert "never changes" in (await editor.open("Pattern { op<toy.‸constant>; }").ask("hover")).contents.value
    [location] = await editor.open("Pattern { op<arith.‸constant>; }", "other.pdll").ask("definition")
    assert editor.line_at(location)[0] == "ArithOps.td"
    assert await editor.open("Pattern { op<unknown.‸constant>; }", "third.pdll").ask("definition") is None


async def test_references_and_rename_reach_the_files_that_are_not_open(editor):
    user = '#include "../lib.pdll"\nPattern => erase op<a.b>(x: Once, y: Once);'
    editor.save("lib.pdll", LIBRARY)
    editor.save("more/user.pdll", user)
    editor.save("unrelated.pdll", "Constraint Once(v: Value);")
    document = editor.open('#include "lib.pdll"\nPattern => erase op<a.b>(x: ‸Once);')
    for with_declaration, count in [(True, 4), (False, 3)]:
        assert len(await document.ask("references", context=types.ReferenceContext(with_declaration))) == count
    changes = {uri.rsplit("/", 1)[1]: it for uri, it in (await document.ask("rename", new_name="One")).changes.items()}
    texts = {"lib.pdll": LIBRARY[1:], "user.pdll": user, "rules.pdll": document.text}
    assert {name: editor.edited(texts[name], edits) for name, edits in changes.items()} == {
        name: text.replace("Once", "One") for name, text in texts.items()
    }


@pytest.mark.parametrize(
    ("text", "count"),
    [("for O in [a.b] { Pattern { op<a.‸b>(op<a.bc>, op<a.b>); } }", 3), ("Pattern { is_‸one(a); is_one(b); }", 2)],
)
async def test_references_to_an_op_or_a_native(editor, text, count):
    assert len(await editor.open(text).ask("references", context=types.ReferenceContext(True))) == count


@pytest.mark.parametrize(
    "text",
    [
        "Pattern { op<a.b>(‸@: Value, @) {x = 1}; // x\n replace op<a.c>(@) with @; }\nPattern { let x: Op; erase x; }",
        "Pattern { let @ = op<a.b>; op<bad>(‸@); oops(, @); erase @; }",
        "Constraint C(‸@: Value) -> (x: Value) { return @; }",
        "for ‸@ in [a.b] { for Y in [@, x.y] { Pattern => replace op<@> with op<Y>; } }",
        "Pattern { let r = op<a.b> { ^b(@: Value): {} }; replace r with ‸@; }",
        "Pattern => replace op<a.b> { ^x: {} } with op<a.c> { ^a: { op<cf.br> [^‸@]; } ^@: {} };",
        "Pattern ‸@ => erase op<a.b>;",
    ],
)
async def test_rename_changes_each_use_and_nothing_else(editor, text):
    document = editor.open(text.replace("@", "x"))
    assert document[await document.ask("prepareRename")] == "x"
    edits = (await document.ask("rename", new_name="fresh")).changes[document.uri]
    assert editor.edited(document.text, edits) == text.replace("@", "fresh").replace("‸", "")


@pytest.mark.parametrize("name", ["y", "Early", "is_unused", "let", "1st", "a b", ""])
async def test_rename_refuses_a_name_that_would_change_the_meaning(editor, name):
    text = "Constraint Early(v: Value);\nPattern { let r = op<a.b>(‸x: Value, y: Value); is_unused(y); erase r; }"
    with pytest.raises(JsonRpcException, match=f"`{name}`"):
        await editor.open(text).ask("rename", new_name=name)


async def test_a_standard_native_cannot_be_renamed(editor):
    with pytest.raises(JsonRpcException, match="declares"):
        await editor.open("Pattern { is_‸one(a); }").ask("prepareRename")


async def test_the_outline_and_the_links(editor):
    editor.save("lib.pdll", LIBRARY)
    text = '#include "lib.pdll"\nRewrite R();\nfor X in [a.b] { Pattern P => erase op<X>; }\nPattern { let'
    document = editor.open(text)
    outline = await document.ask("documentSymbol")
    assert [(it.name, [inner.name for inner in it.children or []]) for it in outline] == [
        ("R", []),
        ("for X", ["P"]),
        ("Pattern", []),
    ]
    [link] = await document.ask("documentLink")
    assert (document[link.range], link.target) == ('"lib.pdll"', document.uri.replace("rules.pdll", "lib.pdll"))
