"""Reductions by a sorted index, along its last axis."""

from torch import Tensor

from ._common import Groups, by_index, extremum_into, last_axis, operation_of, reduce_into, written


def _groups(src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None) -> Groups:
    return by_index(src, index, last_axis("index", index), out, dim_size, "sorted")


def segment_sum_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    """Add up the values of each group of a sorted index. `segment_add_coo` is the same function.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, in rising order along its last axis, which is the axis of `src` to reduce.
    out : Tensor, optional
        The result is combined with its values, in place.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.

    Returns
    -------
    Tensor
        The sums.
    """
    return reduce_into("sum", _groups(src, index, out, dim_size), src, out)


def segment_mean_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    """Average the values of each group of a sorted index.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, in rising order along its last axis, which is the axis of `src` to reduce.
    out : Tensor, optional
        Its values are added to the sums but not counted, and it gets the result.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.

    Returns
    -------
    Tensor
        The means.
    """
    return reduce_into("mean", _groups(src, index, out, dim_size), src, out)


def segment_min_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Find the least value of each group of a sorted index.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, in rising order along its last axis, which is the axis of `src` to reduce.
    out : Tensor, optional
        The result is combined with its values, in place.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.

    Returns
    -------
    values, arg : Tensor
        The minima and their positions, as from `scatter_min`.
    """
    return extremum_into("min", _groups(src, index, out, dim_size), src, out)


def segment_max_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Find the greatest value of each group of a sorted index.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, in rising order along its last axis, which is the axis of `src` to reduce.
    out : Tensor, optional
        The result is combined with its values, in place.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.

    Returns
    -------
    values, arg : Tensor
        The maxima and their positions, as from `scatter_max`.
    """
    return extremum_into("max", _groups(src, index, out, dim_size), src, out)


def segment_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    """Reduce the values of each group of a sorted index.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, in rising order along its last axis, which is the axis of `src` to reduce.
    out : Tensor, optional
        The result is combined with its values, in place.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.
    reduce : {"sum", "add", "mean", "min", "max"}, default "sum"
        The reduction.

    Returns
    -------
    Tensor
        In the shape of `src`, but with the groups along the reduced axis.
    """
    operation, groups = operation_of(reduce), _groups(src, index, out, dim_size)
    if operation in ("min", "max"):
        return extremum_into(operation, groups, src, out)[0]
    return reduce_into(operation, groups, src, out)


def gather_coo(src: Tensor, index: Tensor, out: Tensor | None = None) -> Tensor:
    """Give each entry of an index the value of its group.

    Parameters
    ----------
    src : Tensor
        The values of the groups.
    index : Tensor of int
        The group of each entry, or -1 for the value 0. Its last axis is the axis of `src` to gather along.
    out : Tensor, optional
        It is overwritten with the result.

    Returns
    -------
    Tensor
        In the shape of `src`, but with the entries along that axis.
    """
    return written(Groups(index, "index", last_axis("index", index), index.shape[-1]).apply("gather", src), out)


segment_add_coo = segment_sum_coo
"""Another name for `segment_sum_coo`."""
