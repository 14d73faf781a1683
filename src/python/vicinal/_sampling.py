import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ._arguments import at_least, flag, instance, real
from ._errors import InvalidArgument
from ._geometry import Geometry, PointsLike
from ._places import Array, is_number
from ._plans import Kind, Planned
from ._types import AnyArray, CellLike, IndexLike, PbcLike


@dataclass(eq=False)
class Samples:
    """The result of farthest-point sampling.

    Attributes
    ----------
    indices : array (samples,) of int
        The chosen points, system after system, each in the order of choice. Unused entries hold -1.
    distances : array (samples,) of float, or None
        From each sample to the nearest earlier one, which is inf for a system's first. It is None for points that
        require a gradient, since these distances would lack it.
    offsets : array (systems + 1,) of int, or None
        System s has the samples ``offsets[s]:offsets[s + 1]``.
    """

    indices: Array
    distances: Array = None
    offsets: Array = None


@dataclass(eq=False)
class FarthestPointSampling(Planned):
    """Farthest-point sampling that keeps its scratch memory between calls.

    Make it with the options, and call it with the points. Threads, copies and CUDA graphs treat it as they do a
    `RadiusSearch`.

    Parameters
    ----------
    count : int, or array (systems,) of int, optional
        The number of samples from each system. Pass either this or `ratio`.
    ratio : float, optional
        A system of n points gets ceil(ratio * n) samples. A product within rounding of a whole number counts as that
        number, so 0.07 of 100 is 7.
    start : int, or array (systems,) of int, optional
        The first sample, counted from each system's first point. The default is 0.
    seed : int, or array of one int, optional
        In place of `start`: each system draws its first sample from this seed.
    plain_product : bool, default False
        Whether to take ratio * n as the type of the points rounds it, as torch_cluster does. Then 0.07 of 100 points in
        float64 is 8.

    See Also
    --------
    farthest_points : The same in one call.

    Examples
    --------
    >>> import vicinal
    >>> sample = vicinal.FarthestPointSampling(ratio=0.5)
    >>> sample([0.0, 1.0, 4.0, 10.0]).indices
    array([0, 3])
    """

    count: int | IndexLike | None = None
    _: KW_ONLY
    ratio: float | None = None
    start: int | IndexLike | None = None
    seed: int | AnyArray | None = None
    plain_product: bool = False

    def __call__(
        self,
        points: PointsLike,
        cell: CellLike | None = None,
        pbc: PbcLike | None = None,
        *,
        out: Samples | None = None,
    ) -> Samples:
        """Choose the samples of each system.

        Parameters
        ----------
        points : array (n, d), ase.Atoms, list of Atoms or Points
            The points, or a batch of systems. See `vicinal.Points`.
        cell : float, array (d,), (d, d) or (systems, d, d), optional
            The periodic cell, as in `vicinal.radius_neighbors`. The default is open space, or the cell of an Atoms.
        pbc : bool, str, array (d,) or (systems, d) of bool, optional
            Which axes are periodic. The default is all axes of `cell`, or the flags of an Atoms.
        out : Samples, optional
            Arrays to fill, in place of new ones.

        Returns
        -------
        Samples
            `out`, or else new arrays. In a CUDA graph capture, those have room for the most samples that there can be.
        """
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
    points: PointsLike,
    count: int | IndexLike | None = None,
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    ratio: float | None = None,
    start: int | IndexLike | None = None,
    seed: int | AnyArray | None = None,
    plain_product: bool = False,
    out: Samples | None = None,
) -> Samples:
    """Choose well-spread points, by always taking the one that is farthest from all samples so far.

    In a periodic cell, the nearest image counts. Ties go to the lowest index, and no point is taken twice.

    Parameters
    ----------
    points : array (n, d), ase.Atoms, list of Atoms or Points
        The points, or a batch of systems. See `vicinal.Points`.
    count : int, or array (systems,) of int, optional
        The number of samples from each system. Pass either this or `ratio`.
    cell : float, array (d,), (d, d) or (systems, d, d), optional
        The periodic cell, as in `vicinal.radius_neighbors`. The default is open space, or the cell of an Atoms.
    pbc : bool, str, array (d,) or (systems, d) of bool, optional
        Which axes are periodic. The default is all axes of `cell`, or the flags of an Atoms.
    ratio : float, optional
        A system of n points gets ceil(ratio * n) samples. A product within rounding of a whole number counts as that
        number, so 0.07 of 100 is 7.
    start : int, or array (systems,) of int, optional
        The first sample, counted from each system's first point. The default is 0.
    seed : int, or array of one int, optional
        In place of `start`: each system draws its first sample from this seed.
    plain_product : bool, default False
        Whether to take ratio * n as the type of the points rounds it, as torch_cluster does. Then 0.07 of 100 points in
        float64 is 8.
    out : Samples, optional
        Arrays to fill, in place of new ones.

    Returns
    -------
    Samples
        `out`, or else new arrays. In a CUDA graph capture, those have room for the most samples that there can be.

    See Also
    --------
    FarthestPointSampling : Keeps the scratch memory between calls.

    Examples
    --------
    >>> import vicinal
    >>> samples = vicinal.farthest_points([0.0, 1.0, 4.0, 10.0], 3)
    >>> samples.indices, samples.distances
    (array([0, 3, 2]), array([inf, 10.,  4.]))
    """
    sampling = FarthestPointSampling(count, ratio=ratio, start=start, seed=seed, plain_product=plain_product)
    return sampling(points, cell, pbc, out=out)
