"""Reductions over groups of entries."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from . import _core
from ._arguments import choice, flag, integer, real, size_or_none, wrong_type
from ._errors import InvalidArgument
from ._places import Array, Place, place_of, refuse_masked
from ._plans import Kind, Stateful, run_on_spare_plan

# In the order of vicinal.h, which counts from 1.
Reduction: TypeAlias = Literal["sum", "product", "mean", "min", "max", "variance", "stddev", "logsumexp"]
Operation: TypeAlias = Literal[Reduction, "softmax", "log_softmax", "gather"]
OPERATIONS: tuple[str, ...] = get_args(Operation)
_COUNTS = 12
_BY = "index", "sorted", "offsets"
_BY_ENTRY = "softmax", "log_softmax", "gather"
_NUMBERS = {operation: number for number, operation in enumerate(OPERATIONS, 1)}


def _axis(dim: int, rank: int) -> int:
    if not -rank <= dim < rank:
        raise InvalidArgument(f"dim is {dim}, but the array has {rank} axes")
    return dim % rank


def extent_of(grouping: Array, dim: int) -> int:
    """Of an index or offsets, along the axis of the entries."""
    extent: int = grouping.shape[0 if grouping.ndim == 1 else _axis(dim, grouping.ndim)]  # Or a symbol for one.
    return extent


def groups_of(offsets: Array, dim: int, dim_size: int | None) -> int:
    groups = max(extent_of(offsets, dim) - 1, 0)
    if dim_size is not None and dim_size != groups:
        raise InvalidArgument(f"the offsets make {groups} groups, but dim_size or out has {dim_size}")
    return groups


def entries_of(index: Array, dim: int, length: int | None) -> int:
    entries = extent_of(index, dim)
    if length is not None and length != entries:
        raise InvalidArgument(f"the index has {entries} entries, but length is {length}")
    return entries


def resized(shape: Sequence[int], dim: int, size: int) -> list[int]:
    extents = list(shape)
    extents[_axis(dim, len(extents))] = size
    return extents


def check_integers(grouping: Array) -> None:
    if "int" not in str(grouping.dtype):
        raise InvalidArgument(f"the index or offsets have the type {grouping.dtype}, but must be int32 or int64")


def size_from(place: Place, grouping: Array, past_largest: int, remedy: str) -> int:
    """The largest index or offset, plus `past_largest`."""
    place.need_eager(f"the size of the result is known only on the device; pass {remedy}")
    refuse_masked("the index or offsets", grouping)
    check_integers(grouping)
    return max(int(grouping.max()) + past_largest, 0) if math.prod(grouping.shape) else 0


def correction_of(correction: int) -> int:
    if not isinstance(correction, (int, np.integer)) or correction not in (0, 1):
        raise InvalidArgument(f"correction is {correction!r}, but must be 0 or 1")
    return int(correction)


def _option_fields(combine: bool, fill: float | None, correction: int = 1) -> dict[str, Any]:
    fields: dict[str, Any] = {"combine": flag("combine", combine), "population": 1 - correction_of(correction)}
    if fill is None:
        return fields
    is_whole = isinstance(fill, Integral) or "int" in str(getattr(fill, "dtype", ""))
    if is_whole and 1 << 53 < abs(whole := integer("fill", fill)) and -(1 << 63) <= whole < 1 << 63:
        return fields | {"integer_fill": whole}
    return fields | {"has_fill": 1, "fill": real("fill", fill)}


def _checked_out(out: Array) -> Array:
    if out is not None and getattr(out, "ndim", 0) == 0:
        raise wrong_type("out", out, "an array with at least one axis")
    return out


def _output(place: Place, out: Array, combine: bool, source: Array, dim: int, size: int) -> Array:
    if out is not None:
        return out
    if flag("combine", combine):
        raise InvalidArgument("combine is set, but there is no out to combine with")
    return place.empty(resized(source.shape, dim, size), source.dtype)


class _Grouping(NamedTuple):
    array: Array
    dim: int
    entries: int
    groups: int


def _named(index: Array, offsets: Array) -> tuple[str, Array]:
    if (index is None) == (offsets is None):
        raise InvalidArgument("pass either index or offsets")
    return ("offsets", offsets) if index is None else ("index", index)


def _sized(
    place: Place, array: Array, are_offsets: bool, dim: int, groups: int | None, length: int | None
) -> _Grouping:
    """A size that is left out is read from the values of the index or the offsets."""
    if are_offsets:
        entries = size_from(place, array, 0, "length or out") if length is None else length
        return _Grouping(array, dim, entries, groups_of(array, dim, groups))
    groups = size_from(place, array, 1, "dim_size or out") if groups is None else groups
    return _Grouping(array, dim, entries_of(array, dim, length), groups)


def _grouping_fields(by: str, array: Array, dim: int, entries: int, groups: int) -> dict[str, Any]:
    if by == "offsets":
        return {"offsets": array, "axis": dim, "length": entries}
    return {"index": array, "axis": dim, "groups": groups, "sorted": by == "sorted"}


class Scatter(Stateful):
    """Groups entries once, and then reduces any number of sources through those groups, with the same bits each time.

    It takes the arguments of group(), or none until then.
    """

    def __init__(
        self,
        index: Array = None,
        dim_size: int | None = None,
        *,
        dim: int = 0,
        sorted: bool = False,
        offsets: Array = None,
        length: int | None = None,
    ) -> None:
        self.__post_init__()
        if index is not None or offsets is not None:
            self.group(index, dim_size, dim=dim, sorted=sorted, offsets=offsets, length=length)

    def group(
        self,
        index: Array = None,
        dim_size: int | None = None,
        *,
        dim: int = 0,
        sorted: bool = False,
        offsets: Array = None,
        length: int | None = None,
    ) -> None:
        """Entry e along `dim` belongs to group index[e] of `dim_size`, or to none if that is -1.

        Or else group g is offsets[g]:offsets[g + 1] of `length` entries. With more than one axis, those of the index or
        the offsets are the source's leading ones. It is quicker to say that an index is `sorted`.
        """
        name, given = _named(index, offsets)
        place = place_of(name, given)
        array, dim, sorted = place.required(name, given), integer("dim", dim), flag("sorted", sorted)
        dim_size, length = size_or_none("dim_size", dim_size), size_or_none("length", length)
        grouping = _sized(place, array, index is None, dim, dim_size, length)
        lines = math.prod(resized(array.shape, dim, 1)) if array.ndim > 1 else 1
        by = "offsets" if index is None else "sorted" if sorted else "index"
        capacity = {"entries": lines * grouping.entries, "groups": lines * grouping.groups, "grouped_by": _BY.index(by)}
        with self._lock:
            scratch = self._begin_to_prepare()
            if scratch.capacity.get("grouped_by") != capacity["grouped_by"]:
                scratch.plan = None
            plan = self._plan_for(place, Kind.SCATTER, **capacity)
            plan.scatter_group(place.stream, _grouping_fields(by, *grouping))
            plan.finish(place.stream)
            scratch.prepared = grouping

    def __call__(
        self,
        operation: Operation,
        source: Array,
        *,
        out: Array = None,
        arg: Array = None,
        combine: bool = False,
        fill: float | None = None,
        correction: int = 1,
    ) -> Array:
        """A reduction gives a value for each group, and the last three operations one for each entry.

        `arg` gets the positions of minima or maxima. With `combine`, each value of `out` is one more member of its
        group. `fill` is the result for an empty group or a skipped entry. A variance divides by n - correction.
        """
        place, number = place_of("source", source), choice("operation", operation, OPERATIONS) + 1
        source = place.required("source", source)
        place.refuse_gradients(source)
        with self._lock:
            grouping, plan = self._prepared("group"), self._prepared_plan(place, "group")
            size = grouping.entries if operation in _BY_ENTRY else grouping.groups
            out = _output(place, out, combine, source, grouping.dim, size)
            arrays = _option_fields(combine, fill, correction) | {"source": source, "out": out, "arg": arg}
            plan.scatter_apply(place.stream, number, arrays)
            plan.finish(place.stream)
        return out

    def backward(
        self, operation: Operation, out_gradient: Array, saved: Array = None, *, out: Array = None, correction: int = 1
    ) -> Array:
        """The gradient by the source. `saved` is the arg of min and max, a softmax's result, or else the source."""
        place, number = place_of("out_gradient", out_gradient), choice("operation", operation, OPERATIONS) + 1
        out_gradient, saved = place.required("out_gradient", out_gradient), place.array("saved", saved)
        place.refuse_gradients(out_gradient, saved)
        role = "saved_arg" if operation in ("min", "max") else "saved_out" if "softmax" in operation else "source"
        with self._lock:
            grouping, plan = self._prepared("group"), self._prepared_plan(place, "group")
            if out is None:
                size = grouping.groups if operation == "gather" else grouping.entries
                out = place.empty(resized(out_gradient.shape, grouping.dim, size), out_gradient.dtype)
            arrays = {"out_gradient": out_gradient, role: saved, "source_gradient": out}
            plan.scatter_backward(place.stream, number, arrays | _option_fields(False, None, correction))
            plan.finish(place.stream)
        return out

    def counts(self, *, out: Array = None) -> Array:
        """The size of each group."""
        with self._lock:
            array, dim, _, groups = self._prepared("group")
            place = place_of("index", array)
            plan = self._prepared_plan(place, "group")
            if out is None:
                out = place.empty(resized(array.shape, dim if array.ndim > 1 else 0, groups), "int64")
            plan.scatter_apply(place.stream, _COUNTS, {"out": out})
            plan.finish(place.stream)
        return out


