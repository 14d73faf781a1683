"""Searches whose vectors and distances differentiate by the positions and the cell."""

import secrets
import weakref
from collections.abc import Collection
from typing import Any, Literal

import torch
from torch import Tensor

from .. import _core
from .._arguments import at_least, choice
from .._lists import ALL_QUANTITIES, DISTANCES, Metric, NeighborList, PairFilter, Quantity
from ._arguments import count_of, flag, optional, real, seed_on, size_or_none
from ._checkpoints import may_be_checkpointed
from ._geometry import Inputs, ScriptedInputs, scripted_filter
from ._operators import is_eager
from ._quantities import Request
from ._script import Cell, Edges, Filter, Flags, Names, OptionalPointSet, PointSet, Rows, scripted_for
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
    names = None if quantities is ALL_QUANTITIES else quantities
    return _radius_neighbors(
        points,
        cutoff,
        cell,
        pbc,
        queries,
        half,
        include_self,
        sorted,
        max_neighbors,
        keep,
        metric,
        filter,
        names,
        capacity,
    )


def _is_cosine(metric: str) -> bool:
    return choice("metric", metric, ("euclidean", "cosine")) == 1


@scripted_for(radius_neighbors)
def _radius_neighbors(
    points: PointSet,
    cutoff: float,
    cell: Cell = None,
    pbc: Flags = None,
    queries: OptionalPointSet = None,
    half: bool = False,
    include_self: bool = False,
    sorted: bool = False,
    max_neighbors: int | None = None,
    keep: str = "nearest",
    metric: str = "euclidean",
    filter: Filter = None,
    quantities: Names = None,
    capacity: int | None = None,
) -> Edges:
    inputs = (
        ScriptedInputs(points, queries, cell, pbc) if torch.jit.is_scripting() else Inputs(points, queries, cell, pbc)
    )
    cutoff = real("cutoff", cutoff)
    request = Request(inputs.positions, inputs.queries, inputs.cell, quantities, _is_cosine(metric))
    results = radius_op(
        *inputs.sets(),
        cutoff,
        flag("half", half),
        flag("include_self", include_self),
        flag("sorted", sorted),
        size_or_none("max_neighbors", max_neighbors),
        choice("keep", keep, ("nearest", "lowest_index")) == 1,
        request.cosine,
        size_or_none("capacity", capacity),
        False,
        *request.stored,
        *inputs.fields_and(filter),
    )
    return request.edges(results, cutoff)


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

    def __prepare_scriptable__(self) -> "VerletList":
        """TorchScript needs the tables of the filter as tensors. The module stays itself, since it is the user's."""
        self._scripted_filter = None if self._filter is None else scripted_filter(self._filter)
        return self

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
        return max(self._least_width, int(verlet_statistics_op(self._key.cpu(), False)[0]))

    @property
    def rebuilds(self) -> int:
        """Since the list last grew, the first build included. Synchronises."""
        return int(verlet_statistics_op(self._key.cpu(), True)[1])

    def extra_repr(self) -> str:
        return f"{self.cutoff}, {self.skin}, half={self._half}, include_self={self._include_self}"

    def forward(
        self,
        points: PointSet,
        cell: Cell = None,
        pbc: Flags = None,
        quantities: Names = None,
        capacity: int | None = None,
        rebuild: str = "when_needed",
    ) -> Edges:
        """The arguments are those of radius_neighbors and vicinal.VerletList.update."""
        inputs = (
            ScriptedInputs(points, None, cell, pbc) if torch.jit.is_scripting() else Inputs(points, None, cell, pbc)
        )
        key, lengths = self._key, self._lengths
        rule = choice("rebuild", rebuild, ("skip", "when_needed", "force")) - 1
        if torch.jit.is_scripting():  # The map_location of a load moves all tensors.
            key, lengths = key.cpu(), lengths.cpu()
        elif is_eager(lengths) and may_be_checkpointed():
            return _radius_neighbors(
                points,
                self.cutoff,
                cell,
                pbc,
                half=self._half,
                include_self=self._include_self,
                filter=self._filter,
                quantities=quantities,
                capacity=capacity,
            )
        if torch.jit.is_scripting() or not is_eager(lengths):
            rule = max(
                rule, 0
            )  # A graph drops a call whose results are unused, so a skip cannot count on an earlier one.
        request = Request(inputs.positions, None, inputs.cell, quantities)
        results = verlet_op(
            *inputs.sets(),
            key,
            lengths,
            self._least_width,
            self._half,
            self._include_self,
            rule,
            size_or_none("capacity", capacity),
            False,
            *request.stored,
            *inputs.fields_and(self._scripted_filter if torch.jit.is_scripting() else self._filter),
        )
        return request.edges(results, 0.0)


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
    return _knn_neighbors(points, k, cell, pbc, queries, include_self, max_distance, metric, quantities)


@scripted_for(knn_neighbors)
def _knn_neighbors(
    points: PointSet,
    k: int,
    cell: Cell = None,
    pbc: Flags = None,
    queries: OptionalPointSet = None,
    include_self: bool = False,
    max_distance: float | None = None,
    metric: str = "euclidean",
    quantities: Names = None,
) -> Rows:
    inputs = (
        ScriptedInputs(points, queries, cell, pbc) if torch.jit.is_scripting() else Inputs(points, queries, cell, pbc)
    )
    names = ["distances"] if quantities is None else quantities
    request = Request(inputs.positions, inputs.queries, inputs.cell, names, _is_cosine(metric))
    limit = None if max_distance is None else real("max_distance", max_distance)
    options = flag("include_self", include_self), limit, request.cosine
    return request.rows(knn_op(*inputs.sets(), count_of("k", k, 1), *options, *request.stored, *inputs.fields))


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
