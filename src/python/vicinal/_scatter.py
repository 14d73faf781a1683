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
from ._types import AnyArray, ArrayLike, IndexLike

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
    """A grouping of entries, through which any number of sources can be reduced.

    It pays off when one index serves several calls, as the edges of a graph do in each layer of a network. Results have
    the same bits in every run. The arguments are those of `group`, and without any it holds no groups until that is
    called. A copy or a pickle holds none either.

    Parameters
    ----------
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index.
    dim : int, default 0
        The axis of the entries.
    sorted : bool, default False
        A promise that `index` never falls, which makes the call quicker.
    offsets : array (groups + 1,) of int, optional
        In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
    length : int, optional
        The number of entries. The default is the length of the index, or the largest offset.

    See Also
    --------
    scatter : The same in one call.

    Examples
    --------
    >>> import vicinal
    >>> groups = vicinal.Scatter([0, 1, 0])
    >>> groups("sum", [1.0, 2.0, 3.0]), groups("max", [1.0, 2.0, 3.0])
    (array([4., 2.]), array([3., 2.]))
    >>> groups.counts()
    array([2, 1])
    """

    def __init__(
        self,
        index: IndexLike | None = None,
        dim_size: int | None = None,
        *,
        dim: int = 0,
        sorted: bool = False,
        offsets: IndexLike | None = None,
        length: int | None = None,
    ) -> None:
        self.__post_init__()
        if index is not None or offsets is not None:
            self.group(index, dim_size, dim=dim, sorted=sorted, offsets=offsets, length=length)

    def group(
        self,
        index: IndexLike | None = None,
        dim_size: int | None = None,
        *,
        dim: int = 0,
        sorted: bool = False,
        offsets: IndexLike | None = None,
        length: int | None = None,
    ) -> None:
        """Group the entries by an index or by offsets, in place of the earlier grouping.

        Parameters
        ----------
        index : array (entries,) of int, optional
            The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
        dim_size : int, optional
            The number of groups. The default is one more than the largest index.
        dim : int, default 0
            The axis of the entries.
        sorted : bool, default False
            A promise that `index` never falls, which makes the call quicker.
        offsets : array (groups + 1,) of int, optional
            In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
        length : int, optional
            The number of entries. The default is the length of the index, or the largest offset.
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
        source: ArrayLike,
        *,
        out: AnyArray | None = None,
        arg: AnyArray | None = None,
        combine: bool = False,
        fill: float | None = None,
        correction: int = 1,
    ) -> Array:
        """Apply an operation to each group of a source.

        Parameters
        ----------
        operation : str
            "sum", "product", "mean", "min", "max", "variance", "stddev", "logsumexp", "softmax", "log_softmax" or
            "gather". See `vicinal.scatter`.
        source : array (..., entries, ...)
            The values, with the entries along the grouping's `dim`. For "gather" that axis has the groups.
        out : array, optional
            The array to fill, in place of a new one.
        arg : array of int, optional
            For a minimum or maximum, it gets the first position along `dim` that holds each result, or the number of
            entries if none does. It has the shape of the result.
        combine : bool, default False
            Whether each value of `out` counts as one more member of its group. Otherwise it is overwritten.
        fill : float, optional
            The result for an empty group or a skipped entry, in place of the operation's own.
        correction : {0, 1}, default 1
            The variance of n values is divided by max(n - correction, 1).

        Returns
        -------
        array
            As from `scatter`: a value for each group, or for the softmaxes and "gather" one for each entry.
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
        self,
        operation: Operation,
        out_gradient: ArrayLike,
        saved: ArrayLike | None = None,
        *,
        out: AnyArray | None = None,
        correction: int = 1,
    ) -> Array:
        """Turn the gradient with respect to an operation's result into that with respect to its source.

        Parameters
        ----------
        operation : str
            "sum", "product", "mean", "min", "max", "variance", "stddev", "logsumexp", "softmax", "log_softmax" or
            "gather". See `vicinal.scatter`.
        out_gradient : array
            The gradient with respect to the result, in its shape.
        saved : array, optional
            What the derivative needs of the forward call: `arg` for "min" and "max", the result for the softmaxes, and
            the source for "product", "variance", "stddev" and "logsumexp". The others need nothing.
        out : array, optional
            The array to fill, in place of a new one.
        correction : {0, 1}, default 1
            The variance of n values is divided by max(n - correction, 1).

        Returns
        -------
        array
            The gradient, in the shape of the source. It is 0 for skipped entries.
        """
        place, number = place_of("out_gradient", out_gradient), choice("operation", operation, OPERATIONS) + 1
        gradient, saved = place.required("out_gradient", out_gradient), place.array("saved", saved)
        place.refuse_gradients(gradient, saved)
        role = "saved_arg" if operation in ("min", "max") else "saved_out" if "softmax" in operation else "source"
        with self._lock:
            grouping, plan = self._prepared("group"), self._prepared_plan(place, "group")
            if out is None:
                size = grouping.groups if operation == "gather" else grouping.entries
                out = place.empty(resized(gradient.shape, grouping.dim, size), gradient.dtype)
            arrays = {"out_gradient": gradient, role: saved, "source_gradient": out}
            plan.scatter_backward(place.stream, number, arrays | _option_fields(False, None, correction))
            plan.finish(place.stream)
        return out

    def counts(self, *, out: AnyArray | None = None) -> Array:
        """Count the entries of each group.

        Parameters
        ----------
        out : array, optional
            The array to fill, in place of a new one.

        Returns
        -------
        array (groups,) of int64
            For a grouping of several axes it has the shape of that, with the groups along `dim`.
        """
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
    source: ArrayLike,
    index: IndexLike | None = None,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    sorted: bool = False,
    offsets: IndexLike | None = None,
    length: int | None = None,
    out: AnyArray | None = None,
    arg: AnyArray | None = None,
    combine: bool = False,
    fill: float | None = None,
    correction: int = 1,
) -> Array:
    """Reduce the entries of an array by group, normalise them within their groups, or gather from groups.

    Sums of floats are kept in double precision, and results have the same bits in every run. NaN propagates.

    Parameters
    ----------
    operation : str
        What to compute.

        - "sum", "product", "mean", "min", "max", "variance", "stddev" and "logsumexp" give a value for each group. That
          of an empty group is 0, except for a product (1) and a logsumexp (-inf).
        - "softmax" and "log_softmax" give a value for each entry, which is 0 and -inf for a skipped one.
        - "gather" gives each entry the value of its group, and a skipped one 0.
    source : array (..., entries, ...)
        The values, in up to four axes, with the entries along `dim`. For "gather" that axis has the groups.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. An index or offsets of several axes run along the leading axes of
        `source`, so that each position on the other axes has groups of its own.
    dim_size : int, optional
        The number of groups. The default is what `out` or the source of a gather shows, or else one more than the
        largest index, which CUDA graph capture cannot read.
    dim : int, default 0
        The axis of the entries.
    sorted : bool, default False
        A promise that `index` never falls, which makes the call quicker.
    offsets : array (groups + 1,) of int, optional
        In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
    length : int, optional
        The number of entries. The default is what the other arrays show, or else the largest offset.
    out : array, optional
        The array to fill, in place of a new one.
    arg : array of int, optional
        For a minimum or maximum, it gets the first position along `dim` that holds each result, or the number of
        entries if none does. It has the shape of the result.
    combine : bool, default False
        Whether each value of `out` counts as one more member of its group. Otherwise it is overwritten.
    fill : float, optional
        The result for an empty group or a skipped entry, in place of the operation's own.
    correction : {0, 1}, default 1
        The variance of n values is divided by max(n - correction, 1).

    Returns
    -------
    array
        It has the type and the shape of `source`, but along `dim` it has the groups, or for the softmaxes and "gather"
        the entries.

    Raises
    ------
    InvalidArgument
        If shapes or sizes contradict each other, or if a tensor requires a gradient.
    DeviceFault
        If an index is out of range, a `sorted` index or the offsets fall, or an integer result overflows.

    See Also
    --------
    Scatter : Groups once for many sources.
    vicinal.torch.scatter : The same with gradients.

    Examples
    --------
    >>> import vicinal
    >>> vicinal.scatter("mean", [1.0, 2.0, 3.0], [0, 2, 0])
    array([2., 0., 2.])
    >>> vicinal.scatter("product", [2, 3, 4], offsets=[0, 2, 3])
    array([6, 4])
    """
    place = place_of("source", source)
    choice("operation", operation, OPERATIONS)
    values, out = place.required("source", source), _checked_out(out)
    place.refuse_gradients(values)
    name, given = _named(index, offsets)
    array = place.required(name, given)
    dim, sorted, correction = _axis(integer("dim", dim), values.ndim), flag("sorted", sorted), correction_of(correction)
    dim_size, length = size_or_none("dim_size", dim_size), size_or_none("length", length)
    by_entry, by_group = (out, values) if operation == "gather" else (values, None if operation in _BY_ENTRY else out)
    if by_group is not None:
        if dim_size not in (None, groups := by_group.shape[_axis(dim, by_group.ndim)]):
            raise InvalidArgument(f"dim_size is {dim_size}, but the arrays have {groups} groups")
        dim_size = groups
    if length is None and by_entry is not None and index is None:
        length = by_entry.shape[_axis(dim, by_entry.ndim)]
    if dim_size is None and index is not None and operation in _BY_ENTRY:
        dim_size = size_from(place, array, 1, "dim_size")
    grouping = _sized(place, array, index is None, dim, dim_size, length)
    out = _output(place, out, combine, values, dim, grouping.entries if operation in _BY_ENTRY else grouping.groups)
    arrays = _option_fields(combine, fill, correction) | {"source": values, "out": out, "arg": arg}
    run_once(place, operation, "offsets" if index is None else "sorted" if sorted else "index", *grouping, arrays)
    return out