def run_once(
    place: Place, operation: str, by: str, array: Array, dim: int, entries: int, groups: int, arrays: dict[str, Any]
) -> None:
    """Every call without a kept plan goes through here, and the library chooses how to run it. `by` is one of _BY."""
    arguments = _NUMBERS[operation], _grouping_fields(by, array, dim, entries, groups), arrays, place.scratch
    run_on_spare_plan(place, Kind.SCATTER_ONCE, _core.Plan.scatter_once, arguments)


def scatter(
    operation: Operation,
    source: Array,
    index: Array = None,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    sorted: bool = False,
    offsets: Array = None,
    length: int | None = None,
    out: Array = None,
    arg: Array = None,
    combine: bool = False,
    fill: float | None = None,
    correction: int = 1,
) -> Array:
    """As one call of a Scatter, by the quickest way. The sizes that `source` and `out` show may be left out."""
    place = place_of("source", source)
    choice("operation", operation, OPERATIONS)
    source, out = place.required("source", source), _checked_out(out)
    place.refuse_gradients(source)
    name, given = _named(index, offsets)
    array = place.required(name, given)
    dim, sorted, correction = _axis(integer("dim", dim), source.ndim), flag("sorted", sorted), correction_of(correction)
    dim_size, length = size_or_none("dim_size", dim_size), size_or_none("length", length)
    by_entry, by_group = (out, source) if operation == "gather" else (source, None if operation in _BY_ENTRY else out)
    if by_group is not None:
        if dim_size not in (None, groups := by_group.shape[_axis(dim, by_group.ndim)]):
            raise InvalidArgument(f"dim_size is {dim_size}, but the arrays have {groups} groups")
        dim_size = groups
    if length is None and by_entry is not None and index is None:
        length = by_entry.shape[_axis(dim, by_entry.ndim)]
    if dim_size is None and index is not None and operation in _BY_ENTRY:
        dim_size = size_from(place, array, 1, "dim_size")
    grouping = _sized(place, array, index is None, dim, dim_size, length)
    out = _output(place, out, combine, source, dim, grouping.entries if operation in _BY_ENTRY else grouping.groups)
    arrays = _option_fields(combine, fill, correction) | {"source": source, "out": out, "arg": arg}
    run_once(place, operation, "offsets" if index is None else "sorted" if sorted else "index", *grouping, arrays)
    return out


