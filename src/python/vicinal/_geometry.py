"""Points and cells, as users give them and as the extension takes them."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from ._arguments import at_least, integer
from ._atoms import JoinedAtoms, is_atoms, is_list_of_atoms
from ._cells import cell_fields, check_one_reading
from ._errors import InvalidArgument
from ._places import Array, Place, place_of, reals
from ._types import AnyArray, ArrayLike, IndexLike, PositionsLike


@dataclass(eq=False)
class Points:
    """A set of points, or a batch of systems, with optional data for each point.

    Every call that takes points also takes bare positions, an ASE Atoms or a list of Atoms. Wrap those in a `Points` to
    add any of the arrays below, which are not copied. Points of different systems are never neighbours, and indices
    count through all systems in turn.

    Parameters
    ----------
    positions : array (n, d) or (n,), ase.Atoms or list of Atoms
        The coordinates, in float32 or float64. Their framework and device are those of the results. An Atoms brings its
        cell and its periodic axes, and a list of Atoms is a batch.
    batch : array (n,) of int, optional
        The system of each point, in rising order.
    batch_size : int, optional
        The number of systems in `batch`. CUDA graph capture needs it, unless there is a cell for each system.
    offsets : array (systems + 1,) of int, optional
        In place of `batch`: system s has the points ``offsets[s]:offsets[s + 1]``.
    count : int, or array of one int, optional
        Only the first `count` points take part. Each replay of a CUDA graph reads an array anew.
    owned : int, or array of one int, optional
        Only the first `owned` points get a row of neighbours. The others are ghosts, which can only be neighbours.
    images : array (n, d) of int, optional
        Point k stands at ``positions[k] + images[k] @ cell``, and the search adds no periodic images of its own. It
        needs one cell for all systems.
    ids : array (n,) of int, optional
        Global ids, which replace the indices in exclusions and in the rule for half lists.
    types : array (n,) of int, optional
        The type of each point, counted from 0, for the `type_cutoffs` of a `PairFilter`.
    radii : array (n,) of float, optional
        A radius search keeps only pairs that are closer than the sum of their radii, or as the `radius_rule` of a
        `PairFilter` says. Its cutoff must cover the largest such distance.

    Examples
    --------
    >>> import vicinal
    >>> two_systems = vicinal.Points([[0.0], [1.0], [0.5], [4.0]], batch=[0, 0, 1, 1])
    >>> vicinal.nearest_neighbors(two_systems).j
    array([1, 0, 3, 2])
    """

    positions: PositionsLike
    batch: IndexLike | None = None
    batch_size: int | None = None
    offsets: IndexLike | None = None
    count: int | AnyArray | None = None
    owned: int | AnyArray | None = None
    images: IndexLike | None = None
    ids: IndexLike | None = None
    types: IndexLike | None = None
    radii: ArrayLike | None = None


PointsLike: TypeAlias = Points | PositionsLike
"""Coordinates (n, d), an ASE Atoms, a list of Atoms, or Points around any of those."""


def _with_atoms_joined(name: str, points: Any) -> Any:
    """A list of Atoms becomes Points with offsets. Anything else stays as it is."""
    bare: Any = points.positions if isinstance(points, Points) else points
    if not is_list_of_atoms(bare):
        return points
    joined = JoinedAtoms(name, bare)
    if bare is points:
        return Points(joined, offsets=joined.offsets)
    if points.batch is not None or points.offsets is not None:
        raise InvalidArgument(f"{name} is a list of Atoms, which is a batch already; leave out batch and offsets")
    return replace(points, positions=joined, offsets=joined.offsets)


def _positions_of(name: str, points: Any) -> tuple[Array, Any]:
    """With the ASE Atoms that they belong to, if any."""
    bare: Any = points.positions if isinstance(points, Points) else points
    atoms = bare if is_atoms(bare) else None
    if is_list_of_atoms(bare):
        raise InvalidArgument(f"{name} is a list of Atoms, but this call takes one system")
    positions = reals(name, bare if atoms is None else atoms.positions)
    if positions is None or positions.ndim not in (1, 2):
        shown = "is None" if positions is None else f"has the shape {tuple(positions.shape)}"
        raise InvalidArgument(f"{name} {shown}, but must be an array of the shape (n, d)")
    return positions, atoms


def _fields_of(place: Place, points: Any, positions: Array) -> dict[str, Array]:
    fields = {"positions": positions}
    if isinstance(points, Points):
        for name, value in vars(points).items():
            if value is not None and name not in ("positions", "batch_size"):
                read = (
                    place.integer if name in ("count", "owned") else place.reals if name == "radii" else place.required
                )
                fields[name] = read(name, value)
    return fields


def _cell_of_atoms(atoms: Any, queries: Any, cell: Any, pbc: Any) -> tuple[Any, Any]:
    """Either set may be an Atoms. A cell beside them replaces their vectors, and makes a molecule periodic."""
    if queries is not None and queries.pbc.any():
        if atoms is not None:
            if atoms.pbc.shape != queries.pbc.shape:
                counts = f"{atoms.pbc.size // 3} by the points, {queries.pbc.size // 3} by the queries"
                raise InvalidArgument(f"the numbers of systems differ: {counts}")
            other_vectors = cell is None and not np.array_equal(atoms.cell[queries.pbc], queries.cell[queries.pbc])
            if other_vectors or (pbc is None and not np.array_equal(atoms.pbc, queries.pbc)):
                raise InvalidArgument("the points and the queries bring different cells; pass the cell and pbc to use")
        atoms = queries if atoms is None else atoms
    if atoms is None:
        return cell, pbc
    if pbc is None:
        pbc = atoms.pbc if cell is None else atoms.pbc | ~atoms.pbc.any(-1, keepdims=True)
        if pbc.ndim == 2 and (pbc == pbc[0]).all():
            pbc = pbc[0]
    return atoms.cell if cell is None else cell, pbc


def _rank(cell: Any) -> int:
    """np.ndim alone takes several times as long."""
    return int(cell.ndim if hasattr(cell, "ndim") else np.ndim(cell))


class Geometry:
    """The inputs of one call."""

    shift_dtype = "int32"

    def __init__(self, points: Any, queries: Any = None, cell: Any = None, pbc: Any = None) -> None:
        points = _with_atoms_joined("positions", points)
        positions, atoms = _positions_of("positions", points)
        self.place = place = place_of("positions", positions)
        shape = positions.shape
        self.dtype = positions.dtype
        self.rows = self.size = shape[0]
        self.dimensions = shape[1] if len(shape) == 2 else 1
        self.points = _fields_of(place, points, positions)

        self.queries = query_atoms = None
        if queries is not None:
            queries = _with_atoms_joined("queries", queries)
            query_positions, query_atoms = _positions_of("queries", queries)
            self.queries, self.rows = _fields_of(place, queries, query_positions), len(query_positions)

        if atoms is not None or query_atoms is not None:
            cell, pbc = _cell_of_atoms(atoms, query_atoms, cell, pbc)
        self.cell = cell_fields(place, cell, pbc, self.dimensions)
        vectors = cell if self.cell is None else self.cell.get("vectors_by_system")
        cells = len(vectors) if vectors is not None and _rank(vectors) == 3 else 1
        self.systems = max(self._count_systems(cells, points, queries), 1)
        if self.cell is not None and self.systems == self.dimensions and not place.capturing:
            check_one_reading(cell, self.cell.get("periodic", [True] * 3), self.systems)

    def capacity(self) -> dict[str, int]:
        queries = self.rows if self.queries else 0
        return {"points": self.size, "queries": queries, "systems": self.systems, "dimensions": self.dimensions}

    def _reals(self) -> tuple[Array, ...]:
        cell = self.cell and self.cell.get("vectors_by_system")
        return self.points["positions"], self.queries and self.queries["positions"], cell

    def needs_gradients(self) -> bool:
        return self.place.needs_gradients(*self._reals())

    def refuse_gradients(self) -> None:
        self.place.refuse_gradients(*self._reals())

    def _count_systems(self, cells: int, points: Any, queries: Any) -> int:
        """Whatever states their number has to agree. Only if nothing does is it read from a batch vector."""
        flags = self.cell.get("periodic_by_system") if self.cell else None
        if cells == 1 and flags is None and not isinstance(points, Points) and not isinstance(queries, Points):
            return 1
        stated = {"cell": cells} if cells > 1 else {}
        if flags is not None and flags.ndim == 2 and len(flags) > 1:
            stated["pbc"] = len(flags)
        batches = []
        for name, given, fields in ("the points", points, self.points), ("the queries", queries, self.queries):
            if fields is None or not isinstance(given, Points):
                continue
            if given.batch_size is not None:
                stated["the batch_size of " + name] = at_least(1, "batch_size", given.batch_size)
            if "offsets" in fields:
                stated["the offsets of " + name] = len(fields["offsets"]) - 1
            if "offsets" in fields or "batch" in fields:
                batches.append(fields)
        if not stated:
            return max([self._systems_in_batch(fields) for fields in batches], default=1)
        systems, *others = set(stated.values())
        if others:
            sizes = ", ".join(f"{size} by {source}" for source, size in stated.items())
            raise InvalidArgument(f"the numbers of systems differ: {sizes}")
        if systems > 1 and not batches:
            raise InvalidArgument(
                f"{next(iter(stated))} is for {systems} systems, but there is one; pass Points with a batch"
            )
        return systems

    def _systems_in_batch(self, fields: dict[str, Array]) -> int:
        self.place.need_eager("the number of systems is in the batch vector on the device; pass batch_size")
        batch, count = fields["batch"], fields.get("count")
        if batch.ndim != 1 or "int" not in str(batch.dtype):
            raise InvalidArgument(f"batch is {batch.dtype} of shape {tuple(batch.shape)}, but must be integers (n,)")
        live = len(batch) if count is None else min(integer("count", count), len(batch))
        return integer("batch", batch[live - 1]) + 1 if live > 0 else 1
