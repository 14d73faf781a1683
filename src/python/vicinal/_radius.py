from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal

from ._arguments import at_least, choice, flag, real
from ._errors import InvalidArgument
from ._geometry import Geometry, PointsLike
from ._lists import (
    ALL_QUANTITIES,
    Metric,
    NeighborList,
    PairFilter,
    Quantity,
    check_request,
    filter_fields,
    is_cosine,
    most_pairs,
    store_pairs,
)
from ._plans import Kind, Planned, plan_for_one_call
from ._types import CellLike, PbcLike


@dataclass(eq=False)
class RadiusSearch(Planned):
    """A radius search that keeps its scratch memory between calls.

    Make it with the options, and call it with the points. Its memory grows as needed. Threads that share it take turns,
    and a copy or a pickle has only the options. Keep it alive as long as any CUDA graph that captured it.

    Parameters
    ----------
    cutoff : float
        A pair is kept if its distance is strictly below this.
    half : bool, default False
        Whether to list each pair in one direction only: i < j, or for i = j the shift whose first non-zero entry is
        positive. It cannot be combined with `queries`.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    sorted : bool, default False
        Whether to order each row by (j, shift). Otherwise the order repeats between runs, but depends on the device.
    max_neighbors : int, optional
        Rows with more neighbours are truncated to this many.
    keep : {"nearest", "lowest_index"}, default "nearest"
        Which neighbours a truncated row keeps.
    metric : {"euclidean", "cosine"}, default "euclidean"
        The cosine distance is 1 - cos(angle), and takes no cell.
    filter : PairFilter, optional
        Further conditions on a pair, such as exclusions or a cutoff for each pair of types.

    See Also
    --------
    radius_neighbors : The same in one call, with the definition of a pair.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal
    >>> search = vicinal.RadiusSearch(1.5, half=True)
    >>> [len(search(spacing * np.arange(4)).j) for spacing in (1.0, 0.7)]
    [3, 5]
    """

    cutoff: float
    _: KW_ONLY
    half: bool = False
    include_self: bool = False
    sorted: bool = False
    max_neighbors: int | None = None
    keep: Literal["nearest", "lowest_index"] = "nearest"
    metric: Metric = "euclidean"
    filter: PairFilter | None = None

    def __call__(
        self,
        points: PointsLike,
        cell: CellLike | None = None,
        pbc: PbcLike | None = None,
        *,
        queries: PointsLike | None = None,
        quantities: Collection[Quantity] = ALL_QUANTITIES,
        capacity: int | None = None,
        out: NeighborList | None = None,
    ) -> NeighborList:
        """Find all pairs that are closer than the cutoff.

        Parameters
        ----------
        points : array (n, d), ase.Atoms, list of Atoms or Points
            The points, or a batch of systems. See `vicinal.Points`.
        cell : float, array (d,), (d, d) or (systems, d, d), optional
            The periodic cell, as in `vicinal.radius_neighbors`. The default is open space, or the cell of an Atoms.
        pbc : bool, str, array (d,) or (systems, d) of bool, optional
            Which axes are periodic. The default is all axes of `cell`, or the flags of an Atoms.
        queries : array (m, d), ase.Atoms, list of Atoms or Points, optional
            A second set, whose neighbours among `points` are sought. Then i is a query and j a point.
        quantities : collection of {"shifts", "vectors", "distances"}, default all three
            What to store for each pair beside its indices.
        capacity : int, optional
            The length of the edge arrays, whose unused entries get the index -1. The default is the number of pairs.
            CUDA graph capture cannot read that number, and so needs `capacity` or `out`.
        out : NeighborList, optional
            Arrays to fill, in place of new ones. They choose the layout and the quantities.

        Returns
        -------
        NeighborList
            `out`, or else new edges in rising order of i.
        """
        options = _options(
            self.cutoff, self.half, self.include_self, self.sorted, self.max_neighbors, self.keep, self.metric
        )
        geometry = Geometry(points, queries, cell, pbc)
        with self._lock:
            return _search(self, geometry, options, self.filter, quantities, capacity, out)


def _options(
    cutoff: float, half: bool, include_self: bool, sorted: bool, max_neighbors: int | None, keep: str, metric: Metric
) -> dict[str, Any]:
    """As vicinal_radius_options has them. Each one that is left out saves the extension some time."""
    options: dict[str, Any] = {"cutoff": real("cutoff", cutoff)}
    if half is not False:
        options["half"] = flag("half", half)
    if include_self is not False:
        options["include_self"] = flag("include_self", include_self)
    if sorted is not False:
        options["sorted"] = flag("sorted", sorted)
    if max_neighbors is not None:
        options["max_neighbors"] = at_least(1, "max_neighbors", max_neighbors)
    if choice("keep", keep, ("nearest", "lowest_index")):
        options["keep_lowest_index"] = True
    if is_cosine(metric):
        options["cosine"] = True
    return options


