"""The shifts, vectors and distances of a search."""

from collections.abc import Collection

from torch import Tensor

from .._lists import ALL_QUANTITIES, NeighborList, Quantity, check_quantities
from ._edge_ops import lengths_of
from ._geometry import Inputs
from ._operators import is_transformed
from ._scatter import gather
from ._search_ops import row_numbers


class Request:
    """The quantities that the caller has asked for, and those that an operator must store for their derivatives."""

    def __init__(self, inputs: Inputs, quantities: Collection[Quantity], cosine: bool = False) -> None:
        check_quantities(quantities)
        self.inputs, self.cosine = inputs, cosine
        self.vectors, self.distances = "vectors" in quantities, "distances" in quantities
        positions, queries, cell = inputs.positions, inputs.queries, inputs.cell
        has_features = cosine or positions.shape[1] > 3
        self.shifts = "shifts" in quantities and (positions.shape[1] <= 3 or quantities is not ALL_QUANTITIES)
        shifts, vectors, distances = self.shifts and not has_features, self.vectors, self.distances and not cosine
        if distances and not vectors:
            vectors = is_transformed() or any(
                each is not None and each.requires_grad for each in (positions, queries, cell)
            )
        if vectors and cell is not None and not shifts:
            shifts = cell.requires_grad or is_transformed()
        self.stored = shifts, vectors, distances

    def fill(
        self, found: NeighborList, padding: float, shifts: Tensor, vectors: Tensor, distances: Tensor
    ) -> NeighborList:
        """`padding` is the distance of an unused entry."""
        if self.shifts:  # Feature vectors are not periodic.
            found.shifts = (
                shifts if self.stored[0] else shifts.new_zeros(*found.j.shape, self.inputs.positions.shape[1])
            )
        if self.vectors:
            found.vectors = vectors
        if self.distances:
            found.distances = self._cosine_distances(found, padding) if self.cosine else distances
        return found

    def _cosine_distances(self, found: NeighborList, padding: float) -> Tensor:
        positions, queries = self.inputs.positions, self.inputs.queries
        i, j = row_numbers(found.j) if found.i is None else found.i, found.j
        points, rows = (x / lengths_of(x)[:, None] for x in (positions, positions if queries is None else queries))
        distances = (gather(points, j.flatten()) - gather(rows, i.flatten())).square().sum(1) / 2
        return distances.view(j.shape).masked_fill(j < 0, padding)
