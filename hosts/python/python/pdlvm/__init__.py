"""A compiler and virtual machine for MLIR's pattern languages, PDLL and PDL.

`Patterns` compiles or loads patterns, and applies them to MLIR text. `pdlvm.xdsl` applies them to xDSL's objects.
"""

from ._errors import ConvergenceError, Diagnostic, Error, InputError, PatternError, PatternWarning, RewriteError
from ._native import Attribute, Operation, Rewriter, Type, Value
from ._options import Options, rewrite
from ._patterns import Finding, Match, Patterns

__all__ = [
    "Attribute",
    "ConvergenceError",
    "Diagnostic",
    "Error",
    "Finding",
    "InputError",
    "Match",
    "Operation",
    "Options",
    "PatternError",
    "PatternWarning",
    "Patterns",
    "RewriteError",
    "Rewriter",
    "Type",
    "Value",
    "rewrite",
]
