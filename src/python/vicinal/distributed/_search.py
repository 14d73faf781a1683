from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Any

from .. import _core
from .._arguments import instance
from .._errors import DeviceFault, InvalidArgument
from .._lists import ALL_QUANTITIES, NeighborList, PairFilter, Quantity, _new_edges, check_quantities
from .._places import Array
from .._radius import _options
from ._decomposition import Decomposition
from ._ghosts import PlanWithGhosts
from ._lists import HalfRule, add_list_arguments, geometry_of
from ._migration import Migration
from ._plans import Kind
from ._points import RankPoints
from ._ranks import Communicator, share_errors


@dataclass(eq=False)
class RankPairs(NeighborList):
    """One rank's share of the pairs. Pair k joins the points with the global ids ``ids[i[k]]`` and ``ids[j[k]]``."""

    ids: Array = None
    """Of the owned points, which have the rows, and then of the ghosts."""


@dataclass(eq=False)
class RadiusSearch(PlanWithGhosts):
    """Builds ghosts and finds the pairs of the owned points, and keeps its scratch for the next call.

    In global ids and shifts, the pairs of all ranks are exactly those of a search on one.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
    cutoff : float
    half : bool, default False
        Whether to keep each pair in only one row, on one rank.
    half_rule : {"balanced", "lower_id"}
        Which row that is. The first gives the ranks equal work.
    include_self, sorted : bool, default False
        As in `vicinal.RadiusSearch`. The order is that of this rank's rows.
    filter : vicinal.PairFilter, optional
        Its exclusions hold ids, and may be given as the name of a field of the points.

    Examples
    --------
    >>> Migration(comm)(domains, atoms)
    >>> pairs = RadiusSearch(comm, 3.0)(domains, atoms)
    """

    comm: Communicator
    cutoff: float
    _: KW_ONLY
    half: bool = False
    half_rule: HalfRule = "balanced"
    include_self: bool = False
    sorted: bool = False
    filter: PairFilter | None = None
    _kind = Kind.DISTRIBUTED_RADIUS

    def __post_init__(self) -> None:
        super().__post_init__()
        self._room: int | None = None  # For the pairs of the next call. Without it, that call counts them first.

    def __call__(
        self, domains: Decomposition, points: RankPoints, *, quantities: Collection[Quantity] = ALL_QUANTITIES
    ) -> RankPairs:
        """Search. Collective.

        Parameters
        ----------
        domains : Decomposition
        points : RankPoints
            They must lie in this rank's subdomain, as after a Migration. Their ghosts get positions, ids, types and
            radii. Use `forward` for other fields.
        quantities : collection of {"shifts", "vectors", "distances"}, default all

        Returns
        -------
        RankPairs
            Edges in rising order of i. Their `ids` are a view of those of the points.
        """
        while True:
            if self._room is None:
                self._room = int(self._search(domains, points, None, quantities)["size"][0])
            try:
                fields = self._search(domains, points, self._room, quantities)
                break
            except DeviceFault as fault:  # All ranks get it, and so all count again.
                self._room = None
                if fault.needed == 0:
                    raise
        size = int(fields.pop("size")[0])
        self._room = size + size // 16 + 64
        edges = {name: array if name == "offsets" else array[:size] for name, array in fields.items()}
        return RankPairs(**edges, ids=points.with_ghosts("ids"))

    def _search(
        self, domains: Decomposition, points: RankPoints, room: int | None, quantities: Collection[Quantity]
    ) -> dict[str, Array]:
        """Fills edges with so much room, or only counts them."""
        fields: dict[str, Array] = {}

        def describe() -> dict[str, Any]:
            check_quantities(quantities)
            geometry = geometry_of(points)
            if not fields:
                fields.update({} if room is None else _new_edges(geometry, room, quantities))
                fields["size"] = geometry.place.empty((1,), "int64")
            options = _options(self.cutoff, self.half, self.include_self, self.sorted, None, "nearest", "euclidean")
            given = points._arguments(None) | {"radius": options, "list": fields}
            add_list_arguments(given, points, self.half_rule, self.filter)
            return given

        self._run(_core.RankPlan.search, domains, points, describe)
        return fields


def radius_neighbors(
    domains: Decomposition,
    positions: Array,
    ids: Array,
    cutoff: float,
    *,
    half: bool = False,
    include_self: bool = False,
    sorted: bool = False,
    types: Array = None,
    radii: Array = None,
    filter: PairFilter | None = None,
    quantities: Collection[Quantity] = ALL_QUANTITIES,
) -> RankPairs:
    """Find all pairs within the cutoff among the points of all ranks. The arguments stay as they are. Collective.

    Parameters
    ----------
    domains : Decomposition
        Each rank gets the rows of the points in its subdomain.
    positions : array (n, d)
        This rank's share of the points, which may be spread over the ranks in any way.
    ids : array (n,) of integers
        No two may be the same, on any ranks.
    cutoff : float
    half : bool, default False
        Whether to keep a pair only in the row with the lower id.
    include_self, sorted : bool, default False
        As in `vicinal.radius_neighbors`. The order is that of this rank's rows.
    types, radii : array (n,), optional
    filter : vicinal.PairFilter, optional
        Without exclusions, whose rows would not follow the points. A RadiusSearch takes those.
    quantities : collection of {"shifts", "vectors", "distances"}, default all

    Returns
    -------
    RankPairs

    Examples
    --------
    >>> pairs = radius_neighbors(regular_decomposition(comm, cell=20), positions, ids, 3.0)
    >>> total = comm.allreduce(len(pairs.j))
    """
    comm = instance("domains", domains, Decomposition).comm
    with share_errors(comm):
        if getattr(filter, "exclusions", None) is not None:
            raise InvalidArgument("filter has exclusions, whose rows would not follow the points; use a RadiusSearch")
    points = RankPoints(comm, positions, ids, types=types, radii=radii)
    Migration(comm)(domains, points)
    search = RadiusSearch(
        comm, cutoff, half=half, half_rule="lower_id", include_self=include_self, sorted=sorted, filter=filter
    )
    return search(domains, points, quantities=quantities)
