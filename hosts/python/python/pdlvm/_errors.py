"""The exceptions, and the diagnostics that they carry."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """One message, with its main place if it has one. `str` gives all of it, as the `pdlvm` command shows it."""

    message: str
    file: str | None
    line: int | None
    column: int | None
    rendered: str

    def __str__(self) -> str:
        return self.rendered


class Error(Exception):
    """The base of pdlvm's exceptions."""

    diagnostics: tuple[Diagnostic, ...]

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics)).removeprefix("error: ")


class PatternError(Error):
    """The patterns cannot be read or are wrong, or they need a native or a constant that is missing."""


class InputError(Error):
    """The input is not valid IR."""


class RewriteError(Error):
    """A rewrite failed or left invalid IR. If a native raised an exception, that is the `__cause__`."""


class ConvergenceError(RewriteError):
    """The patterns never settled."""


class PatternWarning(UserWarning):
    """Something in the patterns is allowed, but is likely a mistake."""
