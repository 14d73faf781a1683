"""Reductions, softmaxes and gathers of any rank."""

from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict, overload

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

if TYPE_CHECKING:
    from typing_extensions import Unpack  # The module typing has it from Python 3.11.

_WithOneResult: TypeAlias = Literal[
    "sum", "product", "mean", "variance", "stddev", "logsumexp", "softmax", "log_softmax", "gather"
]


class _Options(TypedDict, total=False):
    """The keywords of scatter()."""

    dim: int
    sorted: bool
    offsets: Tensor | None
    length: int | None
    correction: int


class _GatherOptions(_Options, total=False):
    dim_size: int | None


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


@overload
def scatter(
    operation: Literal["min", "max"],
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    **grouping: "Unpack[_Options]",
) -> tuple[Tensor, Tensor]: ...


@overload
def scatter(
    operation: _WithOneResult,
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    **grouping: "Unpack[_Options]",
) -> Tensor: ...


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
) -> Tensor | tuple[Tensor, Tensor]:
    """Reduce the entries of a tensor by group, normalise them within their groups, or gather, with gradients.

    The results are those of `vicinal.scatter`. "product", "variance", "stddev" and "log_softmax" can be differentiated
    once, and the others to any order. A skipped entry has the gradient 0.

    Parameters
    ----------
    operation : str
        "sum", "product", "mean", "min", "max", "variance", "stddev", "logsumexp", "softmax", "log_softmax" or "gather".
        See `vicinal.scatter`.
    source : Tensor (..., entries, ...)
        The values, in any number of axes, with the entries along `dim`. For "gather" that axis has the groups.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index. In a CUDA graph capture, it is that of the
        last ordinary call with the same index.
    dim : int, default 0
        The axis of the entries.
    sorted : bool, default False
        A promise that `index` never falls, which makes the call quicker.
    offsets : array (groups + 1,) of int, optional
        In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
    length : int, optional
        The number of entries. The default is what the other arrays show, or else the largest offset.
    correction : {0, 1}, default 1
        The variance of n values is divided by max(n - correction, 1).

    Returns
    -------
    Tensor, or tuple of two
        Along `dim` it has the groups, or for the softmaxes and "gather" the entries. "min" and "max" return the
        positions too, as `scatter_min` does.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> source = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
    >>> means = vt.scatter("mean", source, torch.tensor([0, 1, 0]))
    >>> torch.autograd.grad(means.sum(), source)[0]
    tensor([0.5000, 1.0000, 0.5000])
    """
    choice("operation", operation, OPERATIONS)
    correction = correction_of(correction)
    grouping = grouping_of(operation, source, index, dim_size, dim, sorted, offsets, length)
    if operation in ("min", "max"):
        return apply_extremum(operation, source, *grouping)
    return apply(operation, source, *grouping, correction)


def scatter_sum(
    source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: "Unpack[_Options]"
) -> Tensor:
    """Add up the entries of each group, with gradients.

    Parameters
    ----------
    source : Tensor (..., entries, ...)
        The values, in any number of axes, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index. In a CUDA graph capture, it is that of the
        last ordinary call with the same index.
    **grouping
        The keywords of `scatter`, such as `dim`, `sorted` and `offsets`.

    Returns
    -------
    Tensor (..., groups, ...)
        The sums, with 0 for an empty group.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> vt.scatter_sum(torch.tensor([1.0, 2.0, 3.0]), offsets=torch.tensor([0, 2, 3]))
    tensor([3., 3.])
    """
    return scatter("sum", source, index, dim_size, **grouping)


def scatter_mean(
    source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: "Unpack[_Options]"
) -> Tensor:
    """Average the entries of each group, with gradients.

    Parameters
    ----------
    source : Tensor (..., entries, ...)
        The values, in any number of axes, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index. In a CUDA graph capture, it is that of the
        last ordinary call with the same index.
    **grouping
        The keywords of `scatter`, such as `dim`, `sorted` and `offsets`.

    Returns
    -------
    Tensor (..., groups, ...)
        The means, with 0 for an empty group.
    """
    return scatter("mean", source, index, dim_size, **grouping)


def scatter_min(
    source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: "Unpack[_Options]"
) -> tuple[Tensor, Tensor]:
    """Find the least entry of each group, with gradients.

    Parameters
    ----------
    source : Tensor (..., entries, ...)
        The values, in any number of axes, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index. In a CUDA graph capture, it is that of the
        last ordinary call with the same index.
    **grouping
        The keywords of `scatter`, such as `dim`, `sorted` and `offsets`.

    Returns
    -------
    values : Tensor (..., groups, ...)
        The minima, with 0 for an empty group.
    arg : Tensor (..., groups, ...) of int64
        The first position along `dim` that holds each, which takes the whole gradient. For an empty group it is the
        number of entries.
    """
    return scatter("min", source, index, dim_size, **grouping)


def scatter_max(
    source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: "Unpack[_Options]"
) -> tuple[Tensor, Tensor]:
    """Find the greatest entry of each group, with gradients.

    Parameters
    ----------
    source : Tensor (..., entries, ...)
        The values, in any number of axes, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index. In a CUDA graph capture, it is that of the
        last ordinary call with the same index.
    **grouping
        The keywords of `scatter`, such as `dim`, `sorted` and `offsets`.

    Returns
    -------
    values : Tensor (..., groups, ...)
        The maxima, with 0 for an empty group.
    arg : Tensor (..., groups, ...) of int64
        The first position along `dim` that holds each, which takes the whole gradient. For an empty group it is the
        number of entries.
    """
    return scatter("max", source, index, dim_size, **grouping)


def scatter_softmax(
    source: Tensor, index: Tensor | None = None, dim_size: int | None = None, **grouping: "Unpack[_Options]"
) -> Tensor:
    """Take the softmax within each group, with gradients.

    Parameters
    ----------
    source : Tensor (..., entries, ...)
        The values, in any number of axes, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index. CUDA graph capture does not need it.
    **grouping
        The keywords of `scatter`, such as `dim`, `sorted` and `offsets`.

    Returns
    -------
    Tensor
        In the shape of `source`. The values of a group add up to 1, and a skipped entry gets 0.
    """
    return scatter("softmax", source, index, dim_size, **grouping)


def gather(source: Tensor, index: Tensor | None = None, **grouping: "Unpack[_GatherOptions]") -> Tensor:
    """Give each entry the value of its group, with gradients.

    Use it on padded edges, where PyTorch's own indexing would read -1 as the last row.

    Parameters
    ----------
    source : Tensor (..., groups, ...)
        The values, with the groups along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    **grouping
        The keywords of `scatter`, such as `dim`, `sorted` and `offsets`.

    Returns
    -------
    Tensor (..., entries, ...)
        For an index of one axis it is ``source[index]``, but 0 where the index is -1. With more axes it is as from
        `torch.gather`.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> vt.gather(torch.tensor([10.0, 20.0]), torch.tensor([1, -1, 0]))
    tensor([20.,  0., 10.])
    """
    return scatter("gather", source, index, **grouping)
