"""Neighbour lists, and the conditions on their pairs."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from . import _core
from ._arguments import at_least, choice, instance, real, wrong_type
from ._errors import InvalidArgument
from ._geometry import Geometry
from ._places import Array, Place
from ._types import ArrayLike, IndexLike

Quantity: TypeAlias = Literal["shifts", "vectors", "distances"]
Metric: TypeAlias = Literal["euclidean", "cosine"]
DISTANCES: tuple[Quantity, ...] = ("distances",)
ALL_QUANTITIES: tuple[Quantity, ...] = "shifts", "vectors", "distances"
_MANY_PAIRS = 1 << 13
"""Fewer are sure to fit into memory, and take too few pages for their faults to count."""


@dataclass(eq=False)
class NeighborList:
    """The result of a search: pairs (i, j, S), whose vector is ``x[j] - x[i] + S @ cell``.

    A radius search returns edges, and a kNN search padded rows. Indices are int64, shifts are int32, and vectors and
    distances have the type of the positions. Unused entries hold the index -1, and what was not asked for is None.

    To have a search fill your own arrays, pass a `NeighborList` of them as `out`. They choose the layout: padded rows
    if `j` has the shape (rows, width), edges if there is `i`, CSR if there are `offsets` but no `i`, and only counts if
    there is no `j`.

    Attributes
    ----------
    i : array (pairs,) of int, or None
        The first point of each edge, or its query, in rising order.
    j : array (pairs,) or (rows, width) of int, or None
        The neighbour.
    offsets : array (rows + 1,) of int, or None
        Row i has the entries ``offsets[i]:offsets[i + 1]``.
    shifts : array (pairs, d) or (rows, width, d) of int, or None
        The shift S, in cell vectors. It refers to the coordinates as given, wrapped or not.
    vectors : array (pairs, d) or (rows, width, d) of float, or None
        The vector from i to the image of j.
    distances : array (pairs,) or (rows, width) of float, or None
        The distance of each pair.
    lengths : array (rows,) of int, or None
        For padded rows, how many entries of each are in use.
    counts : array (rows,) of int, or None
        The pairs of each row, before any truncation.
    size : array of one int, or None
        In an `out`, it gets the number of edges, or the total of the counts.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal
    >>> rows = vicinal.NeighborList(j=np.empty((3, 2), np.int32))
    >>> vicinal.radius_neighbors([0.0, 1.0, 2.0], 1.5, sorted=True, out=rows).j.tolist()
    [[1, -1], [0, 2], [1, -1]]
    """

    i: Array = None
    j: Array = None
    offsets: Array = None
    shifts: Array = None
    vectors: Array = None
    distances: Array = None
    lengths: Array = None
    counts: Array = None
    size: Array = None


@dataclass(eq=False)
class PairFilter:
    """Further conditions that a pair within the cutoff has to meet.

    They act inside the search, before counting and truncation. The search's cutoff must cover the table and the radii:
    an entry that reaches further is an error, and is never clipped.

    Parameters
    ----------
    lower_cutoff : float, default 0
        Pairs that are closer than this are left out.
    type_cutoffs : array (types, types) of float, optional
        The cutoff for each pair of the `types` of `Points`. A half list needs a symmetric table.
    radius_rule : {"sum", "larger", "row"}, default "sum"
        How the `radii` of `Points` make the cutoff of a pair (i, j): their sum, the larger one, or that of i.
    exclusions : array (rows, width) or (entries,) of int, or str, optional
        The neighbours to leave out of each row, with all their images: padded with -1, or packed by
        `exclusion_offsets`. List a pair in both its rows. Only `vicinal.distributed` takes a str, which names a field
        of the points.
    exclusion_offsets : array (rows + 1,) of int, optional
        Row i excludes ``exclusions[exclusion_offsets[i]:exclusion_offsets[i + 1]]``.

    Examples
    --------
    >>> import vicinal
    >>> bonded = vicinal.PairFilter(exclusions=[[1], [0], [-1]])
    >>> pairs = vicinal.radius_neighbors([0.0, 1.0, 2.0], 1.5, half=True, filter=bonded)
    >>> pairs.i, pairs.j
    (array([1]), array([2]))
    """

    lower_cutoff: float = 0
    type_cutoffs: ArrayLike | None = None
    radius_rule: Literal["sum", "larger", "row"] = "sum"
    exclusions: IndexLike | str | None = None
    exclusion_offsets: IndexLike | None = None


def filter_fields(geometry: Geometry, given: PairFilter | None) -> dict[str, Any] | None:
    if given is None:
        return None
    place, given = geometry.place, instance("filter", given, PairFilter)
    rule = choice("radius_rule", given.radius_rule, ("sum", "larger", "row"))
    if rule != 0 and "radii" not in geometry.points and "radii" not in (geometry.queries or ()):
        raise InvalidArgument(f"radius_rule is {given.radius_rule!r}, but there are no radii; pass Points with radii")
    return {
        "lower_cutoff": real("lower_cutoff", given.lower_cutoff),
        "type_cutoffs": place.reals("type_cutoffs", given.type_cutoffs),
        "radius_rule": rule,
        "exclusions": place.array("exclusions", given.exclusions),
        "exclusion_offsets": place.array("exclusion_offsets", given.exclusion_offsets),
    }


def is_cosine(metric: Metric) -> int:
    return choice("metric", metric, ("euclidean", "cosine"))


def check_quantities(quantities: Collection[Quantity]) -> None:
    if quantities is ALL_QUANTITIES or quantities is DISTANCES:
        return
    if not isinstance(quantities, (tuple, list)) and (
        isinstance(quantities, str) or not isinstance(quantities, Collection)
    ):
        raise wrong_type("quantities", quantities, "a list of names")
    for name in quantities:
        choice("a quantity", name, ALL_QUANTITIES)


def new_list(geometry: Geometry, shape: tuple[int, ...], quantities: Collection[Quantity]) -> NeighborList:
    check_quantities(quantities)
    empty = geometry.place.empty
    return NeighborList(**_add_quantities({"j": empty(shape, "int64")}, geometry, empty, shape, quantities))


def _add_quantities(
    fields: dict[str, Array],
    geometry: Geometry,
    empty: Callable[[tuple[int, ...], Any], Array],
    shape: tuple[int, ...],
    quantities: Collection[Quantity],
) -> dict[str, Array]:
    for name in quantities:
        dtype = geometry.shift_dtype if name == "shifts" else geometry.dtype
        fields[name] = empty(shape if name == "distances" else (*shape, geometry.dimensions), dtype)
    return fields


def fields_of(geometry: Geometry, out: NeighborList, quantities: Collection[Quantity] = ()) -> dict[str, Array]:
    """The arrays of `out` choose the quantities, so any that the caller has named must be among them."""
    instance("out", out, NeighborList)
    if quantities is not ALL_QUANTITIES and quantities is not DISTANCES:
        check_quantities(quantities)
        for name in quantities:
            if getattr(out, name) is None:
                raise InvalidArgument(f"quantities has {name!r}, but out has no array for them")
    if out.vectors is not None or out.distances is not None:
        geometry.refuse_gradients()
    return vars(out)


def _bytes_per_pair(geometry: Geometry, quantities: Collection[Quantity]) -> int:
    reals = ("vectors" in quantities) * geometry.dimensions + ("distances" in quantities)
    shifts = ("shifts" in quantities) * geometry.dimensions
    return int(16 + reals * geometry.dtype.itemsize + shifts * (4 if geometry.shift_dtype == "int32" else 8))


def most_pairs(geometry: Geometry, out: NeighborList | None, quantities: Collection[Quantity]) -> int:
    """Where a search may give up, since no more would fit into memory. 0 if it must not, or would gain nothing."""
    possible = math.inf if geometry.cell is not None else geometry.rows * geometry.size
    if possible < _MANY_PAIRS or geometry.place.capturing or (out is not None and out.j is None):
        return 0
    most = geometry.place.memory() // (4 if out is not None else _bytes_per_pair(geometry, quantities)) + 1
    return most if possible > most else 0


def _new_edges(geometry: Geometry, size: int, quantities: Collection[Quantity]) -> dict[str, Array]:
    """The fields of a NeighborList. Its i and j are the rows of one array, which is what torch_cluster returns."""
    place = geometry.place
    empty = place.empty
    if size >= _MANY_PAIRS:
        place.need_memory(size * _bytes_per_pair(geometry, quantities), f"{size:,} pairs")
        empty = place.large_empty
    ij = empty((2, size), "int64")
    fields = {"i": ij[0], "j": ij[1], "offsets": place.empty((geometry.rows + 1,), "int64")}
    return _add_quantities(fields, geometry, empty, (size,), quantities)


def store_pairs(
    geometry: Geometry,
    plan: _core.Plan,
    run: Callable[[dict[str, Array]], None],
    out: NeighborList | None,
    capacity: int | None,
    quantities: Collection[Quantity],
) -> NeighborList:
    """Has run(fields) fill `out`, or else edges: so many, or exactly as many as there are. After check_request."""
    place = geometry.place
    if out is None and capacity is None:
        size = place.empty((1,), "int64")
        run({"new_size": size})
        fields = _new_edges(geometry, plan.finish_counting(place.stream), quantities)
        if place.has_gradients and ("vectors" in fields or "distances" in fields):
            geometry.refuse_gradients()
        plan.store_counted(place.stream, fields)
        out = NeighborList(**fields)
    else:
        if out is None:
            out = NeighborList(**_new_edges(geometry, at_least(0, "capacity", capacity), quantities))
        run(fields_of(geometry, out, quantities))
    plan.finish(place.stream)
    return out


def check_request(place: Place, out: Any, capacity: int | None, quantities: Collection[Quantity]) -> None:
    check_quantities(quantities)
    if out is not None:
        instance("out", out, NeighborList)
    if out is None and capacity is None:
        place.need_eager("the number of pairs is known only on the device; pass out or capacity")
    if out is not None and capacity is not None:
        raise InvalidArgument("out has its own capacity; pass only one of the two")
