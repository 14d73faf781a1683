"""Searches whose vectors and distances differentiate by the positions and the cell."""

import secrets
from collections.abc import Collection
from typing import Any, Literal

import torch
from torch import Tensor

from .. import _verlet
from .._arguments import choice
from .._lists import ALL_QUANTITIES, DISTANCES, Metric, NeighborList, Quantity, check_quantities, is_cosine
from ._arguments import count_of, flag, optional, real, seed_on
from ._geometry import Inputs, row_numbers
from ._operators import detached
from ._search_ops import farthest_points_op, knn_op, radius_op, verlet_lists, verlet_op


def radius_neighbors(
    points: Any,
    cutoff: float,
    cell: Any = None,
    pbc: Any = None,
    *,
    queries: Any = None,
    half: bool = False,
    include_self: bool = False,
    sorted: bool = False,
    max_neighbors: int | None = None,
    keep: Literal["nearest", "lowest_index"] = "nearest",
    metric: Metric = "euclidean",
    quantities: Collection[Quantity] = ALL_QUANTITIES,
    capacity: int | None = None,
) -> NeighborList:
    """As vicinal.radius_neighbors, but an unused edge has the length of the cutoff.

    A capture, and static shapes under torch.compile, need the `capacity`.
    """
    inputs = Inputs(points, queries, cell, pbc)
    cutoff, capacity = real("cutoff", cutoff), optional(count_of, "capacity", capacity)
    choice("keep", keep, ("nearest", "lowest_index"))
    is_cosine(metric)
    flags = flag("half", half), flag("include_self", include_self), flag("sorted", sorted)
    options = cutoff, *flags, optional(count_of, "max_neighbors", max_neighbors), keep, metric
    ij, offsets, shifts = radius_op(*inputs.sets(), capacity, *inputs.systems(), *options)
    padding = None if capacity is None else cutoff
    return inputs.add_geometry(NeighborList(ij[0], ij[1], offsets), ij[0], shifts, quantities, metric, padding)


class VerletList(torch.nn.Module):
    """As radius_neighbors, through a vicinal.VerletList."""

    def __init__(
        self, cutoff: float, skin: float, *, width: int = 0, half: bool = False, include_self: bool = False
    ) -> None:
        super().__init__()
        self._list = _verlet.VerletList(cutoff, skin, width=width, half=half, include_self=include_self)
        self._register()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._register()

    @property
    def cutoff(self) -> float:
        return self._list.cutoff

    @property
    def skin(self) -> float:
        return self._list.skin

    @property
    def width(self) -> int:
        return self._list.width

    @property
    def rebuilds(self) -> int:
        return self._list.rebuilds

    def _register(self) -> None:
        """Tensors let all lists share one compiled graph. Drawn at random, the key names no list of another process."""
        key = secrets.randbits(63)
        self._key, verlet_lists[key] = torch.tensor(key, device="cpu"), self._list
        self._cutoff = torch.tensor(real("cutoff", self.cutoff), dtype=torch.float64, device="cpu")

    def extra_repr(self) -> str:
        return f"{self.cutoff}, {self.skin}, half={self._list.half}, include_self={self._list.include_self}"

    def forward(
        self,
        points: Any,
        cell: Any = None,
        pbc: Any = None,
        *,
        quantities: Collection[Quantity] = ALL_QUANTITIES,
        capacity: int | None = None,
        rebuild: _verlet.Rebuild = "when_needed",
    ) -> NeighborList:
        inputs, capacity = Inputs(points, None, cell, pbc), optional(count_of, "capacity", capacity)
        choice("rebuild", rebuild, ("skip", "when_needed", "force"))
        systems = inputs.pbc, inputs.periodic, inputs.batch, inputs.batch_size
        ij, offsets, shifts = verlet_op(
            detached(inputs.positions), detached(inputs.cell), capacity, *systems, self._key, rebuild
        )
        padding = None if capacity is None else self._cutoff
        return inputs.add_geometry(NeighborList(ij[0], ij[1], offsets), ij[0], shifts, quantities, "euclidean", padding)


def knn_neighbors(
    points: Any,
    k: int,
    cell: Any = None,
    pbc: Any = None,
    *,
    queries: Any = None,
    include_self: bool = False,
    max_distance: float | None = None,
    metric: Metric = "euclidean",
    quantities: Collection[Quantity] = DISTANCES,
) -> NeighborList:
    """As vicinal.knn_neighbors."""
    inputs = Inputs(points, queries, cell, pbc)
    check_quantities(quantities)
    is_cosine(metric)
    options = flag("include_self", include_self), optional(real, "max_distance", max_distance), metric
    j, shifts = knn_op(*inputs.sets(), count_of("k", k, 1), *inputs.systems(), *options)
    if not quantities:
        return NeighborList(j=j)
    found = inputs.add_geometry(NeighborList(j=j), row_numbers(j).flatten(), shifts, quantities, metric, 0.0)
    if found.distances is not None:
        found.distances = found.distances.masked_fill(j < 0, torch.inf)
    return found


def nearest_neighbors(
    points: Any,
    cell: Any = None,
    pbc: Any = None,
    *,
    queries: Any = None,
    max_distance: float | None = None,
    metric: Metric = "euclidean",
    quantities: Collection[Quantity] = DISTANCES,
) -> NeighborList:
    """As knn_neighbors for k = 1, without that axis."""
    rows = knn_neighbors(
        points, 1, cell, pbc, queries=queries, max_distance=max_distance, metric=metric, quantities=quantities
    )
    j, shifts, vectors, distances = (
        None if each is None else each[:, 0] for each in (rows.j, rows.shifts, rows.vectors, rows.distances)
    )
    return NeighborList(j=j, shifts=shifts, vectors=vectors, distances=distances)


def farthest_points(
    points: Any,
    count: int | Tensor | None = None,
    cell: Any = None,
    pbc: Any = None,
    *,
    ratio: float | None = None,
    start: int | None = None,
    seed: int | Tensor | None = None,
    capacity: int | None = None,
) -> Tensor:
    """The indices of vicinal.farthest_points, padded to `capacity` if that is given."""
    inputs = Inputs(points, None, cell, pbc)
    positions, _, cell = inputs.sets()
    counts = (None, count) if isinstance(count, Tensor) else (optional(count_of, "count", count), None)
    systems = inputs.pbc, inputs.periodic, inputs.batch, None, inputs.batch_size
    options = optional(real, "ratio", ratio), optional(count_of, "start", start), seed_on(positions, seed), False
    return farthest_points_op(positions, cell, optional(count_of, "capacity", capacity), *systems, *counts, *options)