def atomic_scatter(
    operation: Operation,
    source: ArrayLike,
    index: IndexLike,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    out: AnyArray | None = None,
    arg: AnyArray | None = None,
    combine: bool = False,
    fill: float | None = None,
) -> Array:
    """Apply an operation by an index that is used only once.

    This is the same as `scatter` with an index, which skips the grouping by itself wherever that is quicker.

    Parameters
    ----------
    operation : str
        "sum", "product", "mean", "min", "max", "variance", "stddev", "logsumexp", "softmax", "log_softmax" or "gather".
        See `vicinal.scatter`.
    source : array (..., entries, ...)
        The values, with the entries along `dim`.
    index : array (entries,) of int
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.
    dim : int, default 0
        The axis of the entries.
    out : array, optional
        The array to fill, in place of a new one.
    arg : array of int, optional
        For a minimum or maximum, it gets the first position along `dim` that holds each result, or the number of
        entries if none does. It has the shape of the result.
    combine : bool, default False
        Whether each value of `out` counts as one more member of its group. Otherwise it is overwritten.
    fill : float, optional
        The result for an empty group or a skipped entry, in place of the operation's own.

    Returns
    -------
    array
        As from `scatter`.
    """
    return scatter(operation, source, index, dim_size, dim=dim, out=out, arg=arg, combine=combine, fill=fill)


