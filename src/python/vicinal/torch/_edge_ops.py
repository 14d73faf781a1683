"""The vectors of given edges, and the derivatives of all vectors and distances.

Vectors are linear in the positions and the cell. So `edge_vectors` is its own tangent, and `edge_gradients` its
transpose, to any order.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ._operators import Derivatives, Saved, added, operator


class Edges(NamedTuple):
    """`batch` is that of the points, and is given only for several cells."""

    i: Tensor
    j: Tensor
    shifts: Tensor | None
    batch: Tensor | None


class Sizes(NamedTuple):
    """Of what the vectors are made from. `queries` is None for one set."""

    points: int
    queries: int | None
    systems: int


def lengths_of(vectors: Tensor) -> Tensor:
    """The norms along the last axis, by way of doubles, whose squares stay in range. At 0 all derivatives are 0."""
    squares = vectors.double().square().sum(-1)
    is_zero = squares == 0
    return torch.where(is_zero, 0, torch.where(is_zero, 1, squares).sqrt().to(vectors.dtype))


def _over_lengths(values: Tensor, lengths: Tensor) -> Tensor:
    return torch.where(lengths == 0, 0, values / torch.where(lengths == 0, 1, lengths))


def directions_of(vectors: Tensor) -> Tensor:
    """The derivative of the distances by the vectors."""
    return _over_lengths(vectors, lengths_of(vectors)[..., None])


def _turn(vectors: Tensor, changes: Tensor) -> Tensor:
    """How the directions change with the vectors. That map is symmetric, and so serves a backward too."""
    lengths = lengths_of(vectors)[:, None]
    directions = _over_lengths(vectors, lengths)
    return _over_lengths(changes - directions * (directions * changes).sum(1, keepdim=True), lengths)


def changes_of_vectors(
    edges: Edges, sizes: Sizes, dtype: torch.dtype, d: int, points: Any, queries: Any, cell: Any
) -> Tensor:
    """For these changes of the positions, the queries and the cell, any of which may be None."""
    zeros = torch.zeros(1, d, dtype=dtype, device=edges.j.device)
    points = zeros.expand(sizes.points, d) if points is None else points
    queries = zeros.expand(sizes.queries, d) if queries is None and sizes.queries is not None else queries
    return edge_vectors_op(points, queries, cell, *(edges if cell is not None else (*edges[:2], None, None)), 0.0)


class OfGeometry(Derivatives):
    """For an operator whose first arguments are the positions, the queries and the cell."""

    def save_sizes(self, ctx: Any, positions: Tensor, queries: Tensor | None, cell: Tensor | None) -> None:
        systems = cell.shape[0] if cell is not None and cell.ndim == 3 else 1
        ctx.sizes = Sizes(positions.shape[0], None if queries is None else queries.shape[0], systems)
        ctx.form = positions.dtype, positions.shape[1]
        ctx.cell_form = None if cell is None else (cell.shape, cell.dtype)

    def gradients(self, ctx: Any, edges: Edges, by_vectors: Any, by_distances: Any, vectors: Any) -> tuple[Any, ...]:
        wanted = ctx.needs_input_grad[:3]
        if not any(wanted):
            return ()
        by_points, by_queries, by_cell = edge_gradients_op(
            by_vectors, by_distances, vectors, *edges, *ctx.sizes, *wanted
        )
        if wanted[2]:
            shape, dtype = ctx.cell_form
            if (unused := shape[-1] - by_cell.shape[-1]) != 0:
                by_cell = torch.nn.functional.pad(by_cell, (0, unused, 0, unused))
            by_cell = by_cell.view(shape).to(dtype)
        return by_points if wanted[0] else None, by_queries if wanted[1] else None, by_cell if wanted[2] else None


class _OfEdgeVectors(OfGeometry):
    def save(self, ctx: Any, arguments: tuple[Any, ...], results: Any) -> Saved:
        self.save_sizes(ctx, *arguments[:3])
        return arguments[3:7]

    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        if ctx.needs_input_grad[5]:
            raise NotImplementedError("edge vectors have no derivative by the shifts; detach those")
        return self.gradients(ctx, Edges(*saved), gradients[0], None, None)

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        if tangents[5] is not None:
            raise NotImplementedError("edge vectors have no derivative by the shifts; detach those")
        return changes_of_vectors(Edges(*saved), ctx.sizes, *ctx.form, *tangents[:3])


class _OfEdgeGradients(Derivatives):
    def save(self, ctx: Any, arguments: tuple[Any, ...], results: Any) -> Saved:
        by_vectors, by_distances, vectors = arguments[:3]
        like = vectors if by_vectors is None else by_vectors
        ctx.sizes, ctx.wanted, ctx.form = Sizes(*arguments[7:10]), arguments[10:], (like.dtype, like.shape[1])
        ctx.mark_non_differentiable(*(result for result, wanted in zip(results, ctx.wanted, strict=True) if not wanted))
        return by_distances, None if by_distances is None else vectors, *arguments[3:7]

    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        by_distances, vectors, *edges = saved
        changes = changes_of_vectors(Edges(*edges), ctx.sizes, *ctx.form, *gradients)
        wanted = ctx.needs_input_grad
        return (
            changes if wanted[0] else None,
            (directions_of(vectors) * changes).sum(1) if wanted[1] else None,
            by_distances[:, None] * _turn(vectors, changes) if wanted[2] and by_distances is not None else None,
        )

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        by_distances, vectors, *edges = saved
        turned = None
        if by_distances is not None and tangents[2] is not None:
            turned = by_distances[:, None] * _turn(vectors, tangents[2])
        by_vectors = added(tangents[0], turned)
        if by_vectors is None and tangents[1] is None:
            return None, None, None
        results = edge_gradients_op(by_vectors, tangents[1], vectors, *edges, *ctx.sizes, *ctx.wanted)
        return tuple(result if wanted else None for result, wanted in zip(results, ctx.wanted, strict=True))


def _fake_vectors(positions: Tensor, queries: Any, cell: Any, i: Tensor, j: Tensor, *_: Any) -> Tensor:
    return positions.new_empty(j.shape[0], positions.shape[1])


def _fake_gradients(by_vectors: Any, by_distances: Any, vectors: Any, *rest: Any) -> tuple[Tensor, ...]:
    like, (points, queries, systems), wanted = vectors if by_vectors is None else by_vectors, rest[4:7], rest[7:]
    d = like.shape[1]
    return (
        like.new_empty((points, d) if wanted[0] else 0),
        like.new_empty((queries, d) if wanted[1] else 0),
        like.new_empty((systems, d, d) if wanted[2] else 0, dtype=torch.float64),
    )


edge_vectors_op = operator("edge_vectors", _fake_vectors, _OfEdgeVectors())
edge_gradients_op = operator("edge_gradients", _fake_gradients, _OfEdgeGradients())
