"""Voxels, matching, walks and samples of edges."""

from typing import Any

from ._arguments import at_least, flag, outputs_of, real, size_or_none
from ._errors import InvalidArgument
from ._geometry import Geometry
from ._places import Array, Place, is_number, place_of
from ._plans import Kind, plan_for_one_call

_MOST_SPARE_EDGES = 1 << 12
"""A sampling that cannot give more edges than this makes room for all, which is cheaper than to count them first."""


def _by_axis(place: Place, name: str, value: Any) -> Array:
    return place.full(real(name, value), "float64") if is_number(value) else place.reals(name, value)


def _check_out(out: Array, shape: tuple[int, ...], reason: str) -> None:
    if out is not None and tuple(getattr(out, "shape", shape)) != shape:
        raise InvalidArgument(f"out has the shape {tuple(out.shape)}, but by {reason} it must have the shape {shape}")


def grid_cluster(
    points: Any,
    size: Any,
    *,
    start: Any = None,
    end: Any = None,
    compact: bool = False,
    in_points_type: bool = False,
    out: Array = None,
) -> Array:
    """Each point's voxel: its place in the grid with axis 0 fastest, or if `compact` its rank among the used.

    Along each axis that is floor((x - start) / size) in float64. With `in_points_type` it is worked out in the dtype of
    the points, as torch_cluster does.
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
    i: Array, j: Array, num_nodes: int, *, weights: Array = None, seed: Any = 0, out: Array = None
) -> Array:
    """Pairs nodes along the edges (i, j), heaviest first. Each node gets the lower index of its pair, or its own."""
    place, num_nodes = place_of("i", i), at_least(0, "num_nodes", num_nodes)
    out = place.empty((num_nodes,), "int64") if out is None else out
    _check_out(out, (num_nodes,), "num_nodes")
    edges = {"i": place.required("i", i), "j": place.required("j", j), "weights": place.reals("weights", weights)}
    plan = plan_for_one_call(place, Kind.MATCHING, {"points": num_nodes, "entries": len(edges["j"])})
    plan.match_greedily(place.stream, edges | {"seed": place.integer("seed", seed), "labels": out})
    plan.finish(place.stream)
    return out


def random_walks(
    i: Array,
    j: Array,
    num_nodes: int | None,
    starts: Array,
    length: int,
    *,
    p: float = 1,
    q: float = 1,
    seed: Any = 0,
    sort: bool = False,
    out: tuple[Array, Array] | None = None,
) -> tuple[Array, Array]:
    """The nodes (walks, length + 1) and the edges (walks, length) of node2vec walks.

    `i` must rise, unless you pass `sort`. The edges then count in a copy of the list that is sorted by i and then j.
    With None for `num_nodes` it is one more than the largest index, which a capture cannot read.
    """
    p, q = real("p", p), real("q", q)
    if not (p > 0 and q > 0):
        raise InvalidArgument(f"p is {p} and q is {q}, but both must be positive")
    place, sort = place_of("i", i), flag("sort", sort)
    starts, steps = place.required("starts", starts), at_least(0, "length", length)
    shapes = (starts.shape[0], steps + 1), (starts.shape[0], steps)
    nodes, edges = (place.empty(shape, "int64") for shape in shapes) if out is None else outputs_of(out, 2)
    for array, shape in zip((nodes, edges), shapes, strict=True):
        _check_out(array, shape, "the starts and the length")
    graph = {"i": place.required("i", i), "j": place.required("j", j), "starts": starts}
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
    row_offsets: Array,
    starts: Array,
    count: int | None = None,
    *,
    ratio: float | None = None,
    seed: Any = 0,
    out: tuple[Array, Array] | None = None,
) -> tuple[Array, Array]:
    """Draws edges without replacement from some rows of a CSR list. All subsets of a row are equally likely.

    Parameters
    ----------
    row_offsets : (rows + 1,) integers
        Row r has the edges from row_offsets[r] up to row_offsets[r + 1].
    starts : (n,) integers
        The rows to sample. One that repeats gets a new sample each time.
    count : int, optional
        So many edges of each start, or all if it has fewer.
    ratio : float, optional
        In place of `count`: ceil(ratio * degree) edges of each start.
    seed : int, or an array of one, default 0
        The same seed gives the same edges on every device.
    out : (edges, offsets), optional
        Arrays to fill, which a capture needs. Unused entries of `edges` get -1, and `offsets` may be None.

    Returns
    -------
    edges : int64
        Positions in the list, start after start.
    offsets : (n + 1,) int64
        Start s has edges[offsets[s] : offsets[s + 1]].

    Examples
    --------
    >>> edges, offsets = sample_edges([0, 7, 8, 10], [2, 0], 3)
    >>> offsets.tolist()
    [0, 2, 5]
    """
    if (count is None) == (ratio is None):
        raise InvalidArgument("pass either count or ratio")
    place = place_of("row_offsets", row_offsets)
    starts = place.required("starts", starts)
    samples, count = starts.shape[0], size_or_none("count", count)
    request = {
        "row_offsets": place.required("row_offsets", row_offsets),
        "starts": starts,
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
