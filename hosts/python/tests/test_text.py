"""Patterns on MLIR text, and the command that comes with the package."""

import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pdlvm
import pytest

PROJECT = Path(__file__).resolve().parents[3]
PEEPHOLES = PROJECT / "examples/peepholes.pdll"
SCALE = (PROJECT / "examples/scale.mlir").read_text()
ONE_OP = '%0 = "t.source"() : () -> i32\n"t.old"(%0) {n = 3 : i32} : (i32) -> ()'


def command(*arguments):
    program = Path(sys.executable).with_name("pdlvm")
    return subprocess.run([program, *arguments], capture_output=True, text=True, cwd=PROJECT, timeout=60, check=False)


def test_the_library_and_the_command_agree():
    result = pdlvm.Patterns.from_file(PEEPHOLES).apply(SCALE)
    assert "arith.shli %arg0, %c3_i32" in result
    assert command("apply", PEEPHOLES, "examples/scale.mlir").stdout == result
    refused = command("apply", "missing.pdll", "examples/scale.mlir")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "cannot read `missing.pdll`" in refused.stderr


def test_bytecode_loads_again_and_is_validated():
    patterns = pdlvm.Patterns.from_file(PEEPHOLES)
    assert patterns.names == ["AddZero", "MulToShift"]
    assert pdlvm.Patterns.load(patterns.bytecode).apply(SCALE) == patterns.apply(SCALE)
    with pytest.raises(pdlvm.PatternError):
        pdlvm.Patterns.load(patterns.bytecode[:-9])


def test_matches_are_listed_and_explained():
    patterns = pdlvm.Patterns.from_file(PEEPHOLES)
    matches = patterns.match(SCALE)
    assert [(it.pattern, it.op, it.line) for it in matches] == [
        ("AddZero", "arith.addi", 4),
        ("MulToShift", "arith.muli", 5),
    ]
    assert matches[1].bindings["factor"] == "8 : i32"
    [finding] = patterns.explain(SCALE.replace("constant 8", "constant 7"), line=5)
    assert (finding.pattern, finding.matches) == ("MulToShift", False)
    assert "int_log2" in str(finding)


def test_errors_carry_their_places():
    with pytest.raises(pdlvm.PatternError) as wrong:
        pdlvm.Patterns.compile("\nPattern => erase op<t.old>(missing);", name="p.pdll")
    [diagnostic] = wrong.value.diagnostics
    assert (diagnostic.file, diagnostic.line, diagnostic.column) == ("p.pdll", 2, 28)
    assert pickle.loads(pickle.dumps(wrong.value)).diagnostics == (diagnostic,)
    with pytest.raises(pdlvm.InputError, match=r"in\.mlir:1:"):
        pdlvm.Patterns.from_file("std:arith").apply("%0 = arith.addi", name="in.mlir")
    with pytest.raises(pdlvm.RewriteError, match="still has uses"):
        pdlvm.Patterns.compile("Pattern => erase op<t.source>;").apply(ONE_OP)
    with pytest.raises(pdlvm.ConvergenceError):
        pdlvm.Patterns.compile("Pattern with recursion => replace op<t.old> with op<t.old>;").apply(
            ONE_OP, max_rewrites=50
        )
    with pytest.raises(TypeError, match="no option 'topdown'"):
        pdlvm.Patterns.from_file("std:arith").apply(SCALE, topdown=True)


NATIVES = """
Constraint doubled(n: Attr) -> Attr;
Rewrite emit(root: Op, n: Attr);
Pattern {
  let root = op<t.old> {n = n: Attr};
  let twice = doubled(n);
  rewrite root with { emit(root, twice); };
}
"""


def doubled(n):
    return pdlvm.Attribute(f"{n.value * 2} : {n.type}")


def test_natives_compute_and_rewrite():
    kept = []

    @pdlvm.rewrite
    def emit(rewriter, root, n):
        kept.append(root)
        assert root.operands[0].defining_op.name == "t.source"
        rewriter.create("t.new", root.operands, {"n": n})
        rewriter.erase(root)

    patterns = pdlvm.Patterns.compile(NATIVES)
    assert '"t.new"(%0) {n = 6 : i32}' in patterns.apply(ONE_OP, natives={"doubled": doubled, "emit": emit})
    assert "t.old" in patterns.apply(ONE_OP, natives={"doubled": lambda _: None, "emit": emit})
    with pytest.raises(RuntimeError, match="only in the call"):
        _ = kept[0].name


def test_a_native_that_is_missing_or_wrong_is_an_error():
    patterns, emit = pdlvm.Patterns.compile(NATIVES), pdlvm.rewrite(lambda *_: None)
    with pytest.raises(pdlvm.PatternError, match="doubled"):
        patterns.apply(ONE_OP, natives={"emit": emit})
    with pytest.raises(pdlvm.RewriteError) as failed:
        patterns.apply(ONE_OP, natives={"doubled": lambda _: 1 // 0, "emit": emit})
    assert isinstance(failed.value.__cause__, ZeroDivisionError)
    with pytest.raises(pdlvm.RewriteError, match="doubled"):
        patterns.apply(ONE_OP, natives={"doubled": lambda _: pdlvm.Type("i8"), "emit": emit})


def test_other_threads_run_meanwhile():
    patterns = pdlvm.Patterns.from_file(PEEPHOLES)
    text = "".join(SCALE.replace("@scale", f"@f{number}") for number in range(20_000))
    results, interval = [], sys.getswitchinterval()
    worker = threading.Thread(target=lambda: results.append(patterns.apply(text)))
    # With so long an interval, this thread runs again only when the worker gives up the lock.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        was_busy = not results
    finally:
        sys.setswitchinterval(interval)
    worker.join()
    assert was_busy
    assert results[0].count("arith.shli") == 20_000


def test_a_module_of_mlirs_bindings_goes_through_text():
    from jaxlib.mlir import ir

    context = ir.Context()
    context.allow_unregistered_dialects = True
    module = ir.Module.parse('"t.old"() : () -> () loc("model.py":7:1)', context)
    result = pdlvm.Patterns.compile("Pattern => replace op<t.old> with op<t.new>;").apply_to_module(module)
    [op] = result.body.operations
    assert (op.name, str(op.location), result.context) == ("t.new", 'loc("model.py":7:1)', context)