def _search(
    keeper: Planned | None,
    geometry: Geometry,
    options: dict[str, Any],
    filter: PairFilter | None,
    quantities: Collection[Quantity],
    capacity: int | None,
    out: NeighborList | None,
) -> NeighborList:
    """Runs on the plan of `keeper`, whose lock is held, or else on one for this call."""
    place, kind, stored = geometry.place, Kind.RADIUS, quantities
    check_request(place, out, capacity, quantities)
    if "cosine" in options or geometry.dimensions > 3:
        if geometry.cell is not None or filter is not None:
            raise InvalidArgument("above three dimensions or with cosine distances, a search takes no cell or filter")
        kind = Kind.FEATURE_RADIUS
        if out is None:
            stored = [name for name in quantities if name != "shifts"]
    if "max_neighbors" not in options:
        options["max_pairs"] = most_pairs(geometry, out, quantities)
    conditions = filter_fields(geometry, filter)

    if keeper is None:
        plan = plan_for_one_call(place, kind, geometry.capacity())
    else:
        plan = keeper._plan_for(place, kind, **geometry.capacity())
    run = partial(
        plan.radius_search, place.stream, geometry.queries, geometry.points, geometry.cell, options, conditions
    )
    found = store_pairs(geometry, plan, run, out, capacity, stored)

    if stored is not quantities and quantities is not ALL_QUANTITIES and "shifts" in quantities:
        found.shifts = place.empty((len(found.j), geometry.dimensions), "int32")
        found.shifts[...] = 0  # Feature vectors are not periodic.
    return found


def radius_neighbors(
    points: PointsLike,
    cutoff: float,
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    queries: PointsLike | None = None,
    half: bool = False,
    include_self: bool = False,
    sorted: bool = False,
    max_neighbors: int | None = None,
    keep: Literal["nearest", "lowest_index"] = "nearest",
    metric: Metric = "euclidean",
    filter: PairFilter | None = None,
    quantities: Collection[Quantity] = ALL_QUANTITIES,
    capacity: int | None = None,
    out: NeighborList | None = None,
) -> NeighborList:
    """Find all pairs of points that are closer than a cutoff.

    A pair (i, j, S) has the vector ``x[j] - x[i] + S @ cell``, where S counts cell vectors. Each periodic image of j is
    a neighbour of its own, so the cell may be smaller than the cutoff. The points need not be wrapped into it.
    Distances are compared in float64, so every device finds the same pairs.

    Parameters
    ----------
    points : array (n, d), ase.Atoms, list of Atoms or Points
        The points, or a batch of systems: see `Points`. An array of NumPy, PyTorch or CuPy picks the device, and the
        framework of the results.
    cutoff : float
        A pair is kept if its distance is strictly below this.
    cell : float, array (d,), (d, d) or (systems, d, d), optional
        The periodic cell: the side of a cube, the sides of a box, a matrix with one cell vector a row, or such a matrix
        for each system. The default is open space, or the cell of an Atoms.
    pbc : bool, str, array (d,) or (systems, d) of bool, optional
        Which axes are periodic, such as ``[True, True, False]`` or ``"TTF"``. The default is all axes of `cell`, or the
        flags of an Atoms.
    queries : array (m, d), ase.Atoms, list of Atoms or Points, optional
        A second set, whose neighbours among `points` are sought. Then i is a query and j a point.
    half : bool, default False
        Whether to list each pair in one direction only: i < j, or for i = j the shift whose first non-zero entry is
        positive. It cannot be combined with `queries`.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    sorted : bool, default False
        Whether to order each row by (j, shift). Otherwise the order repeats between runs, but depends on the device.
    max_neighbors : int, optional
        Rows with more neighbours are truncated to this many.
    keep : {"nearest", "lowest_index"}, default "nearest"
        Which neighbours a truncated row keeps.
    metric : {"euclidean", "cosine"}, default "euclidean"
        The cosine distance is 1 - cos(angle), and takes no cell.
    filter : PairFilter, optional
        Further conditions on a pair, such as exclusions or a cutoff for each pair of types.
    quantities : collection of {"shifts", "vectors", "distances"}, default all three
        What to store for each pair beside its indices.
    capacity : int, optional
        The length of the edge arrays, whose unused entries get the index -1. The default is the number of pairs. CUDA
        graph capture cannot read that number, and so needs `capacity` or `out`.
    out : NeighborList, optional
        Arrays to fill, in place of new ones. They choose the layout and the quantities.

    Returns
    -------
    NeighborList
        `out`, or else new edges in rising order of i, with `i`, `j`, `offsets` and the quantities.

    Raises
    ------
    InvalidArgument
        If an argument has a wrong type, shape or value, or if a tensor requires a gradient that the vectors or
        distances would lack.
    DeviceFault
        If the data is wrong, such as a NaN coordinate, or if the pairs do not fit `capacity` or `out`.
    CaptureError
        In a CUDA graph capture, if a size that only the device knows was left out.

    See Also
    --------
    RadiusSearch : Keeps the scratch memory between calls.
    VerletList : Reuses the pairs while the points move only a little.
    vicinal.torch.radius_neighbors : The same with gradients.

    Notes
    -----
    Above three dimensions, or with cosine distances, the search tests all pairs within each system, and takes no cell
    or filter.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal
    >>> x = np.array([[0.5, 0, 0], [2.0, 0, 0], [9.5, 0, 0]])
    >>> pairs = vicinal.radius_neighbors(x, 2.0, cell=10, half=True, sorted=True)
    >>> pairs.i, pairs.j, pairs.distances
    (array([0, 0]), array([1, 2]), array([1.5, 1. ]))

    The second pair crosses the boundary of the cell:

    >>> pairs.shifts.tolist()
    [[0, 0, 0], [-1, 0, 0]]
    """
    options = _options(cutoff, half, include_self, sorted, max_neighbors, keep, metric)
    return _search(None, Geometry(points, queries, cell, pbc), options, filter, quantities, capacity, out)
