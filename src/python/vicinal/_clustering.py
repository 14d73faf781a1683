"""Voxels, matching, walks and samples of edges."""

from typing import Any

from ._arguments import at_least, flag, outputs_of, real, size_or_none
from ._errors import InvalidArgument
from ._geometry import Geometry, PointsLike
from ._places import Array, Place, is_number, place_of
from ._plans import Kind, plan_for_one_call
from ._types import AnyArray, ArrayLike, IndexLike

_MOST_SPARE_EDGES = 1 << 12
"""A sampling that cannot give more edges than this makes room for all, which is cheaper than to count them first."""


def _by_axis(place: Place, name: str, value: Any) -> Array:
    return place.full(real(name, value), "float64") if is_number(value) else place.reals(name, value)


def _check_out(out: Array, shape: tuple[int, ...], reason: str) -> None:
    if out is not None and tuple(getattr(out, "shape", shape)) != shape:
        raise InvalidArgument(f"out has the shape {tuple(out.shape)}, but by {reason} it must have the shape {shape}")


def grid_cluster(
    points: PointsLike,
    size: float | ArrayLike,
    *,
    start: float | ArrayLike | None = None,
    end: float | ArrayLike | None = None,
    compact: bool = False,
    in_points_type: bool = False,
    out: AnyArray | None = None,
) -> Array:
    """Find the voxel of a regular grid that each point lies in.

    Along each axis, a point is in the voxel ``floor((x - start) / size)``. All systems of a batch share the grid, but
    no voxel number.

    Parameters
    ----------
    points : array (n, d), ase.Atoms, list of Atoms or Points
        The points, in up to 16 dimensions. No cell applies.
    size : float, or array (d,)
        The side of a voxel, or its side along each axis.
    start : float, or array (d,), optional
        The lower corner of the grid. The default is the least coordinate along each axis.
    end : float, or array (d,), optional
        The largest coordinate that the grid has to hold. The default is the greatest along each axis.
    compact : bool, default False
        Whether to number only the voxels that hold points, from 0 and in the same order.
    in_points_type : bool, default False
        Whether to compute in the type of the points, as torch_cluster does, and not in float64.
    out : array (n,) of int, optional
        The array to fill, in place of a new one.

    Returns
    -------
    array (n,) of int64
        The number of each point's voxel, which counts through the grid with axis 0 fastest and the system slowest.

    Raises
    ------
    DeviceFault
        If a point lies outside a given `start` or `end`.

    Examples
    --------
    >>> import vicinal
    >>> vicinal.grid_cluster([0.0, 0.5, 3.5], 1.0)
    array([0, 0, 3])
    >>> vicinal.grid_cluster([0.0, 0.5, 3.5], 1.0, compact=True)
    array([0, 0, 1])
    """
    geometry = Geometry(points)
    place = geometry.place
    out = place.empty((geometry.size,), "int64") if out is None else out
    grid = {
        "voxel_sizes": _by_axis(place, "size", size),
        "start": _by_axis(place, "start", start),
        "end": _by_axis(place, "end", end),
        "in_points_type": flag("in_points_type", in_points_type),
    }
    plan = plan_for_one_call(place, Kind.GRID, {"points": geometry.size, "systems": geometry.systems})
    plan.grid_cluster(place.stream, geometry.points, grid | {"compact": flag("compact", compact), "ids": out})
    plan.finish(place.stream)
    return out


