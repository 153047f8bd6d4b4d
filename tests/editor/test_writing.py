"""Completion, signature help, hover, inlay hints, semantic tokens and formatting."""

import pytest
from lsprotocol import types

ARITH = '#include "mlir/Dialect/Arith/IR/ArithOps.td"\n'
PAIR = "/// Two of a kind.\nConstraint Pair(one: Value) -> (op: Op, ty: Type) => (op<a.b>(one, one), type_of(one));\n"


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("‸", ["Pattern", "#include"], ["let"]),
        ("Pattern P with ‸", ["benefit"], ["Pattern"]),
        ("Pattern { let r = op<‸", ["arith.addi", "tosa.conv2d"], ["let"]),
        ("Pattern { let r = op<arith.‸>; }", ["arith.addi"], ["math.exp"]),
        ("for O in [arith.addi, math.e‸] {}", ["math.exp"], ["arith.addi"]),
        ("for O in [arith.addi] { Pattern { op<‸", ["O"], []),
        ("Pattern { op<arith.cmpf> {fastmath, ‸", ["predicate"], ["fastmath"]),
        ("for O in [arith.cmpi] { Pattern => erase op<O> {‸}; }", ["predicate"], []),
        ('Pattern { op<arith.cmpi> {predicate = "‸', ["slt", "eq"], ["oeq"]),
        ("Pattern { op<arith.cmpi> {predicate = ‸}", ['"slt"'], ["slt"]),
        ('Pattern { op<arith.addi> {overflowFlags = "nsw, ‸"}', ["nuw"], []),
        ('Pattern { op<arith.cmpf> {predicate = p: Attr}; p == "‸"; }', ["oeq"], ["slt"]),
        ("Pattern { op<a.b>(old: Value); }\nPattern { op<a.b>(x: Value); ‸ let y: Type; }", ["x", "let"], ["old", "y"]),
        ("Pattern { op<a.b>(x: Value, ‸\nPattern Next {}", ["x", "is_pow2", "either"], ["let", "Next"]),
        (PAIR + "Pattern { op<a.b>(x: ‸", ["Value", "Pair", "has_one_use"], ["int_add", "I32"]),
        (ARITH + "Pattern { let t: ‸", ["I32"], []),
        (PAIR + "Pattern { let p = Pair(x: Value); erase p.‸", ["op", "ty"], ["x"]),
        (ARITH + "Pattern { let m = op<arith.mulsi_extended>; is_unused(m.‸); }", ["low", "high"], []),
        (ARITH + "Constraint C(m: Op<arith.mulsi_extended>) { m.‸", ["low", "high"], []),
        ("Pattern { let r = op<scf.if> { ^then: {} }; op_count(^‸", ["then"], ["r"]),
        ('#include "‸', ["mlir/", "lib/"], ["notes.txt"]),
        ('#include "lib/‸"', ["more.pdll"], ["mlir/"]),
        ('#include "mlir/Dialect/Arith/IR/Ar‸"', ["ArithOps.td"], []),
    ],
)
async def test_completion(editor, text, offered, withheld):
    editor.save("lib/more.pdll", "")
    editor.save("notes.txt", "")
    labels = {item.label for item in await editor.open(text).ask("completion")}
    assert labels >= set(offered)
    assert not labels & set(withheld)


@pytest.mark.parametrize("text", ["// op<‸", "Pattern { let ‸", 'Pattern { attr<"‸">'])
async def test_nothing_is_offered_in_a_comment_a_new_name_or_mlirs_text(editor, text):
    assert not await editor.open(text).ask("completion")


@pytest.mark.parametrize(
    ("text", "label", "completed"),
    [
        ("Pattern { op<arith.ad‸>", "arith.addi", "Pattern { op<arith.addi>"),
        ("#inc‸", "#include", "#include"),
        ('#include "mlir/I‸"', "IR/", '#include "mlir/IR/"'),
        ('Pattern { op<a.b> {s = "😀"}; is_p‸', "is_pow2", 'Pattern { op<a.b> {s = "😀"}; is_pow2'),
    ],
)
async def test_a_completion_replaces_what_was_typed_of_it(editor, text, label, completed):
    document = editor.open(text)
    [item] = [item for item in await document.ask("completion") if item.label == label]
    assert editor.edited(document.text, [item.text_edit]) == completed


@pytest.mark.parametrize(
    ("text", "label", "active"),
    [
        ("Pattern { int_add(f(1, 2), ‸", "int_add(a: Attr, b: Attr) -> Attr", "b: Attr"),
        ("Pattern { int_add([1, ‸], 2); }", "int_add(a: Attr, b: Attr) -> Attr", "a: Attr"),
        (PAIR + "Pattern { Pair(‸); }", "Constraint Pair(one: Value) -> (op: Op, ty: Type)", "one: Value"),
        ("Pattern { op<arith.addi>(x: Value, ‸", "op<arith.addi>(lhs: Value, rhs: Value)", "rhs: Value"),
        (
            "Pattern { op<arith.mulsi_extended> -> (t, ‸",
            "op<arith.mulsi_extended> -> (low: Type, high: Type)",
            "high: Type",
        ),
        ("Pattern { op<math.fma>(either(x, y), ‸", "op<math.fma>(a: Value, b: Value, c: Value)", "c: Value"),
    ],
)
async def test_signature_help(editor, text, label, active):
    found = await editor.open(text).ask("signatureHelp")
    start, end = found.signatures[0].parameters[found.active_parameter].label
    assert (found.signatures[0].label, label[start:end]) == (label, active)


