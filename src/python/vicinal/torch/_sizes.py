"""Arithmetic on sizes that may be a tracer's symbols, which Python's max and bool would tie to their values."""

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from ._script import scripted_for


def larger(a: int, b: int) -> int:
    if torch.jit.is_scripting():
        return max(a, b)
    return max(a, b) if type(a) is int and type(b) is int else torch.sym_max(a, b)


def surely(condition: bool) -> bool:
    """Whether a condition on sizes holds for all values that their symbols may take."""
    if not is_dynamo_compiling() and type(condition) is not torch.SymBool:
        return condition
    from torch.fx.experimental.symbolic_shapes import statically_known_true  # It imports SymPy, which takes long.

    return bool(statically_known_true(condition))


@scripted_for(surely)
def _surely(condition: bool) -> bool:
    return condition


def product(extents: list[int]) -> int:
    result = 1
    for extent in extents:
        result = result * extent
    return result


def with_rank(values: Tensor, rank: int) -> Tensor:
    """Appends axes of length 1, if there are fewer than `rank`."""
    for _ in range(rank - values.ndim):
        values = values.unsqueeze(-1)
    return values
