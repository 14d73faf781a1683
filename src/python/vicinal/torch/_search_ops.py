"""The operators that give indices. `periodic` is a tensor of flags, in place of the list `pbc`."""

import math
import weakref
from typing import Any, cast

import torch
from torch import Tensor

from .. import _clustering
from .._arguments import at_least
from .._errors import InvalidArgument
from .._geometry import Points
from .._knn import KnnSearch
from .._lists import Metric, NeighborList, Quantity
from .._places import place_of_tensor
from .._radius import radius_neighbors
from .._sampling import Samples, farthest_points
from .._verlet import Rebuild, VerletList
from ._operators import operator

verlet_lists: weakref.WeakValueDictionary[int, VerletList] = weakref.WeakValueDictionary()
"""An operator takes no object, so it finds a list here by a key."""


def _points(positions: Tensor | None, batch: Tensor | None, batch_size: int | None) -> Any:
    if positions is None or (batch is None and batch_size is None):
        return positions
    return Points(positions, batch, batch_size)


def _shifts_with(cell: Tensor | None) -> tuple[Quantity, ...]:
    return () if cell is None else ("shifts",)


def _shifts_of(found: NeighborList) -> Tensor:
    return found.j.new_empty(0, dtype=torch.int32) if found.shifts is None else found.shifts


def _edges_of(found: NeighborList) -> tuple[Tensor, Tensor, Tensor]:
    """The array of which i and j are the rows, the offsets and the shifts."""
    size = found.i.shape[0]
    return found.i.as_strided((2, size), (max(size, 1), 1)), found.offsets, _shifts_of(found)


def _fake_shifts(positions: Tensor, j: Tensor, cell: Tensor | None) -> Tensor:
    return j.new_empty((0,) if cell is None else (*j.shape, positions.shape[1]), dtype=torch.int32)


def _indices(like: Tensor, *shape: int | None) -> Tensor:
    known = [torch.library.get_ctx().new_dynamic_size() if size is None else size for size in shape]
    return like.new_empty(known, dtype=torch.int64)


def _fake_edges(
    positions: Tensor, queries: Tensor | None, cell: Tensor | None, capacity: int | None, *_: Any
) -> tuple[Tensor, ...]:
    ij = _indices(positions, 2, capacity)
    rows = (positions if queries is None else queries).shape[0]
    return ij, _indices(ij, rows + 1), _fake_shifts(positions, ij[1], cell)


@operator(_fake_edges)
def radius_op(
    positions: Tensor,
    queries: Tensor | None,
    cell: Tensor | None,
    capacity: int | None,
    pbc: list[bool],
    periodic: Tensor | None,
    batch: Tensor | None,
    query_batch: Tensor | None,
    batch_size: int | None,
    cutoff: float,
    half: bool,
    include_self: bool,
    sorted: bool,
    max_neighbors: int | None,
    keep: str,
    metric: str,
) -> tuple[Tensor, Tensor, Tensor]:
    rule: dict[str, Any] = {"max_neighbors": max_neighbors, "keep": keep, "metric": metric}
    points, rows = _points(positions, batch, batch_size), _points(queries, query_batch, batch_size)
    flags = pbc if periodic is None else periodic
    return _edges_of(
        radius_neighbors(
            points,
            cutoff,
            cell,
            flags,
            queries=rows,
            half=half,
            include_self=include_self,
            sorted=sorted,
            quantities=_shifts_with(cell),
            capacity=capacity,
            **rule,
        )
    )


@operator(lambda positions, *rest: _fake_edges(positions, None, *rest))
def verlet_op(
    positions: Tensor,
    cell: Tensor | None,
    capacity: int | None,
    pbc: list[bool],
    periodic: Tensor | None,
    batch: Tensor | None,
    batch_size: int | None,
    key: Tensor,
    rebuild: str,
) -> tuple[Tensor, Tensor, Tensor]:
    verlet = verlet_lists.get(key.item())
    if verlet is None:
        raise InvalidArgument("this graph's VerletList is gone, or in another process; keep it alive")
    flags = pbc if periodic is None else periodic
    verlet.update(_points(positions, batch, batch_size), cell, flags, rebuild=cast(Rebuild, rebuild))
    return _edges_of(verlet.trim(quantities=_shifts_with(cell), capacity=capacity))


