import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ._arguments import at_least, flag, instance, real
from ._errors import InvalidArgument
from ._geometry import Geometry
from ._places import Array, is_number
from ._plans import Kind, Planned


@dataclass(eq=False)
class Samples:
    """System after system, each in the order of choice. Unused entries hold the index -1."""

    indices: Array
    distances: Array = None
    """To the nearest earlier sample. None for points that require a gradient, which these would lack."""
    offsets: Array = None
    """(systems + 1,)"""


@dataclass(eq=False)
class FarthestPointSampling(Planned):
    """Always takes next the point that is farthest from all samples so far, and keeps its scratch for the next call.

    Each system gets `count` samples or ceil(ratio * n), and begins with its point `start` or one drawn from `seed`.
    `count` and `start` may be arrays with a number for each system, and `seed` an array of one. With `plain_product`,
    ratio * n is taken as the type of the points gives it, even if that is just above the whole number that was meant.
    """

    count: Any = None
    _: KW_ONLY
    ratio: float | None = None
    start: Any = None
    seed: Any = None
    plain_product: bool = False

    def __call__(self, points: Any, cell: Any = None, pbc: Any = None, *, out: Samples | None = None) -> Samples:
        """Fills `out`, or returns new arrays. In a capture those have room for the most that there can be."""
        if (self.count is None) == (self.ratio is None):
            raise InvalidArgument("pass either count or ratio")
        geometry = Geometry(points, None, cell, pbc)
        place = geometry.place
        if self.start is not None and self.seed is not None:
            raise InvalidArgument("pass either start or seed")
        request = {
            "ratio": None if self.ratio is None else real("ratio", self.ratio),
            "plain_product": flag("plain_product", self.plain_product),
            "seed": place.integer("seed", self.seed),
        }
        for name, value in ("count", self.count), ("start", self.start):
            if is_number(value):
                request[name] = at_least(0, name, value)
            else:
                request[name + "s"] = place.array(name, value)
        samples = self._new_samples(geometry, request) if out is None else instance("out", out, Samples)
        if samples.distances is not None:
            geometry.refuse_gradients()
        with self._lock:
            plan = self._plan_for(place, Kind.SAMPLING, geometry.systems, points=geometry.size)
            plan.sample_farthest(place.stream, geometry.points, geometry.cell, request | vars(samples))
            plan.finish(place.stream)
        if out or place.capturing:
            return samples
        size = int(samples.offsets[-1])
        distances = None if samples.distances is None else samples.distances[:size]
        return Samples(samples.indices[:size], distances, samples.offsets)

    @staticmethod
    def _new_samples(geometry: Geometry, request: dict[str, Any]) -> Samples:
        most, ratio = geometry.size, request["ratio"]
        if "count" in request:
            most = min(most, request["count"] * geometry.systems)
        elif ratio is not None and 0 <= ratio <= 1:
            most = min(most, math.ceil(ratio * most * (1 + 1e-6 * request["plain_product"])) + geometry.systems - 1)
        empty = geometry.place.empty
        distances = None if geometry.needs_gradients() else empty((most,), geometry.dtype)
        return Samples(empty((most,), "int64"), distances, empty((geometry.systems + 1,), "int64"))


def farthest_points(
    points: Any,
    count: Any = None,
    cell: Any = None,
    pbc: Any = None,
    *,
    ratio: float | None = None,
    start: Any = None,
    seed: Any = None,
    plain_product: bool = False,
    out: Samples | None = None,
) -> Samples:
    """One call of a FarthestPointSampling."""
    sampling = FarthestPointSampling(count, ratio=ratio, start=start, seed=seed, plain_product=plain_product)
    return sampling(points, cell, pbc, out=out)
