"""Searches whose vectors and distances differentiate by the positions and the cell."""

from collections.abc import Collection
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from .. import _verlet
from .._errors import InvalidArgument, choice
from .._geometry import Points
from .._lists import ALL_QUANTITIES, DISTANCES, Metric, NeighborList, Quantity
from ._operators import detached, on_device_of
from ._scatter import gather
from ._search_ops import farthest_points_op, grid_cluster_op, knn_op, radius_op, verlet_lists, verlet_op


def edge_vectors(
    positions: Tensor,
    i: Tensor,
    j: Tensor,
    shifts: Tensor | None = None,
    cell: Tensor | None = None,
    *,
    batch: Tensor | None = None,
    queries: Tensor | None = None,
) -> Tensor:
    """positions[j] - positions[i] + shifts @ cell, and 0 for padding. Cells by system need the `batch` of j."""
    vectors = gather(positions, j) - gather(positions if queries is None else queries, i)
    if cell is not None and shifts is not None:
        cell = cell.to(torch.promote_types(cell.dtype, vectors.dtype))
        if cell.ndim == 3 and cell.shape[0] != 1:
            if batch is None:
                raise InvalidArgument("there is a cell for each system, but no batch")
            cell = gather(cell, torch.where(j < 0, j, gather(batch, j)))
        # No matrix product, which may round to TF32. The mask keeps a NaN gradient of the padding from the cell.
        vectors = torch.where(j[:, None] < 0, 0, vectors + (shifts[:, :, None] * cell).sum(1)).to(vectors.dtype)
    return vectors


def lengths_of(vectors: Tensor) -> Tensor:
    """The norms along the last axis. At 0, as in padding, all derivatives are 0 and not NaN."""
    squares = (vectors * vectors).sum(-1)
    return torch.where(squares == 0, 0, torch.where(squares == 0, 1, squares).sqrt())


