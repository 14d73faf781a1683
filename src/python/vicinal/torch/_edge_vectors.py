"""The vectors of given edges."""

import torch
from torch import Tensor

from .._errors import InvalidArgument
from .._types import ArrayLike, CellLike, IndexLike
from ._arguments import on_device_of, real, shown, tensor
from ._edge_ops import edge_vectors_op
from ._geometry import Inputs, ScriptedInputs
from ._script import Cell, OptionalValues, Points, Values, scripted_for
from ._search_ops import row_numbers


def edge_vectors(
    positions: Tensor,
    i: IndexLike | None,
    j: IndexLike,
    shifts: ArrayLike | None = None,
    cell: CellLike | None = None,
    *,
    batch: Tensor | None = None,
    queries: Tensor | None = None,
    cutoff: float = 0,
) -> Tensor:
    """Compute ``positions[j] - positions[i] + shifts @ cell`` for given pairs, with gradients.

    Use it for pairs that were found elsewhere. The vectors have the same bits as those of a search, and can be
    differentiated to any order with respect to the positions and the cell.

    Parameters
    ----------
    positions : Tensor (n, d) of float
        The points.
    i : Tensor of int, or None
        The first point of each pair, in the shape of `j`. For padded rows, None stands for the number of the row.
    j : Tensor (pairs,) or (rows, width) of int
        The second point, or -1 for padding.
    shifts : Tensor (pairs, d) or (rows, width, d), optional
        The shift of each pair, in cell vectors. Pass both `shifts` and `cell`, or for open space neither.
    cell : float, Tensor (d,), (d, d) or (systems, d, d), optional
        The cell, as in `vicinal.radius_neighbors`.
    batch : Tensor (n,) of int, optional
        The system of each of `positions`, which a cell for each system needs.
    queries : Tensor (m, d) of float, optional
        A second set, which `i` then refers to.
    cutoff : float, default 0
        Padding gets the vector (cutoff, 0, 0), as from a search.

    Returns
    -------
    Tensor (pairs, d) or (rows, width, d)
        The vectors, in the type of the positions.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> x = torch.tensor([[0.5, 0, 0], [9.5, 0, 0]])
    >>> vt.edge_vectors(x, [0], [1], shifts=[[-1, 0, 0]], cell=10.0)
    tensor([[-1.,  0.,  0.]])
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
