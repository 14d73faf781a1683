"""Points and cells as the operators take them, and the vectors and distances of pairs."""

from collections.abc import Collection
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._cells import check_one_reading, check_shape, flags_in
from .._errors import InvalidArgument
from .._geometry import Points
from .._lists import ALL_QUANTITIES, Metric, NeighborList, Quantity, check_quantities
from ._arguments import count_of, on_device_of, optional, real, tensor, with_axes
from ._operators import detached, is_eager
from ._scatter import gather


def edge_vectors(
    positions: Tensor,
    i: Any,
    j: Any,
    shifts: Any = None,
    cell: Any = None,
    *,
    batch: Tensor | None = None,
    queries: Tensor | None = None,
    cutoff: float = 0,
) -> Tensor:
    """positions[j] - positions[i] + shifts @ cell. For padded rows, `i` may be None.

    The cell takes the forms that a search does. Cells by system need the `batch` of j. Padding gets a vector of the
    length `cutoff`, as from a search.
    """
    if (shifts is None) != (cell is None):
        raise InvalidArgument("pass both shifts and cell, or for open boundaries neither")
    inputs = Inputs(Points(tensor("positions", positions), batch), optional(tensor, "queries", queries), cell)
    j = on_device_of(positions, "j", j)
    if i is None and j.ndim != 2:
        raise InvalidArgument("i is missing, which only padded rows can do without")
    i = row_numbers(j) if i is None else on_device_of(positions, "i", i)
    if i.shape != j.shape:
        raise InvalidArgument(f"i has the shape {tuple(i.shape)}, but j has the shape {tuple(j.shape)}")
    shape = *j.shape, inputs.positions.shape[1]
    if shifts is not None and (shifts := on_device_of(positions, "shifts", shifts)).shape != shape:
        raise InvalidArgument(f"shifts has the shape {tuple(shifts.shape)}, but must have the shape {shape}")
    if shifts is not None and shifts.is_complex():
        raise InvalidArgument(f"shifts has the type {shifts.dtype}, but must hold real numbers")
    if not positions.is_floating_point() or (queries is not None and not queries.is_floating_point()):
        raise InvalidArgument("the positions and the queries must be floats")
    if batch is not None and inputs.cell is not None and inputs.cell.ndim == 2 and is_eager(positions) and len(batch):
        check_one_reading(inputs.cell, [True] * 3, int(batch.max()) + 1)
    vectors = inputs.vectors(i.flatten(), j.flatten(), shifts, were_searched=False)
    return _with_padding(vectors, torch.minimum(i, j).flatten(), real("cutoff", cutoff)).view(shape)


def _with_padding(vectors: Tensor, j: Tensor, length: float | Tensor) -> Tensor:
    """It also keeps a NaN gradient of the padding from the positions and the cell."""
    along_first_axis = torch.eye(1, vectors.shape[1], dtype=vectors.dtype, device=j.device) * length
    return torch.where(j[:, None] < 0, along_first_axis, vectors)


def row_numbers(j: Tensor) -> Tensor:
    """The i of padded rows."""
    return torch.where(j < 0, j, torch.arange(j.shape[0], device=j.device)[:, None])


def _matrices_of(cell: Any, positions: Tensor) -> Tensor:
    dimensions = positions.shape[1]
    if not isinstance(cell, Tensor):
        is_of_ase = not isinstance(cell, (int, float)) and hasattr(cell, "cellpar")
        cell = on_device_of(positions, "cell", cell.array if is_of_ase else cell, torch.float64)
    if cell.is_complex() or cell.dtype == torch.bool:
        raise InvalidArgument(f"cell has the type {cell.dtype}, but must hold real numbers")
    check_shape(cell, dimensions)
    cell = cell if cell.is_floating_point() else cell.double()
    return torch.diag_embed(cell.expand(dimensions) if cell.ndim == 0 else cell) if cell.ndim < 2 else cell


def lengths_of(vectors: Tensor) -> Tensor:
    """The norms along the last axis, by way of doubles, whose squares stay in range. At 0 all derivatives are 0."""
    squares = vectors.double().square().sum(-1)
    is_zero = squares == 0
    return torch.where(is_zero, 0, torch.where(is_zero, 1, squares).sqrt().to(vectors.dtype))


