"""The operators that search. Their first arguments are the same: see Sets in src/torch/geometry.hpp."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._edge_ops import Edges, OfGeometry, changes_of_vectors, directions_of
from ._operators import Saved, operator


def row_numbers(j: Tensor) -> Tensor:
    """The i of padded rows."""
    return torch.where(j < 0, j, torch.arange(j.shape[0], device=j.device)[:, None])


def _place_of(name: str, argument: str) -> int:
    return [each.name for each in getattr(torch.ops.vicinal, name).default._schema.arguments].index(argument)


class _OfSearch(OfGeometry):
    """For results that begin with the indices, and end with the shifts, the vectors and the distances."""

    def __init__(self, name: str) -> None:
        self.has_rows = name == "knn"
        self.quantities = _place_of(name, "with_shifts")  # The other two follow, and then the points' offsets.

    def save(self, ctx: Any, arguments: tuple[Any, ...], results: Any) -> Saved:
        self.save_sizes(ctx, *arguments[:3])
        with_shifts, with_vectors, with_distances, *fields = arguments[self.quantities : self.quantities + 4]
        shifts, vectors, distances = results[-3:]
        ctx.has = with_vectors, with_distances
        ctx.swaps = not self.has_rows and arguments[self.quantities - 1]
        if not (with_vectors and with_distances):
            ctx.mark_non_differentiable(*(vectors,) * (not with_vectors), *(distances,) * (not with_distances))
        systems = (arguments[5], fields[0] if fields else None) if ctx.sizes.systems != 1 else (None, None)
        return (
            results[0],
            shifts if with_shifts else None,
            vectors if with_vectors and with_distances else None,
            *systems,
        )

    def _edges(self, ctx: Any, saved: Saved, for_cell: bool, for_distances: bool) -> Edges:
        indices, shifts, vectors, batch, offsets = saved
        if (for_cell and shifts is None) or (for_distances and vectors is None):
            raise NotImplementedError("a derivative by the cell needs the shifts, and one of distances the vectors")
        if offsets is not None:
            points = torch.arange(ctx.sizes.points, device=offsets.device, dtype=offsets.dtype)
            batch = torch.searchsorted(offsets[1:].contiguous(), points, right=True)
        if self.has_rows:
            return Edges(row_numbers(indices).flatten(), indices.flatten(), _flat(shifts), batch)
        i, j = indices.unbind()
        return Edges(j, i, shifts, batch) if ctx.swaps else Edges(i, j, shifts, batch)

    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        values = (*gradients[-2:], saved[2])
        edges = self._edges(ctx, saved, ctx.needs_input_grad[2], gradients[-1] is not None)
        return self.gradients(ctx, edges, *(map(_flat, values) if self.has_rows else values))

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        with_vectors, with_distances = ctx.has
        of_indices = (None,) * (2 if self.has_rows else 3)
        if not (with_vectors or with_distances):
            return *of_indices, None, None
        edges = self._edges(ctx, saved, tangents[2] is not None, with_distances)
        changes = changes_of_vectors(edges, ctx.sizes, *ctx.form, *tangents[:3])
        changes = changes.view(*saved[0].shape, changes.shape[1]) if self.has_rows else changes
        return *of_indices, changes, (directions_of(saved[2]) * changes).sum(-1) if with_distances else None


def _flat(by_row: Tensor | None) -> Tensor | None:
    """Batched gradients have no rule for flatten."""
    return None if by_row is None else by_row.reshape(by_row.shape[0] * by_row.shape[1], *by_row.shape[2:])


def _indices(like: Tensor, *shape: int | None) -> Tensor:
    known = [torch.library.get_ctx().new_dynamic_size() if size is None else size for size in shape]
    return like.new_empty(known, dtype=torch.int64)


def _rows(positions: Tensor, queries: Tensor | None, *_: Any) -> Any:
    return (positions if queries is None else queries).shape[0]


def _fake_quantities(positions: Tensor, shape: Any, shifts: bool, vectors: bool, distances: bool) -> tuple[Tensor, ...]:
    with_axes = *shape, positions.shape[1]
    return (
        positions.new_empty(with_axes if shifts else 0, dtype=torch.int32),
        positions.new_empty(with_axes if vectors else 0),
        positions.new_empty(shape if distances else 0),
    )


def _fake_edges(name: str) -> Callable[..., tuple[Tensor, ...]]:
    first = _place_of(name, "capacity")

    def fake(*arguments: Any) -> tuple[Tensor, ...]:
        positions, (capacity, _, *wanted) = arguments[0], arguments[first : first + 5]
        indices = _indices(positions, 2, capacity)
        offsets = _indices(positions, _rows(*arguments) + 1)
        return indices, offsets, *_fake_quantities(positions, indices.shape[1:], *wanted)

    return fake


def _fake_rows(*arguments: Any) -> tuple[Tensor, ...]:
    j = _indices(arguments[0], _rows(*arguments), arguments[_place_of("knn", "k")])
    first = _place_of("knn", "with_shifts")
    return j, *_fake_quantities(arguments[0], j.shape, *arguments[first : first + 3])


def _fake_samples(*arguments: Any) -> Tensor:
    return _indices(arguments[0], arguments[_place_of("farthest_points", "capacity")])


def _fake_walks(i: Tensor, j: Tensor, nodes: Any, starts: Tensor, length: int, with_edges: bool, *_: Any) -> Any:
    return _indices(i, starts.shape[0], length + 1), _indices(i, starts.shape[0], length if with_edges else 0)


radius_op = operator("radius", _fake_edges("radius"), _OfSearch("radius"))
verlet_op = operator("verlet", _fake_edges("verlet"), _OfSearch("verlet"), repeats=False)
verlet_statistics_op = operator("verlet_statistics", lambda key, _: _indices(key, 2))
knn_op = operator("knn", _fake_rows, _OfSearch("knn"))
farthest_points_op = operator("farthest_points", _fake_samples)
grid_cluster_op = operator("grid_cluster", lambda positions, *_: _indices(positions, positions.shape[0]))
greedy_matching_op = operator("greedy_matching", lambda i, j, nodes, *_: _indices(i, nodes))
random_walks_op = operator("random_walks", _fake_walks)
sample_edges_op = operator(
    "sample_edges", lambda rows, starts, *_: (_indices(rows, None), _indices(rows, starts.shape[0] + 1))
)
