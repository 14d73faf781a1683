"""The operators of the harmonics, and their derivatives. The last four arguments of each are its options.

No step is a matrix product, which may round to TF32.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._operators import Derivatives, Function, Saved, added, differentiates_again, operator
from ._scatter_ops import reduce


class _OfHarmonics(Derivatives):
    refusal = "the harmonics have no third derivatives; detach the Hessians"

    def save(self, ctx: Any, arguments: tuple[Any, ...], results: Any) -> Saved:
        ctx.options = arguments[-4:]
        return [each for each in arguments[:-4] if not isinstance(each, bool)]


def _along(ctx: Any, vectors: Tensor, direction: Tensor | None) -> Tensor | None:
    """The derivative of the values along a direction."""
    return None if direction is None else harmonics_along_op(vectors, direction, None, True, *ctx.options)[1]


def _backward(ctx: Any, vectors: Tensor, by_values: Tensor | None) -> Tensor | None:
    return None if by_values is None else harmonics_backward_op(vectors, by_values, *ctx.options)


def _backward_along(ctx: Any, vectors: Tensor, direction: Tensor | None, by_values: Tensor) -> Tensor | None:
    return None if direction is None else harmonics_along_op(vectors, direction, by_values, False, *ctx.options)[0]


def _hessians_times(ctx: Any, vectors: Tensor, direction: Tensor) -> Tensor:
    """(n, 3, M)"""
    return (harmonics_hessians_op(vectors, *ctx.options)[2] * direction[:, :, None, None]).sum(1)


class _OfValues(_OfHarmonics):
    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        return (_backward(ctx, saved[0], gradients[0]),)

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        return _along(ctx, saved[0], tangents[0])


class _OfGradients(_OfHarmonics):
    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        by_values, by_gradients = gradients
        if by_gradients is not None:
            by_gradients = (harmonics_hessians_op(saved[0], *ctx.options)[2] * by_gradients[:, None]).sum((2, 3))
        return (added(_backward(ctx, saved[0], by_values), by_gradients),)

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        return _along(ctx, saved[0], tangents[0]), _hessians_times(ctx, saved[0], tangents[0])


class _OfBackward(_OfHarmonics):
    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        (vectors, by_values), direction = saved, gradients[0]
        if differentiates_again():  # This form refuses only if a third derivative by the vectors is really taken.
            by_vectors = (_hessians_times(ctx, vectors, direction) * by_values[:, None]).sum(2)
            return by_vectors, _along(ctx, vectors, direction)
        for_vectors, for_values = ctx.needs_input_grad[:2]
        both = harmonics_along_op(vectors, direction, by_values if for_vectors else None, for_values, *ctx.options)
        return both[0] if for_vectors else None, both[1] if for_values else None

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        vectors, by_values = saved
        return added(_backward_along(ctx, vectors, tangents[0], by_values), _backward(ctx, vectors, tangents[1]))


class _OfAlong(_OfHarmonics):
    """Only its second result differentiates, since the first is a second derivative."""

    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        if gradients[0] is not None:
            raise NotImplementedError(self.refusal)
        return _backward_along(ctx, saved[0], saved[1], gradients[1]), _backward(ctx, saved[0], gradients[1])

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        vectors, direction, by_values = saved
        if by_values is not None:
            raise NotImplementedError(self.refusal)
        curved = (
            None if tangents[0] is None else (_hessians_times(ctx, vectors, direction) * tangents[0][..., None]).sum(1)
        )
        return vectors.new_zeros(0), added(curved, _along(ctx, vectors, tangents[1]))


def _without_skipped(vectors: Tensor, weights: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
    """An entry of no row may hold anything."""
    places = torch.arange(vectors.shape[0], device=vectors.device)[:, None]
    is_skipped = (places < offsets[:1]) | (places >= offsets[-1:])
    return vectors.masked_fill(is_skipped, 0), weights.masked_fill(is_skipped, 0)


class _OfSum(_OfHarmonics):
    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        if not differentiates_again():
            return tuple(harmonics_sum_backward_op(*saved, gradients[0], *ctx.options))
        # This form stores each edge's harmonics, but has derivatives of its own.
        vectors, weights = _without_skipped(*saved)
        by_edge = reduce("gather", gradients[0], saved[2], "offsets", 0, vectors.shape[0])
        by_vectors = _backward(ctx, vectors, (by_edge * weights[:, :, None]).sum(1))
        return by_vectors, (by_edge * harmonics_op(vectors, *ctx.options)[:, None]).sum(2)

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        (vectors, weights), offsets = _without_skipped(*saved), saved[2]
        by_vectors = _along(ctx, vectors, tangents[0])
        if by_vectors is not None:
            by_edge = weights[:, :, None] * by_vectors[:, None]
            by_vectors = reduce("sum", by_edge, offsets, "offsets", 0, offsets.shape[0] - 1)
        by_weights = None if tangents[1] is None else harmonics_sum_op(vectors, tangents[1], offsets, *ctx.options)
        return added(by_vectors, by_weights)


def _fake(vectors: Tensor, l_max: int, order: int) -> Tensor:
    return vectors.new_empty(vectors.shape[0], *(3,) * order, (l_max + 1) ** 2)


def _fake_up_to(highest: int) -> Function:
    return lambda vectors, l_max, *_: tuple(_fake(vectors, l_max, order) for order in range(highest + 1))


def _fake_along(vectors: Tensor, direction: Tensor, by_values: Any, of_values: bool, l_max: int, *_: Any) -> Any:
    of_backward = vectors.new_empty(0 if by_values is None else vectors.shape)
    return of_backward, _fake(vectors, l_max, 0) if of_values else vectors.new_empty(0)


def _fake_sum(vectors: Tensor, weights: Tensor, offsets: Tensor, l_max: int, *_: Any) -> Tensor:
    return vectors.new_empty(offsets.shape[0] - 1, weights.shape[1], (l_max + 1) ** 2)


def _fake_sum_backward(vectors: Tensor, weights: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    return vectors.new_empty(vectors.shape), weights.new_empty(weights.shape)


def _as_more_rows(overload: Function, size: int, axes: Sequence[int | None], *arguments: Any) -> Any:
    """Each vector is on its own, so a batch is one call."""
    batches = [
        each
        if not isinstance(each, Tensor)
        else each.expand(size, *each.shape)
        if axis is None
        else each.movedim(axis, 0)
        for each, axis in zip(arguments, axes, strict=True)
    ]
    results = overload(*(each.flatten(0, 1) if isinstance(each, Tensor) else each for each in batches))

    def split(result: Tensor) -> Tensor:  # One of a single axis was not asked for.
        return result.expand(size, 0) if result.ndim == 1 else result.unflatten(0, batches[0].shape[:2])

    return split(results) if isinstance(results, Tensor) else tuple(map(split, results))


harmonics_op = operator("harmonics", lambda vectors, l_max, *_: _fake(vectors, l_max, 0), _OfValues(), _as_more_rows)
harmonics_gradients_op = operator("harmonics_gradients", _fake_up_to(1), _OfGradients(), _as_more_rows)
harmonics_hessians_op = operator("harmonics_hessians", _fake_up_to(2), _OfHarmonics(), _as_more_rows)
harmonics_backward_op = operator(
    "harmonics_backward", lambda vectors, *_: vectors.new_empty(vectors.shape), _OfBackward(), _as_more_rows
)
harmonics_along_op = operator("harmonics_along", _fake_along, _OfAlong(), _as_more_rows)
harmonics_sum_op = operator("harmonics_sum", _fake_sum, _OfSum())
harmonics_sum_backward_op = operator("harmonics_sum_backward", _fake_sum_backward, Derivatives())
