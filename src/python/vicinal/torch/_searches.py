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
from .._types import CellLike, PbcLike
from ._arguments import count_of, flag, optional, real, seed_on, size_or_none
from ._checkpoints import may_be_checkpointed
from ._geometry import Inputs, ScriptedInputs, scripted_filter
from ._operators import is_eager
from ._quantities import Request
from ._script import Cell, Edges, Filter, Flags, Names, OptionalPointSet, PointSet, Rows, scripted_for
from ._search_ops import farthest_points_op, knn_op, radius_op, verlet_op, verlet_statistics_op


def radius_neighbors(
    points: PointSet,
    cutoff: float,
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    queries: PointSet | None = None,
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
    """Find all pairs of points that are closer than a cutoff, with gradients.

    The pairs are those of `vicinal.radius_neighbors`. Their vectors and distances can be differentiated to any order
    with respect to the positions and the cell.

    Parameters
    ----------
    points : Tensor (n, d) or Points
        The points, or a batch of systems. See `vicinal.torch.Points`.
    cutoff : float
        A pair is kept if its distance is strictly below this.
    cell : float, Tensor (d,), (d, d) or (systems, d, d), optional
        The periodic cell, as in `vicinal.radius_neighbors`. The default is open space.
    pbc : bool, str, list or Tensor of bool, optional
        Which axes are periodic. The default is all axes of `cell`.
    queries : Tensor (m, d) or Points, optional
        A second set, whose neighbours among `points` are sought. Then i is a query and j a point.
    half : bool, default False
        Whether to list each pair in one direction only, as in `vicinal.radius_neighbors`.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    sorted : bool, default False
        Whether to order each row by (j, shift). Otherwise the order repeats between runs, but depends on the device.
    max_neighbors : int, optional
        Rows with more neighbours are truncated to this many.
    keep : {"nearest", "lowest_index"}, default "nearest"
        Which neighbours a truncated row keeps.
    metric : {"euclidean", "cosine"}, default "euclidean"
        The cosine distance is 1 - cos(angle), and takes no cell.
    filter : PairFilter, optional
        Further conditions on a pair, such as exclusions or a cutoff for each pair of types.
    quantities : collection of {"shifts", "vectors", "distances"}, default all three
        What to store for each pair beside its indices.
    capacity : int, optional
        The length of the edge tensors. The default is the number of pairs. CUDA graph capture needs it, and so do
        static shapes under torch.compile.

    Returns
    -------
    NeighborList
        Edges in rising order of i. With a `capacity`, the unused ones have the index -1, the vector (cutoff, 0, 0) and
        the distance `cutoff`, and pass no gradient on. So a potential that goes to 0 at the cutoff needs no mask.

    Raises
    ------
    DeviceFault
        If the data is wrong, such as a NaN coordinate, or if there are more pairs than `capacity`.

    See Also
    --------
    VerletList : Reuses the pairs while the points move only a little.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> x = torch.tensor([[0.5, 0, 0], [9.5, 0, 0]], requires_grad=True)
    >>> edges = vt.radius_neighbors(x, 2.0, cell=10.0, half=True)
    >>> energy = edges.distances.square().sum()
    >>> torch.autograd.grad(energy, x)[0][:, 0]
    tensor([ 2., -2.])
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
    """A module that finds the pairs of `radius_neighbors` through a neighbour list with a skin.

    Each call updates a list like `vicinal.VerletList`, and returns the pairs within the cutoff, with gradients. Their
    order depends on the last rebuild, so inside an activation checkpoint it searches afresh. A copy or a pickle has the
    options, but no pairs.

    Parameters
    ----------
    cutoff : float
        A pair is kept if its distance is strictly below this.
    skin : float
        How far past the cutoff the stored pairs reach. A larger skin makes rebuilds rarer and each step slower.
    width : int, default 0
        The room for neighbours within the cutoff plus the skin, as a mean over the points. An update raises it as
        needed, with a quarter to spare. A graph replay cannot, and leaves a fault for `vicinal.check`.
    half : bool, default False
        Whether to list each pair in one direction only, as in `vicinal.radius_neighbors`.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    filter : PairFilter, optional
        Further conditions on a pair, such as exclusions or a cutoff for each pair of types.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> verlet = vt.VerletList(2.0, skin=1.0, half=True)
    >>> verlet(torch.tensor([[0.0, 0, 0], [1.5, 0, 0]]), cell=10.0).distances
    tensor([1.5000])
    >>> verlet(torch.tensor([[0.0, 0, 0], [1.25, 0, 0]]), cell=10.0).distances, verlet.rebuilds
    (tensor([1.2500]), 1)
    """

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
        """The distance below which a pair is returned."""
        return float(self._lengths[0])

    @property
    def skin(self) -> float:
        """How far past the cutoff the stored pairs reach."""
        return float(self._lengths[1])

    @property
    def width(self) -> int:
        """The mean room for a point's stored neighbours: the one that was given, or that the list has grown to."""
        return max(self._least_width, int(verlet_statistics_op(self._key.cpu(), False)[0]))

    @property
    def rebuilds(self) -> int:
        """The number of builds since the list last grew, the first included. Reading it waits for the device."""
        return int(verlet_statistics_op(self._key.cpu(), True)[1])

    def extra_repr(self) -> str:
        """Return the options, for the text that printing the module shows."""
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
        """Update the list, and return the pairs that are closer than the cutoff.

        Parameters
        ----------
        points : Tensor (n, d) or Points
            The points, or a batch of systems. See `vicinal.torch.Points`.
        cell : float, Tensor (d,), (d, d) or (systems, d, d), optional
            The periodic cell, as in `vicinal.radius_neighbors`. The default is open space.
        pbc : bool, str, list or Tensor of bool, optional
            Which axes are periodic. The default is all axes of `cell`.
        quantities : collection of {"shifts", "vectors", "distances"}, optional
            What to store for each pair beside its indices. The default is all three.
        capacity : int, optional
            The length of the edge tensors. The default is the number of pairs. CUDA graph capture needs it, and so do
            static shapes under torch.compile.
        rebuild : {"when_needed", "force", "skip"}, default "when_needed"
            As in `vicinal.VerletList.update`. In compiled, traced or scripted code, "skip" acts as "when_needed".

        Returns
        -------
        NeighborList
            Edges, as from `radius_neighbors`.
        """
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
    points: PointSet,
    k: int,
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    queries: PointSet | None = None,
    include_self: bool = False,
    max_distance: float | None = None,
    metric: Metric = "euclidean",
    quantities: Collection[Quantity] = DISTANCES,
) -> NeighborList:
    """Find the k nearest neighbours of each point, or of each query, with gradients.

    The rows are those of `vicinal.knn_neighbors`. Their vectors and distances can be differentiated with respect to the
    positions and the cell.

    Parameters
    ----------
    points : Tensor (n, d) or Points
        The points, or a batch of systems. See `vicinal.torch.Points`.
    k : int
        The number of neighbours in a row, at least 1.
    cell : float, Tensor (d,), (d, d) or (systems, d, d), optional
        The periodic cell, as in `vicinal.radius_neighbors`. The default is open space.
    pbc : bool, str, list or Tensor of bool, optional
        Which axes are periodic. The default is all axes of `cell`.
    queries : Tensor (m, d) or Points, optional
        A second set, whose neighbours among `points` are sought. Then i is a query and j a point.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    max_distance : float, optional
        Only points that are strictly closer than this count. The default is no limit.
    metric : {"euclidean", "cosine"}, default "euclidean"
        The cosine distance is 1 - cos(angle), and takes no cell.
    quantities : collection of {"shifts", "vectors", "distances"}, default ("distances",)
        What to store for each pair beside its indices.

    Returns
    -------
    NeighborList
        `j` and `distances` have the shape (rows, k), nearest first. A row with fewer than k candidates ends in the
        index -1 and the distance inf.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> vt.knn_neighbors(torch.tensor([[0.0, 0], [3, 0], [3, 4]]), 2).distances[0]
    tensor([3., 5.])
    """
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
    names: Names = ["distances"] if quantities is None else quantities
    request = Request(inputs.positions, inputs.queries, inputs.cell, names, _is_cosine(metric))
    limit = None if max_distance is None else real("max_distance", max_distance)
    options = flag("include_self", include_self), limit, request.cosine
    return request.rows(knn_op(*inputs.sets(), count_of("k", k, 1), *options, *request.stored, *inputs.fields))


