import math
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ._arguments import at_least, flag, real
from ._errors import InvalidArgument
from ._geometry import Geometry
from ._lists import DISTANCES, Metric, NeighborList, Quantity, fields_of, is_cosine, new_list
from ._plans import Kind, Planned


@dataclass(eq=False)
class KnnSearch(Planned):
    """Finds the k nearest neighbours exactly, in any dimension, and keeps its scratch for the next call.

    A row is ordered by (distance, j, S), and ends in the index -1 and the distance inf if it has too few candidates.
    """

    k: int
    _: KW_ONLY
    include_self: bool = False
    max_distance: float = math.inf
    metric: Metric = "euclidean"

    def __call__(
        self,
        points: Any,
        cell: Any = None,
        pbc: Any = None,
        *,
        queries: Any = None,
        quantities: Collection[Quantity] = DISTANCES,
        out: NeighborList | None = None,
    ) -> NeighborList:
        """Padded rows (n, k), one for each point or else each query."""
        geometry = Geometry(points, queries, cell, pbc)
        if out is None:
            out = new_list(geometry, (geometry.rows, at_least(1, "k", self.k)), quantities)
        return self._search(geometry, out, quantities)

    def _search(self, geometry: Geometry, out: NeighborList, quantities: Collection[Quantity]) -> NeighborList:
        if not (reach := real("max_distance", self.max_distance)) > 0:
            raise InvalidArgument(f"max_distance is {self.max_distance}, but must be positive")
        if "radii" in geometry.points or "radii" in (geometry.queries or ()):
            raise InvalidArgument("the points have radii, but only a radius search applies those; leave them out")
        place, fields = geometry.place, fields_of(geometry, out, quantities)
        options = {
            "k": at_least(1, "k", self.k),
            "include_self": flag("include_self", self.include_self),
            "max_distance": reach,
            "cosine": is_cosine(self.metric),
        }
        with self._lock:
            plan = self._plan_for(place, Kind.KNN, **geometry.capacity())
            plan.knn_search(place.stream, geometry.queries, geometry.points, geometry.cell, options, fields)
            plan.finish(place.stream)
        return out


def knn_neighbors(
    points: Any,
    k: int,
    cell: Any = None,
    pbc: Any = None,
    *,
    queries: Any = None,
    include_self: bool = False,
    max_distance: float = math.inf,
    metric: Metric = "euclidean",
    quantities: Collection[Quantity] = DISTANCES,
    out: NeighborList | None = None,
) -> NeighborList:
    """One call of a KnnSearch."""
    search = KnnSearch(k, include_self=include_self, max_distance=max_distance, metric=metric)
    return search(points, cell, pbc, queries=queries, quantities=quantities, out=out)


def nearest_neighbors(
    points: Any,
    cell: Any = None,
    pbc: Any = None,
    *,
    queries: Any = None,
    max_distance: float = math.inf,
    metric: Metric = "euclidean",
    quantities: Collection[Quantity] = DISTANCES,
    out: NeighborList | None = None,
) -> NeighborList:
    """As knn_neighbors for k = 1, without that axis."""
    geometry = Geometry(points, queries, cell, pbc)
    search = KnnSearch(1, max_distance=max_distance, metric=metric)
    out = new_list(geometry, (geometry.rows,), quantities) if out is None else out
    return search._search(geometry, out, quantities)
