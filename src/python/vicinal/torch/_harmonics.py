"""The operators of the harmonics. Each takes the fields of a Harmonics after its tensors."""

from typing import Any

import torch
from torch import Tensor

from .. import _harmonics as native
from .._errors import InvalidArgument
from .._harmonics import Normalization, PolarAxis
from ._arguments import integer, optional, tensor, with_axes
from ._operators import operator
from ._scatter import gather

_NO_GRADIENTS = (None,) * 4


def _calculator(l_max: int, solid: bool, normalization: Any, polar_axis: Any) -> native.Harmonics:
    return native.Harmonics(l_max, solid=solid, normalization=normalization, polar_axis=polar_axis)


def _fake(vectors: Tensor, l_max: int, order: int) -> Tensor:
    return vectors.new_empty(vectors.shape[0], *(3,) * order, (l_max + 1) ** 2)


def _save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    ctx.save_for_backward(*inputs[:-4])
    ctx.options = inputs[-4:]


def _third_backward(*_: Any) -> None:
    raise NotImplementedError("the harmonics have no third derivatives; detach the Hessians")


@operator(lambda vectors, l_max, *_: tuple(_fake(vectors, l_max, order) for order in range(3)), _third_backward)
def harmonics_hessians_op(
    vectors: Tensor, l_max: int, solid: bool, normalization: str, polar_axis: str
) -> tuple[Tensor, Tensor, Tensor]:
    values, gradients, hessians = _calculator(l_max, solid, normalization, polar_axis).with_hessians(vectors)
    return values, gradients, hessians


def _second_backward(ctx: Any, direction: Tensor) -> tuple[Any, ...]:
    vectors, values_gradient = ctx.saved_tensors
    _, gradients, hessians = harmonics_hessians_op(vectors, *ctx.options)
    # No matrix products, which may round to TF32.
    by_vectors = ((hessians * values_gradient[:, None, None]).sum(3) * direction[:, None]).sum(2)
    return by_vectors, (gradients * direction[:, :, None]).sum(1), *_NO_GRADIENTS


@operator(lambda vectors, *_: vectors.new_empty(vectors.shape), _second_backward, _save)
def harmonics_backward_op(
    vectors: Tensor, values_gradient: Tensor, l_max: int, solid: bool, normalization: str, polar_axis: str
) -> Tensor:
    return _calculator(l_max, solid, normalization, polar_axis).backward(vectors, values_gradient)


def _backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    return harmonics_backward_op(*ctx.saved_tensors, gradient, *ctx.options), *_NO_GRADIENTS


@operator(lambda vectors, l_max, *_: _fake(vectors, l_max, 0), _backward, _save)
def harmonics_op(vectors: Tensor, l_max: int, solid: bool, normalization: str, polar_axis: str) -> Tensor:
    return _calculator(l_max, solid, normalization, polar_axis)(vectors)


def _backward_of_both(ctx: Any, by_values: Tensor, by_gradients: Tensor) -> tuple[Any, ...]:
    hessians = harmonics_hessians_op(*ctx.saved_tensors, *ctx.options)[2]
    return _backward(ctx, by_values)[0] + (hessians * by_gradients[:, None]).sum((2, 3)), *_NO_GRADIENTS


@operator(lambda vectors, l_max, *_: (_fake(vectors, l_max, 0), _fake(vectors, l_max, 1)), _backward_of_both, _save)
def harmonics_gradients_op(
    vectors: Tensor, l_max: int, solid: bool, normalization: str, polar_axis: str
) -> tuple[Tensor, Tensor]:
    values, gradients = _calculator(l_max, solid, normalization, polar_axis).with_gradients(vectors)
    return values, gradients


@operator(lambda vectors, weights, *_: (vectors.new_empty(vectors.shape), weights.new_empty(weights.shape)))
def harmonics_sum_backward_op(
    vectors: Tensor,
    weights: Tensor,
    offsets: Tensor,
    gradient: Tensor,
    l_max: int,
    solid: bool,
    normalization: str,
    polar_axis: str,
) -> tuple[Tensor, Tensor]:
    return _calculator(l_max, solid, normalization, polar_axis).sum_backward(
        vectors, weights, gradient, offsets=offsets
    )


def _sum_backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    vectors, weights, offsets = ctx.saved_tensors
    if not torch.is_grad_enabled():
        return *harmonics_sum_backward_op(vectors, weights, offsets, gradient, *ctx.options), None, *_NO_GRADIENTS
    # This form stores each edge's harmonics, but has a gradient of its own.
    by_edge = gather(gradient, offsets=offsets, length=vectors.shape[0])
    places = torch.arange(vectors.shape[0], device=vectors.device)[:, None]
    is_skipped = (places < offsets[:1]) | (places >= offsets[-1:])  # Such an entry may hold anything.
    vectors, weights = vectors.masked_fill(is_skipped, 0), weights.masked_fill(is_skipped, 0)
    by_vectors = harmonics_backward_op(vectors, (by_edge * weights[:, :, None]).sum(1), *ctx.options)
    return by_vectors, (by_edge * harmonics_op(vectors, *ctx.options)[:, None]).sum(2), None, *_NO_GRADIENTS