def nearest_neighbors(
    points: PointSet,
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    queries: PointSet | None = None,
    max_distance: float | None = None,
    metric: Metric = "euclidean",
    quantities: Collection[Quantity] = DISTANCES,
) -> NeighborList:
    """Find the nearest other point to each point, or the nearest point to each query, with gradients.

    Parameters
    ----------
    points : Tensor (n, d) or Points
        The points, or a batch of systems. See `vicinal.torch.Points`.
    cell : float, Tensor (d,), (d, d) or (systems, d, d), optional
        The periodic cell, as in `vicinal.radius_neighbors`. The default is open space.
    pbc : bool, str, list or Tensor of bool, optional
        Which axes are periodic. The default is all axes of `cell`.
    queries : Tensor (m, d) or Points, optional
        A second set, whose neighbours among `points` are sought. Then i is a query and j a point.
    max_distance : float, optional
        Only points that are strictly closer than this count. The default is no limit.
    metric : {"euclidean", "cosine"}, default "euclidean"
        The cosine distance is 1 - cos(angle), and takes no cell.
    quantities : collection of {"shifts", "vectors", "distances"}, default ("distances",)
        What to store for each pair beside its indices.

    Returns
    -------
    NeighborList
        As from `knn_neighbors` for k = 1, without that axis: `j` and `distances` have the shape (rows,).
    """
    rows = knn_neighbors(
        points, 1, cell, pbc, queries=queries, max_distance=max_distance, metric=metric, quantities=quantities
    )
    j, shifts, vectors, distances = (
        None if each is None else each[:, 0] for each in (rows.j, rows.shifts, rows.vectors, rows.distances)
    )
    return NeighborList(j=j, shifts=shifts, vectors=vectors, distances=distances)