class _Inputs:
    """Points, queries and a cell, as the operators take them."""

    def __init__(self, points: Any, queries: Any = None, cell: Any = None, pbc: Any = None) -> None:
        self.positions, self.batch, size = self._unpack(points)
        self.queries, self.query_batch, query_size = self._unpack(queries)
        self.batch_size = query_size if size is None else size
        dimensions = self.positions.shape[1]
        self.cell = self.periodic = None
        if cell is not None:
            cell = cell if isinstance(cell, Tensor) else on_device_of(self.positions, cell, torch.float64)
            cell = cell if cell.is_floating_point() else cell.double()
            self.cell = torch.diag_embed(cell.expand(dimensions)) if cell.ndim < 2 else cell
            if self.cell.shape[-2:] == (3, 3):
                self.cell = self.cell[..., :dimensions, :dimensions]

        pbc = pbc.tolist() if isinstance(pbc, (np.ndarray, np.bool_)) else cell is not None if pbc is None else pbc
        self.pbc = [False] * 3
        if isinstance(pbc, (bool, int)):
            self.pbc = [bool(pbc)] * 3
        elif isinstance(pbc, Tensor) or isinstance(pbc[0], (list, tuple, np.ndarray)):
            self.periodic = on_device_of(self.positions, pbc).bool()
        else:
            self.pbc = [bool(flag) for flag in pbc]

    def periodic_cell(self) -> Tensor | None:
        """The vector of an open axis may hold anything, even NaN."""
        return None if self.cell is None else torch.where(self.cell.isfinite(), self.cell, 0)

    @staticmethod
    def _unpack(points: Any) -> tuple[Any, Tensor | None, int | None]:
        batch = size = None
        if isinstance(points, Points):
            if any(
                each is not None
                for each in (points.count, points.owned, points.images, points.ids, points.types, points.radii)
            ):
                raise InvalidArgument(
                    "vicinal.torch reads only the positions and the batch; search with vicinal, and use edge_vectors"
                )
            points, batch, size, offsets = points.positions, points.batch, points.batch_size, points.offsets
            if offsets is not None:
                raise InvalidArgument("vicinal.torch takes a batch vector, and no offsets")
        if points is not None and not isinstance(points, Tensor):
            raise InvalidArgument(f"the points are a {type(points).__name__}, but vicinal.torch takes tensors")
        return points[:, None] if points is not None and points.ndim == 1 else points, batch, size

    def sets(self) -> tuple[Any, ...]:
        return detached(self.positions), detached(self.queries), detached(self.cell)

    def systems(self) -> tuple[Any, ...]:
        return self.pbc, self.periodic, self.batch, self.query_batch, self.batch_size

    def add_geometry(
        self, found: NeighborList, i: Tensor, shifts: Tensor, quantities: Collection[Quantity], metric: Metric
    ) -> NeighborList:
        for name in quantities:
            choice("a quantity", name, ALL_QUANTITIES)
        shape, j = (*found.j.shape, self.positions.shape[1]), found.j.flatten()
        if "shifts" in quantities and shape[-1] <= 3:
            found.shifts = shifts.new_zeros(shape) if self.cell is None else shifts
        if "vectors" in quantities or "distances" in quantities:
            by_edge = None if self.cell is None else shifts.flatten(0, -2)
            vectors = edge_vectors(
                self.positions, i, j, by_edge, self.periodic_cell(), batch=self.batch, queries=self.queries
            ).view(shape)
            found.vectors = vectors if "vectors" in quantities else None
            if "distances" in quantities:
                found.distances = (
                    lengths_of(vectors) if metric == "euclidean" else self._cosine_distances(i, j).view(shape[:-1])
                )
        return found

    def _cosine_distances(self, i: Tensor, j: Tensor) -> Tensor:
        points, queries = (
            x / lengths_of(x)[:, None]
            for x in (self.positions, self.positions if self.queries is None else self.queries)
        )
        return edge_vectors(points, i, j, queries=queries).square().sum(1) / 2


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
    """As vicinal.radius_neighbors. A capture, and static shapes under torch.compile, need the `capacity`."""
    inputs = _Inputs(points, queries, cell, pbc)
    options = float(cutoff), half, include_self, sorted, max_neighbors, keep, metric
    ij, offsets, shifts = radius_op(*inputs.sets(), capacity, *inputs.systems(), *options)
    return inputs.add_geometry(NeighborList(ij[0], ij[1], offsets), ij[0], shifts, quantities, metric)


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
    def rebuilds(self) -> int:
        return self._list.rebuilds

    def _register(self) -> None:
        self._key = id(self._list)
        verlet_lists[self._key] = self._list

    def forward(
        self,
        points: Any,
        cell: Any = None,
        pbc: Any = None,
        *,
        quantities: Collection[Quantity] = ALL_QUANTITIES,
        capacity: int | None = None,
    ) -> NeighborList:
        inputs = _Inputs(points, None, cell, pbc)
        systems = inputs.pbc, inputs.periodic, inputs.batch, inputs.batch_size
        ij, offsets, shifts = verlet_op(
            detached(inputs.positions), detached(inputs.cell), capacity, *systems, self._key
        )
        return inputs.add_geometry(NeighborList(ij[0], ij[1], offsets), ij[0], shifts, quantities, "euclidean")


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
    inputs = _Inputs(points, queries, cell, pbc)
    j, shifts = knn_op(*inputs.sets(), k, *inputs.systems(), include_self, max_distance, metric)
    if not quantities:
        return NeighborList(j=j)
    i = torch.where(j < 0, j, torch.arange(j.shape[0], device=j.device)[:, None])
    found = inputs.add_geometry(NeighborList(j=j), i.flatten(), shifts, quantities, metric)
    if found.distances is not None:
        found.distances = found.distances.masked_fill(j < 0, torch.inf)
    return found


def nearest_neighbors(points: Any, cell: Any = None, pbc: Any = None, **options: Any) -> NeighborList:
    """As knn_neighbors for k = 1, without that axis."""
    rows = knn_neighbors(points, 1, cell, pbc, **options)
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
    inputs = _Inputs(points, None, cell, pbc)
    positions, _, cell = inputs.sets()
    counts = (None, count) if isinstance(count, Tensor) else (count, None)
    seed = positions.new_full((1,), seed, dtype=torch.int64) if isinstance(seed, int) else seed
    systems = inputs.pbc, inputs.periodic, inputs.batch, None, inputs.batch_size
    return farthest_points_op(positions, cell, capacity, *systems, *counts, ratio, start, seed, False)


def grid_cluster(points: Any, size: Any, *, start: Any = None, end: Any = None, compact: bool = False) -> Tensor:
    """As vicinal.grid_cluster."""
    inputs = _Inputs(points)
    positions = inputs.sets()[0]

    def by_axis(value: Any) -> Any:
        return None if value is None else on_device_of(positions, value, torch.float64).detach().double().reshape(-1)

    return grid_cluster_op(
        positions, by_axis(size), by_axis(start), by_axis(end), inputs.batch, inputs.batch_size, compact
    )
