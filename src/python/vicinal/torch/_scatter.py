import math
from typing import Any

import torch
from torch import Tensor

from .._arguments import choice
from .._errors import InvalidArgument
from .._scatter import OPERATIONS, Operation, check_integers, correction_of, entries_of, groups_of
from ._arguments import count_of, flag, integer, optional, tensor, with_axes
from ._captures import remember_size, remembered_size, renumbered
from ._operators import is_capturing, is_eager, is_transformed, need_eager
from ._scatter_ops import extremum, reduce


def size_from(grouping: Tensor, past_largest: int, remedy: str) -> int:
    """The largest entry, plus `past_largest`. To a compiler that is a symbol."""
    need_eager(grouping, remedy)
    check_integers(grouping)
    if grouping.numel() == 0:
        return 0
    if is_eager(grouping):
        return max(int(grouping if grouping.numel() == 1 else grouping.max()) + past_largest, 0)
    size: int = (grouping.max() + past_largest).clamp(min=0).item()
    torch._check(size >= 0)
    return size


def groups_in(index: Tensor, remedy: str) -> int:
    """A capture takes those that an eager call has found for the same index. A replay with more is then a fault."""
    if is_capturing(index) and (size := remembered_size(index)) is not None:
        return size
    size = size_from(index, 1, remedy)
    if index.is_cuda and not is_transformed():
        remember_size(index, size)
    return size


def groups_for_softmax(index: Tensor, dim: int) -> tuple[Tensor, int]:
    """An index and its groups, without a given size. The result does not show their numbers, so a capture picks any."""
    if not is_capturing(index):
        return index, groups_in(index, "dim_size")
    check_integers(index)
    axis = dim if index.ndim > 1 else 0
    return renumbered(index, axis), index.shape[axis]


def _with_three_axes(source: Tensor, index: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """The library takes four axes at most."""
    before, after = source.shape[:dim], source.shape[dim + 1 :]
    if index.ndim > 1:
        after_in_index = after if index.ndim > dim + 1 else ()
        index = index[(..., *(None,) * (dim + 1 + len(after_in_index) - index.ndim))]
        index = index.expand(*before, -1, *after_in_index).reshape(
            math.prod(before), index.shape[dim], math.prod(after_in_index)
        )
    return source.reshape(math.prod(before), source.shape[dim], math.prod(after)), index


def check_rank(source: Tensor, index: Tensor) -> None:
    if index.ndim > source.ndim:
        raise InvalidArgument(f"the index or offsets have {index.ndim} axes, but the source has only {source.ndim}")


def apply(operation: str, source: Tensor, index: Tensor, by: str, dim: int, size: int, correction: int = 1) -> Any:
    """An operator of any rank. A minimum or maximum comes with its arg."""
    check_rank(source, index)
    if source.ndim > 4:
        flat = apply(operation, *_with_three_axes(source, index, dim), by, 1, size, correction)
        has_arg = operation in ("min", "max")
        shape = *source.shape[:dim], (flat[0] if has_arg else flat).shape[1], *source.shape[dim + 1 :]
        return (flat[0].view(shape), flat[1].view(shape)) if has_arg else flat.view(shape)
    if operation in ("min", "max"):
        return extremum(operation, source, index, by, dim, size)
    return reduce(operation, source, index, by, dim, size, correction)


def axis_of(source: Tensor, dim: int) -> int:
    if not -tensor("the source", source).ndim <= (dim := integer("dim", dim)) < source.ndim:
        raise InvalidArgument(f"dim is {dim}, but the source has {source.ndim} axes")
    return int(dim % source.ndim)


def _check_groups(source: Tensor, dim: int, dim_size: int | None) -> None:
    if dim_size is not None and dim_size != source.shape[dim]:
        raise InvalidArgument(f"dim_size is {dim_size}, but the source has {source.shape[dim]} groups")


def scatter(
    operation: Operation,
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    sorted: bool = False,
    offsets: Tensor | None = None,
    length: int | None = None,
    correction: int = 1,
) -> Any:
    """As vicinal.scatter, with gradients. A minimum or maximum returns its arg too."""
    choice("operation", operation, OPERATIONS)
    dim, correction = axis_of(source, dim), correction_of(correction)
    by = "sorted" if flag("sorted", sorted) else "index"
    dim_size, length = optional(count_of, "dim_size", dim_size), optional(count_of, "length", length)
    if index is not None and offsets is None:
        entries = entries_of(with_axes("index", index), dim, length)
        if operation == "gather":
            _check_groups(source, dim, dim_size)
            size = entries
        elif dim_size is None and "softmax" in operation:
            index, size = groups_for_softmax(index, dim)
        else:
            size = groups_in(index, "dim_size") if dim_size is None else dim_size
        return apply(operation, source, index, by, dim, size, correction)
    if offsets is None or index is not None:
        raise InvalidArgument("pass either index or offsets")
    size = groups_of(with_axes("offsets", offsets), dim, dim_size)
    if operation == "gather":
        size = size_from(offsets, 0, "length") if length is None else length
    elif length is not None and length != source.shape[dim]:
        raise InvalidArgument(f"the source has {source.shape[dim]} entries, but length is {length}")
    return apply(operation, source, offsets, "offsets", dim, size, correction)


def scatter_sum(source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: Any) -> Tensor:
    return scatter("sum", source, index, dim_size, **grouping)


def scatter_mean(source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: Any) -> Tensor:
    return scatter("mean", source, index, dim_size, **grouping)


def scatter_min(source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: Any) -> Any:
    return scatter("min", source, index, dim_size, **grouping)


def scatter_max(source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: Any) -> Any:
    return scatter("max", source, index, dim_size, **grouping)


def scatter_softmax(
    source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: Any
) -> Tensor:
    return scatter("softmax", source, index, dim_size, **grouping)


def gather(source: Tensor, index: Tensor | None = None, **grouping: Any) -> Tensor:
    """source[index] for an index of one axis, but 0 where that is -1. With more axes it is as torch.gather."""
    return scatter("gather", source, index, **grouping)
