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
from ._plans import Kind, Planned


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
        geometry = Geometry(points, queries, cell, pbc)
        place, cosine = geometry.place, is_cosine(self.metric)
        check_request(place, out, capacity, quantities)
        options = {
            "cutoff": real("cutoff", self.cutoff),
            "half": flag("half", self.half),
            "include_self": flag("include_self", self.include_self),
            "sorted": flag("sorted", self.sorted),
            "keep_lowest_index": choice("keep", self.keep, ("nearest", "lowest_index")),
            "cosine": cosine,
        }
        kind = Kind.FEATURE_RADIUS if cosine or geometry.dimensions > 3 else Kind.RADIUS
        if kind == Kind.FEATURE_RADIUS and (geometry.cell is not None or self.filter is not None):
            raise InvalidArgument("above three dimensions or with cosine distances, a search takes no cell or filter")
        if self.max_neighbors is not None:
            options["max_neighbors"] = at_least(1, "max_neighbors", self.max_neighbors)
        else:
            options["max_pairs"] = most_pairs(geometry, out, quantities)
        names_shifts = quantities is not ALL_QUANTITIES and "shifts" in quantities
        if kind == Kind.FEATURE_RADIUS and out is None:
            quantities = [name for name in quantities if name != "shifts"]
        inputs = geometry.queries, geometry.points, geometry.cell, options, filter_fields(geometry, self.filter)
        with self._lock:
            plan = self._plan_for(place, kind, geometry.systems, dimensions=geometry.dimensions, **geometry.capacity())
            found = store_pairs(
                geometry, plan, partial(plan.radius_search, place.stream, *inputs), out, capacity, quantities
            )
        if names_shifts and found.shifts is None:  # Feature vectors are not periodic.
            found.shifts = place.empty((len(found.j), geometry.dimensions), "int32")
            found.shifts[...] = 0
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
    search = RadiusSearch(
        cutoff,
        half=half,
        include_self=include_self,
        sorted=sorted,
        max_neighbors=max_neighbors,
        keep=keep,
        metric=metric,
        filter=filter,
    )
    return search(points, cell, pbc, queries=queries, quantities=quantities, capacity=capacity, out=out)
