from dataclasses import dataclass

from .. import _core
from .._arguments import instance
from .._places import Array
from ._decomposition import Decomposition
from ._plans import Kind, RankPlan
from ._points import RankPoints
from ._ranks import Communicator


@dataclass(eq=False)
class Migration(RankPlan):
    """Sends each point to the rank whose subdomain holds it, and keeps its buffers for the next call.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm

    Examples
    --------
    >>> Migration(comm)(domains, atoms)
    """

    comm: Communicator
    _kind = Kind.MIGRATION

    def __call__(self, domains: Decomposition, points: RankPoints) -> None:
        """Move the rows of all arrays of `points`, in place. That drops its ghosts. Collective."""
        self._run(_core.RankPlan.migrate, domains, points, lambda: points._arguments({}))


def migrate(domains: Decomposition, positions: Array, ids: Array, *arrays: Array) -> tuple[Array, ...]:
    """Send each point to the rank whose subdomain holds it. The arguments stay as they are. Collective.

    Parameters
    ----------
    domains : Decomposition
    positions : array (n, d)
    ids : array (n,) of integers
    *arrays : arrays (n, ...)
        They travel with the points.

    Returns
    -------
    tuple of arrays
        The positions, the ids and each of `arrays`, for the points that this rank owns.

    Examples
    --------
    >>> positions, ids, velocities = migrate(domains, positions, ids, velocities)
    """
    comm = instance("domains", domains, Decomposition).comm
    fields = {f"arrays[{k}]": array for k, array in enumerate(arrays)}
    points = RankPoints(comm, positions, ids, **fields)
    Migration(comm)(domains, points)
    return tuple(points[name] for name in ("positions", "ids", *fields))