def farthest_points(
    points: PointSet,
    count: int | Tensor | None = None,
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    ratio: float | None = None,
    start: int | None = None,
    seed: int | Tensor | None = None,
    capacity: int | None = None,
) -> Tensor:
    """Choose well-spread points, as `vicinal.farthest_points` does, and return only their indices.

    Parameters
    ----------
    points : Tensor (n, d) or Points
        The points, or a batch of systems. See `vicinal.torch.Points`.
    count : int, or Tensor (systems,) of int, optional
        The number of samples from each system. Pass either this or `ratio`.
    cell : float, Tensor (d,), (d, d) or (systems, d, d), optional
        The periodic cell, as in `vicinal.radius_neighbors`. The default is open space.
    pbc : bool, str, list or Tensor of bool, optional
        Which axes are periodic. The default is all axes of `cell`.
    ratio : float, optional
        A system of n points gets ceil(ratio * n) samples.
    start : int, optional
        The first sample, counted from each system's first point. The default is 0.
    seed : int, or Tensor of one int, optional
        In place of `start`: each system draws its first sample from this seed.
    capacity : int, optional
        The length of the result, which is then padded with -1.

    Returns
    -------
    Tensor (samples,) of int64
        The chosen points, system after system, each in the order of choice.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> vt.farthest_points(torch.tensor([0.0, 1.0, 4.0, 10.0]), 3)
    tensor([0, 3, 2])
    """
    inputs = Inputs(points, None, cell, pbc)
    counts = (None, count) if isinstance(count, Tensor) else (optional(count_of, "count", count), None)
    options = optional(real, "ratio", ratio), optional(count_of, "start", start), seed_on(inputs.positions, seed), False
    return farthest_points_op(
        *inputs.sets(), *counts, *options, optional(count_of, "capacity", capacity), *inputs.fields
    )