async def test_there_is_no_signature_help_after_the_call(editor):
    assert await editor.open("Pattern { is_zero(a); ‸ }").ask("signatureHelp") is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Pattern { let r = op<arith.addi>; erase ‸r; }", ["r: Op<arith.addi>"]),
        ("Pattern { let t = type_of(x: Value); t‸; oops(", ["t: Type"]),
        ("for O in [a.b, a.c] { Pattern { let ‸r = op<O>; erase r; } }", ["r: Op\n"]),
        (PAIR + "Pattern { Pa‸ir(x: Value); }", ["Constraint Pair(one: Value)", "Two of a kind."]),
        ("// Why.\nPattern ‸P with benefit(2) => erase op<a.b>;", ["Pattern P with benefit(2)", "Why."]),
        ("Pattern { is_po‸w2(c: Attr); }", ["is_pow2(a: Attr)", "exactly one bit"]),
        ("Pattern { op<ari‸th.cmpi>; }", ["(lhs: Value, rhs: Value) -> (result: Type)", "`predicate`: required"]),
        ("Pattern { op<arith.addi> {overf‸lowFlags = f: Attr}; }", ["by default", "`nsw`"]),
        (ARITH + "Pattern { let t: F32Ten‸sor; }", ["Constraint F32Tensor(type: Type)", "tensor(f32)"]),
    ],
)
async def test_hover(editor, text, words):
    shown = (await editor.open(text).ask("hover")).contents.value
    assert [word for word in words if word not in shown] == []


async def test_inlay_hints_name_types_parameters_and_operands(editor):
    line = "Pattern { let p = Pair(x: Value); let r = op<arith.subi>(x, rhs: Value) -> (p.ty); erase r; }"
    document = editor.open(PAIR + line)
    hints = await document.ask("inlayHint", range=types.Range(types.Position(2, 0), types.Position(3, 0)))
    edits = [types.TextEdit(types.Range(it.position, it.position), f"«{it.label}»") for it in hints]
    assert editor.edited(document.text, edits) == PAIR + (
        "Pattern { let p«: (op: Op, ty: Type)» = Pair(«one:»x: Value); "
        "let r = op<arith.subi>(«lhs:»x, rhs: Value) -> («result:»p.ty); erase r; }"
    )


async def test_semantic_tokens_tell_names_apart(editor):
    document = editor.open(
        "// é😀\nConstraint C(v: Value) [{a\r\nb}];\nPattern P { op<a.b>(x: C) {n = -c + 1}; is_zero(x"
    )
    data, legend = (await document.ask("semanticTokens/full")).data, editor.capabilities.semantic_tokens_provider.legend
    found, line, column = [], 0, 0
    for down, right, length, kind, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, right + (0 if down else column)
        text = document[types.Range(types.Position(line, column), types.Position(line, column + length))]
        found.append(f"{legend.token_types[kind]} {text}")
    assert ", ".join(found) == (
        "comment // é😀, keyword Constraint, function C, parameter v, type Value, string [{a, string b}], "
        "keyword Pattern, class P, keyword op, macro a, macro b, variable x, function C, property n, "
        "operator -, operator +, number 1, function is_zero, variable x"
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_formatting_keeps_the_line_ends_and_leaves_a_broken_file_alone(editor, line_end):
    document = editor.open("Pattern{\nerase op<a.b>( );//😀\n}".replace("\n", line_end))
    options = types.FormattingOptions(tab_size=8, insert_spaces=False)
    formatted = editor.edited(document.text, await document.ask("formatting", options=options))
    assert formatted == "Pattern {\n  erase op<a.b>(); //😀\n}\n".replace("\n", line_end)
    document.replace(document.text, formatted)
    assert not await document.ask("formatting", options=options)
    document.replace("erase", "erase  ,")
    assert not await document.ask("formatting", options=options)


async def test_every_request_is_answered_wherever_a_file_is_cut(editor, pytestconfig):
    text = (pytestconfig.rootpath / "../../fuzz/seeds/pdll/everything.pdll").read_text()
    document, answers = editor.open(""), 0
    for end in range(0, len(text), 7):
        document.replace(document.text, text[:end])
        document.cursor = document.whole().end
        for method in ["completion", "hover", "signatureHelp", "definition", "documentSymbol", "semanticTokens/full"]:
            answers += bool(await document.ask(method))
        await document.ask("inlayHint", range=document.whole())
        await document.ask("codeAction", range=document.whole(), context=types.CodeActionContext([]))
        assert not any("panicked" in it.message for it in await document.diagnostics())
    assert answers > len(text) / 7
