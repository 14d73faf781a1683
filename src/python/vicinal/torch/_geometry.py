"""Points, cells and filters as the operators take them."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from .._arguments import choice, instance
from .._cells import check_flat, check_one_reading, check_shape, flags_in, three_flags
from .._errors import InvalidArgument
from .._geometry import Points
from .._lists import PairFilter
from . import _script
from ._arguments import count_of, on_device_of, real, shown, with_axes
from ._operators import is_eager
from ._script import Cell, Filter, Flags, OptionalPointSet, OptionalValues, PointSet, Values

_FIELDS = "offsets", "count", "owned", "images", "ids", "types", "radii"
_NO_FIELDS = (None,) * len(_FIELDS)


def _matrices_of(cell: Values, positions: Tensor) -> Tensor:
    dimensions = positions.shape[1]
    if not torch.jit.is_scripting() and not isinstance(cell, Tensor):
        is_of_ase = not isinstance(cell, (int, float)) and hasattr(cell, "cellpar")
        cell = on_device_of(positions, "cell", cell.array if is_of_ase else cell, torch.float64)
    if cell.dtype not in (torch.float32, torch.float64):
        if cell.is_complex() or cell.dtype == torch.bool:
            raise InvalidArgument(f"cell has the type {cell.dtype}, but must hold real numbers")
        cell = cell.double()
    if not torch.jit.is_scripting():  # There the operator refuses a wrong shape.
        check_shape(cell, dimensions)
    return torch.diag_embed(cell.expand(dimensions) if cell.ndim == 0 else cell) if cell.ndim < 2 else cell


def _field_of(positions: Tensor, name: str, value: OptionalValues) -> Tensor | None:
    if value is None:
        return None
    if not torch.jit.is_scripting() and name in ("count", "owned") and not isinstance(value, Tensor):
        return positions.new_full((1,), count_of(name, value), dtype=torch.int64)
    return _reals(positions, name, value) if name == "radii" else on_device_of(positions, name, value)


def _reals(positions: Tensor, name: str, values: Values) -> Tensor:
    """They decide which pairs there are, and so have no gradient."""
    values = on_device_of(positions, name, values, torch.float64).detach()
    return values if values.is_floating_point() else values.double()


def _as_rows(name: str, positions: Tensor) -> Tensor:
    if with_axes(name, positions).ndim > 2:
        raise InvalidArgument(f"{name} has the shape {shown(positions.shape)}, but must have the shape (n, d)")
    return positions[:, None] if positions.ndim == 1 else positions


def _matched(
    positions: Tensor, queries: Tensor, size: int | None, query_size: int | None
) -> tuple[Tensor, Tensor, int | None]:
    """The two sets in one type, and the batch_size that either gives."""
    if size is not None and query_size is not None and size != query_size:
        raise InvalidArgument(f"the points have the batch_size {size}, but the queries have {query_size}")
    if queries.shape[1] != positions.shape[1]:
        raise InvalidArgument("the queries and the points must have the same number of dimensions")
    if queries.dtype != positions.dtype and queries.is_floating_point() and positions.is_floating_point():
        common = torch.promote_types(queries.dtype, positions.dtype)
        positions, queries = positions.to(common), queries.to(common)
    return positions, queries, query_size if size is None else size


def _conditions(
    positions: Tensor, given: _script.PairFilter, has_radii: bool
) -> tuple[float, Tensor | None, int, Tensor | None, Tensor | None]:
    rule, table = choice("radius_rule", given.radius_rule, ("sum", "larger", "row")), given.type_cutoffs
    if rule != 0 and not has_radii:
        raise InvalidArgument(f"radius_rule is '{given.radius_rule}', but there are no radii; pass Points with radii")
    return (
        real("lower_cutoff", given.lower_cutoff),
        None if table is None else _reals(positions, "type_cutoffs", table),
        rule,
        _field_of(positions, "exclusions", given.exclusions),
        _field_of(positions, "exclusion_offsets", given.exclusion_offsets),
    )


def _unpack(name: str, points: Any) -> tuple[Tensor, Tensor | None, int | None, tuple[Any, ...]]:
    """The positions, the batch, its size, and the other fields, if there are any."""
    if not isinstance(points, Points):
        return _as_rows(name, points), None, None, ()
    positions = _as_rows(name, points.positions)
    batch: Tensor | None = points.batch
    if batch is not None and (with_axes("batch", batch).is_floating_point() or batch.is_complex()):
        raise InvalidArgument(f"batch has the type {batch.dtype}, but must be int32 or int64")
    size = None if points.batch_size is None else count_of("batch_size", points.batch_size, 1)
    if all(getattr(points, field) is None for field in _FIELDS):
        return positions, batch, size, ()
    return positions, batch, size, tuple(_field_of(positions, field, getattr(points, field)) for field in _FIELDS)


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
        self.positions, self.queries, self.batch_size = _matched(self.positions, queries, self.batch_size, size)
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
                check_one_reading(given, axes if self.periodic is None else [True] * 3, dimensions)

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
        fields = (*self.fields, *_NO_FIELDS, *_NO_FIELDS)[: 2 * len(_FIELDS)]
        has_radii = fields[len(_FIELDS) - 1] is not None or fields[-1] is not None
        conditions: Any = instance("filter", given, PairFilter)
        return *fields, *_conditions(self.positions, conditions, has_radii)


_Field: TypeAlias = Tensor | None
_Size: TypeAlias = int | None
if TYPE_CHECKING:
    _FieldsAndFilter: TypeAlias = tuple[Any, ...]
else:
    _FieldsAndFilter = tuple[(_Field,) * (2 * len(_FIELDS)) + (float, _Field, int, _Field, _Field)]


def _fields_of(like: Tensor, points: _script.Points) -> tuple[_Field, _Field, _Field, _Field, _Field, _Field, _Field]:
    return (
        _field_of(like, "offsets", points.offsets),
        _field_of(like, "count", points.count),
        _field_of(like, "owned", points.owned),
        _field_of(like, "images", points.images),
        _field_of(like, "ids", points.ids),
        _field_of(like, "types", points.types),
        _field_of(like, "radii", points.radii),
    )


def scripted_filter(given: PairFilter) -> _script.PairFilter:
    """The same conditions, with tensors for tables of any form."""

    def table(name: str, dtype: Any = None) -> Tensor | None:
        values = getattr(given, name)
        return values if values is None or isinstance(values, Tensor) else on_device_of(host, name, values, dtype)

    host, lower = torch.empty(0, device="cpu"), real("lower_cutoff", instance("filter", given, PairFilter).lower_cutoff)
    tables = table("exclusions"), table("exclusion_offsets")
    return _script.PairFilter(lower, table("type_cutoffs", torch.float64), given.radius_rule, *tables)


def _as_points(points: PointSet) -> _script.Points:
    if isinstance(points, Tensor):
        return _script.Points(points)
    return points  # type: ignore[return-value]


def _bits_of(flags: list[bool], dimensions: int) -> int:
    if len(flags) not in (3, dimensions):
        raise InvalidArgument(f"pbc has {len(flags)} flags, but the points have {dimensions} dimensions")
    return sum([int(flag) << axis for axis, flag in enumerate(flags[:3])])


class ScriptedInputs:
    """Inputs for the forms that TorchScript has. Its tuples have fixed lengths, so it always passes all fields."""

    def __init__(
        self, points: PointSet, queries: OptionalPointSet = None, cell: Cell = None, pbc: Flags = None
    ) -> None:
        first = _as_points(points)
        second = _script.Points(first.positions) if queries is None else _as_points(queries)
        positions, rows, size = _matched(
            _as_rows("points", first.positions),
            _as_rows("queries", second.positions),
            first.batch_size,
            second.batch_size,
        )
        self.positions, self.batch, self.query_batch, self.batch_size = positions, first.batch, second.batch, size
        self.queries = None if queries is None else rows
        self.fields = _fields_of(positions, first) + _fields_of(positions, second)

        matrices: Tensor | None = None
        if isinstance(cell, Tensor):
            matrices = _matrices_of(cell, positions)
        elif isinstance(cell, float):
            matrices = _matrices_of(positions.new_full([], cell, dtype=torch.float64), positions)
        dimensions = positions.shape[1]
        bits = _bits_of([matrices is not None] * dimensions, dimensions)
        periodic: Tensor | None = None
        if isinstance(pbc, Tensor):
            flags = pbc.to(positions.device, torch.bool)
            if matrices is None and bool(flags.any()):
                raise InvalidArgument("pbc is given, but there is no cell")
            bits, periodic = 0, flags.expand(3) if flags.ndim == 0 else flags
        elif isinstance(pbc, bool):
            bits = _bits_of([pbc] * dimensions, dimensions)
        elif pbc is not None:  # In TorchScript, that leaves only a list.
            bits = _bits_of(pbc, dimensions)  # type: ignore[arg-type]
        self.cell, self.pbc, self.periodic = matrices, bits, periodic

    def sets(self) -> tuple[Tensor, _Field, _Field, int, _Field, _Field, _Field, _Size]:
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

    def fields_and(self, given: Filter) -> _FieldsAndFilter:
        has_radii = self.fields[6] is not None or self.fields[13] is not None
        conditions = _script.PairFilter() if given is None else given
        return self.fields + _conditions(self.positions, conditions, has_radii)  # type: ignore[arg-type]