def _fake_sum(vectors: Tensor, weights: Tensor, offsets: Tensor, l_max: int, *_: Any) -> Tensor:
    return vectors.new_empty(offsets.shape[0] - 1, weights.shape[1], (l_max + 1) ** 2)


@operator(_fake_sum, _sum_backward, _save)
def harmonics_sum_op(
    vectors: Tensor, weights: Tensor, offsets: Tensor, l_max: int, solid: bool, normalization: str, polar_axis: str
) -> Tensor:
    return _calculator(l_max, solid, normalization, polar_axis).sum(vectors, weights, offsets=offsets)


def _values(vectors: Tensor, *options: Any) -> Tensor:
    if tensor("vectors", vectors).ndim == 0 or vectors.shape[-1] != 3:
        raise InvalidArgument(f"vectors has the shape {tuple(vectors.shape)}, but must have the shape (..., 3)")
    if vectors.ndim == 2:
        return harmonics_op(vectors, *options)
    return harmonics_op(vectors.reshape(-1, 3), *options).view(*vectors.shape[:-1], (options[0] + 1) ** 2)


def _one_axis(vectors: Tensor) -> Tensor:
    if tensor("vectors", vectors).ndim != 2:
        raise InvalidArgument(f"vectors has the shape {tuple(vectors.shape)}, but must have the shape (n, 3)")
    return vectors


def _checked_values(vectors: Tensor, l_max: int, solid: bool, normalization: str, polar_axis: str) -> Tensor:
    native.check_options(l_max := integer("l_max", l_max), normalization, polar_axis)
    return _values(vectors, l_max, solid, normalization, polar_axis)


class Harmonics(torch.nn.Module):
    """As vicinal.Harmonics, with first and second derivatives through autograd. It has no parameters."""

    def __init__(
        self, l_max: int, *, solid: bool = False, normalization: Normalization = "integral", polar_axis: PolarAxis = "z"
    ) -> None:
        super().__init__()
        checked = _calculator(l_max, solid, normalization, polar_axis)
        self.l_max, self.solid = checked.l_max, checked.solid
        self.normalization, self.polar_axis = normalization, polar_axis

    @property
    def size(self) -> int:
        """M, the number of harmonics."""
        return (self.l_max + 1) ** 2

    @property
    def _options(self) -> tuple[int, bool, str, str]:
        return self.l_max, self.solid, self.normalization, self.polar_axis

    def forward(self, vectors: Tensor) -> Tensor:
        """From (..., 3) to (..., M)."""
        return _values(vectors, *self._options)

    def with_gradients(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """From (n, 3) to the values and their gradients (n, 3, M)."""
        values, gradients = harmonics_gradients_op(_one_axis(vectors), *self._options)
        # On their own, the values need no Hessians for a backward, and have a second one.
        return self.forward(vectors) if values.requires_grad else values, gradients

    def with_hessians(self, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The same with the Hessians (n, 3, 3, M), through which a backward raises."""
        results = harmonics_hessians_op(_one_axis(vectors), *self._options)
        return (*self.with_gradients(vectors), results[2]) if vectors.requires_grad else results

    def sum(self, vectors: Tensor, weights: Tensor | None = None, *, offsets: Tensor) -> Tensor:
        """Each row's sum of weight times harmonics. Weights (n,) give (rows, M), and (n, c) give (rows, c, M)."""
        vectors, offsets = _one_axis(vectors), with_axes("offsets", offsets)
        if (weights := optional(with_axes, "weights", weights)) is not None and weights.ndim > 1:
            return harmonics_sum_op(vectors, weights, offsets, *self._options)
        column = vectors.new_ones(vectors.shape[0], 1) if weights is None else weights[:, None]
        return harmonics_sum_op(vectors, column, offsets, *self._options)[:, 0]

    def extra_repr(self) -> str:
        return "{}, solid={}, normalization={!r}, polar_axis={!r}".format(*self._options)


def spherical_harmonics(
    vectors: Tensor, l_max: int, *, normalization: Normalization = "integral", polar_axis: PolarAxis = "z"
) -> Tensor:
    return _checked_values(vectors, l_max, False, normalization, polar_axis)


def solid_harmonics(
    vectors: Tensor, l_max: int, *, normalization: Normalization = "integral", polar_axis: PolarAxis = "z"
) -> Tensor:
    return _checked_values(vectors, l_max, True, normalization, polar_axis)
