from dataclasses import dataclass

from .. import _core
from .._arguments import instance
from .._places import Array
from .._types import ArrayLike, IndexLike
from ._decomposition import Decomposition
from ._plans import Kind, RankPlan
from ._points import RankPoints
from ._ranks import Communicator


@dataclass(eq=False)
class Migration(RankPlan):
    """A plan that sends each point to the rank whose subdomain holds it, and keeps its buffers between calls.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that share the system.

    See Also
    --------
    migrate : The same in one call, on plain arrays.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> comm = MPI.COMM_WORLD
    >>> atoms = vd.RankPoints(comm, 20 * np.random.rand(1, 3), [comm.rank])
    >>> migration = vd.Migration(comm)
    >>> migration(vd.regular_decomposition(comm, cell=20), atoms)
    """

    comm: Communicator
    _kind = Kind.MIGRATION

    def __call__(self, domains: Decomposition, points: RankPoints) -> None:
        """Move the points to their owners. Collective.

        Parameters
        ----------
        domains : Decomposition
            Says which rank owns each place.
        points : RankPoints
            The rows of all its arrays move, in place. It loses its ghosts.
        """
        self._run(_core.RankPlan.migrate, domains, points, lambda: points._arguments({}))


def migrate(domains: Decomposition, positions: ArrayLike, ids: IndexLike, *arrays: ArrayLike) -> tuple[Array, ...]:
    """Send each point to the rank whose subdomain holds it. The arguments stay as they are. Collective.

    Parameters
    ----------
    domains : Decomposition
        Says which rank owns each place.
    positions : array (n, d) of float32 or float64
        This rank's share of the points, which may be spread over the ranks in any way.
    ids : array (n,) of int32 or int64
        The global id of each point. No two may be the same, on any ranks.
    *arrays : arrays (n, ...)
        They travel with the points.

    Returns
    -------
    tuple of arrays
        The positions, the ids and each of `arrays`, for the points that this rank owns.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> comm = MPI.COMM_WORLD
    >>> domains = vd.regular_decomposition(comm, cell=20)
    >>> positions, velocities = np.random.rand(2, 1, 3)
    >>> positions, ids, velocities = vd.migrate(domains, positions, [comm.rank], velocities)
    """
    comm = instance("domains", domains, Decomposition).comm
    fields: dict[str, Array] = {f"arrays[{k}]": array for k, array in enumerate(arrays)}
    points = RankPoints(comm, positions, ids, **fields)
    Migration(comm)(domains, points)
    return tuple(points[name] for name in ("positions", "ids", *fields))
