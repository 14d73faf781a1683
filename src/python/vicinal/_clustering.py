"""Voxels, matching and walks."""

from typing import Any

from ._arguments import at_least, flag, outputs_of, real
from ._errors import InvalidArgument
from ._geometry import Geometry
from ._places import Array, Place, is_number, place_of
from ._plans import Kind, finish, new_plan


def _by_axis(place: Place, name: str, value: Any) -> Array:
    return place.full(real(name, value), "float64") if is_number(value) else place.reals(name, value)


def _check_out(out: Array, shape: tuple[int, ...], reason: str) -> None:
    if out is not None and tuple(getattr(out, "shape", shape)) != shape:
        raise InvalidArgument(f"out has the shape {tuple(out.shape)}, but by {reason} it must have the shape {shape}")


def grid_cluster(
    points: Any, size: Any, *, start: Any = None, end: Any = None, compact: bool = False, out: Array = None
) -> Array:
    """Each point's voxel: its place in the grid with axis 0 fastest, or if `compact` its rank among the used."""
    geometry = Geometry(points)
    place = geometry.place
    out = place.empty((geometry.size,), "int64") if out is None else out
    grid = {
        "voxel_sizes": _by_axis(place, "size", size),
        "start": _by_axis(place, "start", start),
        "end": _by_axis(place, "end", end),
    }
    plan = new_plan(place, Kind.GRID, {"points": geometry.size, "systems": geometry.systems})
    plan.grid_cluster(place.stream, geometry.points, grid | {"compact": flag("compact", compact), "ids": out})
    finish(place, plan)
    return out


def greedy_matching(
    i: Array, j: Array, num_nodes: int, *, weights: Array = None, seed: Any = 0, out: Array = None
) -> Array:
    """Pairs nodes along the edges (i, j), heaviest first. Each node gets the lower index of its pair, or its own."""
    place, num_nodes = place_of("i", i), at_least(0, "num_nodes", num_nodes)
    out = place.empty((num_nodes,), "int64") if out is None else out
    _check_out(out, (num_nodes,), "num_nodes")
    edges = {"i": place.required("i", i), "j": place.required("j", j), "weights": place.reals("weights", weights)}
    plan = new_plan(place, Kind.MATCHING, {"points": num_nodes, "entries": len(edges["j"])})
    plan.match_greedily(place.stream, edges | {"seed": place.integer("seed", seed), "labels": out})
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
    p, q = real("p", p), real("q", q)
    if not (p > 0 and q > 0):
        raise InvalidArgument(f"p is {p} and q is {q}, but both must be positive")
    place, num_nodes = place_of("i", i), at_least(0, "num_nodes", num_nodes)
    starts, steps = place.required("starts", starts), at_least(0, "length", length)
    shapes = (len(starts), steps + 1), (len(starts), steps)
    nodes, edges = (place.empty(shape, "int64") for shape in shapes) if out is None else outputs_of(out, 2)
    for array, shape in zip((nodes, edges), shapes, strict=True):
        _check_out(array, shape, "the starts and the length")
    graph = {"i": place.required("i", i), "j": place.required("j", j), "points": num_nodes, "starts": starts}
    plan = new_plan(place, Kind.WALK, {"points": num_nodes})
    plan.walk_randomly(
        place.stream, graph | {"p": p, "q": q, "seed": place.integer("seed", seed), "nodes": nodes, "edges": edges}
    )
    finish(place, plan)
    return nodes, edges
