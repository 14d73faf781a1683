"""Points and cells, as users give them and as the extension takes them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._errors import InvalidArgument, at_least
from ._places import Array, Place, place_of, reals


@dataclass(eq=False)
class Points:
    """A set of points, or a batch of them. A bare array of positions (n, d) or an ASE Atoms can stand for one."""

    positions: Array
    """(n, d), or an ASE Atoms, which brings its cell."""
    batch: Array = None
    """(n,): the system of each point, in rising order."""
    batch_size: int | None = None
    """The number of systems in `batch`. A capture needs it, unless there is a cell for each."""
    offsets: Array = None
    """(systems + 1,): in place of `batch`."""
    count: Array = None
    """How many of the n are live: an integer, or an array of one that each replay reads."""
    owned: Array = None
    """Only so many get a row."""
    images: Array = None
    ids: Array = None
    types: Array = None
    radii: Array = None


def _positions_of(points: Any) -> tuple[Array, Any]:
    """With the ASE Atoms that they belong to, if any."""
    bare = points.positions if isinstance(points, Points) else points
    return (reals(bare.positions), bare) if hasattr(bare, "get_pbc") else (reals(bare), None)


def _fields_of(place: Place, points: Any, positions: Array) -> dict[str, Array]:
    fields = {"positions": positions}
    if isinstance(points, Points):
        for name, value in vars(points).items():
            if value is not None and name not in ("positions", "batch_size"):
                fields[name] = place.integer(value)
    return fields


def _flags_of(pbc: Any, dimensions: int) -> list[int]:
    if pbc is None or isinstance(pbc, (int, np.bool_, np.integer)):
        pbc = [pbc is None or pbc] * min(dimensions, 3)
    if len(pbc) not in (dimensions, 3):
        raise InvalidArgument(f"pbc has {len(pbc)} flags, but the points have {dimensions} dimensions")
    return [int(bool(flag)) for flag in pbc] + [0] * (3 - len(pbc))


def _matrices_of(place: Place, cell: Array, dimensions: int) -> Array:
    """For a framework's array, which the host does not read."""
    if cell.ndim < 2:
        if tuple(cell.shape) not in ((), (dimensions,), (3,)):
            raise InvalidArgument(f"cell has {len(cell)} sides, but the points have {dimensions} dimensions")
        matrix = place.empty((dimensions, dimensions), "float64")
        matrix[...] = 0
        for axis in range(dimensions):
            matrix[axis, axis] = cell[axis] if cell.ndim else cell
        return matrix
    if "int" not in str(cell.dtype):
        return cell
    matrices = place.empty(cell.shape, "float64")
    matrices[...] = cell
    return matrices


def _cell_fields(place: Place, cell: Any, pbc: Any, dimensions: int) -> dict[str, Any]:
    if dimensions > 3:
        raise InvalidArgument(f"the points have {dimensions} dimensions, and above three they take no cell")
    if isinstance(pbc, (list, tuple, np.ndarray)) and np.ndim(pbc) > 1:
        pbc = place.array(np.asarray(pbc, bool).tolist())
    pbc_is_array = hasattr(pbc, "ndim") and (pbc.ndim > 1 or not isinstance(pbc, (np.ndarray, np.generic)))
    if isinstance(cell, (np.ndarray, list, tuple, int, float, np.number)) or hasattr(cell, "cellpar"):
        cell = np.asarray(cell, np.float64)
        if cell.ndim < 2:
            cell = np.diag(np.full(dimensions, cell) if cell.ndim == 0 else cell)
        if cell.ndim == 2 and not pbc_is_array:
            if cell.shape not in ((3, 3), (dimensions, dimensions)):
                raise InvalidArgument(f"cell has the shape {cell.shape}, but the points have {dimensions} dimensions")
            vectors = cell if len(cell) == 3 else np.pad(cell, (0, 3 - len(cell)))
            return {"vectors": vectors.tolist(), "periodic": _flags_of(pbc, dimensions)}
        cell = place.array(cell.tolist()) if place.device >= 0 else cell
    elif hasattr(cell, "ndim"):
        cell = _matrices_of(place, cell, dimensions)
    if pbc_is_array:
        return {"vectors_by_system": cell, "periodic_by_system": pbc}
    return {"vectors_by_system": cell, "periodic": _flags_of(pbc, dimensions)}


class Geometry:
    """The inputs of one call."""

    def __init__(self, points: Any, queries: Any = None, cell: Any = None, pbc: Any = None) -> None:
        positions, atoms = _positions_of(points)
        self.place = place = place_of(positions)
        shape = positions.shape
        if len(shape) not in (1, 2):
            raise InvalidArgument(f"positions has the shape {tuple(shape)}, but must have the shape (n, d)")
        self.dtype = positions.dtype
        self.rows = self.size = shape[0]
        self.dimensions = shape[1] if len(shape) == 2 else 1
        self.points = _fields_of(place, points, positions)

        self.queries = None
        if queries is not None:
            self.queries = _fields_of(place, queries, _positions_of(queries)[0])
            self.rows = len(self.queries["positions"])

        if atoms is not None:
            cell, pbc = atoms.cell.array if cell is None else cell, atoms.pbc if pbc is None else pbc
        elif cell is None and pbc is not None and any(_flags_of(pbc, self.dimensions)):
            raise InvalidArgument("pbc is given, but there is no cell")
        self.cell = None if cell is None else _cell_fields(place, cell, pbc, self.dimensions)
        self.systems = max(self._count_systems(points, queries), 1)

    def capacity(self) -> dict[str, int]:
        return {"points": self.size, "queries": self.rows if self.queries else 0}

    def refuse_gradients(self) -> None:
        cell = self.cell and self.cell.get("vectors_by_system")
        self.place.refuse_gradients(self.points["positions"], self.queries and self.queries["positions"], cell)

    def _count_systems(self, *given: Any) -> int:
        sets = [fields for fields in (self.points, self.queries) if fields and len(fields) > 1]
        cells: Array = self.cell.get("vectors_by_system") if self.cell else None
        has_cells = getattr(cells, "ndim", 0) == 3 and len(cells) > 1
        if not sets:
            if has_cells:
                raise InvalidArgument(f"there are {len(cells)} cells, but one system; pass Points with a batch")
            return 1
        for points in given:
            if isinstance(points, Points) and points.batch_size is not None:
                return at_least(1, "batch_size", points.batch_size)
        for fields in sets:
            if "offsets" in fields:
                return len(fields["offsets"]) - 1
        return len(cells) if has_cells else max(self._systems_in_batch(fields) for fields in sets)

    def _systems_in_batch(self, fields: dict[str, Array]) -> int:
        if "batch" not in fields:
            return 1
        self.place.need_eager("the number of systems is in the batch vector on the device; pass batch_size")
        live = min(int(fields["count"].item()), len(fields["batch"])) if "count" in fields else len(fields["batch"])
        return int(fields["batch"][live - 1]) + 1 if live > 0 else 1
