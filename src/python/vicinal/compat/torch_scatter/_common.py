"""What the families share: their broadcasting, their small integer types and their `out`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..._arguments import choice
from ..._errors import InvalidArgument
from ..._scatter import resized
from ...torch._arguments import count_of, tensor, with_axes
from ...torch._operators import is_capturing, is_eager
from ...torch._scatter import apply, axis_of, check_rank, groups_for_softmax, groups_in, size_from

_SMALL_TYPES = {torch.bool, torch.uint8, torch.int8, torch.int16}
_LINEAR = "sum", "mean", "gather"


@dataclass
class Groups:
    index: Tensor
    by: str
    dim: int
    size: int

    def __call__(self, operation: str, src: Tensor, size: int | None = None, correction: int = 1) -> Any:
        size, dtype = self.size if size is None else size, tensor("src", src).dtype
        if dtype.is_complex and operation in _LINEAR:
            check_rank(src, self.index)  # The parts have one more axis.
            parts = torch.view_as_real(src.resolve_conj())
            return torch.view_as_complex(apply(operation, parts, self.index, self.by, self.dim, size))
        if dtype not in _SMALL_TYPES:
            return apply(operation, src, self.index, self.by, self.dim, size, correction)
        result = apply(operation, src.long(), self.index, self.by, self.dim, size, correction)
        if operation in ("min", "max"):
            return result[0].to(dtype), result[1]
        narrow = result.to(dtype)
        if (
            operation in ("sum", "product")
            and dtype != torch.bool
            and is_eager(src)
            and not torch.equal(narrow.long(), result)
        ):
            raise InvalidArgument(f"a {operation} does not fit {dtype}; pass the source in a wider type")
        return narrow

    def counts(self, src: Tensor) -> Tensor:
        """In a shape that broadcasts against a result."""
        varying = self.index.shape if self.index.ndim > 1 else ()
        shape = [
            extent if axis == self.dim or (axis < len(varying) and varying[axis] != 1) else 1
            for axis, extent in enumerate(src.shape)
        ]
        return self("sum", self.index.new_ones((), dtype=torch.int64).expand(shape))


def last_axis(name: str, grouping: Tensor) -> int:
    return int(with_axes(name, grouping).ndim - 1)


def _check_out(out: Tensor, shape: Sequence[int], dtype: torch.dtype) -> None:
    """PyTorch would broadcast or cast into any other."""
    if tuple(tensor("out", out).shape) != tuple(shape) or out.dtype != dtype:
        raise InvalidArgument(
            f"out is {out.dtype} of shape {tuple(out.shape)}, but the result is {dtype} of shape {tuple(shape)}"
        )


def extent_of_out(out: Tensor, src: Tensor, dim: int) -> int:
    """Along `dim`. In all else `out` must be as the source."""
    if tensor("out", out).ndim != tensor("src", src).ndim:
        raise InvalidArgument(f"out is of rank {out.ndim}, but the source is of rank {src.ndim}")
    _check_out(out, resized(src.shape, dim, out.shape[axis_of(src, dim)]), src.dtype)
    extent: int = out.shape[dim]
    return extent


def written(result: Tensor, out: Tensor | None) -> Tensor:
    """For the functions that overwrite `out`."""
    if out is None:
        return result
    _check_out(out, result.shape, result.dtype)
    return out.copy_(result)


def by_index(
    src: Tensor,
    index: Tensor,
    dim: int,
    out: Tensor | None,
    dim_size: int | None,
    by: str = "index",
    for_softmax: bool = False,
) -> Groups:
    dim, index = axis_of(src, dim), tensor("index", index)
    if isinstance(dim_size, Tensor):
        dim_size = size_from(dim_size, 0, "dim_size as an integer") if out is None or not is_capturing(src) else None
    if dim_size is not None:
        dim_size = count_of("dim_size", dim_size)
    if out is not None:
        groups = extent_of_out(out, src, dim)
        if dim_size is not None and dim_size != groups:
            raise InvalidArgument(f"dim_size is {dim_size}, but out has {groups} groups")
        dim_size = groups
    size = groups_in(index, "dim_size or out") if dim_size is None and not for_softmax else dim_size
    if index.ndim != 1:
        index = index[(..., *(None,) * (dim + 1 - index.ndim))]
    axis = dim if index.ndim > 1 else 0
    if index.shape[axis] == 1 and src.shape[dim] != 1:
        index = index.expand([src.shape[dim] if each == axis else -1 for each in range(index.ndim)])
    if size is None:
        index, size = groups_for_softmax(index, dim)
    return Groups(index, by, dim, size)


def reduce_into(operation: str, groups: Groups, src: Tensor, out: Tensor | None) -> Tensor:
    """A sum, product or mean that takes in the values of `out`."""
    if out is None:
        return groups(operation, src)
    if operation == "product":
        return out.mul_(groups(operation, src))
    if operation == "sum":
        return out.add_(groups("sum", src))
    whole = not (out.is_floating_point() or out.is_complex())
    wide = torch.int64 if whole else torch.promote_types(out.dtype, torch.float32)
    total, counts = out.to(wide) + groups("sum", src.to(wide)), groups.counts(src).clamp_(min=1)
    return out.copy_(total.div(counts, rounding_mode="floor" if whole else None))


def extremum_into(operation: str, groups: Groups, src: Tensor, out: Tensor | None) -> tuple[Tensor, Tensor]:
    """Where a value of `out` wins outright, the arg is the length of the source."""
    best, arg = groups(operation, src)
    if out is None:
        return best, arg
    length = src.shape[groups.dim]
    wins = (arg < length) & ((best >= out if operation == "max" else best <= out) | (best != best))
    return out.copy_(torch.where(wins, best, out)), torch.where(wins, arg, length)


def operation_of(reduce: str, allowed: tuple[str, ...] = ("sum", "add", "mean", "min", "max")) -> str:
    choice("reduce", reduce, allowed)
    return {"add": "sum", "mul": "product"}.get(reduce, reduce)


def values_into(operation: str, groups: Groups, src: Tensor, out: Tensor | None) -> Tensor:
    if operation in ("min", "max"):
        return extremum_into(operation, groups, src, out)[0]
    return reduce_into(operation, groups, src, out)
