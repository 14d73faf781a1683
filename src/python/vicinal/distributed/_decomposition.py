from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._arguments import at_least, real, wrong_type
from .._cells import one_cell_fields, three_numbers
from .._errors import InvalidArgument
from .._geometry import _cell_of_atoms, _positions_of
from .._places import Array, Place, on_host, place_of
from ._ranks import Communicator, handle_of, share_errors

_REGULAR, _PLANAR, _BALANCED = range(3)


class Decomposition:
    """Gives each place in space to one rank. Make it with one of the three functions that end in `_decomposition`.

    Its methods are not collective. The next collective call checks that all ranks have set the same.

    Attributes
    ----------
    comm : mpi4py.MPI.Comm
        The communicator that it was made on.
    dimensions : int
    """

    def __init__(self, comm: Communicator, arguments: _core.RankArguments, given: dict[str, Any]) -> None:
        self.comm = comm
        self.dimensions: int = given["decomposition"]["dimensions"]
        self._periodic = given["cell"]["periodic"] if given["cell"] else False
        self._domains = _core.Decomposition(handle_of(comm), arguments)

    def set_cell(self, cell: Any, origin: Any = None) -> None:
        """Follow a barostat. The subdomains keep their fractions, and the periodic axes stay the same.

        Parameters
        ----------
        cell : number, sides (d,) or matrix (d, d)
        origin : sequence of d numbers, optional
            The new corner of the cell. By default it stays.
        """
        fields = one_cell_fields(cell, self._periodic, self.dimensions)
        if origin is not None:
            self._domains.set_origin(three_numbers("origin", origin, self.dimensions))
        self._domains.set_cell(fields)

    def set_ghost_width(self, width: float) -> None:
        """Set how far from its subdomain a rank has ghosts. Searches widen that to their cutoff."""
        self._domains.set_ghost_width(real("width", width))

    def owner(self, position: Any) -> int:
        """Return the rank that a migration sends a point to, for its d coordinates."""
        return self._domains.owner(three_numbers("position", position, self.dimensions))

    def subdomain(self, rank: int) -> tuple[Array, Array]:
        """Return the lower and the upper corner (d,) of a rank's box.

        They are fractions of the cell vector on a periodic axis, and distances on an open one.
        """
        lower, upper = self._domains.subdomain(min(at_least(0, "rank", rank), (1 << 31) - 1))
        return np.array(lower[: self.dimensions]), np.array(upper[: self.dimensions])


def _plane_fields(planes: Any) -> dict[str, Array]:
    if not isinstance(planes, (list, tuple, np.ndarray)) or len(planes) > 3:
        raise wrong_type("planes", planes, "a list with the planes of each of up to three axes")
    return {f"planes_{axis}": on_host("planes", each).astype(np.float64) for axis, each in enumerate(planes)}


def _decompose(comm: Communicator, cutting: int, points: Any, cell: Any, pbc: Any, **options: Any) -> Decomposition:
    with share_errors(comm):
        place, positions, dimensions = Place(), None, options.get("dimensions")
        if points is not None or cutting == _BALANCED:
            positions, atoms = _positions_of("points", points)
            if positions is not points and hasattr(points, "batch"):
                raise InvalidArgument("points is a Points, but a decomposition reads only positions; pass those")
            place, (cell, pbc) = place_of("points", positions), _cell_of_atoms(atoms, None, cell, pbc)
            place.need_eager("it calls MPI")
            spanned = positions.shape[1] if positions.ndim == 2 else 1
            if dimensions not in (None, spanned):
                raise InvalidArgument(f"dimensions is {dimensions!r}, but the points have {spanned}")
            dimensions = spanned
        dimensions = 3 if dimensions is None else at_least(1, "dimensions", dimensions)
        fields = {
            "cutting": cutting,
            "dimensions": dimensions,
            "ghost_width": real("ghost_width", options["ghost_width"]),
            "weights": place.reals("weights", options.get("weights")),
        }
        for name, kinds in ("origin", "iuf"), ("grid", "iu"):
            if options.get(name) is not None:
                fields[name] = three_numbers(name, options[name], dimensions, kinds)
        if cutting == _PLANAR:
            fields |= _plane_fields(options["planes"])
        given = {
            "points": None if positions is None else {"positions": positions},
            "cell": one_cell_fields(cell, pbc, dimensions),
            "decomposition": fields,
        }
        arguments = _core.RankArguments(place.device, place.stream, given)
    return Decomposition(comm, arguments, given)


def regular_decomposition(
    comm: Communicator,
    cell: Any = None,
    pbc: Any = None,
    *,
    points: Any = None,
    grid: Sequence[int] | None = None,
    ghost_width: float = 0,
    origin: Any = None,
    dimensions: int | None = None,
) -> Decomposition:
    """Cut space into equal boxes, on the grid with the least surface. Collective.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        Its ranks are numbered as by MPI_Cart_create.
    cell : number, sides (d,) or matrix (d, d), optional
        With one vector a row. The default is open space.
    pbc : flags, optional
        The periodic axes. The default is all.
    points : array (n, d) or ase.Atoms, optional
        This rank's share of the points. Open axes are cut only if they are given, within the span of all.
    grid : sequence of d ints, optional
        The ranks along each axis. 0 leaves one to be chosen.
    ghost_width : float, default 0
        How far ghosts reach. Searches widen it to their cutoff, so only a GhostPlan needs it.
    origin : sequence of d numbers, optional
        The corner of the cell. The default is 0.
    dimensions : int, optional
        The default is that of the points, or else 3.

    Returns
    -------
    Decomposition

    Examples
    --------
    >>> domains = regular_decomposition(MPI.COMM_WORLD, cell=[20, 20, 40])
    """
    return _decompose(
        comm, _REGULAR, points, cell, pbc, grid=grid, ghost_width=ghost_width, origin=origin, dimensions=dimensions
    )


def planar_decomposition(
    comm: Communicator,
    planes: Sequence[Sequence[float]],
    cell: Any = None,
    pbc: Any = None,
    *,
    ghost_width: float = 0,
    origin: Any = None,
    dimensions: int = 3,
) -> Decomposition:
    """Cut space along your own planes, which must make a box for each rank. Collective.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
    planes : up to three sequences of numbers
        For each axis, the rising coordinates of its planes: fractions of the cell vector on a periodic axis, and
        distances on an open one.
    cell, pbc, ghost_width, origin, dimensions
        As in `regular_decomposition`.

    Returns
    -------
    Decomposition

    Examples
    --------
    >>> domains = planar_decomposition(comm, [[0.25], [], [0.5]], cell=20)  # For four ranks.
    """
    return _decompose(
        comm, _PLANAR, None, cell, pbc, planes=planes, ghost_width=ghost_width, origin=origin, dimensions=dimensions
    )


def balanced_decomposition(
    comm: Communicator,
    points: Any,
    cell: Any = None,
    pbc: Any = None,
    *,
    weights: Array = None,
    ghost_width: float = 0,
    origin: Any = None,
) -> Decomposition:
    """Cut space into boxes of equal load, by recursive bisection. Collective.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
    points : array (n, d) or ase.Atoms
        This rank's share of the points. The result does not depend on how they are spread.
    cell, pbc, ghost_width, origin
        As in `regular_decomposition`.
    weights : array (n,), optional
        The load of each point. The default is 1.

    Returns
    -------
    Decomposition

    Examples
    --------
    >>> domains = balanced_decomposition(MPI.COMM_WORLD, positions, cell=20)
    """
    return _decompose(comm, _BALANCED, points, cell, pbc, weights=weights, ghost_width=ghost_width, origin=origin)
