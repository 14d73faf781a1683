"""What the families share: their broadcasting, their small integer types and their `out`."""

from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from ..._arguments import choice
from ..._errors import InvalidArgument
from ...torch._arguments import count_of, shown, tensor, with_axes
from ...torch._operators import is_capturing, is_eager
from ...torch._scatter import apply, apply_extremum, axis_of, check_rank, groups_for_softmax, groups_in, size_from
from ...torch._scatter_ops import reduce
from ...torch._sizes import surely, with_rank


def _is_small_integer(src: Tensor) -> bool:
    return src.dtype in (torch.bool, torch.uint8, torch.int8, torch.int16)


class Groups:
    """An index or offsets, with the arguments that the operators take beside them."""

    def __init__(self, index: Tensor, by: str, dim: int, size: int) -> None:
        self.index = index
        self.by = by
        self.dim = dim
        self.size = size

    def apply(self, operation: str, src: Tensor, size: int | None = None, correction: int = 1) -> Tensor:
        """Any operation but the minimum and the maximum."""
        extent = self.size if size is None else size
        if not tensor("src", src).is_floating_point():
            if _is_small_integer(src):
                return _narrowed(operation, apply(operation, src.long(), self.index, self.by, self.dim, extent), src)
            if src.is_complex() and operation in ("sum", "mean", "gather"):
                check_rank(src, self.index)  # The parts have one more axis.
                parts = torch.view_as_real(src.resolve_conj())
                return torch.view_as_complex(apply(operation, parts, self.index, self.by, self.dim, extent))
        return apply(operation, src, self.index, self.by, self.dim, extent, correction)

    def extremum(self, operation: str, src: Tensor) -> tuple[Tensor, Tensor]:
        if not _is_small_integer(tensor("src", src)):
            return apply_extremum(operation, src, self.index, self.by, self.dim, self.size)
        values, arg = apply_extremum(operation, src.long(), self.index, self.by, self.dim, self.size)
        return values.to(src.dtype), arg

    def counts(self, src: Tensor) -> Tensor:
        """In a shape that broadcasts against a result."""
        rank = self.index.ndim if self.index.ndim > 1 else 0
        shape = [
            extent if axis == self.dim or (axis < rank and not surely(self.index.shape[axis] == 1)) else 1
            for axis, extent in enumerate(src.shape)
        ]
        return self.apply("sum", self.index.new_ones([], dtype=torch.int64).expand(shape), None, 1)


def _narrowed(operation: str, result: Tensor, src: Tensor) -> Tensor:
    narrow = result.to(src.dtype)
    may_overflow = operation in ("sum", "product") and src.dtype != torch.bool
    if may_overflow and is_eager(src) and not torch.equal(narrow.long(), result):
        raise InvalidArgument(f"a {operation} does not fit {src.dtype}; pass the source in a wider type")
    return narrow


def last_axis(name: str, grouping: Tensor) -> int:
    return int(with_axes(name, grouping).ndim - 1)


def _check_out(out: Tensor, shape: list[int], dtype: torch.dtype) -> None:
    """PyTorch would broadcast or cast into any other."""
    if list(tensor("out", out).shape) != list(shape) or out.dtype != dtype:
        raise InvalidArgument(
            f"out is {out.dtype} of shape {shown(out.shape)}, but the result is {dtype} of shape {shown(shape)}"
        )


def extent_of_out(out: Tensor, src: Tensor, dim: int) -> int:
    """Along `dim`. In all else `out` must be as the source."""
    if tensor("out", out).ndim != tensor("src", src).ndim:
        raise InvalidArgument(f"out is of rank {out.ndim}, but the source is of rank {src.ndim}")
    axis, shape = axis_of(src, dim), list(src.shape)
    extent: int = out.shape[axis]
    shape[axis] = extent
    _check_out(out, shape, src.dtype)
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
    if not torch.jit.is_scripting() and isinstance(dim_size, Tensor):
        dim_size = size_from(dim_size, 0, "dim_size as an integer") if out is None or not is_capturing(src) else None
    if dim_size is not None:
        dim_size = count_of("dim_size", dim_size)
    if out is not None:
        groups = extent_of_out(out, src, dim)
        if dim_size is not None and dim_size != groups:
            raise InvalidArgument(f"dim_size is {dim_size}, but out has {groups} groups")
        dim_size = groups
    if dim_size is None and not for_softmax:
        dim_size = groups_in(index, "dim_size or out")
    axis = 0
    if index.ndim != 1:
        index = with_rank(index, dim + 1)
        axis = dim
    if surely(index.shape[axis] == 1) and not surely(src.shape[dim] == 1):
        index = index.expand([src.shape[dim] if each == axis else -1 for each in range(index.ndim)])
    if dim_size is not None:
        return Groups(index, by, dim, dim_size)
    index, size = groups_for_softmax(index, dim)
    return Groups(index, by, dim, size)


def reduce_into(operation: str, groups: Groups, src: Tensor, out: Tensor | None) -> Tensor:
    """A sum, product or mean that takes in the values of `out`."""
    if out is None:
        return groups.apply(operation, src)
    if operation == "product":
        return out.mul_(groups.apply(operation, src))
    if operation == "sum":
        return out.add_(groups.apply("sum", src))
    whole = not (out.is_floating_point() or out.is_complex())
    wide = torch.int64 if whole else torch.promote_types(out.dtype, torch.float32)
    total, counts = out.to(wide) + groups.apply("sum", src.to(wide)), groups.counts(src).clamp_(min=1)
    return out.copy_(total.div(counts, rounding_mode="floor" if whole else None))


def _is_usual(src: Any, index: Any, dim: Any, dim_size: Any) -> bool:
    """Whether the operator takes these as they are, and no size is a symbol."""
    return (
        type(src) is type(index) is Tensor
        and type(dim) is type(dim_size) is int
        and not is_dynamo_compiling()
        and 0 <= dim < src.ndim <= 4
        and 0 <= dim_size < 1 << 63
        and index.shape == (src.shape[dim],)
        and src.is_floating_point()
    )


def reduce_by_index(
    operation: str, src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
) -> Tensor:
    """A sum, product or mean. The usual call skips the general way, which adds a fifth to a small one's time."""
    if not torch.jit.is_scripting():  # noqa: SIM102  # TorchScript would compile the rest of an `and`.
        if out is None and dim_size is not None and _is_usual(src, index, dim, dim_size):
            return reduce(operation, src, index, "index", dim, dim_size)
    return reduce_into(operation, by_index(src, index, dim, out, dim_size), src, out)


def extremum_into(operation: str, groups: Groups, src: Tensor, out: Tensor | None) -> tuple[Tensor, Tensor]:
    """Where a value of `out` wins outright, the arg is the length of the source."""
    best, arg = groups.extremum(operation, src)
    if out is None:
        return best, arg
    length = src.shape[groups.dim]
    wins = (arg < length) & ((best >= out if operation == "max" else best <= out) | (best != best))
    return out.copy_(torch.where(wins, best, out)), torch.where(wins, arg, length)


def operation_of(reduce: str, has_product: bool = False) -> str:
    if has_product:
        choice("reduce", reduce, ("sum", "add", "mul", "mean", "min", "max"))
    else:
        choice("reduce", reduce, ("sum", "add", "mean", "min", "max"))
    return "sum" if reduce == "add" else "product" if reduce == "mul" else reduce