def greedy_matching(
    i: IndexLike,
    j: IndexLike,
    num_nodes: int,
    *,
    weights: ArrayLike | None = None,
    seed: int | AnyArray = 0,
    out: AnyArray | None = None,
) -> Array:
    """Pair the nodes of a graph along its edges, heaviest edge first, as graclus pooling does.

    An edge is taken if both its nodes are still free. Edges have no direction and may come in any order. Self edges and
    those with the index -1 are skipped, and the seed breaks ties.

    Parameters
    ----------
    i : array (edges,) of int
        The first node of each edge.
    j : array (edges,) of int
        The second node of each edge.
    num_nodes : int
        The number of nodes.
    weights : array (edges,) of float, optional
        An edge of negative weight is never taken. Without weights, the edges are taken in a random order.
    seed : int, or array of one int, default 0
        The same seed gives the same result on every device. Each replay of a CUDA graph reads an array anew.
    out : array (num_nodes,) of int, optional
        The array to fill, in place of a new one.

    Returns
    -------
    array (num_nodes,) of int64
        For each node, the lower index of its pair, or its own index if it has no partner.

    Examples
    --------
    >>> import vicinal
    >>> vicinal.greedy_matching([0, 1, 2], [1, 2, 3], 4, weights=[1, 5, 1])
    array([0, 1, 1, 3])
    """
    place, num_nodes = place_of("i", i), at_least(0, "num_nodes", num_nodes)
    out = place.empty((num_nodes,), "int64") if out is None else out
    _check_out(out, (num_nodes,), "num_nodes")
    edges = {"i": place.required("i", i), "j": place.required("j", j), "weights": place.reals("weights", weights)}
    plan = plan_for_one_call(place, Kind.MATCHING, {"points": num_nodes, "entries": len(edges["j"])})
    plan.match_greedily(place.stream, edges | {"seed": place.integer("seed", seed), "labels": out})
    plan.finish(place.stream)
    return out


def random_walks(
    i: IndexLike,
    j: IndexLike,
    num_nodes: int | None,
    starts: IndexLike,
    length: int,
    *,
    p: float = 1,
    q: float = 1,
    seed: int | AnyArray = 0,
    sort: bool = False,
    out: tuple[AnyArray, AnyArray | None] | None = None,
) -> tuple[Array, Array]:
    """Walk at random along the directed edges of a graph, uniformly or with the bias of node2vec.

    The first step is uniform. A node without edges repeats itself, by the edge -1.

    Parameters
    ----------
    i : array (edges,) of int
        The first node of each edge.
    j : array (edges,) of int
        The second node of each edge.
    num_nodes : int or None
        The number of nodes. With None it is one more than the largest index, which CUDA graph capture cannot read.
    starts : array (walks,) of int
        The first node of each walk.
    length : int
        The number of steps.
    p : float, default 1
        A step back to the previous node has the weight 1 / p.
    q : float, default 1
        A step to a node that is no neighbour of the previous one has the weight 1 / q. Other steps have the weight 1.
    seed : int, or array of one int, default 0
        The same seed gives the same result on every device. Each replay of a CUDA graph reads an array anew.
    sort : bool, default False
        Whether to sort a copy of the edges by i and then j. Without that, `i` must be in rising order.
    out : tuple of two arrays, optional
        The nodes and the edges to fill, in place of new arrays.

    Returns
    -------
    nodes : array (walks, length + 1) of int64
        The nodes of each walk, beginning with its start.
    edges : array (walks, length) of int64
        The position in the list of each step's edge. With `sort`, it is that in the sorted copy.

    Examples
    --------
    >>> import vicinal
    >>> nodes, edges = vicinal.random_walks([0, 1, 2], [1, 2, 0], 3, starts=[1], length=4)
    >>> nodes
    array([[1, 2, 0, 1, 2]])
    """
    p, q = real("p", p), real("q", q)
    if not (p > 0 and q > 0):
        raise InvalidArgument(f"p is {p} and q is {q}, but both must be positive")
    place, sort = place_of("i", i), flag("sort", sort)
    first_nodes, steps = place.required("starts", starts), at_least(0, "length", length)
    shapes = (first_nodes.shape[0], steps + 1), (first_nodes.shape[0], steps)
    nodes, edges = (place.empty(shape, "int64") for shape in shapes) if out is None else outputs_of(out, 2)
    for array, shape in zip((nodes, edges), shapes, strict=True):
        _check_out(array, shape, "the starts and the length")
    graph = {"i": place.required("i", i), "j": place.required("j", j), "starts": first_nodes}
    if num_nodes is None:
        place.need_eager("the number of nodes is in the indices on the device; pass num_nodes")
        num_nodes = plan_for_one_call(place, Kind.WALK, {}).count_graph_points(place.stream, graph)
    num_nodes = at_least(0, "num_nodes", num_nodes)
    plan = plan_for_one_call(place, Kind.WALK, {"points": num_nodes, "entries": graph["j"].shape[0] if sort else 0})
    graph |= {"points": num_nodes, "sort": sort}
    plan.walk_randomly(
        place.stream, graph | {"p": p, "q": q, "seed": place.integer("seed", seed), "nodes": nodes, "edges": edges}
    )
    plan.finish(place.stream)
    return nodes, edges


