import math
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass

from ._arguments import at_least, flag, real
from ._errors import InvalidArgument
from ._geometry import Geometry, PointsLike
from ._lists import DISTANCES, Metric, NeighborList, Quantity, fields_of, is_cosine, new_list
from ._plans import Kind, Planned
from ._types import CellLike, PbcLike


@dataclass(eq=False)
class KnnSearch(Planned):
    """A search for the k nearest neighbours that keeps its scratch memory between calls.

    Make it with the options, and call it with the points. Each call searches its points afresh. Threads, copies and
    CUDA graphs treat it as they do a `RadiusSearch`.

    Parameters
    ----------
    k : int
        The number of neighbours in a row, at least 1.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    max_distance : float, default inf
        Only points that are strictly closer than this count.
    metric : {"euclidean", "cosine"}, default "euclidean"
        The cosine distance is 1 - cos(angle), and takes no cell.

    See Also
    --------
    knn_neighbors : The same in one call.

    Examples
    --------
    >>> import vicinal
    >>> search = vicinal.KnnSearch(2)
    >>> search([0.0, 1.0, 3.0], queries=[2.5]).j
    array([[2, 1]])
    """

    k: int
    _: KW_ONLY
    include_self: bool = False
    max_distance: float = math.inf
    metric: Metric = "euclidean"

    def __call__(
        self,
        points: PointsLike,
        cell: CellLike | None = None,
        pbc: PbcLike | None = None,
        *,
        queries: PointsLike | None = None,
        quantities: Collection[Quantity] = DISTANCES,
        out: NeighborList | None = None,
    ) -> NeighborList:
        """Find the k nearest neighbours of each point, or of each query.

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
        quantities : collection of {"shifts", "vectors", "distances"}, default ("distances",)
            What to store for each pair beside its indices.
        out : NeighborList, optional
            Padded rows to fill, at least k wide. Its arrays choose the quantities.

        Returns
        -------
        NeighborList
            Padded rows (rows, k), as from `knn_neighbors`.
        """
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
    points: PointsLike,
    k: int,
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    queries: PointsLike | None = None,
    include_self: bool = False,
    max_distance: float = math.inf,
    metric: Metric = "euclidean",
    quantities: Collection[Quantity] = DISTANCES,
    out: NeighborList | None = None,
) -> NeighborList:
    """Find the k nearest neighbours of each point, or of each query.

    The result is exact in any dimension. Each periodic image of a point is a neighbour of its own, so a row may name a
    point several times. Points of more than three dimensions take no cell.

    Parameters
    ----------
    points : array (n, d), ase.Atoms, list of Atoms or Points
        The points, or a batch of systems. See `vicinal.Points`.
    k : int
        The number of neighbours in a row, at least 1.
    cell : float, array (d,), (d, d) or (systems, d, d), optional
        The periodic cell, as in `vicinal.radius_neighbors`. The default is open space, or the cell of an Atoms.
    pbc : bool, str, array (d,) or (systems, d) of bool, optional
        Which axes are periodic. The default is all axes of `cell`, or the flags of an Atoms.
    queries : array (m, d), ase.Atoms, list of Atoms or Points, optional
        A second set, whose neighbours among `points` are sought. Then i is a query and j a point.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    max_distance : float, default inf
        Only points that are strictly closer than this count.
    metric : {"euclidean", "cosine"}, default "euclidean"
        The cosine distance is 1 - cos(angle), and takes no cell.
    quantities : collection of {"shifts", "vectors", "distances"}, default ("distances",)
        What to store for each pair beside its indices.
    out : NeighborList, optional
        Padded rows to fill, at least k wide. Its arrays choose the quantities.

    Returns
    -------
    NeighborList
        `j` and `distances` have the shape (rows, k), with a row for each point or else each query. A row is ordered by
        (distance, j, shift). If it has fewer than k candidates, it ends in the index -1 and the distance inf.

    Raises
    ------
    InvalidArgument
        If an argument has a wrong type, shape or value, or if the points have radii.
    DeviceFault
        If the data is wrong, such as a NaN coordinate, or a zero vector with the cosine distance.

    See Also
    --------
    KnnSearch : Keeps the scratch memory between calls.
    vicinal.torch.knn_neighbors : The same with gradients.

    Examples
    --------
    >>> import vicinal
    >>> rows = vicinal.knn_neighbors([[0, 0], [3, 0], [3, 4]], 2)
    >>> rows.j.tolist()
    [[1, 2], [0, 2], [1, 0]]
    >>> rows.distances[0]
    array([3., 5.])
    """
    search = KnnSearch(k, include_self=include_self, max_distance=max_distance, metric=metric)
    return search(points, cell, pbc, queries=queries, quantities=quantities, out=out)


def nearest_neighbors(
    points: PointsLike,
    cell: CellLike | None = None,
    pbc: PbcLike | None = None,
    *,
    queries: PointsLike | None = None,
    max_distance: float = math.inf,
    metric: Metric = "euclidean",
    quantities: Collection[Quantity] = DISTANCES,
    out: NeighborList | None = None,
) -> NeighborList:
    """Find the nearest other point to each point, or the nearest point to each query.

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
    max_distance : float, default inf
        Only points that are strictly closer than this count.
    metric : {"euclidean", "cosine"}, default "euclidean"
        The cosine distance is 1 - cos(angle), and takes no cell.
    quantities : collection of {"shifts", "vectors", "distances"}, default ("distances",)
        What to store for each pair beside its indices.
    out : NeighborList, optional
        Arrays to fill, whose `j` has the shape (rows,).

    Returns
    -------
    NeighborList
        As from `knn_neighbors` for k = 1, without that axis: `j` and `distances` have the shape (rows,).

    Examples
    --------
    >>> import vicinal
    >>> nearest = vicinal.nearest_neighbors([1.0, 5.0], cell=10, queries=[4.0, 9.0])
    >>> nearest.j, nearest.distances
    (array([1, 0]), array([1., 2.]))
    """
    geometry = Geometry(points, queries, cell, pbc)
    search = KnnSearch(1, max_distance=max_distance, metric=metric)
    out = new_list(geometry, (geometry.rows,), quantities) if out is None else out
    return search._search(geometry, out, quantities)
