"""Times `apply-pdl` and `pdlvm-apply` for the benchmark, and prints xDSL's version. It fails if their results differ.

Usage: race_xdsl.py PATTERNS PAYLOAD REPORT RUNS
"""

import gc
import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

from pdlvm.xdsl import ApplyPass
from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import ModuleOp
from xdsl.parser import Parser
from xdsl.passes import ModulePass
from xdsl.transforms.apply_pdl import ApplyPDLPass
from xdsl.transforms.dead_code_elimination import DeadCodeElimination


def race(rewrite: ModulePass, context: Context, payload: ModuleOp, runs: int) -> tuple[float, ModuleOp]:
    """The least time of the whole pass in milliseconds, reading the patterns included, and its result."""
    best = float("inf")
    for _ in range(runs):
        module = payload.clone()
        gc.collect()
        start = time.perf_counter()
        rewrite.apply(context, module)
        best = min(best, (time.perf_counter() - start) * 1e3)
    # xDSL's driver may leave dead ops behind. It is not charged for erasing them.
    DeadCodeElimination().apply(context, module)
    module.verify()
    return best, module


def main(patterns: str, payload: str, report: str, runs: str) -> None:
    context = Context(allow_unregistered=True)
    for name, dialect in get_all_dialects().items():
        context.register_dialect(name, dialect)
    module = Parser(context, Path(payload).read_text(), payload).parse_module()
    theirs, expected = race(ApplyPDLPass(pdl_file=patterns), context, module, int(runs))
    ours, result = race(ApplyPass(patterns=patterns, top_down=True), context, module, int(runs))
    if not result.is_structurally_equivalent(expected):
        sys.exit("the results differ")
    Path(report).write_text(json.dumps({"xdsl_ms": theirs, "pdlvm_ms": ours}))
    print(version("xdsl"))


main(*sys.argv[1:])
