"""The operators of scatter, and their gradients.

`by` is "index", "sorted" or "offsets". `size` is the result's extent along `dim`, but for a softmax its groups.
The operation "share" is a gather divided by the size of each group, which is the gradient of a mean.
"""

from typing import Any

import torch
from torch import Tensor

from .._arguments import at_least
from .._places import place_of_tensor
from .._scatter import Scatter, resized, run_once
from ._operators import operator


def _compact(index: Tensor, dim: int) -> Tensor:
    """An expanded index would be grouped once for each copy."""
    if index.ndim == 1:
        return index
    for axis, stride in enumerate(index.stride()):
        if stride == 0 and axis != dim and index.shape[axis] > 1:
            index = index.narrow(axis, 0, 1)
    return index


def along(per_entry: Tensor, like: Tensor, dim: int) -> Tensor:
    """Gives what has the axes of an index those of its source."""
    leading = (1,) * dim if per_entry.ndim == 1 else ()
    return per_entry.view(*leading, *per_entry.shape, *(1,) * (like.ndim - per_entry.ndim - len(leading)))


def _divided_by_sizes(by_group: Tensor, index: Tensor, by: str, dim: int) -> Tensor:
    """An empty group counts as 1. The quotient is taken in float at least, since 16 bits cannot hold the sizes."""
    axis = dim if index.ndim > 1 else 0
    if by == "offsets":
        sizes = index.diff(dim=axis)
    else:
        ones = index.new_ones((), dtype=torch.int64).expand(index.shape)
        sizes = scatter_op(ones, index, "sum", "index", axis, by_group.shape[dim], 1)
    sizes = along(sizes.clamp_(min=1), by_group, dim)
    return (by_group.to(torch.promote_types(by_group.dtype, torch.float32)) / sizes).to(by_group.dtype)


def _fake(source: Tensor, index: Tensor, operation: str, by: str, dim: int, size: int, correction: int) -> Tensor:
    return source.new_empty(source.shape if "softmax" in operation else resized(source.shape, dim, size))


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    source, index, ctx.operation, ctx.by, ctx.dim, ctx.size, ctx.correction = inputs
    ctx.extent = source.shape[ctx.dim]
    ctx.save_for_backward(
        index, None if ctx.operation in _ADJOINTS else output if "softmax" in ctx.operation else source
    )


_ADJOINTS = {"sum": "gather", "gather": "sum", "mean": "share", "share": "mean"}


def _backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    index, saved = ctx.saved_tensors

    def apply(operation: str, values: Tensor, size: int) -> Tensor:
        return scatter_op(values, index, operation, ctx.by, ctx.dim, size, 1)

    if ctx.operation in _ADJOINTS:
        result = apply(_ADJOINTS[ctx.operation], gradient, ctx.extent)
    elif ctx.operation == "softmax":
        gradient = gradient.masked_fill(saved == 0, 0)  # That of a skipped entry may be infinite, as under a log.
        result = saved * (gradient - apply("gather", apply("sum", saved * gradient, ctx.size), ctx.extent))
    elif ctx.operation == "logsumexp":
        # The softmax of a group of only -inf would be NaN.
        weights = apply("softmax", saved.clamp(min=torch.finfo(saved.dtype).min), ctx.size)
        result = apply("gather", gradient, ctx.extent) * weights.masked_fill(saved == -torch.inf, 0)
    else:
        result = scatter_backward_op(gradient, saved, index, ctx.operation, ctx.by, ctx.dim, ctx.size, ctx.correction)
    return result, *(None,) * 6


@operator(_fake, _backward, _save)
def scatter_op(source: Tensor, index: Tensor, operation: str, by: str, dim: int, size: int, correction: int) -> Tensor:
    place, index, extent = place_of_tensor(source), _compact(index, dim), source.shape[dim]
    entries, groups = extent, at_least(0, "dim_size", size)
    if operation == "share":
        operation, source = "gather", _divided_by_sizes(source, index, by, dim)
    if operation == "gather":
        entries, groups = size, extent
    out = place.empty(resized(source.shape, dim, extent if "softmax" in operation else size), source.dtype)
    arrays = {"source": source, "new_out": out, "population": 1 - correction}
    run_once(place, operation, by, index, dim, entries, groups, arrays)
    return out


@operator(lambda gradient, saved, *_: saved.new_empty(saved.shape))
def scatter_backward_op(
    gradient: Tensor, saved: Tensor, index: Tensor, operation: str, by: str, dim: int, size: int, correction: int
) -> Tensor:
    index = _compact(index, dim)
    if by == "offsets":
        plan = Scatter(offsets=index, dim=dim, length=saved.shape[dim])
    else:
        plan = Scatter(index, size, dim=dim, sorted=by == "sorted")
    return plan.backward(operation, gradient, saved, correction=correction)  # type: ignore[arg-type]


def _fake_extremum(source: Tensor, index: Tensor, largest: bool, by: str, dim: int, size: int) -> tuple[Tensor, Tensor]:
    shape = resized(source.shape, dim, size)
    return source.new_empty(shape), source.new_empty(shape, dtype=torch.int64)


def _save_arg(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.dim, ctx.extent = inputs[4], inputs[0].shape[inputs[4]]
    ctx.save_for_backward(output[1])


def _to_winners(ctx: Any, gradient: Tensor, _: Tensor) -> tuple[Any, ...]:
    # The arg of an empty group is one past the end.
    with_spare = gradient.new_zeros(resized(gradient.shape, ctx.dim, ctx.extent + 1))
    return with_spare.scatter_(ctx.dim, ctx.saved_tensors[0], gradient).narrow(ctx.dim, 0, ctx.extent), *(None,) * 5


@operator(_fake_extremum, _to_winners, _save_arg)
def scatter_extremum_op(
    source: Tensor, index: Tensor, largest: bool, by: str, dim: int, size: int
) -> tuple[Tensor, Tensor]:
    place, shape = place_of_tensor(source), resized(source.shape, dim, at_least(0, "dim_size", size))
    out, arg = place.empty(shape, source.dtype), place.empty(shape, torch.int64)
    arrays = {"source": source, "new_out": out, "new_arg": arg}
    run_once(place, "max" if largest else "min", by, _compact(index, dim), dim, source.shape[dim], size, arrays)
    return out, arg
