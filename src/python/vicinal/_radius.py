from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal

from ._arguments import at_least, choice, flag, real
from ._errors import InvalidArgument
from ._geometry import Geometry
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


@dataclass(eq=False)
class RadiusSearch(Planned):
    """Finds all pairs that are strictly closer than the cutoff, and keeps its scratch for the next call.

    Rows with more than `max_neighbors` keep the nearest or the lowest indices. `sorted` orders each row by (j, S).
    Above three dimensions, or with cosine distances, it tests all pairs within each system.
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
        points: Any,
        cell: Any = None,
        pbc: Any = None,
        *,
        queries: Any = None,
        quantities: Collection[Quantity] = ALL_QUANTITIES,
        capacity: int | None = None,
        out: NeighborList | None = None,
    ) -> NeighborList:
        """Fills `out`, or returns edges in rising order of i: all of them, or `capacity` with padding.

        With `queries`, i is a query and j a point. A cell is periodic along all its axes, unless `pbc` says otherwise.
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
    points: Any,
    cutoff: float,
    cell: Any = None,
    pbc: Any = None,
    *,
    queries: Any = None,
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
    """One call of a RadiusSearch."""
    options = _options(cutoff, half, include_self, sorted, max_neighbors, keep, metric)
    return _search(None, Geometry(points, queries, cell, pbc), options, filter, quantities, capacity, out)