def scatter_sum(
    source: ArrayLike,
    index: IndexLike | None = None,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    sorted: bool = False,
    offsets: IndexLike | None = None,
    length: int | None = None,
    out: AnyArray | None = None,
    arg: AnyArray | None = None,
    combine: bool = False,
    fill: float | None = None,
) -> Array:
    """Add up the entries of each group. This is `scatter` with the operation "sum".

    Parameters
    ----------
    source : array (..., entries, ...)
        The values, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.
    dim : int, default 0
        The axis of the entries.
    sorted : bool, default False
        A promise that `index` never falls, which makes the call quicker.
    offsets : array (groups + 1,) of int, optional
        In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
    length : int, optional
        The number of entries. The default is what the other arrays show, or else the largest offset.
    out : array, optional
        The array to fill, in place of a new one.
    arg : None, optional
        Only a minimum or maximum has positions to report.
    combine : bool, default False
        Whether each value of `out` counts as one more member of its group. Otherwise it is overwritten.
    fill : float, optional
        The result for an empty group or a skipped entry, in place of the operation's own.

    Returns
    -------
    array (..., groups, ...)
        The sums, with 0 for an empty group.

    Examples
    --------
    >>> import vicinal
    >>> vicinal.scatter_sum([1.0, 2.0, 3.0], [0, 1, 0], 3)
    array([4., 2., 0.])
    """
    grouping: dict[str, Any] = {"dim": dim, "sorted": sorted, "offsets": offsets, "length": length}
    return scatter("sum", source, index, dim_size, **grouping, out=out, arg=arg, combine=combine, fill=fill)


