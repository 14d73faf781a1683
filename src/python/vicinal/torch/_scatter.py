"""Reductions, softmaxes and gathers of any rank."""

from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_compiling

from .._arguments import choice
from .._errors import InvalidArgument
from .._scatter import OPERATIONS, Operation, check_integers, correction_of
from ._arguments import flag, integer, size_or_none, tensor, with_axes
from ._captures import remember_size, remembered_size, renumbered
from ._operators import is_capturing, is_eager, need_eager
from ._scatter_ops import extremum, reduce
from ._sizes import larger, product, surely, with_rank


def _symbol_for_size(grouping: Tensor, past_largest: int) -> int:
    """A tracer may not know whether there are any entries, so it gets one more."""
    size: int = torch.nn.functional.pad(grouping.flatten().long() + past_largest, (0, 1)).max().item()
    torch._check(size >= 0)
    return size


def size_from(grouping: Tensor, past_largest: int, remedy: str) -> int:
    """The largest entry, plus `past_largest`. To a compiler that is a symbol."""
    if not torch.jit.is_scripting():
        check_integers(grouping)
        if not is_eager(grouping):
            need_eager(grouping, remedy)
            if not is_compiling() and torch._C._functorch.is_batchedtensor(grouping):
                raise InvalidArgument(f"under vmap, each index of the batch may give another size; pass {remedy}")
            return 0 if surely(grouping.numel() == 0) else _symbol_for_size(grouping, past_largest)
    entries = grouping.numel()
    return 0 if entries == 0 else max(int(grouping if entries == 1 else grouping.max()) + past_largest, 0)


def groups_in(index: Tensor, remedy: str) -> int:
    """A capture takes those that an eager call has found for the same index. A replay with more is then a fault."""
    if torch.jit.is_scripting() or not index.is_cuda:
        return size_from(index, 1, remedy)
    size = remembered_size(index) if is_capturing(index) else None
    if size is None:
        size = size_from(index, 1, remedy)
        if is_eager(index):
            remember_size(index, size)
    return size


def groups_for_softmax(index: Tensor, dim: int) -> tuple[Tensor, int]:
    """An index and its groups, without a given size. The result does not show their numbers, so a capture picks any."""
    if torch.jit.is_scripting() or not is_capturing(index):
        return index, groups_in(index, "dim_size")
    check_integers(index)
    axis = dim if index.ndim > 1 else 0
    return renumbered(index, axis), index.shape[axis]


def _with_three_axes(source: Tensor, index: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """The library takes four axes at most."""
    before, after = list(source.shape[:dim]), list(source.shape[dim + 1 :])
    if index.ndim > 1:
        after_in_index = after if index.ndim > dim + 1 else after[:0]
        index = with_rank(index, dim + 1 + len(after_in_index))
        index = index.expand(before + [-1] + after_in_index)  # noqa: RUF005
        index = index.reshape(product(before), index.shape[dim], product(after_in_index))
    return source.reshape(product(before), source.shape[dim], product(after)), index


def _with_axes_of(source: Tensor, flat: Tensor, dim: int) -> Tensor:
    shape = list(source.shape)
    shape[dim] = flat.shape[1]
    return flat.view(shape)


def check_rank(source: Tensor, index: Tensor) -> None:
    if index.ndim > source.ndim:
        raise InvalidArgument(f"the index or offsets have {index.ndim} axes, but the source has only {source.ndim}")


def apply(operation: str, source: Tensor, index: Tensor, by: str, dim: int, size: int, correction: int = 1) -> Tensor:
    """Any operation but the minimum and the maximum, at any rank."""
    if index.ndim <= source.ndim <= 4:
        return reduce(operation, source, index, by, dim, size, correction)
    check_rank(source, index)
    flat, lines = _with_three_axes(source, index, dim)
    return _with_axes_of(source, reduce(operation, flat, lines, by, 1, size, correction), dim)


def apply_extremum(
    operation: str, source: Tensor, index: Tensor, by: str, dim: int, size: int
) -> tuple[Tensor, Tensor]:
    """The minimum or the maximum with its arg, at any rank."""
    if index.ndim <= source.ndim <= 4:
        return extremum(operation, source, index, by, dim, size)
    check_rank(source, index)
    flat, lines = _with_three_axes(source, index, dim)
    values, arg = extremum(operation, flat, lines, by, 1, size)
    return _with_axes_of(source, values, dim), _with_axes_of(source, arg, dim)


def axis_of(source: Tensor, dim: int) -> int:
    rank, dim = tensor("the source", source).ndim, integer("dim", dim)
    if not -rank <= dim < rank:
        raise InvalidArgument(f"dim is {dim}, but the source has {rank} axes")
    return int(dim % rank)


def _extent_of(name: str, grouping: Tensor, dim: int) -> int:
    """Of an index or offsets, along the axis of the entries."""
    rank = with_axes(name, grouping).ndim
    if 1 < rank <= dim:
        raise InvalidArgument(f"dim is {dim}, but the array has {rank} axes")
    extent: int = grouping.shape[0 if rank == 1 else dim]
    return extent


def grouping_of(
    operation: str,
    source: Tensor,
    index: Tensor | None,
    dim_size: int | None,
    dim: int,
    sorted: bool,
    offsets: Tensor | None,
    length: int | None,
) -> tuple[Tensor, str, int, int]:
    """The arguments of apply() that follow the source."""
    dim, by = axis_of(source, dim), "sorted" if flag("sorted", sorted) else "index"
    dim_size, length = size_or_none("dim_size", dim_size), size_or_none("length", length)
    if index is not None and offsets is None:
        entries = _extent_of("index", index, dim)
        if length is not None and length != entries:
            raise InvalidArgument(f"the index has {entries} entries, but length is {length}")
        if operation == "gather":
            if dim_size is not None and dim_size != source.shape[dim]:
                raise InvalidArgument(f"dim_size is {dim_size}, but the source has {source.shape[dim]} groups")
            return index, by, dim, entries
        if dim_size is not None:
            return index, by, dim, dim_size
        numbers, size = (
            groups_for_softmax(index, dim) if "softmax" in operation else (index, groups_in(index, "dim_size"))
        )
        return numbers, by, dim, size
    if offsets is None or index is not None:
        raise InvalidArgument("pass either index or offsets")
    size = larger(_extent_of("offsets", offsets, dim) - 1, 0)
    if dim_size is not None and dim_size != size:
        raise InvalidArgument(f"the offsets make {size} groups, but dim_size or out has {dim_size}")
    if operation == "gather":
        size = size_from(offsets, 0, "length") if length is None else length
    elif length is not None and length != source.shape[dim]:
        raise InvalidArgument(f"the source has {source.shape[dim]} entries, but length is {length}")
    return offsets, "offsets", dim, size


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
    correction = correction_of(correction)
    grouping = grouping_of(operation, source, index, dim_size, dim, sorted, offsets, length)
    if operation in ("min", "max"):
        return apply_extremum(operation, source, *grouping)
    return apply(operation, source, *grouping, correction)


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