class Inputs:
    """Points, queries and a cell, as the operators take them."""

    def __init__(self, points: Any, queries: Any = None, cell: Any = None, pbc: Any = None) -> None:
        self.positions, self.batch, size = self._unpack("points", points)
        unpacked: tuple[Any, ...] = (None,) * 3 if queries is None else self._unpack("queries", queries)
        self.queries, self.query_batch, query_size = unpacked
        if size is not None and query_size is not None and size != query_size:
            raise InvalidArgument(f"the points have the batch_size {size}, but the queries have {query_size}")
        self.batch_size = query_size if size is None else size
        self.cell = None if cell is None else _matrices_of(cell, self.positions)

        pbc = cell is not None if pbc is None else pbc
        if isinstance(pbc, (np.ndarray, np.generic)) and torch.compiler.is_compiling():
            pbc = torch.as_tensor(pbc).expand(pbc.shape or 3)  # To a compiler, it is a tensor of unknown values.
        pbc = pbc if isinstance(pbc, Tensor) else flags_in(pbc)
        self.pbc, self.periodic = [False] * 3, None
        if isinstance(pbc, bool):
            self.pbc = [pbc] * 3
        elif isinstance(pbc, Tensor) or any(isinstance(each, list) for each in pbc):
            flags = on_device_of(self.positions, "pbc", pbc)
            # The operator reads other types to check them.
            self.periodic = flags if is_eager(self.positions) else flags.bool()
        else:
            self.pbc = pbc

    @staticmethod
    def _unpack(name: str, points: Any) -> tuple[Any, Tensor | None, int | None]:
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
        if with_axes(name, points).ndim > 2:
            raise InvalidArgument(f"{name} has the shape {tuple(points.shape)}, but must have the shape (n, d)")
        if batch is not None and (with_axes("batch", batch).is_floating_point() or batch.is_complex()):
            raise InvalidArgument(f"batch has the type {batch.dtype}, but must be int32 or int64")
        size = None if size is None else count_of("batch_size", size, 1)
        return points[:, None] if points.ndim == 1 else points, batch, size

    def sets(self) -> tuple[Any, ...]:
        return detached(self.positions), detached(self.queries), detached(self.cell)

    def systems(self) -> tuple[Any, ...]:
        return self.pbc, self.periodic, self.batch, self.query_batch, self.batch_size

    def vectors(self, i: Tensor, j: Tensor, shifts: Tensor, were_searched: bool = True) -> Tensor:
        """For indices of one axis. The shifts count only if there is a cell. Padding is left to the caller."""
        if self.queries is not None and self.queries.shape[1] != self.positions.shape[1]:
            raise InvalidArgument("the queries and the points must have the same number of dimensions")
        vectors = gather(self.positions, j) - gather(self.positions if self.queries is None else self.queries, i)
        if self.cell is None:
            return vectors
        cell = self.cell[..., : vectors.shape[1], : vectors.shape[1]]
        if were_searched:  # The vector of an open axis may hold anything, and a search has checked the others.
            cell = torch.where(cell.isfinite(), cell, 0)
        cell = cell.to(torch.promote_types(cell.dtype, vectors.dtype))
        if cell.ndim == 3 and cell.shape[0] != 1:
            if self.batch is None:
                raise InvalidArgument("there is a cell for each system, but no batch")
            cell = gather(cell, torch.where(j < 0, j, gather(self.batch, j)))
        # No matrix product, which may round to TF32.
        shifts = shifts.reshape(vectors.shape)[:, :, None]
        steps = (shifts * (cell if were_searched else torch.where(cell.isfinite() | (shifts != 0), cell, 0))).sum(1)
        return (vectors + steps).to(vectors.dtype)

    def add_geometry(
        self,
        found: NeighborList,
        i: Tensor,
        shifts: Tensor,
        quantities: Collection[Quantity],
        metric: Metric,
        padding: float | Tensor | None,
    ) -> NeighborList:
        """`padding` is the length of an unused edge, or None if there is none."""
        check_quantities(quantities)
        shape, j = (*found.j.shape, self.positions.shape[1]), found.j.flatten()
        if "shifts" in quantities and (shape[-1] <= 3 or quantities is not ALL_QUANTITIES):
            found.shifts = shifts.new_zeros(shape) if self.cell is None else shifts
        if "vectors" in quantities or "distances" in quantities:
            vectors = self.vectors(i, j, shifts)
            vectors = (vectors if padding is None else _with_padding(vectors, j, padding)).view(shape)
            found.vectors = vectors if "vectors" in quantities else None
            if "distances" in quantities and metric == "euclidean":
                found.distances = lengths_of(vectors)
            elif "distances" in quantities:
                found.distances = (
                    self._cosine_distances(i, j).masked_fill(j < 0, 0 if padding is None else padding).view(shape[:-1])
                )
        return found

    def _cosine_distances(self, i: Tensor, j: Tensor) -> Tensor:
        points, queries = (
            x / lengths_of(x)[:, None]
            for x in (self.positions, self.positions if self.queries is None else self.queries)
        )
        return (gather(points, j) - gather(queries, i)).square().sum(1) / 2
