"""The operators of scatter, and their gradients.

`by` is "index", "sorted" or "offsets". `size` is the result's extent along `dim`, but for a softmax its groups.
The operation "share" is a gather divided by the size of each group, which is the gradient of a mean.
"""

from typing import Any, Literal

import torch
from torch import Tensor

from .._errors import at_least
from .._places import place_of_tensor
from .._scatter import Scatter, atomic_scatter, grouped, run_atomically, run_by_segment
from ._operators import operator

_ATOMIC_TYPES = torch.float32, torch.float64, torch.int32, torch.int64


def _shape(source: Tensor, dim: int, size: int) -> list[int]:
    shape = list(source.shape)
    shape[dim] = size
    return shape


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


def _is_long_and_narrow(source: Tensor, index: Tensor, by: str) -> bool:
    """Sorting the index would then take far longer than the reduction."""
    return (
        by == "index"
        and source.dtype in _ATOMIC_TYPES
        and 1 << 21 <= index.numel()
        and source.numel() < 16 * index.numel()
    )


def _takes_atomics(source: Tensor, index: Tensor, by: str) -> bool:
    if not source.is_floating_point():
        return False
    if source.is_cuda:
        return _is_long_and_narrow(source, index, by) and not torch.are_deterministic_algorithms_enabled()
    return by == "index" and source.dtype in _ATOMIC_TYPES and source.numel() < 16 * index.numel()


def _along(per_entry: Tensor, like: Tensor, dim: int) -> Tensor:
    """Gives what has the axes of an index those of its source."""
    leading = (1,) * dim if per_entry.ndim == 1 else ()
    return per_entry.view(*leading, *per_entry.shape, *(1,) * (like.ndim - per_entry.ndim - len(leading)))


def _counts(index: Tensor, like: Tensor, dim: int, groups: int) -> Tensor:
    ones = index.new_ones((), dtype=torch.int32).expand(index.shape)
    return _along(atomic_scatter("sum", ones, index, groups, dim=dim if index.ndim > 1 else 0), like, dim).clamp_(min=1)


def _atomic_sum(source: Tensor, index: Tensor, dim: int, groups: int) -> Tensor:
    out = source.new_empty(_shape(source, dim, at_least(0, "dim_size", groups)))
    run_atomically(place_of_tensor(source), "sum", index, dim, {"source": source, "new_out": out})
    return out


def _atomic_softmax(source: Tensor, index: Tensor, dim: int, groups: int) -> Tensor:
    largest = source.new_full(_shape(source, dim, at_least(0, "dim_size", groups)), -torch.inf)
    atomic_scatter("max", source, index, dim=dim, out=largest, combine=True)
    terms = atomic_scatter("gather", largest, index, dim=dim)
    torch.sub(source, terms, out=terms).exp_()
    totals = _atomic_sum(terms.double(), index, dim, groups).to(terms.dtype)
    terms.div_(atomic_scatter("gather", totals, index, dim=dim))
    return terms.masked_fill_(_along(index < 0, source, dim), 0)


def _fake(source: Tensor, index: Tensor, operation: str, by: str, dim: int, size: int, correction: int) -> Tensor:
    return source.new_empty(source.shape if "softmax" in operation else _shape(source, dim, size))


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
    if operation in ("sum", "mean") and (offsets := _shared_offsets(index, by, dim, source, size)) is not None:
        out = source.new_empty(_shape(source, dim, size))
        run_by_segment(place_of_tensor(source), operation, offsets, dim, {"source": source, "new_out": out})
        return out
    index, extent = _compact(index, dim), source.shape[dim]
    if operation in ("gather", "share"):
        if by == "offsets":
            plan = _grouped(index, by, dim, size, extent)
            return plan("gather", source) if operation == "gather" else plan.backward("mean", source)
        shares = source if operation == "gather" else (source / _counts(index, source, dim, extent))
        return atomic_scatter("gather", shares, index, dim=dim)
    if operation in ("sum", "mean") and _takes_atomics(source, index, by):
        # A running sum in float stalls after 2^24 equal terms. Only the GPU's sum accepts that, as PyTorch's does.
        if source.is_cuda and operation == "sum":
            return _atomic_sum(source, index, dim, size)
        sums = _atomic_sum(source.double(), index, dim, size)
        return (sums if operation == "sum" else sums.div_(_counts(index, source, dim, size))).to(source.dtype)
    if operation == "softmax" and _is_long_and_narrow(source, index, by) and _takes_atomics(source, index, by):
        return _atomic_softmax(source, index, dim, size)
    return _grouped(index, by, dim, extent, size)(operation, source, correction=correction)  # type: ignore[arg-type]


@operator(lambda gradient, saved, *_: saved.new_empty(saved.shape))
def scatter_backward_op(
    gradient: Tensor, saved: Tensor, index: Tensor, operation: str, by: str, dim: int, size: int, correction: int
) -> Tensor:
    plan = _grouped(_compact(index, dim), by, dim, saved.shape[dim], size)
    return plan.backward(operation, gradient, saved, correction=correction)  # type: ignore[arg-type]


def _fake_extremum(source: Tensor, index: Tensor, largest: bool, by: str, dim: int, size: int) -> tuple[Tensor, Tensor]:
    shape = _shape(source, dim, size)
    return source.new_empty(shape), source.new_empty(shape, dtype=torch.int64)


def _save_arg(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.dim, ctx.extent = inputs[4], inputs[0].shape[inputs[4]]
    ctx.save_for_backward(output[1])


def _to_winners(ctx: Any, gradient: Tensor, _: Tensor) -> tuple[Any, ...]:
    # The arg of an empty group is one past the end.
    with_spare = gradient.new_zeros(_shape(gradient, ctx.dim, ctx.extent + 1))
    return with_spare.scatter_(ctx.dim, ctx.saved_tensors[0], gradient).narrow(ctx.dim, 0, ctx.extent), *(None,) * 5


@operator(_fake_extremum, _to_winners, _save_arg)
def scatter_extremum_op(
    source: Tensor, index: Tensor, largest: bool, by: str, dim: int, size: int
) -> tuple[Tensor, Tensor]:
    out, arg = _fake_extremum(source, index, largest, by, dim, size)
    operation: Literal["min", "max"] = "max" if largest else "min"
    index = _compact(index, dim)
    if (offsets := _shared_offsets(index, by, dim, source, size)) is not None:
        run_by_segment(place_of_tensor(source), operation, offsets, dim, {"source": source, "out": out, "arg": arg})
    elif _is_long_and_narrow(source, index, by):
        atomic_scatter(operation, source, index, dim=dim, out=out, arg=arg)
    else:
        _grouped(index, by, dim, source.shape[dim], size)(operation, source, out=out, arg=arg)
    return out, arg
