import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ._errors import InvalidArgument, at_least
from ._geometry import Geometry
from ._places import Array
from ._plans import Kind, Planned, finish


@dataclass(eq=False)
class Samples:
    """System after system, each in the order of choice. Unused entries hold the index -1."""

    indices: Array
    distances: Array = None
    """To the nearest earlier sample."""
    offsets: Array = None
    """(systems + 1,)"""


class FarthestPointSampling(Planned):
    """Always takes next the point that is farthest from all samples so far, and keeps its scratch for the next call.

    Each system gets `count` samples or ceil(ratio * n), and begins with its point `start` or one drawn from `seed`.
    `count` and `start` may be arrays with a number for each system, and `seed` an array of one. With `plain_product`,
    ratio * n is taken as the type of the points gives it, even if that is just above the whole number that was meant.
    """

    def __init__(
        self,
        count: Any = None,
        *,
        ratio: float | None = None,
        start: Any = None,
        seed: Any = None,
        plain_product: bool = False,
    ) -> None:
        super().__init__()
        self.plain_product = plain_product
        self.count, self.ratio, self.start, self.seed = count, ratio, start, seed

    def __call__(self, points: Any, cell: Any = None, pbc: Any = None, *, out: Samples | None = None) -> Samples:
        """Fills `out`, or returns new arrays. In a capture those have room for the most that there can be."""
        if (self.count is None) == (self.ratio is None):
            raise InvalidArgument("pass either count or ratio")
        geometry = Geometry(points, None, cell, pbc)
        place = geometry.place
        request = {"ratio": self.ratio, "plain_product": int(self.plain_product), "seed": place.integer(self.seed)}
        for name, value in ("count", self.count), ("start", self.start):
            request[name if isinstance(value, Integral) else name + "s"] = place.array(value)
        samples = self._new_samples(geometry) if out is None else out
        if not isinstance(samples, Samples):
            raise InvalidArgument(f"out is a {type(out).__name__}, but must be a Samples")
        with self._lock:
            plan = self._plan_for(place, Kind.SAMPLING, geometry.systems, points=geometry.size)
            plan.sample_farthest(place.stream, geometry.points, geometry.cell, request | vars(samples))
            finish(place, plan)
        if out or place.capturing:
            return samples
        size = int(samples.offsets[-1])
        return Samples(samples.indices[:size], samples.distances[:size], samples.offsets)

    def _new_samples(self, geometry: Geometry) -> Samples:
        most = geometry.size
        if isinstance(self.count, Integral):
            most = min(most, at_least(0, "count", int(self.count)) * geometry.systems)
        elif self.ratio is not None and 0 <= self.ratio <= 1:
            most = min(most, math.ceil(self.ratio * most * (1 + 1e-6 * self.plain_product)) + geometry.systems - 1)
        empty = geometry.place.empty
        return Samples(empty((most,), "int64"), empty((most,), geometry.dtype), empty((geometry.systems + 1,), "int64"))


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
