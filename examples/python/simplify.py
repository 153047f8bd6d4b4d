"""Rewrites the MLIR file that the argument names, with a pattern that calls a native in Python."""

import sys
from pathlib import Path

import pdlvm

PATTERNS = """
Constraint is_small(a: Attr);

Pattern MulToShift {
  let root = op<arith.muli>(either(x: Value, constant(factor: Attr)));
  is_small(factor);
  replace root with op<arith.shli>(x, constant(int_log2(factor)));
}
"""


def is_small(factor: pdlvm.Attribute) -> bool:
    return isinstance(factor.value, int) and factor.value < 256


try:
    patterns = pdlvm.Patterns.compile(PATTERNS)
    print(patterns.apply(Path(sys.argv[1]).read_text(), name=sys.argv[1], natives={"is_small": is_small}), end="")
except pdlvm.Error as error:
    sys.exit(f"error: {error}")
