"""Compiled patterns, and what they do with MLIR text."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeVar, Unpack

from . import _native
from ._errors import Diagnostic, PatternWarning
from ._options import Natives, Options, driver_of, natives_of

Path = str | os.PathLike[str]


class _Module(Protocol):
    """`ir.Module` of MLIR's Python bindings, of which each project ships a copy under a name of its own."""

    @property
    def context(self) -> Any: ...
    @property
    def operation(self) -> Any: ...


Module = TypeVar("Module", bound=_Module)


@dataclass(frozen=True)
class Match:
    """The best pattern at one op, and a few words for what each of its named variables is bound to."""

    pattern: str
    op: str
    line: int
    column: int
    bindings: Mapping[str, str]


@dataclass(frozen=True)
class Finding:
    """How one pattern fares at one op. `str` says what it binds, or which of its tests fails."""

    pattern: str
    op: str
    line: int | None
    matches: bool
    diagnostic: Diagnostic

    def __str__(self) -> str:
        return str(self.diagnostic)


class Patterns:
    """Compiled patterns. They never change, so any number of threads can use them at once.

    Make them with `from_file`, `compile` or `load`. In those, `include` lists the folders in which PDLL's includes are
    sought, and `dialects` lists `.dialect` files. Each raises `PatternError` if the patterns are wrong.
    """

    def __init__(self, compiled: _native.Set) -> None:
        self._set = compiled
        for warning in compiled.warnings():
            warnings.warn(warning.removeprefix("warning: "), PatternWarning, stacklevel=3)

    @classmethod
    def from_file(cls, path: Path, *, include: Sequence[Path] = (), dialects: Sequence[Path] = ()) -> Self:
        """Reads a file of PDLL, PDL, `pdl_interp` or bytecode, or takes a shipped set such as `std:arith`."""
        return cls(_native.Set.open(path, include, dialects))

    @classmethod
    def compile(
        cls, text: str, *, name: str = "patterns.pdll", include: Sequence[Path] = (), dialects: Sequence[Path] = ()
    ) -> Self:
        """Compiles PDLL, or PDL or `pdl_interp`. Messages call the text `name`; unless that ends in `.pdll`, it is PDL."""
        return cls(_native.Set.compile(name, text, include, dialects))

    @classmethod
    def load(cls, bytecode: bytes, *, dialects: Sequence[Path] = ()) -> Self:
        """Validates the content of a `.pdlbc`."""
        return cls(_native.Set.load(bytecode, dialects))

    @property
    def bytecode(self) -> bytes:
        """The content of a `.pdlbc`."""
        return self._set.bytecode()

    @property
    def names(self) -> list[str]:
        """The name of each pattern. One that has none goes by its file and line."""
        return self._set.names()

    def apply(
        self,
        text: str,
        *,
        name: str = "input.mlir",
        generic: bool = False,
        locations: bool = False,
        **options: Unpack[Options],
    ) -> str:
        """Rewrites MLIR text that messages call `name`, and returns the verified result.

        That is printed in `generic` form and with `locations` on request.
        """
        natives = natives_of(options.get("natives"))
        return _native.apply_to_text(self._set, (name, text), natives, driver_of(options), generic, locations)

    def apply_to_module(self, module: Module, **options: Unpack[Options]) -> Module:
        """Rewrites a module of MLIR's Python bindings through its text, and returns a new one in the same context."""
        text = module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
        module_class: Any = type(module)
        rewritten: Module = module_class.parse(
            self.apply(text, generic=True, locations=True, **options), context=module.context
        )
        return rewritten

    def match(self, text: str, *, name: str = "input.mlir", natives: Natives | None = None) -> list[Match]:
        """The best pattern at each op that has one, in the order of the text. Nothing is rewritten."""
        found = _native.match_in_text(self._set, (name, text), natives_of(natives))
        return [Match(pattern, op, line, column, dict(bound)) for pattern, (op, line, column), bound in found]

    def explain(
        self,
        text: str,
        *,
        name: str = "input.mlir",
        pattern: str | None = None,
        line: int | None = None,
        natives: Natives | None = None,
    ) -> list[Finding]:
        """Tries each pattern at each op that can be its root, or only this `pattern`, or only the ops on this `line`.

        It needs patterns that were read from their source, or a shipped set.
        """
        found = _native.explain_in_text(self._set, (name, text), natives_of(natives), pattern, line)
        return [Finding(tried, op, at, matches, diagnostic) for tried, (op, at, _), matches, diagnostic in found]