def atomic_scatter(
    operation: Operation,
    source: Array,
    index: Array,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    out: Array = None,
    arg: Array = None,
    combine: bool = False,
    fill: float | None = None,
) -> Array:
    """The same as scatter with an index, which skips the grouping by itself wherever that is quicker."""
    return scatter(operation, source, index, dim_size, dim=dim, out=out, arg=arg, combine=combine, fill=fill)


class _OneCall:
    """scatter(), for the operation in its name. An index of several axes runs along the source's leading ones."""

    def __init__(self, operation: Operation) -> None:
        self._operation: Operation = operation
        self.__name__ = operation if operation == "gather" else f"scatter_{operation}"

    def __call__(
        self,
        source: Array,
        index: Array = None,
        dim_size: int | None = None,
        *,
        dim: int = 0,
        sorted: bool = False,
        offsets: Array = None,
        length: int | None = None,
        out: Array = None,
        arg: Array = None,
        combine: bool = False,
        fill: float | None = None,
    ) -> Array:
        grouping: dict[str, Any] = {"dim": dim, "sorted": sorted, "offsets": offsets, "length": length}
        return scatter(
            self._operation, source, index, dim_size, **grouping, out=out, arg=arg, combine=combine, fill=fill
        )


scatter_sum = _OneCall("sum")
scatter_mean = _OneCall("mean")
scatter_min = _OneCall("min")
scatter_max = _OneCall("max")
scatter_softmax = _OneCall("softmax")
gather = _OneCall("gather")