def scatter_mean(
    source: ArrayLike,
    index: IndexLike | None = None,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    sorted: bool = False,
    offsets: IndexLike | None = None,
    length: int | None = None,
    out: AnyArray | None = None,
    arg: AnyArray | None = None,
    combine: bool = False,
    fill: float | None = None,
) -> Array:
    """Average the entries of each group. This is `scatter` with the operation "mean".

    Parameters
    ----------
    source : array (..., entries, ...)
        The values, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.
    dim : int, default 0
        The axis of the entries.
    sorted : bool, default False
        A promise that `index` never falls, which makes the call quicker.
    offsets : array (groups + 1,) of int, optional
        In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
    length : int, optional
        The number of entries. The default is what the other arrays show, or else the largest offset.
    out : array, optional
        The array to fill, in place of a new one.
    arg : None, optional
        Only a minimum or maximum has positions to report.
    combine : bool, default False
        Whether each value of `out` counts as one more member of its group. Otherwise it is overwritten.
    fill : float, optional
        The result for an empty group or a skipped entry, in place of the operation's own.

    Returns
    -------
    array (..., groups, ...)
        The means, with 0 for an empty group. A mean of integers is rounded down.
    """
    grouping: dict[str, Any] = {"dim": dim, "sorted": sorted, "offsets": offsets, "length": length}
    return scatter("mean", source, index, dim_size, **grouping, out=out, arg=arg, combine=combine, fill=fill)


def scatter_min(
    source: ArrayLike,
    index: IndexLike | None = None,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    sorted: bool = False,
    offsets: IndexLike | None = None,
    length: int | None = None,
    out: AnyArray | None = None,
    arg: AnyArray | None = None,
    combine: bool = False,
    fill: float | None = None,
) -> Array:
    """Find the least entry of each group. This is `scatter` with the operation "min".

    Parameters
    ----------
    source : array (..., entries, ...)
        The values, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.
    dim : int, default 0
        The axis of the entries.
    sorted : bool, default False
        A promise that `index` never falls, which makes the call quicker.
    offsets : array (groups + 1,) of int, optional
        In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
    length : int, optional
        The number of entries. The default is what the other arrays show, or else the largest offset.
    out : array, optional
        The array to fill, in place of a new one.
    arg : array of int, optional
        For a minimum or maximum, it gets the first position along `dim` that holds each result, or the number of
        entries if none does. It has the shape of the result.
    combine : bool, default False
        Whether each value of `out` counts as one more member of its group. Otherwise it is overwritten.
    fill : float, optional
        The result for an empty group or a skipped entry, in place of the operation's own.

    Returns
    -------
    array (..., groups, ...)
        The minima, with 0 for an empty group.
    """
    grouping: dict[str, Any] = {"dim": dim, "sorted": sorted, "offsets": offsets, "length": length}
    return scatter("min", source, index, dim_size, **grouping, out=out, arg=arg, combine=combine, fill=fill)


def scatter_max(
    source: ArrayLike,
    index: IndexLike | None = None,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    sorted: bool = False,
    offsets: IndexLike | None = None,
    length: int | None = None,
    out: AnyArray | None = None,
    arg: AnyArray | None = None,
    combine: bool = False,
    fill: float | None = None,
) -> Array:
    """Find the greatest entry of each group. This is `scatter` with the operation "max".

    Parameters
    ----------
    source : array (..., entries, ...)
        The values, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.
    dim : int, default 0
        The axis of the entries.
    sorted : bool, default False
        A promise that `index` never falls, which makes the call quicker.
    offsets : array (groups + 1,) of int, optional
        In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
    length : int, optional
        The number of entries. The default is what the other arrays show, or else the largest offset.
    out : array, optional
        The array to fill, in place of a new one.
    arg : array of int, optional
        For a minimum or maximum, it gets the first position along `dim` that holds each result, or the number of
        entries if none does. It has the shape of the result.
    combine : bool, default False
        Whether each value of `out` counts as one more member of its group. Otherwise it is overwritten.
    fill : float, optional
        The result for an empty group or a skipped entry, in place of the operation's own.

    Returns
    -------
    array (..., groups, ...)
        The maxima, with 0 for an empty group.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal
    >>> arg = np.empty(2, int)
    >>> vicinal.scatter_max([1.0, 2.0, 3.0], [0, 1, 0], arg=arg), arg
    (array([3., 2.]), array([2, 1]))
    """
    grouping: dict[str, Any] = {"dim": dim, "sorted": sorted, "offsets": offsets, "length": length}
    return scatter("max", source, index, dim_size, **grouping, out=out, arg=arg, combine=combine, fill=fill)


