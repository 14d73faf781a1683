"""Voxels, matching and walks."""

from numbers import Real
from typing import Any

from ._errors import InvalidArgument, at_least, outputs_of
from ._geometry import Geometry
from ._places import Array, Place, place_of
from ._plans import Kind, finish, new_plan


def _by_axis(place: Place, value: Any) -> Array:
    if isinstance(value, Real):
        return place.full(float(value), "float64")
    return place.array([float(number) for number in value]) if isinstance(value, (list, tuple)) else value


def grid_cluster(
    points: Any, size: Any, *, start: Any = None, end: Any = None, compact: bool = False, out: Array = None
) -> Array:
    """Each point's voxel: its place in the grid with axis 0 fastest, or if `compact` its rank among the used."""
    geometry = Geometry(points)
    place = geometry.place
    out = place.empty((geometry.size,), "int64") if out is None else out
    grid = {"voxel_sizes": _by_axis(place, size), "start": _by_axis(place, start), "end": _by_axis(place, end)}
    plan = new_plan(place, Kind.GRID, {"points": geometry.size, "systems": geometry.systems})
    plan.grid_cluster(place.stream, geometry.points, grid | {"compact": int(compact), "ids": out})
    finish(place, plan)
    return out


def greedy_matching(
    i: Array, j: Array, num_nodes: int, *, weights: Array = None, seed: Any = 0, out: Array = None
) -> Array:
    """Pairs nodes along the edges (i, j), heaviest first. Each node gets the lower index of its pair, or its own."""
    place = place_of(i)
    out = place.empty((at_least(0, "num_nodes", num_nodes),), "int64") if out is None else out
    edges = {"i": place.array(i), "j": place.array(j), "weights": place.array(weights)}
    plan = new_plan(place, Kind.MATCHING, {"points": num_nodes, "entries": len(j)})
    plan.match_greedily(place.stream, edges | {"seed": place.integer(seed), "labels": out})
    finish(place, plan)
    return out


def random_walks(
    i: Array,
    j: Array,
    num_nodes: int,
    starts: Array,
    length: int,
    *,
    p: float = 1,
    q: float = 1,
    seed: Any = 0,
    out: tuple[Array, Array] | None = None,
) -> tuple[Array, Array]:
    """The nodes (walks, length + 1) and the edges (walks, length) of node2vec walks. `i` must be sorted."""
    if not (p > 0 and q > 0):
        raise InvalidArgument(f"p is {p} and q is {q}, but both must be positive")
    place, walks, steps = place_of(i), len(starts), at_least(0, "length", length)
    if out is None:
        out = place.empty((walks, steps + 1), "int64"), place.empty((walks, steps), "int64")
    nodes, edges = outputs_of(out, 2)
    graph = {"i": place.array(i), "j": place.array(j), "points": num_nodes, "starts": place.array(starts)}
    plan = new_plan(place, Kind.WALK, {"points": num_nodes})
    plan.walk_randomly(
        place.stream, graph | {"p": p, "q": q, "seed": place.integer(seed), "nodes": nodes, "edges": edges}
    )
    finish(place, plan)
    return nodes, edges
