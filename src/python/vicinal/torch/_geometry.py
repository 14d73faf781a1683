"""Points, cells and filters as the operators take them, and the vectors of given edges."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._arguments import choice, instance
from .._cells import check_flat, check_one_reading, check_shape, flags_in, three_flags
from .._errors import InvalidArgument
from .._geometry import Points
from .._lists import PairFilter
from ._arguments import count_of, on_device_of, optional, real, tensor, with_axes
from ._edge_ops import edge_vectors_op
from ._operators import is_eager
from ._search_ops import row_numbers

_FIELDS = "offsets", "count", "owned", "images", "ids", "types", "radii"
_NO_FIELDS = (None,) * len(_FIELDS)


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
    if (shifts is None) != (cell is None):
        raise InvalidArgument("pass both shifts and cell, or for open boundaries neither")
    inputs = Inputs(Points(tensor("positions", positions), batch), optional(tensor, "queries", queries), cell)
    j = on_device_of(positions, "j", j)
    if i is None and j.ndim != 2:
        raise InvalidArgument("i is missing, which only padded rows can do without")
    i = row_numbers(j) if i is None else on_device_of(positions, "i", i)
    if i.shape != j.shape:
        raise InvalidArgument(f"i has the shape {tuple(i.shape)}, but j has the shape {tuple(j.shape)}")
    positions, queries, cell = inputs.positions, inputs.queries, inputs.cell
    shape = *j.shape, positions.shape[1]
    if shifts is not None:
        if (shifts := on_device_of(positions, "shifts", shifts)).shape != shape:
            raise InvalidArgument(f"shifts has the shape {tuple(shifts.shape)}, but must have the shape {shape}")
        if shifts.is_complex():
            raise InvalidArgument(f"shifts has the type {shifts.dtype}, but must hold real numbers")
        shifts = shifts.reshape(-1, shape[-1]) if j.ndim != 1 else shifts
        shifts = shifts if shifts.dtype.itemsize >= 4 else shifts.float()
    if not positions.is_floating_point() or (queries is not None and not queries.is_floating_point()):
        raise InvalidArgument("the positions and the queries must be floats")
    if (dtype := positions.dtype).itemsize < 4:
        positions, queries = positions.float(), None if queries is None else queries.float()
    batch = batch if cell is not None and cell.ndim == 3 and cell.shape[0] != 1 else None
    vectors = edge_vectors_op(positions, queries, cell, i.flatten(), j.flatten(), shifts, batch, real("cutoff", cutoff))
    return (vectors if j.ndim == 1 else vectors.view(shape)).to(dtype)


def _matrices_of(cell: Any, positions: Tensor) -> Tensor:
    dimensions = positions.shape[1]
    if not isinstance(cell, Tensor):
        is_of_ase = not isinstance(cell, (int, float)) and hasattr(cell, "cellpar")
        cell = on_device_of(positions, "cell", cell.array if is_of_ase else cell, torch.float64)
    if cell.dtype not in (torch.float32, torch.float64):
        if cell.is_complex() or cell.dtype == torch.bool:
            raise InvalidArgument(f"cell has the type {cell.dtype}, but must hold real numbers")
        cell = cell.double()
    check_shape(cell, dimensions)
    return torch.diag_embed(cell.expand(dimensions) if cell.ndim == 0 else cell) if cell.ndim < 2 else cell


def _field_of(positions: Tensor, name: str, value: Any) -> Tensor | None:
    if value is None:
        return None
    if name in ("count", "owned") and not isinstance(value, Tensor):
        return positions.new_full((1,), count_of(name, value), dtype=torch.int64)
    return _reals(positions, name, value) if name == "radii" else on_device_of(positions, name, value)


def _reals(positions: Tensor, name: str, values: Any) -> Tensor:
    """They decide which pairs there are, and so have no gradient."""
    values = on_device_of(positions, name, values, torch.float64).detach()
    return values if values.is_floating_point() else values.double()


def _unpack(name: str, points: Any) -> tuple[Tensor, Tensor | None, int | None, tuple[Any, ...]]:
    """The positions, the batch, its size, and the other fields, if there are any."""
    given, batch, size, fields = points, None, None, ()
    if isinstance(given, Points):
        points, batch, size = given.positions, given.batch, given.batch_size
    if with_axes(name, points).ndim > 2:
        raise InvalidArgument(f"{name} has the shape {tuple(points.shape)}, but must have the shape (n, d)")
    if given is not points:
        if batch is not None and (with_axes("batch", batch).is_floating_point() or batch.is_complex()):
            raise InvalidArgument(f"batch has the type {batch.dtype}, but must be int32 or int64")
        size = None if size is None else count_of("batch_size", size, 1)
        if any(getattr(given, field) is not None for field in _FIELDS):
            fields = tuple(_field_of(points, field, getattr(given, field)) for field in _FIELDS)  # type: ignore[assignment]
    return points[:, None] if points.ndim == 1 else points, batch, size, fields


class Inputs:
    """Points, queries and a cell, as the operators take them."""

    queries: Tensor | None = None
    query_batch: Tensor | None = None
    cell: Tensor | None = None
    pbc = 0
    periodic: Tensor | None = None

    def __init__(self, points: Any, queries: Any = None, cell: Any = None, pbc: Any = None) -> None:
        self.positions, self.batch, self.batch_size, self.fields = _unpack("points", points)
        if queries is not None:
            self._add_queries(queries)
        if cell is not None:
            self.cell = _matrices_of(cell, self.positions)
            self.pbc = (1 << min(self.positions.shape[1], 3)) - 1
        if pbc is not None:
            self._read_flags(pbc)
        if self.cell is not None and (self.batch is not None or self.fields or self.positions.shape[1] < 3):
            self._check_cell(cell)

    def _add_queries(self, given: Any) -> None:
        queries, self.query_batch, size, fields = _unpack("queries", given)
        if size is not None and self.batch_size is not None and size != self.batch_size:
            raise InvalidArgument(f"the points have the batch_size {self.batch_size}, but the queries have {size}")
        if queries.shape[1] != self.positions.shape[1]:
            raise InvalidArgument("the queries and the points must have the same number of dimensions")
        if queries.dtype != self.positions.dtype and queries.is_floating_point() and self.positions.is_floating_point():
            common = torch.promote_types(queries.dtype, self.positions.dtype)
            self.positions, queries = self.positions.to(common), queries.to(common)
        self.queries, self.batch_size = queries, size if self.batch_size is None else self.batch_size
        self.fields = (*(self.fields or _NO_FIELDS), *fields) if fields else self.fields

    def _read_flags(self, pbc: Any) -> None:
        if isinstance(pbc, (np.ndarray, np.generic)) and torch.compiler.is_compiling():
            pbc = torch.as_tensor(pbc).expand(pbc.shape or 3)  # To a compiler, it is a tensor of unknown values.
        if (
            isinstance(pbc, Tensor)
            and (pbc.dtype != torch.bool or pbc.ndim == 0 or self.cell is None)
            and is_eager(pbc)
        ):
            pbc = pbc.tolist()  # To check them.
        pbc = pbc if isinstance(pbc, Tensor) else flags_in(pbc)
        if isinstance(pbc, Tensor) or (isinstance(pbc, list) and any(isinstance(each, list) for each in pbc)):
            flags = on_device_of(self.positions, "pbc", pbc).bool()
            self.pbc, self.periodic = 0, flags.expand(3) if flags.ndim == 0 else flags
            if self.cell is None and is_eager(flags) and flags.any():
                raise InvalidArgument("pbc is given, but there is no cell")
        else:
            x, y, z = three_flags(pbc, self.positions.shape[1])
            self.pbc = x + 2 * y + 4 * z

    def _check_cell(self, given: Any) -> None:
        """The checks of vicinal that need its values, for the few shapes that can fail them."""
        cell: Tensor = self.cell
        dimensions, axes = self.positions.shape[1], [bool(self.pbc >> axis & 1) for axis in range(3)]
        if not is_eager(cell) or (self.pbc == 0 and self.periodic is None):
            return
        if dimensions < cell.shape[-1]:
            check_flat(cell, axes if self.periodic is None else self.periodic.tolist(), dimensions)
        if cell.shape == (dimensions, dimensions) and np.shape(given) == cell.shape and is_eager(self.positions):
            offsets, systems = self.fields[0] if self.fields else None, self.batch_size
            if systems is None and offsets is not None:
                systems = len(offsets) - 1
            elif systems is None and self.batch is not None and self.batch.ndim == 1 and len(self.batch) > 0:
                systems = int(self.batch[-1]) + 1
            if systems == dimensions:
                check_one_reading(given, axes if self.periodic is None else [True] * 3, systems)

    def sets(self) -> tuple[Any, ...]:
        """The first arguments of a search."""
        return (
            self.positions,
            self.queries,
            self.cell,
            self.pbc,
            self.periodic,
            self.batch,
            self.query_batch,
            self.batch_size,
        )

    def fields_and(self, given: PairFilter | None) -> tuple[Any, ...]:
        """The last ones."""
        if given is None:
            return self.fields
        given, fields = (
            instance("filter", given, PairFilter),
            (*self.fields, *_NO_FIELDS, *_NO_FIELDS)[: 2 * len(_FIELDS)],
        )
        rule = choice("radius_rule", given.radius_rule, ("sum", "larger", "row"))
        if rule != 0 and fields[len(_FIELDS) - 1] is None and fields[-1] is None:
            raise InvalidArgument(
                f"radius_rule is {given.radius_rule!r}, but there are no radii; pass Points with radii"
            )
        return (
            *fields,
            real("lower_cutoff", given.lower_cutoff),
            None if given.type_cutoffs is None else _reals(self.positions, "type_cutoffs", given.type_cutoffs),
            rule,
            _field_of(self.positions, "exclusions", given.exclusions),
            _field_of(self.positions, "exclusion_offsets", given.exclusion_offsets),
        )
