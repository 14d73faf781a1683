from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._arguments import at_least, real, wrong_type
from .._cells import one_cell_fields, three_numbers
from .._errors import InvalidArgument
from .._geometry import _cell_of_atoms, _positions_of
from .._places import Array, Place, on_host, place_of
from .._types import ArrayLike, AtomsLike, CellLike, PbcLike
from ._ranks import Communicator, handle_of, share_errors

_REGULAR, _PLANAR, _BALANCED = range(3)


class Decomposition:
    """A division of space into boxes, the subdomains, with one for each rank.

    Make it with `regular_decomposition`, `planar_decomposition` or `balanced_decomposition`, and not directly. Its
    methods are not collective. The next collective call checks that all ranks have set the same.

    Attributes
    ----------
    comm : mpi4py.MPI.Comm
        The communicator that it was made on.
    dimensions : int
        The number of axes, d.
    """

    def __init__(self, comm: Communicator, arguments: _core.RankArguments, given: dict[str, Any]) -> None:
        self.comm = comm
        self.dimensions: int = given["decomposition"]["dimensions"]
        self._periodic = given["cell"]["periodic"] if given["cell"] else False
        self._domains = _core.Decomposition(handle_of(comm), arguments)

    def set_cell(self, cell: CellLike, origin: ArrayLike | None = None) -> None:
        """Change the cell, as under a barostat. The subdomains keep their fractions of it, and the periodic axes stay.

        Parameters
        ----------
        cell : float, array (d,) or (d, d)
            The new cell.
        origin : array (d,), optional
            The new corner of the cell. By default it stays.
        """
        fields = one_cell_fields(cell, self._periodic, self.dimensions)
        if origin is not None:
            self._domains.set_origin(three_numbers("origin", origin, self.dimensions))
        self._domains.set_cell(fields)

    def set_ghost_width(self, width: float) -> None:
        """Set how far from its subdomain a rank has ghosts.

        Parameters
        ----------
        width : float
            The distance. Searches widen it to their cutoff.
        """
        self._domains.set_ghost_width(real("width", width))

    def owner(self, position: ArrayLike) -> int:
        """Find the rank that a migration sends a point to.

        Parameters
        ----------
        position : array (d,)
            The coordinates of the point.

        Returns
        -------
        int
            The rank, in `comm`.
        """
        return self._domains.owner(three_numbers("position", position, self.dimensions))

    def subdomain(self, rank: int) -> tuple[Array, Array]:
        """Return the box of a rank.

        Parameters
        ----------
        rank : int
            Any rank of `comm`.

        Returns
        -------
        lower, upper : ndarray (d,)
            Its corners. They are fractions of the cell vector on a periodic axis, and distances on an open one.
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
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    points: ArrayLike | AtomsLike | None = None,
    grid: Sequence[int] | None = None,
    ghost_width: float = 0,
    origin: ArrayLike | None = None,
    dimensions: int | None = None,
) -> Decomposition:
    """Cut space into equal boxes, one for each rank, on the grid with the least surface. Collective.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that share the system. They are placed on the grid as by MPI_Cart_create.
    cell : float, array (d,) or (d, d), optional
        The side of a cube, the sides of a box, or a matrix with one cell vector a row. The default is open space.
    pbc : bool, str or array (d,) of bool, optional
        Which axes are periodic. The default is all axes of `cell`.
    points : array (n, d) or ase.Atoms, optional
        This rank's share of the points. Open axes are cut only if points are given, within the span of those of all
        ranks.
    grid : sequence of d ints, optional
        The number of ranks along each axis. 0 leaves one to be chosen.
    ghost_width : float, default 0
        How far from its subdomain a rank has ghosts. Searches widen it to their cutoff, so only a `GhostPlan` needs it.
    origin : array (d,), optional
        The corner of the cell. The default is 0.
    dimensions : int, optional
        The number of axes, d. The default is that of the points, or else 3.

    Returns
    -------
    Decomposition
        The same on every rank.

    Examples
    --------
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> domains = vd.regular_decomposition(MPI.COMM_SELF, cell=[20, 20, 40])
    >>> domains.owner([1.0, 2.0, 30.0])
    0
    """
    return _decompose(
        comm, _REGULAR, points, cell, pbc, grid=grid, ghost_width=ghost_width, origin=origin, dimensions=dimensions
    )


def planar_decomposition(
    comm: Communicator,
    planes: Sequence[Sequence[float]],
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    ghost_width: float = 0,
    origin: ArrayLike | None = None,
    dimensions: int = 3,
) -> Decomposition:
    """Cut space along your own planes, which must make a box for each rank. Collective.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that share the system.
    planes : up to three sequences of float
        For each axis, the rising coordinates of its planes: fractions of the cell vector on a periodic axis, and
        distances on an open one.
    cell : float, array (d,) or (d, d), optional
        The side of a cube, the sides of a box, or a matrix with one cell vector a row. The default is open space.
    pbc : bool, str or array (d,) of bool, optional
        Which axes are periodic. The default is all axes of `cell`.
    ghost_width : float, default 0
        How far from its subdomain a rank has ghosts. Searches widen it to their cutoff, so only a `GhostPlan` needs it.
    origin : array (d,), optional
        The corner of the cell. The default is 0.
    dimensions : int, default 3
        The number of axes, d.

    Returns
    -------
    Decomposition
        The same on every rank.

    Examples
    --------
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> comm = MPI.COMM_WORLD
    >>> slabs = [k / comm.size for k in range(1, comm.size)]
    >>> domains = vd.planar_decomposition(comm, [[], [], slabs], cell=20)
    """
    return _decompose(
        comm, _PLANAR, None, cell, pbc, planes=planes, ghost_width=ghost_width, origin=origin, dimensions=dimensions
    )


def balanced_decomposition(
    comm: Communicator,
    points: ArrayLike | AtomsLike,
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    weights: ArrayLike | None = None,
    ghost_width: float = 0,
    origin: ArrayLike | None = None,
) -> Decomposition:
    """Cut space into boxes of equal load, one for each rank, by recursive bisection. Collective.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that share the system.
    points : array (n, d) or ase.Atoms
        This rank's share of the points. The result does not depend on how they are spread over the ranks.
    cell : float, array (d,) or (d, d), optional
        The side of a cube, the sides of a box, or a matrix with one cell vector a row. The default is open space.
    pbc : bool, str or array (d,) of bool, optional
        Which axes are periodic. The default is all axes of `cell`.
    weights : array (n,) of float, optional
        The load of each point. The default is 1.
    ghost_width : float, default 0
        How far from its subdomain a rank has ghosts. Searches widen it to their cutoff, so only a `GhostPlan` needs it.
    origin : array (d,), optional
        The corner of the cell. The default is 0.

    Returns
    -------
    Decomposition
        The same on every rank.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> positions = 20 * np.random.rand(100, 3)
    >>> domains = vd.balanced_decomposition(MPI.COMM_WORLD, positions, cell=20)
    """
    return _decompose(comm, _BALANCED, points, cell, pbc, weights=weights, ghost_width=ghost_width, origin=origin)
