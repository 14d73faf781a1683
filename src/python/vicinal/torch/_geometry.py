"""Points and cells as the operators take them, and the vectors and distances of pairs."""

from collections.abc import Collection
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._errors import InvalidArgument
from .._geometry import Points
from .._lists import Metric, NeighborList, Quantity, check_quantities
from ._operators import detached, on_device_of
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
) -> Tensor:
    """positions[j] - positions[i] + shifts @ cell, and 0 for padding. For padded rows, `i` may be None.

    The cell takes the forms that a search does. Cells by system need the `batch` of j.
    """
    if (shifts is None) != (cell is None):
        raise InvalidArgument("pass both shifts and cell, or for open boundaries neither")
    inputs, j = Inputs(Points(positions, batch), queries, cell), on_device_of(positions, j)
    if i is None and j.ndim != 2:
        raise InvalidArgument("i is missing, which only padded rows can do without")
    i = row_numbers(j) if i is None else on_device_of(positions, i)
    if i.shape != j.shape:
        raise InvalidArgument(f"i has the shape {tuple(i.shape)}, but j has the shape {tuple(j.shape)}")
    shape = *j.shape, inputs.positions.shape[1]
    if shifts is not None and (shifts := on_device_of(positions, shifts)).shape != shape:
        raise InvalidArgument(f"shifts has the shape {tuple(shifts.shape)}, but must have the shape {shape}")
    return inputs.vectors(i.flatten(), j.flatten(), shifts).view(shape)


def row_numbers(j: Tensor) -> Tensor:
    """The i of padded rows."""
    return torch.where(j < 0, j, torch.arange(j.shape[0], device=j.device)[:, None])


def _matrices_of(cell: Any, positions: Tensor) -> Tensor:
    dimensions = positions.shape[1]
    if not isinstance(cell, Tensor):
        cell = on_device_of(positions, cell.array if hasattr(cell, "cellpar") else cell, torch.float64)
    cell = cell if cell.is_floating_point() else cell.double()
    cell = torch.diag_embed(cell.expand(dimensions) if cell.ndim == 0 else cell) if cell.ndim < 2 else cell
    if cell.ndim > 3 or cell.shape[-2:] not in ((3, 3), (dimensions, dimensions)):
        raise InvalidArgument(f"cell has the shape {tuple(cell.shape)}, but the points have {dimensions} dimensions")
    return cell[..., :dimensions, :dimensions]


def lengths_of(vectors: Tensor) -> Tensor:
    """The norms along the last axis. At 0, as in padding, all derivatives are 0 and not NaN."""
    squares = (vectors * vectors).sum(-1)
    return torch.where(squares == 0, 0, torch.where(squares == 0, 1, squares).sqrt())


class Inputs:
    """Points, queries and a cell, as the operators take them."""

    def __init__(self, points: Any, queries: Any = None, cell: Any = None, pbc: Any = None) -> None:
        self.positions, self.batch, size = self._unpack(points)
        self.queries, self.query_batch, query_size = self._unpack(queries)
        self.batch_size = query_size if size is None else size
        self.cell = None if cell is None else _matrices_of(cell, self.positions)

        pbc = cell is not None if pbc is None else pbc
        if isinstance(pbc, (np.ndarray, np.generic)):
            # To a compiler, a NumPy array is a tensor of unknown values.
            pbc = torch.as_tensor(pbc).expand(pbc.shape or 3) if torch.compiler.is_compiling() else pbc.tolist()
        self.pbc, self.periodic = [False] * 3, None
        if isinstance(pbc, (bool, int)):
            self.pbc = [bool(pbc)] * 3
        elif isinstance(pbc, Tensor) or isinstance(pbc[0], (list, tuple, np.ndarray)):
            self.periodic = on_device_of(self.positions, pbc).bool()
        else:
            self.pbc = [bool(flag) for flag in pbc]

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

    def vectors(self, i: Tensor, j: Tensor, shifts: Tensor) -> Tensor:
        """For indices of one axis. The shifts count only if there is a cell."""
        vectors = gather(self.positions, j) - gather(self.positions if self.queries is None else self.queries, i)
        if self.cell is None:
            return vectors
        cell = torch.where(self.cell.isfinite(), self.cell, 0)  # The vector of an open axis may hold anything.
        cell = cell.to(torch.promote_types(cell.dtype, vectors.dtype))
        if cell.ndim == 3 and cell.shape[0] != 1:
            if self.batch is None:
                raise InvalidArgument("there is a cell for each system, but no batch")
            cell = gather(cell, torch.where(j < 0, j, gather(self.batch, j)))
        # No matrix product, which may round to TF32. The mask keeps a NaN gradient of the padding from the cell.
        steps = (shifts.reshape(vectors.shape)[:, :, None] * cell).sum(1)
        return torch.where(j[:, None] < 0, 0, vectors + steps).to(vectors.dtype)

    def add_geometry(
        self, found: NeighborList, i: Tensor, shifts: Tensor, quantities: Collection[Quantity], metric: Metric
    ) -> NeighborList:
        check_quantities(quantities)
        shape, j = (*found.j.shape, self.positions.shape[1]), found.j.flatten()
        if "shifts" in quantities and shape[-1] <= 3:
            found.shifts = shifts.new_zeros(shape) if self.cell is None else shifts
        if "vectors" in quantities or "distances" in quantities:
            vectors = self.vectors(i, j, shifts).view(shape)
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
        return (gather(points, j) - gather(queries, i)).square().sum(1) / 2
