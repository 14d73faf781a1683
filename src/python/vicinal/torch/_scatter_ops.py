"""The operators of scatter, and their derivatives.

`by` is "index", "sorted" or "offsets". `size` is the result's extent along `dim`, but for a softmax its groups.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._scatter import OPERATIONS, resized
from ._operators import Derivatives, Function, Saved, one_by_one, operator

_BY = "index", "sorted", "offsets"
_CODES = {(operation, by): (k + 1, m) for k, operation in enumerate(OPERATIONS) for m, by in enumerate(_BY)}


def _codes(operation: str, by: str) -> tuple[int, int]:
    """The constants of vicinal.h. TorchScript cannot read a global table."""
    if not torch.jit.is_scripting():
        return _CODES[operation, by]
    reductions = ["sum", "product", "mean", "min", "max", "variance", "stddev", "logsumexp"]
    operations = reductions + ["softmax", "log_softmax", "gather"]  # noqa: RUF005
    return operations.index(operation) + 1, ["index", "sorted", "offsets"].index(by)


def reduce(operation: str, source: Tensor, index: Tensor, by: str, dim: int, size: int, correction: int = 1) -> Tensor:
    """Any operation but the minimum and the maximum."""
    return scatter_op(source, index, *_codes(operation, by), dim, size, correction)


def extremum(operation: str, source: Tensor, index: Tensor, by: str, dim: int, size: int) -> tuple[Tensor, Tensor]:
    """The minimum or the maximum, and its arg."""
    values, arg = scatter_extremum_op(source, index, *_codes(operation, by), dim, size)
    return values, arg


def along(per_entry: Tensor, like: Tensor, dim: int) -> Tensor:
    """Gives what has the axes of an index those of its source."""
    shape = [1] * (dim if per_entry.ndim == 1 else 0) + list(per_entry.shape)
    return per_entry.view(shape + [1] * (like.ndim - len(shape)))


class _Groups:
    """Those of a call whose derivative is taken."""

    def __init__(self, ctx: Any, index: Tensor) -> None:
        self.index, self.by, self.dim = index, ctx.by, ctx.dim
        self.entries, self.groups = (ctx.size, ctx.extent) if ctx.operation == "gather" else (ctx.extent, ctx.size)

    def __call__(self, operation: str, values: Tensor) -> Tensor:
        return reduce(
            operation, values, self.index, self.by, self.dim, self.entries if operation == "gather" else self.groups
        )

    def over_sizes(self, by_group: Tensor) -> Tensor:
        """An empty group counts as 1. The quotient is taken in float at least, since 16 bits cannot hold the sizes."""
        index, axis = self.index, self.dim if self.index.ndim > 1 else 0
        if self.by == "offsets":
            sizes = index.diff(dim=axis)
        else:
            ones = index.new_ones((), dtype=torch.int64).expand(index.shape)
            sizes = reduce("sum", ones, index, "index", axis, self.groups)
        sizes = along(sizes.clamp(min=1), by_group, self.dim)
        return (by_group.to(torch.promote_types(by_group.dtype, torch.float32)) / sizes).to(by_group.dtype)

    def through_softmax(self, result: Tensor, values: Tensor) -> Tensor:
        """Its Jacobian is symmetric. The gradient of a skipped entry may be infinite, as under a log."""
        values = values.masked_fill(result == 0, 0)
        return result * (values - self("gather", self("sum", result * values)))

    def slopes_of_logsumexp(self, source: Tensor) -> Tensor:
        """The softmax of a group of only -inf would be NaN."""
        return self("softmax", source.clamp(min=torch.finfo(source.dtype).min)).masked_fill(source == -torch.inf, 0)


class _OfScatter(Derivatives):
    def save(self, ctx: Any, arguments: tuple[Any, ...], results: Any) -> Saved:
        source, index, operation, by, ctx.dim, ctx.size, ctx.correction = arguments
        ctx.codes, ctx.extent = (operation, by), source.shape[ctx.dim]
        ctx.operation, ctx.by = OPERATIONS[operation - 1], ("index", "sorted", "offsets")[by]
        is_linear = ctx.operation in ("sum", "mean", "gather")
        return index, None if is_linear else results if "softmax" in ctx.operation else source

    def _fused_backward(self, ctx: Any, saved: Saved, gradient: Tensor) -> Tensor:
        return scatter_backward_op(gradient, saved[1], saved[0], *ctx.codes, ctx.dim, ctx.size, ctx.correction)

    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        groups, values, gradient = _Groups(ctx, saved[0]), saved[1], gradients[0]
        match ctx.operation:
            case "sum":
                return (groups("gather", gradient),)
            case "gather":
                return (groups("sum", gradient),)
            case "mean":
                return (groups("gather", groups.over_sizes(gradient)),)
            case "softmax":
                return (groups.through_softmax(values, gradient),)
            case "logsumexp":
                return (groups("gather", gradient) * groups.slopes_of_logsumexp(values),)
        return (self._fused_backward(ctx, saved, gradient),)

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        groups, values, tangent = _Groups(ctx, saved[0]), saved[1], tangents[0]
        match ctx.operation:
            case "sum" | "mean" | "gather":
                return groups(ctx.operation, tangent)
            case "softmax":
                return groups.through_softmax(values, tangent)
            case "logsumexp":
                return groups("sum", tangent * groups.slopes_of_logsumexp(values))
            case "log_softmax":
                means = groups("sum", values.exp() * tangent)
                return (tangent - groups("gather", means)).masked_fill(groups("gather", torch.ones_like(means)) == 0, 0)
        ones = values.new_ones(resized(values.shape, ctx.dim, ctx.size))
        return groups("sum", tangent * self._fused_backward(ctx, saved, ones))


class _OfExtremum(Derivatives):
    """The arg of an empty group is one past the end."""

    def save(self, ctx: Any, arguments: tuple[Any, ...], results: Any) -> Saved:
        ctx.dim, ctx.extent = arguments[4], arguments[0].shape[arguments[4]]
        return (results[1],)

    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        with_spare = gradients[0].new_zeros(resized(gradients[0].shape, ctx.dim, ctx.extent + 1))
        return (with_spare.scatter(ctx.dim, saved[0], gradients[0]).narrow(ctx.dim, 0, ctx.extent),)

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        one_more = (0, 0) * (tangents[0].ndim - 1 - ctx.dim) + (0, 1)
        return torch.constant_pad_nd(tangents[0], one_more).gather(ctx.dim, saved[0]), None


def _fake(source: Tensor, index: Tensor, operation: int, by: int, dim: int, size: int, *_: Any) -> Tensor:
    return source.new_empty(
        source.shape if "softmax" in OPERATIONS[operation - 1] else resized(source.shape, dim, size)
    )


def _fake_extremum(*arguments: Any) -> tuple[Tensor, Tensor]:
    values = _fake(*arguments)
    return values, values.new_empty(values.shape, dtype=torch.int64)


def _as_leading_axis(overload: Function, size: int, axes: Sequence[int | None], *arguments: Any) -> Any:
    """One index of one axis serves a whole batch of sources in one call."""
    source, index, operation, by, dim, *rest = arguments
    if axes[1] is not None or index.ndim != 1 or source.ndim > 4:
        return one_by_one(overload, size, axes, *arguments)
    return overload(source.movedim(axes[0], 0), index, operation, by, dim + 1, *rest)


scatter_op = operator("scatter", _fake, _OfScatter(), _as_leading_axis)
scatter_extremum_op = operator("scatter_extremum", _fake_extremum, _OfExtremum(), _as_leading_axis)
scatter_backward_op = operator(
    "scatter_backward", lambda gradient, saved, *_: saved.new_empty(saved.shape), Derivatives()
)
