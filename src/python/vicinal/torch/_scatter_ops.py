"""The operators of scatter, and their gradients.

`by` is "index", "sorted" or "offsets". `size` is the result's extent along `dim`, but for a softmax its groups.
The operation "share" is a gather divided by the size of each group, which is the gradient of a mean. The
operation "count" is a sum of integer ones by an index.
"""

from typing import Any, Literal

import torch
from torch import Tensor

from .._arguments import at_least
from .._places import place_of_tensor
from .._scatter import Scatter, atomic_scatter, grouped, resized, run_by_segment
from . import _atomics
from ._operators import operator


def _compact(index: Tensor, dim: int) -> Tensor:
    """An expanded index would be grouped once for each copy."""
    if index.ndim == 1:
        return index
    for axis, stride in enumerate(index.stride()):
        if stride == 0 and axis != dim and index.shape[axis] > 1:
            index = index.narrow(axis, 0, 1)
    return index


def _grouped(index: Tensor, by: str, dim: int, entries: int, groups: int) -> Scatter:
    if by == "offsets":
        return grouped(None, None, dim, False, index, entries)
    return grouped(index, groups, dim, by == "sorted", None, None)


def _shared_offsets(index: Tensor, by: str, dim: int, source: Tensor, size: int) -> Tensor | None:
    """With one axis, if they are offsets that serve every line alike."""
    if by != "offsets" or index.numel() != size + 1:
        return None
    if index.ndim == 1:
        return index
    return index.flatten() if dim < index.ndim <= source.ndim and index.shape[dim] == size + 1 else None


def _divided(values: Tensor, counts: Tensor) -> Tensor:
    """A 16-bit float cannot hold the counts."""
    return (values.to(torch.promote_types(values.dtype, torch.float32)) / counts).to(values.dtype)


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
    at_least(0, "dim_size", size)
    if operation in ("sum", "mean") and (offsets := _shared_offsets(index, by, dim, source, size)) is not None:
        out = source.new_empty(resized(source.shape, dim, size))
        run_by_segment(place_of_tensor(source), operation, offsets, dim, {"source": source, "new_out": out})
        return out
    index, extent = _compact(index, dim), source.shape[dim]
    if operation == "count":
        return _atomics.add_up("sum", source.dtype, source, index, dim, size, again=False)
    if operation in ("gather", "share"):
        if (offsets := _shared_offsets(index, by, dim, source, extent)) is not None:
            if operation == "share":
                source = _divided(source, _atomics.along(offsets.diff().clamp_(min=1), source, dim))
            place = place_of_tensor(source)
            out = place.empty(resized(source.shape, dim, size), source.dtype)
            run_by_segment(place, "gather", offsets, dim, {"source": source, "new_out": out})
            return out
        if by == "offsets":
            plan = _grouped(index, by, dim, size, extent)
            return plan("gather", source) if operation == "gather" else plan.backward("mean", source)
        shares = source if operation == "gather" else _divided(source, _atomics.counts(index, source, dim, extent))
        return atomic_scatter("gather", shares, index, dim=dim)
    if by == "index" and (reduce := _atomics.choose(operation, source, index, correction)):
        return reduce(source, index, dim, size)
    return _grouped(index, by, dim, extent, size)(operation, source, correction=correction)  # type: ignore[arg-type]


@operator(lambda gradient, saved, *_: saved.new_empty(saved.shape))
def scatter_backward_op(
    gradient: Tensor, saved: Tensor, index: Tensor, operation: str, by: str, dim: int, size: int, correction: int
) -> Tensor:
    plan = _grouped(_compact(index, dim), by, dim, saved.shape[dim], size)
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
    operation: Literal["min", "max"] = "max" if largest else "min"
    index = _compact(index, dim)
    if (offsets := _shared_offsets(index, by, dim, source, size)) is not None:
        run_by_segment(place, operation, offsets, dim, {"source": source, "out": out, "arg": arg})
    elif by == "index" and _atomics.is_long_and_narrow(source, index):
        _atomics.extremum(operation, source, index, dim, out, arg)
    else:
        _grouped(index, by, dim, source.shape[dim], size)(operation, source, out=out, arg=arg)
    return out, arg
