"""Searches whose vectors and distances differentiate by the positions and the cell."""

import secrets
import weakref
from collections.abc import Collection
from typing import Any, Literal

import torch
from torch import Tensor

from .. import _core
from .._arguments import at_least, choice
from .._lists import ALL_QUANTITIES, DISTANCES, Metric, NeighborList, PairFilter, Quantity, is_cosine
from .._verlet import Rebuild
from ._arguments import count_of, flag, optional, real, seed_on
from ._geometry import Inputs
from ._quantities import Request
from ._search_ops import farthest_points_op, knn_op, radius_op, verlet_op, verlet_statistics_op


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
    filter: PairFilter | None = None,
    quantities: Collection[Quantity] = ALL_QUANTITIES,
    capacity: int | None = None,
) -> NeighborList:
    """As vicinal.radius_neighbors, but an unused edge has the length of the cutoff.

    A capture, and static shapes under torch.compile, need the `capacity`.
    """
    inputs, cutoff = Inputs(points, queries, cell, pbc), real("cutoff", cutoff)
    request = Request(inputs, quantities, bool(is_cosine(metric)))
    indices, offsets, *values = radius_op(
        *inputs.sets(),
        cutoff,
        flag("half", half),
        flag("include_self", include_self),
        flag("sorted", sorted),
        optional(count_of, "max_neighbors", max_neighbors),
        bool(choice("keep", keep, ("nearest", "lowest_index"))),
        request.cosine,
        optional(count_of, "capacity", capacity),
        False,
        *request.stored,
        *inputs.fields_and(filter),
    )
    return request.fill(NeighborList(*indices.unbind(), offsets), cutoff, *values)


class VerletList(torch.nn.Module):
    """As radius_neighbors, through a list with a skin: see vicinal.VerletList. A copy has the options, but no pairs."""

    def __init__(
        self,
        cutoff: float,
        skin: float,
        *,
        width: int = 0,
        half: bool = False,
        include_self: bool = False,
        filter: PairFilter | None = None,
    ) -> None:
        super().__init__()
        self._set_options(cutoff, skin, width, half, include_self, filter)

    def _set_options(
        self, cutoff: float, skin: float, width: int, half: bool, include_self: bool, filter: PairFilter | None
    ) -> None:
        """Tensors let all lists share one compiled graph. Drawn at random, the key names no list of another process."""
        self._lengths = torch.tensor([real("cutoff", cutoff), real("skin", skin)], dtype=torch.float64, device="cpu")
        self._least_width, self._filter = at_least(0, "width", width), filter
        self._half, self._include_self = flag("half", half), flag("include_self", include_self)
        key = secrets.randbits(63)
        self._key = torch.tensor(key, device="cpu")
        weakref.finalize(self._key, _core.forget_verlet_list, key).atexit = False

    def __getstate__(self) -> dict[str, Any]:
        options = self.cutoff, self.skin, self.width, self._half, self._include_self, self._filter
        return {**super().__getstate__(), "_options": options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (plan := state.pop("_list", None)) is not None:  # As version 0.1 stored them.
            state["_options"] = plan.cutoff, plan.skin, plan.width, plan.half, plan.include_self, None
        options = state.pop("_options")
        super().__setstate__(state)
        self._set_options(*options)

    @property
    def cutoff(self) -> float:
        return float(self._lengths[0])

    @property
    def skin(self) -> float:
        return float(self._lengths[1])

    @property
    def width(self) -> int:
        """The one that was given, or that the list has grown to."""
        return max(self._least_width, int(verlet_statistics_op(self._key, False)[0]))

    @property
    def rebuilds(self) -> int:
        """Since the list last grew, the first build included. Synchronises."""
        return int(verlet_statistics_op(self._key, True)[1])

    def extra_repr(self) -> str:
        return f"{self.cutoff}, {self.skin}, half={self._half}, include_self={self._include_self}"

    def forward(
        self,
        points: Any,
        cell: Any = None,
        pbc: Any = None,
        *,
        quantities: Collection[Quantity] = ALL_QUANTITIES,
        capacity: int | None = None,
        rebuild: Rebuild = "when_needed",
    ) -> NeighborList:
        inputs = Inputs(points, None, cell, pbc)
        request = Request(inputs, quantities)
        indices, offsets, *values = verlet_op(
            *inputs.sets(),
            self._key,
            self._lengths,
            self._least_width,
            self._half,
            self._include_self,
            choice("rebuild", rebuild, ("skip", "when_needed", "force")) - 1,
            optional(count_of, "capacity", capacity),
            False,
            *request.stored,
            *inputs.fields_and(self._filter),
        )
        return request.fill(NeighborList(*indices.unbind(), offsets), 0, *values)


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
    request = Request(inputs, quantities, bool(is_cosine(metric)))
    options = flag("include_self", include_self), optional(real, "max_distance", max_distance), request.cosine
    j, *values = knn_op(*inputs.sets(), count_of("k", k, 1), *options, *request.stored, *inputs.fields)
    return request.fill(NeighborList(j=j), torch.inf, *values)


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
    counts = (None, count) if isinstance(count, Tensor) else (optional(count_of, "count", count), None)
    options = optional(real, "ratio", ratio), optional(count_of, "start", start), seed_on(inputs.positions, seed), False
    return farthest_points_op(
        *inputs.sets(), *counts, *options, optional(count_of, "capacity", capacity), *inputs.fields
    )
