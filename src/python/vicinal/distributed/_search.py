from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Any

from .. import _core
from .._arguments import instance
from .._errors import DeviceFault, InvalidArgument
from .._lists import ALL_QUANTITIES, NeighborList, PairFilter, Quantity, _new_edges, check_quantities
from .._places import Array
from .._radius import _options
from .._types import ArrayLike, IndexLike
from ._decomposition import Decomposition
from ._ghosts import PlanWithGhosts
from ._lists import HalfRule, add_list_arguments, geometry_of
from ._migration import Migration
from ._plans import Kind
from ._points import RankPoints
from ._ranks import Communicator, share_errors


@dataclass(eq=False)
class RankPairs(NeighborList):
    """One rank's share of the pairs. Pair k joins the points with the global ids ``ids[i[k]]`` and ``ids[j[k]]``.

    It is a `vicinal.NeighborList` of edges, with the ids added.

    Attributes
    ----------
    i : array (pairs,) of int64
        The row of an owned point, in rising order.
    j : array (pairs,) of int64
        The row of its neighbour, which is an owned point or a ghost.
    offsets : array (owned + 1,) of int64
        Row i has the pairs ``offsets[i]:offsets[i + 1]``.
    shifts : array (pairs, d) of int32, or None
        The shift of each pair, in cell vectors.
    vectors : array (pairs, d) of float, or None
        The vector from i to the image of j.
    distances : array (pairs,) of float, or None
        Its length.
    lengths : None
        Not used.
    counts : None
        Not used.
    size : None
        Not used.
    ids : array (count,) of int
        The global ids of the owned points, and then those of the ghosts.
    """

    ids: Array = None


@dataclass(eq=False)
class RadiusSearch(PlanWithGhosts):
    """A plan that builds ghosts and finds the pairs of the owned points, and keeps its scratch between calls.

    In global ids and shifts, the pairs of all ranks are exactly those of a search on one.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that share the system.
    cutoff : float
        A pair is kept if its distance is strictly below this.
    half : bool, default False
        Whether to keep each pair in only one row, on one rank.
    half_rule : {"balanced", "lower_id"}, default "balanced"
        Which of its two points has the pair in a half list. "balanced" decides by a hash of their ids, which gives the
        ranks equal work.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    sorted : bool, default False
        Whether to order each row by (j, shift), where j counts this rank's rows.
    filter : vicinal.PairFilter, optional
        Further conditions on a pair. Its exclusions hold ids, and may be given as the name of a field of the points.

    See Also
    --------
    radius_neighbors : The same in one call, on plain arrays.

    Examples
    --------
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> comm = MPI.COMM_SELF
    >>> domains = vd.regular_decomposition(comm, cell=10)
    >>> atoms = vd.RankPoints(comm, [[0.5, 5, 5], [9.5, 5, 5]], [7, 8])
    >>> vd.Migration(comm)(domains, atoms)
    >>> vd.RadiusSearch(comm, 2.0)(domains, atoms).distances
    array([1., 1.])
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
        """Build the ghosts, and find the pairs of this rank's points. Collective.

        Parameters
        ----------
        domains : Decomposition
            Says which rank owns each place.
        points : RankPoints
            They must lie in this rank's subdomain, as after a `Migration`. Their ghosts get positions, ids, types and
            radii. Use `forward` for other fields.
        quantities : collection of {"shifts", "vectors", "distances"}, default all three
            What to store for each pair beside its indices.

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
    positions: ArrayLike,
    ids: IndexLike,
    cutoff: float,
    *,
    half: bool = False,
    include_self: bool = False,
    sorted: bool = False,
    types: IndexLike | None = None,
    radii: ArrayLike | None = None,
    filter: PairFilter | None = None,
    quantities: Collection[Quantity] = ALL_QUANTITIES,
) -> RankPairs:
    """Find all pairs within the cutoff among the points of all ranks. The arguments stay as they are. Collective.

    Parameters
    ----------
    domains : Decomposition
        Each rank gets the rows of the points in its subdomain.
    positions : array (n, d) of float32 or float64
        This rank's share of the points, which may be spread over the ranks in any way.
    ids : array (n,) of int32 or int64
        The global id of each point. No two may be the same, on any ranks.
    cutoff : float
        A pair is kept if its distance is strictly below this.
    half : bool, default False
        Whether to keep a pair only in the row with the lower id.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    sorted : bool, default False
        Whether to order each row by (j, shift), where j counts this rank's rows.
    types : array (n,) of int, optional
        The type of each point, for a `vicinal.PairFilter`.
    radii : array (n,) of float, optional
        The radius of each point, which limits its pairs as in `vicinal.Points`.
    filter : vicinal.PairFilter, optional
        Further conditions on a pair. It may have no exclusions, since their rows would not follow the points. A
        `RadiusSearch` takes those.
    quantities : collection of {"shifts", "vectors", "distances"}, default all three
        What to store for each pair beside its indices.

    Returns
    -------
    RankPairs
        This rank's share of the pairs.

    Examples
    --------
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> domains = vd.regular_decomposition(MPI.COMM_SELF, cell=10)
    >>> pairs = vd.radius_neighbors(domains, [[0.5, 5, 5], [9.5, 5, 5]], [7, 8], 2.0, half=True)
    >>> pairs.ids[pairs.i], pairs.ids[pairs.j], pairs.distances
    (array([7]), array([8]), array([1.]))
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
