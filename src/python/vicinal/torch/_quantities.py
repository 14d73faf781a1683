"""The shifts, vectors and distances of a search."""

import torch
from torch import Tensor

from .._arguments import choice
from .._lists import NeighborList, check_quantities
from ._edge_ops import lengths_of
from ._operators import is_transformed
from ._scatter import gather
from ._script import Edges, Names, Rows, ScriptedEdges, ScriptedRows, scripted_for
from ._search_ops import row_numbers


@scripted_for(check_quantities)
def _check_quantities(quantities: list[str]) -> None:
    for name in quantities:
        choice("a quantity", name, ("shifts", "vectors", "distances"))


def _needs_gradient(values: Tensor | None) -> bool:
    return values is not None and values.requires_grad


class Request:
    """The quantities that the caller has asked for, and those that an operator must store for their derivatives."""

    def __init__(
        self, positions: Tensor, queries: Tensor | None, cell: Tensor | None, quantities: Names, cosine: bool = False
    ) -> None:
        """None stands for all that the points have, which above three dimensions leaves out the shifts."""
        has_shifts = bool(positions.shape[1] <= 3)
        if quantities is None:
            shifts, vectors, distances = has_shifts, True, True
        else:
            check_quantities(quantities)
            shifts, vectors, distances = "shifts" in quantities, "vectors" in quantities, "distances" in quantities
        self.positions, self.queries, self.cosine = positions, queries, cosine
        self.shifts, self.vectors, self.distances = shifts, vectors, distances
        shifts, distances = shifts and has_shifts and not cosine, distances and not cosine
        if distances and not vectors:
            vectors = is_transformed() or positions.requires_grad or _needs_gradient(queries) or _needs_gradient(cell)
        if vectors and cell is not None and not shifts:
            shifts = cell.requires_grad or is_transformed()
        self.stored = shifts, vectors, distances

    def edges(self, results: tuple[Tensor, Tensor, Tensor, Tensor, Tensor], padding: float) -> Edges:
        """From the results of an operator. `padding` is the distance of an unused entry."""
        indices, offsets, shifts, vectors, distances = results
        i, j = indices.unbind()
        if self.cosine or self.shifts != self.stored[0]:
            shifts, distances = self._of_features(i, j, padding, shifts, distances)
        if torch.jit.is_scripting():
            return ScriptedEdges(i, j, offsets, shifts, vectors, distances)  # type: ignore[return-value]
        return NeighborList(
            i,
            j,
            offsets,
            shifts if self.shifts else None,
            vectors if self.vectors else None,
            distances if self.distances else None,
        )

    def rows(self, results: tuple[Tensor, Tensor, Tensor, Tensor]) -> Rows:
        j, shifts, vectors, distances = results
        if self.cosine or self.shifts != self.stored[0]:
            shifts, distances = self._of_features(None, j, torch.inf, shifts, distances)
        if torch.jit.is_scripting():
            return ScriptedRows(j, shifts, vectors, distances)  # type: ignore[return-value]
        return NeighborList(
            None,
            j,
            None,
            shifts if self.shifts else None,
            vectors if self.vectors else None,
            distances if self.distances else None,
        )

    def _of_features(
        self, i: Tensor | None, j: Tensor, padding: float, shifts: Tensor, distances: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Adds what the operators leave out for feature vectors: shifts of 0, and cosine distances."""
        if self.shifts and not self.stored[0]:
            shifts = shifts.new_zeros(list(j.shape) + [self.positions.shape[1]])  # noqa: RUF005
        if self.distances and self.cosine:
            queries = self.queries
            points = _directions(self.positions)
            rows = points if queries is None else _directions(queries)
            i = row_numbers(j) if i is None else i
            distances = (gather(points, j.flatten()) - gather(rows, i.flatten())).square().sum(1) / 2
            distances = distances.view(j.shape).masked_fill(j < 0, padding)
        return shifts, distances


def _directions(vectors: Tensor) -> Tensor:
    return vectors / lengths_of(vectors)[:, None]
