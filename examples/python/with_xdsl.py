"""Rewrites xDSL's objects in place, with a shipped set of patterns."""

import sys
from pathlib import Path

import pdlvm.xdsl
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.parser import Parser

context = Context()
for dialect in (builtin.Builtin, func.Func, arith.Arith):
    context.load_dialect(dialect)
module = Parser(context, Path(sys.argv[1]).read_text()).parse_module()

pdlvm.xdsl.apply(pdlvm.Patterns.from_file("std:arith"), context, module)
print(module)
