"""Errors, lints and their quick fixes."""

import pytest
from lsprotocol import types

GOOD = "Pattern P => replace op<arith.subi>(x: Value, constant(0)) with x;\n"


async def test_an_error_comes_and_goes_with_the_edits(editor):
    document = editor.open(GOOD)
    assert await document.diagnostics() == []
    document.replace("with x", "with y")
    [error] = await document.diagnostics()
    assert (document[error.range], error.severity) == ("y", types.DiagnosticSeverity.Error)
    assert error.message.startswith("`y` is not defined")
    document.replace("with y", "with x")
    assert await document.diagnostics() == []


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("", "\r\n"), ("", "\r"), ("\ufeff", "\n")])
async def test_columns_count_utf_16(editor, start, line_end):
    document = editor.open(start + f'// é{line_end}Pattern => erase op<a.b> {{s = "😀é", t = oops}};')
    [error] = await document.diagnostics()
    assert error.range == types.Range(types.Position(1, 41), types.Position(1, 45))
    document.replace("oops", '"😀"')
    assert await document.diagnostics() == []


async def test_each_broken_pattern_has_one_error_and_the_others_are_still_checked(editor):
    document = editor.open("Pattern A { let x = ; erase x; }\nPattern B => erase op<arith.adi>;\nPattern C { let")
    found = [(it.range.start.line, it.code) for it in await document.diagnostics()]
    assert sorted(found) == [(0, None), (1, "unknown-op"), (2, None)]


async def test_includes_are_read_as_the_editor_has_them(editor):
    editor.save("lib.pdll", "Constraint Old(x: Value) => has_one_use(x);\n")
    document = editor.open('#include "lib.pdll"\nPattern => erase op<a.b>(x: New);')
    assert len(await document.diagnostics()) == 1
    library = editor.open("Constraint New(x: Value) => has_one_use(x);\n", "lib.pdll")
    await document.diagnostics(until=lambda found: found == [])
    library.replace("(x);", "(z);")
    [error] = await document.diagnostics(until=bool)
    assert document[error.range] == '"lib.pdll"'
    assert library[error.related_information[0].location.range] == "z"
    library.close()
    await document.diagnostics(until=lambda found: "`New` is not defined" in found[0].message)
    assert not editor.published[library.uri].diagnostics


async def test_files_that_were_never_saved_can_include_each_other(editor):
    first = editor.open('#include "b.pdll"\n#include "b.pdll"\nPattern => erase op<a.b>(x: Used);', "a.pdll")
    await first.diagnostics(until=bool)
    editor.open('#include "a.pdll"\nConstraint Used(x: Value) => !is_unused(x);', "b.pdll")
    await first.diagnostics(until=lambda found: found == [])
    assert await editor.open(GOOD, "untitled:Untitled-1").diagnostics() == []


async def test_each_file_has_the_settings_above_it(editor):
    editor.save("a/pdlvm.toml", 'dialects = ["toy.dialect"]\ninclude = ["../lib"]')
    editor.save("a/toy.dialect", "pdlvm-dialect 1\ncomplete toy\nop toy.copy\n")
    editor.save("lib/lib.pdll", "")
    text = '#include "lib.pdll"\nPattern => erase op<toy.cpy>;'
    inside, outside = editor.open(text, "a/rules.pdll"), editor.open(text, "rules.pdll")
    assert [it.code for it in await inside.diagnostics()] == ["unknown-op"]
    assert [it.message.split("\n")[0] for it in await outside.diagnostics()] == ["cannot find `lib.pdll`"]
    editor.save("a/pdlvm.toml", 'include = ["../lib"]\nsample = []')
    inside.replace("cpy", "copy")
    assert "pdlvm.toml:2:1: there is no setting `sample`" in (await inside.diagnostics())[0].message


async def test_a_missing_native_is_a_lint_that_can_be_allowed(unstarted):
    editor = await unstarted.start("--allow", "unknown-op")
    document = editor.open("Constraint mine(x: Value);\nPattern => erase op<arith.adi>(x: mine);")
    assert [(it.code, it.range.start.line) for it in await document.diagnostics()] == [("link", 1)]


SUB = "replace op<arith.subi>(x: Value, x) with x;"
ANY = "Pattern Any with benefit(2) => replace op<arith.subi>(x: Value, _: Value) with x;\n"


@pytest.mark.parametrize(
    ("text", "title", "old", "new"),
    [
        ("Pattern => erase op<arith.add>;", "Change to `arith.addi`", "add>", "addi>"),
        ("Pattern { let o: Op<arith.mull>; erase o; }", "Change to `arith.muli`", "mull", "muli"),
        ("for O in [arith.addi, arith.ssubi] { Pattern => erase op<O>; }", "Change to `arith.subi`", "ssubi", "subi"),
        ("Pattern => erase op<arith.cmpi> {predicat = _: Attr};", "Change to `predicate`", "predicat", "predicate"),
        ('Pattern => erase op<arith.cmpi> {predicate = "ugtt"};', 'Change to `"ugt"`', "ugtt", "ugt"),
        ("Pattern => erase op<a.b> {v = c: is_pow3};", "Change to `is_pow2`", "pow3", "pow2"),
        (
            "Pattern => replace op<arith.addi>(x: Value, constant(0)) with x;",
            "Match both orders with `either`",
            "(x: Value, constant(0))",
            "(either(x: Value, constant(0)))",
        ),
        (f"{ANY}Pattern Same => {SUB}", "Give @Same benefit 3", "Same", "Same with benefit(3)"),
        (f"{ANY}Pattern Same with benefit(1) => {SUB}", "Give @Same benefit 3", "(1)", "(3)"),
        (f"{ANY}Pattern Same with recursion => {SUB}", "Give @Same benefit 3", "recursion", "benefit(3), recursion"),
        (f"{ANY}Pattern Same => {SUB}\n", "Remove @Same", f"Pattern Same => {SUB}\n", ""),
        (
            "Pattern A => erase op<a.b> {p};\nPattern B => erase op<a.b> {q};",
            "Give @A benefit 1",
            "Pattern A",
            "Pattern A with benefit(1)",
        ),
    ],
)
async def test_a_quick_fix_removes_its_message(editor, text, title, old, new):
    document = editor.open(text)
    [problem] = await document.diagnostics()
    actions = await document.ask("codeAction", range=problem.range, context=types.CodeActionContext([problem]))
    fix = {action.title: action for action in actions}[title]
    fixed = editor.edited(text, fix.edit.changes[document.uri])
    assert fixed == text.replace(old, new)
    document.replace(text, fixed)
    assert await document.diagnostics() == []