def sample_edges(
    row_offsets: IndexLike,
    starts: IndexLike,
    count: int | None = None,
    *,
    ratio: float | None = None,
    seed: int | AnyArray = 0,
    out: tuple[AnyArray, AnyArray | None] | None = None,
) -> tuple[Array, Array]:
    """Draw edges without replacement from some rows of a CSR list. All subsets of a row are equally likely.

    Parameters
    ----------
    row_offsets : array (rows + 1,) of int
        Row r has the edges ``row_offsets[r]:row_offsets[r + 1]``.
    starts : array (n,) of int
        The rows to sample. One that repeats gets a new sample each time.
    count : int, optional
        So many edges of each start, or all if it has fewer. Pass either this or `ratio`.
    ratio : float, optional
        Each start gets ceil(ratio * degree) edges.
    seed : int, or array of one int, default 0
        The same seed gives the same result on every device. Each replay of a CUDA graph reads an array anew.
    out : tuple of two arrays, optional
        The edges and the offsets to fill, which CUDA graph capture needs. Unused edges get -1, and the offsets may be
        None.

    Returns
    -------
    edges : array of int64
        Positions in the list, start after start.
    offsets : array (n + 1,) of int64
        Start s has ``edges[offsets[s]:offsets[s + 1]]``.

    Examples
    --------
    >>> import vicinal
    >>> edges, offsets = vicinal.sample_edges([0, 7, 8, 10], [2, 0], 3)
    >>> offsets.tolist()
    [0, 2, 5]
    """
    if (count is None) == (ratio is None):
        raise InvalidArgument("pass either count or ratio")
    place = place_of("row_offsets", row_offsets)
    rows = place.required("starts", starts)
    samples, count = rows.shape[0], size_or_none("count", count)
    request = {
        "row_offsets": place.required("row_offsets", row_offsets),
        "starts": rows,
        "count": count,
        "ratio": None if ratio is None else real("ratio", ratio),
        "seed": place.integer("seed", seed),
    }
    plan = plan_for_one_call(place, Kind.EDGE_SAMPLING, {"queries": samples})
    if out is not None:
        edges, offsets = outputs_of(out, 2)
        plan.sample_edges(place.stream, request | {"edges": edges, "offsets": offsets})
        plan.finish(place.stream)
        return edges, offsets

    place.need_eager("the number of edges is on the device; pass out")
    offsets = place.empty((samples + 1,), "int64")
    size = place.empty((1,), "int64")
    edges = None
    if count is not None and count * samples <= _MOST_SPARE_EDGES:
        edges = place.empty((count * samples,), "int64")
    plan.sample_edges(place.stream, request | {"edges": edges, "offsets": offsets, "size": size})
    total = plan.finish_counting(place.stream)
    if edges is not None:
        return edges[:total], offsets
    edges = place.empty((total,), "int64")
    plan.sample_edges(place.stream, request | {"edges": edges})
    plan.finish(place.stream)
    return edges, offsets
