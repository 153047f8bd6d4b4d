"""How patterns are run: the driver, and natives that are Python functions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, TypedDict

Native = Callable[..., object]
Natives = Mapping[str, Native]


class Options(TypedDict, total=False):
    """The keyword arguments of every function that rewrites."""

    natives: Natives
    """Functions that patterns call by name. Each takes the place of a standard native of that name."""
    driver: Literal["greedy", "walk"]
    """`greedy`, the default, rewrites and erases dead ops until nothing changes. `walk` tries each op once."""
    top_down: bool
    """Whether the greedy driver starts from the first op, and not the last."""
    max_iterations: int
    """The greedy driver fails if this iteration still changes something. The default is 10."""
    max_rewrites: int
    """A driver fails after this many rewrites. The default is a million, and 20 more for each op."""


@dataclass(frozen=True)
class _Rewrite:
    function: Native

    def __call__(self, *arguments: object) -> object:
        return self.function(*arguments)


def rewrite(function: Native) -> Native:
    """Marks a native that changes the IR. It is given a rewriter before its arguments, and only rewrites may call it."""
    return _Rewrite(function)


def natives_of(natives: Natives | None) -> dict[str, tuple[Native, bool]]:
    return {name: (native, isinstance(native, _Rewrite)) for name, native in (natives or {}).items()}


def driver_of(options: Options) -> tuple[str, bool, int | None, int | None]:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"there is no option {min(unknown)!r}")
    return (
        options.get("driver", "greedy"),
        options.get("top_down", False),
        options.get("max_iterations"),
        options.get("max_rewrites"),
    )
