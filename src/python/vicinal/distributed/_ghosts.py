from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .. import _core
from .._errors import OutOfRoom
from .._places import Array
from .._types import AnyArray, IndexLike
from ._decomposition import Decomposition
from ._plans import ROW_BYTES, Kind, RankPlan
from ._points import RankPoints
from ._ranks import Communicator, share_errors


class PlanWithGhosts(RankPlan):
    """The base of the plans that have ghosts. Its methods work on those of the last build, search or update."""

    def images(self) -> Array:
        """Return the periodic image of each owned point and ghost.

        Returns
        -------
        array (count, d) of int32
            Row k stands at ``points.with_ghosts("positions")[k] + images[k] @ cell``.
        """
        plan, points = self._built()
        place, positions = points._place(), points["positions"]
        images = place.empty((plan.count(), 3), "int32")
        plan.images(place.stream, images)
        return images[:, : positions.shape[1] if positions.ndim == 2 else 1]

    def forward(self, *arrays: AnyArray) -> None:
        """Overwrite each ghost's row with its owner's, in place. Collective.

        Parameters
        ----------
        *arrays : arrays (count, ...)
            Such as ``points.with_ghosts(name)``, or your own with ``points.count`` rows.
        """
        self._exchange(_core.RankPlan.forward, arrays)

    def reverse(self, *arrays: AnyArray) -> None:
        """Add each ghost's row to its owner's, in place and in the same order in every run. Collective.

        Parameters
        ----------
        *arrays : arrays (count, ...) of float32, float64, int32 or int64
            The ghosts' rows keep their values.
        """
        self._exchange(_core.RankPlan.reverse, arrays)

    def find_rows(self, partners: IndexLike) -> Array:
        """Map ids, such as those of bond partners, to rows. Collective.

        Parameters
        ----------
        partners : array (owned, width) or (owned,) of integers
            Ids, padded with -1. One that is not within the ghosts' width of its point is a DeviceFault.

        Returns
        -------
        array of int64, of the same shape
            The row of each partner's nearest image, or -1. It holds until the ghosts are built again.
        """
        with share_errors(self.comm):
            plan, points = self._built()
            place = points._place()
            ids = place.required("partners", partners)
            rows = place.empty(ids.shape, "int64")
            arguments = self._read(place, {"arrays": [("partners", ids, 0, False), ("rows", rows, 0, True)]})
        plan.find_rows(arguments)
        return rows[: len(points)]

    def _publish_ghosts(self) -> tuple[int, int, int]:
        """For vicinal.torch.Ghosts: the key by which its operator finds them, the owned rows, and all rows."""
        plan, points = self._built()
        return plan.publish(len(points), points.count, ROW_BYTES), len(points), points.count

    def _exchange(self, method: Callable[[_core.RankPlan, _core.RankArguments], None], arrays: Sequence[Array]) -> None:
        with share_errors(self.comm):
            plan, points = self._built()
            entries = [(f"arrays[{k}]", array, 0, True) for k, array in enumerate(arrays)]
            arguments = self._read(points._place(), {"arrays": entries})
        try:
            method(plan, arguments)
        except OutOfRoom:
            # A larger plan would have lost its ghosts, so rows that are too wide for the buffers go in parts.
            for half in _halves(arrays):
                self._exchange(method, half)


def _halves(arrays: Sequence[Array]) -> tuple[Sequence[Array], Sequence[Array]]:
    """Of the arrays, or of the columns of only one. All ranks split alike, since they have compared their shapes."""
    if len(arrays) > 1:
        return arrays[: len(arrays) // 2], arrays[len(arrays) // 2 :]
    (array,) = arrays
    axis = next(axis for axis in range(1, array.ndim) if array.shape[axis] > 1)
    before, middle = (slice(None),) * axis, array.shape[axis] // 2
    return [array[(*before, slice(middle))]], [array[(*before, slice(middle, None))]]


@dataclass(eq=False)
class GhostPlan(PlanWithGhosts):
    """A plan that gives each rank copies of the points around its subdomain, and remembers where they came from.

    After `build`, `forward` copies values from the owners to these ghosts, and `reverse` adds them up the other way.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that share the system.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> comm = MPI.COMM_SELF
    >>> atoms = vd.RankPoints(comm, [[0.5, 5, 5]], [7])
    >>> ghosts = vd.GhostPlan(comm)
    >>> ghosts.build(vd.regular_decomposition(comm, cell=10, ghost_width=2), atoms)
    >>> ghosts.images().tolist()
    [[0, 0, 0], [1, 0, 0]]
    >>> forces = np.array([1.0, 2.0])
    >>> ghosts.reverse(forces)
    >>> forces[: len(atoms)]
    array([3.])
    """

    comm: Communicator
    _kind = Kind.GHOST

    def build(self, domains: Decomposition, points: RankPoints) -> None:
        """Write ghosts behind the owned rows of all arrays of `points`. Collective.

        Parameters
        ----------
        domains : Decomposition
            Its ghost width says how far the ghosts reach.
        points : RankPoints
            They must lie in this rank's subdomain, as after a Migration.
        """
        self._run(_core.RankPlan.build_ghosts, domains, points, lambda: points._arguments({}))
