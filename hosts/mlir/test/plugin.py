"""Tests the pass plugin: it must give what the `pdlvm` command gives. The arguments are mlir-opt, the plugin and pdlvm."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

MLIR_OPT, PLUGIN, PDLVM = sys.argv[1:4]
PROJECT = Path(__file__).resolve().parents[3]
OPTIONS = {"": "", "--top-down": "top-down=true", "--driver walk": "driver=walk"}


def run(*command, stdin=None):
    return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=PROJECT, timeout=60, check=False)


def mlir_opt(*arguments, stdin=None):
    return run(MLIR_OPT, "--allow-unregistered-dialect", *arguments, stdin=stdin)


def with_plugin(pipeline, payload, *flags):
    return mlir_opt(payload, *flags, f"--load-pass-plugin={PLUGIN}", f"--pass-pipeline=builtin.module({pipeline})")


class Plugin(unittest.TestCase):
    def agrees(self, patterns, payload, flags=""):
        command = run(PDLVM, "apply", patterns, payload, "--generic", *flags.split())
        self.assertEqual(command.returncode, 0, command.stderr)
        expected = mlir_opt(stdin=command.stdout).stdout
        self.assertIn("module", expected)
        for driver in [""] if "driver" in flags else ["", "driver=mlir"]:
            with self.subTest(patterns=patterns, driver=driver):
                ours = with_plugin(f"pdlvm-apply{{patterns={patterns} {OPTIONS[flags]} {driver}}}", payload)
                self.assertEqual((ours.stderr, ours.stdout), ("", expected))

    def refuses(self, options, *words, payload="examples/scale.mlir"):
        ours = with_plugin(f"pdlvm-apply{{{options}}}", payload)
        self.assertEqual((ours.returncode, ours.stdout), (1, ""), ours.stderr)
        for word in words:
            self.assertIn(word, ours.stderr)

    def test_the_cases_of_the_command_line(self):
        cases = [*(PROJECT / "tests/cases/order").iterdir(), *(PROJECT / "tests/cases/results").iterdir()]
        for case in cases:
            flags = (case / "flags").read_text().strip() if (case / "flags").exists() else ""
            # Only pdlvm's own IR gives a named linalg op its body.
            if (case / "input.mlir").exists() and flags in OPTIONS and "body" not in case.name:
                self.agrees(case / "patterns.mlir", case / "input.mlir", flags)

    def test_the_standard_natives_and_the_language(self):
        self.agrees("hosts/foreign/cases/natives.pdll", "hosts/foreign/cases/natives.mlir")
        self.agrees("std:arith", "examples/fold.mlir")

    def test_locations_are_fused_alike(self):
        case, flags = "tests/cases/results/fused-locations", ["--mlir-print-debuginfo", "--mlir-print-local-scope"]
        for patterns, payload in [(f"{case}/patterns.mlir", f"{case}/input.mlir"), ("std:arith", "examples/fold.mlir")]:
            expected = mlir_opt(*flags, stdin=run(PDLVM, "apply", patterns, payload, "--locations").stdout).stdout
            self.assertIn("loc(fused[", expected)
            self.assertEqual(with_plugin(f"pdlvm-apply{{patterns={patterns}}}", payload, *flags).stdout, expected)

    def test_bytecode_runs_on_each_function_and_is_timed(self):
        with tempfile.TemporaryDirectory() as scratch:
            run(PDLVM, "compile", "examples/peepholes.pdll", "-o", f"{scratch}/p.pdlbc")
            options = f"patterns={scratch}/p.pdlbc with=std:poison timings={scratch}/times.json"
            self.assertIn(
                "arith.shli", with_plugin(f"func.func(pdlvm-apply{{{options}}})", "examples/scale.mlir").stdout
            )
            self.assertEqual(json.loads(Path(scratch, "times.json").read_text()).keys(), {"load_ms", "apply_ms"})

    def test_dialects_that_only_the_patterns_mention_are_loaded(self):
        with tempfile.TemporaryDirectory() as scratch:
            patterns = Path(scratch, "p.pdll")
            patterns.write_text("Pattern => replace op<arith.muli>(x: Value, _: Value) with op<math.absi>(x);")
            ours = with_plugin(f"func.func(pdlvm-apply{{patterns={patterns}}})", "examples/scale.mlir")
            self.assertIn("= math.absi %", ours.stdout)

    def test_mistakes_are_refused_with_their_places(self):
        self.refuses("", "needs the option `patterns=FILE`")
        self.refuses("patterns=missing.pdll", "cannot read `missing.pdll`")
        self.refuses("patterns=std:arith driver=walk top-down=true", "not for the walk driver")
        for driver in ["greedy", "mlir"]:
            for case, word in [
                ("native-missing", "not registered"),
                ("erase-op-still-used", "still has uses"),
                ("unbound-operand", "bound"),
            ]:
                folder = f"tests/cases/refusals/{case}"
                options = f"patterns={folder}/patterns.mlir driver={driver}"
                self.refuses(options, word, f"{folder}/patterns.mlir:", payload=f"{folder}/input.mlir")
        folder = "tests/cases/refusals/patterns-loop"
        self.refuses(f"patterns={folder}/patterns.mlir", "did not converge", payload=f"{folder}/input.mlir")

    def test_a_match_is_explained(self):
        said = with_plugin("pdlvm-explain{patterns=examples/peepholes.pdll at=5}", "examples/scale.mlir").stderr
        self.assertIn("examples/scale.mlir:5:14: remark: @MulToShift matches `arith.muli`", said)
        self.assertIn("factor is `8 : i32`", said)
        self.assertNotIn("AddZero", said)


unittest.main(argv=sys.argv[:1])
