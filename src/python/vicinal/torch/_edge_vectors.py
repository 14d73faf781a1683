"""The vectors of given edges."""

from typing import Any

import torch
from torch import Tensor

from .._errors import InvalidArgument
from ._arguments import on_device_of, real, shown, tensor
from ._edge_ops import edge_vectors_op
from ._geometry import Inputs, ScriptedInputs
from ._script import Cell, OptionalValues, Points, Values, scripted_for
from ._search_ops import row_numbers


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
    """positions[j] - positions[i] + shifts @ cell, with the bits of a search. For padded rows, `i` may be None.

    The cell takes the forms that a search does. Cells by system need the `batch` of j. Padding gets a vector of the
    length `cutoff`, as from a search.
    """
    return _edge_vectors(positions, i, j, shifts, cell, batch, queries, cutoff)


def _flat_shifts(positions: Tensor, shifts: Values, shape: list[int]) -> Tensor:
    shifts = on_device_of(positions, "shifts", shifts)
    if list(shifts.shape) != shape:
        raise InvalidArgument(f"shifts has the shape {shown(shifts.shape)}, but must have the shape {shown(shape)}")
    if shifts.is_complex():
        raise InvalidArgument(f"shifts has the type {shifts.dtype}, but must hold real numbers")
    shifts = shifts.reshape(-1, shape[-1]) if len(shape) != 2 else shifts
    return shifts if shifts.element_size() >= 4 else shifts.float()


@scripted_for(edge_vectors)
def _edge_vectors(
    positions: Tensor,
    i: OptionalValues,
    j: Values,
    shifts: OptionalValues = None,
    cell: Cell = None,
    batch: Tensor | None = None,
    queries: Tensor | None = None,
    cutoff: float = 0.0,
) -> Tensor:
    if (shifts is None) != (cell is None):
        raise InvalidArgument("pass both shifts and cell, or for open boundaries neither")
    if torch.jit.is_scripting():
        inputs = ScriptedInputs(positions, queries, cell)
    else:
        points = tensor("positions", positions) if batch is None else Points(tensor("positions", positions), batch)
        inputs = Inputs(points, None if queries is None else tensor("queries", queries), cell)  # type: ignore[assignment]
    positions, queries, cells = inputs.positions, inputs.queries, inputs.cell
    j = on_device_of(positions, "j", j)
    if i is None and j.ndim != 2:
        raise InvalidArgument("i is missing, which only padded rows can do without")
    i = row_numbers(j) if i is None else on_device_of(positions, "i", i)
    if i.shape != j.shape:
        raise InvalidArgument(f"i has the shape {shown(i.shape)}, but j has the shape {shown(j.shape)}")
    shape = list(j.shape) + [positions.shape[1]]  # noqa: RUF005
    shifts = None if shifts is None else _flat_shifts(positions, shifts, shape)
    if not positions.is_floating_point() or (queries is not None and not queries.is_floating_point()):
        raise InvalidArgument("the positions and the queries must be floats")
    dtype = positions.dtype
    if positions.element_size() < 4:
        positions, queries = positions.float(), None if queries is None else queries.float()
    batch = batch if cells is not None and cells.ndim == 3 and cells.shape[0] != 1 else None
    vectors = edge_vectors_op(
        positions, queries, cells, i.flatten(), j.flatten(), shifts, batch, real("cutoff", cutoff)
    )
    return (vectors if j.ndim == 1 else vectors.view(shape)).to(dtype)
