"""Applies patterns to xDSL's own objects, in place. An op that no pattern touches stays the same object.

Natives are given xDSL's ops, values and attributes, and one that is marked with `pdlvm.rewrite` gets a `PatternRewriter`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Unpack

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.universe import Universe

from . import _native
from ._bridge import Bridge, name_of
from ._options import Natives, Options, driver_of, natives_of
from ._patterns import Finding, Patterns

__all__ = ["ApplyPass", "Match", "apply", "explain", "match"]


@dataclass(frozen=True)
class Match:
    """The best pattern at one op, and what each of its named variables is bound to. A range is a list."""

    pattern: str
    op: Operation
    bindings: Mapping[str, object]


def apply(patterns: Patterns, context: Context, root: Operation, **options: Unpack[Options]) -> int:
    """Rewrites the ops that are nested in `root`, and returns the number of rewrites.

    New ops, types and attributes are those of `context`. The result is not verified, and after an exception the edits
    so far remain.
    """
    natives = natives_of(options.get("natives"))
    return _native.apply_to_xdsl(patterns._set, Bridge(context, root), root, natives, driver_of(options))


def match(patterns: Patterns, context: Context, root: Operation, *, natives: Natives | None = None) -> list[Match]:
    """The best pattern at each op in `root` that has one. Nothing is rewritten."""
    ops = [op for op in root.walk() if op is not root]
    found = _native.match_in_xdsl(patterns._set, Bridge(context, root), ops, natives_of(natives))
    return [Match(pattern, op, dict(bound)) for pattern, op, bound in found]


def explain(
    patterns: Patterns, context: Context, op: Operation, *, pattern: str | None = None, natives: Natives | None = None
) -> list[Finding]:
    """Tries each pattern whose root can be `op`, best first, or only this `pattern`."""
    found = _native.explain_in_xdsl(patterns._set, Bridge(context, op), op, natives_of(natives), pattern)
    return [Finding(tried, name_of(op), None, matches, diagnostic) for tried, matches, diagnostic in found]


@dataclass(frozen=True)
class ApplyPass(ModulePass):
    """Applies the patterns in a file, or a shipped set. `xdsl-opt` knows it as `pdlvm-apply`."""

    name = "pdlvm-apply"

    patterns: str
    include: tuple[str, ...] = ()
    driver: Literal["greedy", "walk"] = "greedy"
    top_down: bool = False
    max_iterations: int | None = None

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        options = Options(driver=self.driver, top_down=self.top_down)
        if self.max_iterations is not None:
            options["max_iterations"] = self.max_iterations
        apply(Patterns.from_file(self.patterns, include=self.include), ctx, op, **options)


UNIVERSE = Universe(all_passes={ApplyPass.name: lambda: ApplyPass})
