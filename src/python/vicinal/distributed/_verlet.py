from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

from .. import _core
from .._arguments import at_least, choice, flag, real, wrong_type
from .._errors import InvalidArgument
from .._lists import ALL_QUANTITIES, NeighborList, PairFilter, Quantity, check_request, store_pairs
from .._verlet import _SHIFTS, Rebuild
from ._decomposition import Decomposition
from ._ghosts import PlanWithGhosts
from ._lists import HalfRule, add_list_arguments, geometry_of
from ._plans import Kind
from ._points import NAMED, RankPoints
from ._ranks import Communicator

_ROLES = {"only_migrates": 2, "every_step": 4}
"""As in vicinal_mpi.h."""


@dataclass(eq=False)
class VerletList(PlanWithGhosts):
    """A neighbour list with a skin, which all ranks rebuild at the same updates.

    It also migrates the points and keeps their ghosts, so it is the only plan that a step of molecular dynamics needs.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that share the system.
    cutoff : float
        A pair is kept if its distance is strictly below this.
    skin : float
        How far past the cutoff the stored pairs reach. A larger skin makes rebuilds rarer and each step slower.
    half : bool, default False
        Whether to keep each pair in only one row, on one rank.
    half_rule : {"balanced", "lower_id"}, default "balanced"
        Which of its two points has the pair in a half list. "balanced" decides by a hash of their ids, which gives the
        ranks equal work.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    filter : vicinal.PairFilter, optional
        Further conditions on a pair. Its exclusions are the name of a field (n, width) of the points, which holds ids
        and is padded with -1.
    only_migrates : collection of str, optional
        The fields that ghosts never get, such as velocities.
    every_step : collection of str, optional
        The fields that ghosts get at each update. They get all others at each rebuild.
    sort_every : int, default 0
        Sorts the owned points in space at the first rebuild, and then after so many more. 0 never does.
    balance_above : float, optional
        At a rebuild, balances the decomposition in place if a rank's load is above so many times the mean.
    weights : str, optional
        The name of the field with the load of each point. The default load is 1.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> comm = MPI.COMM_SELF
    >>> domains = vd.regular_decomposition(comm, cell=10)
    >>> atoms = vd.RankPoints(comm, [[0.5, 5, 5], [9.5, 5, 5]], [7, 8], velocities=np.zeros((2, 3)))
    >>> verlet = vd.VerletList(comm, cutoff=2.5, skin=0.3, only_migrates=["velocities"])
    >>> verlet.update(domains, atoms), verlet.update(domains, atoms)
    (True, False)
    >>> verlet.trim().distances
    array([1., 1.])
    """

    comm: Communicator
    cutoff: float
    skin: float
    _: KW_ONLY
    half: bool = False
    half_rule: HalfRule = "balanced"
    include_self: bool = False
    filter: PairFilter | None = None
    only_migrates: Collection[str] = ()
    every_step: Collection[str] = ()
    sort_every: int = 0
    balance_above: float | None = None
    weights: str | None = None
    _kind = Kind.DISTRIBUTED_VERLET

    def update(self, domains: Decomposition, points: RankPoints, *, rebuild: Rebuild = "when_needed") -> bool:
        """Copy the positions to the ghosts, or migrate and rebuild if a pair could be missing. Collective.

        Parameters
        ----------
        domains : Decomposition
            Says which rank owns each place.
        points : RankPoints
            At the first update they may be spread over the ranks in any way.
        rebuild : {"when_needed", "force", "skip"}, default "when_needed"
            With "skip", motion does not rebuild the list, so pairs may be lost. Pass it on all ranks or on none.

        Returns
        -------
        bool
            Whether it rebuilt, which changes the number and the order of the points.
        """
        return self._run(_core.RankPlan.update, domains, points, partial(self._describe, points, rebuild))

    def trim(
        self, *, quantities: Collection[Quantity] = ALL_QUANTITIES, out: NeighborList | None = None
    ) -> NeighborList:
        """Return this rank's pairs within the cutoff at the last update. It is not collective.

        Parameters
        ----------
        quantities : collection of {"shifts", "vectors", "distances"}, default all three
            What to store for each pair beside its indices.
        out : vicinal.NeighborList, optional
            Arrays to fill, with at least a row for each owned point.

        Returns
        -------
        vicinal.NeighborList
            By default edges in rising order of i, which is an owned row. `j` may be that of a ghost.
        """
        return self._pairs(_core.Plan.verlet_trim, quantities, out)

    def rows(self) -> NeighborList:
        """Return all stored pairs, those in the skin included. It is not collective.

        They stay right for later updates until one rebuilds the list, or finds that a point was wrapped.

        Returns
        -------
        vicinal.NeighborList
            Edges with `i`, `j`, `offsets` and `shifts`.
        """
        return self._pairs(_core.Plan.verlet_rows, _SHIFTS, None)

    def _pairs(
        self, method: Callable[..., None], quantities: Collection[Quantity], out: NeighborList | None
    ) -> NeighborList:
        plan, points = self._built()
        geometry = geometry_of(points)
        check_request(geometry.place, out, None, quantities)
        return store_pairs(geometry, plan, partial(method, plan, geometry.place.stream), out, None, quantities)

    def _describe(self, points: RankPoints, rebuild: Rebuild) -> dict[str, Any]:
        given = points._arguments(self._roles(points))
        given["verlet"] = {
            "cutoff": real("cutoff", self.cutoff),
            "skin": real("skin", self.skin),
            "half": flag("half", self.half),
            "include_self": flag("include_self", self.include_self),
            "rebuild": choice("rebuild", rebuild, ("skip", "when_needed", "force")) - 1,
        }
        balance_above = None if self.balance_above is None else real("balance_above", self.balance_above)
        if balance_above == 0:  # Which would stand for none.
            raise InvalidArgument("balance_above is 0, but must be at least 1")
        given["rebuild"] = {
            "sort_every": at_least(0, "sort_every", self.sort_every),
            "balance_above": balance_above,
            "weights": None if self.weights is None else points._whole(self.weights),
        }
        add_list_arguments(given, points, self.half_rule, self.filter)
        return given

    def _roles(self, points: RankPoints) -> dict[str, int]:
        roles = {}
        for option, role in _ROLES.items():
            names = getattr(self, option)
            if isinstance(names, str) or not isinstance(names, (list, tuple, Collection)):
                raise wrong_type(option, names, "a list of names")
            for name in names:
                points._whole(name)
                if name in NAMED or name in roles:
                    raise InvalidArgument(f"{option} names {name!r}, which has a role already")
                roles[name] = role
        return roles