def scatter_softmax(
    source: ArrayLike,
    index: IndexLike | None = None,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    sorted: bool = False,
    offsets: IndexLike | None = None,
    length: int | None = None,
    out: AnyArray | None = None,
    arg: AnyArray | None = None,
    combine: bool = False,
    fill: float | None = None,
) -> Array:
    """Take the softmax within each group. This is `scatter` with the operation "softmax".

    Parameters
    ----------
    source : array (..., entries, ...)
        The values, with the entries along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index.
    dim : int, default 0
        The axis of the entries.
    sorted : bool, default False
        A promise that `index` never falls, which makes the call quicker.
    offsets : array (groups + 1,) of int, optional
        In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
    length : int, optional
        The number of entries. The default is what the other arrays show, or else the largest offset.
    out : array, optional
        The array to fill, in place of a new one.
    arg : None, optional
        Only a minimum or maximum has positions to report.
    combine : bool, default False
        Only reductions can combine their results with `out`.
    fill : float, optional
        The result for an empty group or a skipped entry, in place of the operation's own.

    Returns
    -------
    array
        In the shape of `source`. The values of a group add up to 1, and a skipped entry gets 0.
    """
    grouping: dict[str, Any] = {"dim": dim, "sorted": sorted, "offsets": offsets, "length": length}
    return scatter("softmax", source, index, dim_size, **grouping, out=out, arg=arg, combine=combine, fill=fill)


def gather(
    source: ArrayLike,
    index: IndexLike | None = None,
    dim_size: int | None = None,
    *,
    dim: int = 0,
    sorted: bool = False,
    offsets: IndexLike | None = None,
    length: int | None = None,
    out: AnyArray | None = None,
    arg: AnyArray | None = None,
    combine: bool = False,
    fill: float | None = None,
) -> Array:
    """Give each entry the value of its group. This is `scatter` with the operation "gather".

    Parameters
    ----------
    source : array (..., groups, ...)
        The values, with the groups along `dim`.
    index : array (entries,) of int, optional
        The group of each entry, or -1 to skip it. See `vicinal.scatter` for an index of several axes.
    dim_size : int, optional
        The number of groups, which must be that of `source`.
    dim : int, default 0
        The axis of the entries.
    sorted : bool, default False
        A promise that `index` never falls, which makes the call quicker.
    offsets : array (groups + 1,) of int, optional
        In place of `index`: group g has the entries ``offsets[g]:offsets[g + 1]``.
    length : int, optional
        The number of entries. The default is what the other arrays show, or else the largest offset.
    out : array, optional
        The array to fill, in place of a new one.
    arg : None, optional
        Only a minimum or maximum has positions to report.
    combine : bool, default False
        Only reductions can combine their results with `out`.
    fill : float, optional
        The result for an empty group or a skipped entry, in place of the operation's own.

    Returns
    -------
    array (..., entries, ...)
        For an index of one axis and the default `dim` it is ``source[index]``, but 0 where the index is -1.

    Examples
    --------
    >>> import vicinal
    >>> vicinal.gather([10.0, 20.0], [1, -1, 0])
    array([20.,  0., 10.])
    """
    grouping: dict[str, Any] = {"dim": dim, "sorted": sorted, "offsets": offsets, "length": length}
    return scatter("gather", source, index, dim_size, **grouping, out=out, arg=arg, combine=combine, fill=fill)


class _OneCall:
    """Pickles from version 0.1 name this class, since scatter_sum and its like were its objects there."""

    _operation: Operation

    def __call__(self, *arguments: Any, **options: Any) -> Array:
        return scatter(self._operation, *arguments, **options)