def _fake_rows(
    positions: Tensor, queries: Tensor | None, cell: Tensor | None, k: int, *_: Any
) -> tuple[Tensor, Tensor]:
    j = _indices(positions, (positions if queries is None else queries).shape[0], k)
    return j, _fake_shifts(positions, j, cell)


@operator(_fake_rows)
def knn_op(
    positions: Tensor,
    queries: Tensor | None,
    cell: Tensor | None,
    k: int,
    pbc: list[bool],
    periodic: Tensor | None,
    batch: Tensor | None,
    query_batch: Tensor | None,
    batch_size: int | None,
    include_self: bool,
    max_distance: float | None,
    metric: str,
) -> tuple[Tensor, Tensor]:
    reach = math.inf if max_distance is None else max_distance
    search = KnnSearch(k, include_self=include_self, max_distance=reach, metric=cast(Metric, metric))
    points, rows = _points(positions, batch, batch_size), _points(queries, query_batch, batch_size)
    found = search(points, cell, pbc if periodic is None else periodic, queries=rows, quantities=_shifts_with(cell))
    return found.j, _shifts_of(found)


@operator(lambda positions, cell, capacity, *_: _indices(positions, capacity))
def farthest_points_op(
    positions: Tensor,
    cell: Tensor | None,
    capacity: int | None,
    pbc: list[bool],
    periodic: Tensor | None,
    batch: Tensor | None,
    offsets: Tensor | None,
    batch_size: int | None,
    count: int | None,
    counts: Tensor | None,
    ratio: float | None,
    start: int | None,
    seed: Tensor | None,
    plain_product: bool,
) -> Tensor:
    points = Points(positions, batch, batch_size, offsets)
    out = None if capacity is None else Samples(place_of_tensor(positions).empty((capacity,), "int64"))
    flags = pbc if periodic is None else periodic
    options: dict[str, Any] = {"ratio": ratio, "start": start, "seed": seed, "plain_product": plain_product}
    return farthest_points(points, count if counts is None else counts, cell, flags, **options, out=out).indices


@operator(lambda positions, *_: _indices(positions, positions.shape[0]))
def grid_cluster_op(
    positions: Tensor,
    size: Tensor,
    start: Tensor | None,
    end: Tensor | None,
    batch: Tensor | None,
    batch_size: int | None,
    compact: bool,
) -> Tensor:
    return _clustering.grid_cluster(_points(positions, batch, batch_size), size, start=start, end=end, compact=compact)


@operator(lambda i, j, nodes, *_: _indices(i, nodes))
def greedy_matching_op(i: Tensor, j: Tensor, nodes: int, weights: Tensor | None, seed: Tensor) -> Tensor:
    return _clustering.greedy_matching(i, j, nodes, weights=weights, seed=seed)


@operator(
    lambda i, j, nodes, starts, length, with_edges, *_: (
        _indices(i, starts.shape[0], length + 1),
        _indices(i, starts.shape[0], length if with_edges else 0),
    )
)
def random_walks_op(
    i: Tensor, j: Tensor, nodes: int, starts: Tensor, length: int, with_edges: bool, p: float, q: float, seed: Tensor
) -> tuple[Tensor, Tensor]:
    def table(width: int) -> Tensor:
        """A GPU's threads take the same step of many walks at once, and so write columns far more quickly than rows."""
        empty = place_of_tensor(i).empty
        return empty((width, len(starts)), "int64").t() if i.is_cuda else empty((len(starts), width), "int64")

    visited, edges = table(at_least(0, "length", length) + 1), table(length if with_edges else 0)
    out = visited, edges if with_edges else None
    _clustering.random_walks(i, j, nodes, starts, length, p=p, q=q, seed=seed, out=out)
    return visited.contiguous(), edges.contiguous()
