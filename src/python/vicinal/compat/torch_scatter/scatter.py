"""Reductions by an index in any order."""

from torch import Tensor

from ._common import by_index, extremum_into, operation_of, reduce_by_index


def scatter_sum(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """Add up the values of each group. `scatter_add` is the same function.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, or -1 to skip it. It is broadcast against `src`.
    dim : int, default -1
        The axis of the groups.
    out : Tensor, optional
        The result is combined with its values, in place.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.

    Returns
    -------
    Tensor
        The sums, with the groups along `dim`.
    """
    return reduce_by_index("sum", src, index, dim, out, dim_size)


def scatter_mul(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """Multiply the values of each group.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, or -1 to skip it. It is broadcast against `src`.
    dim : int, default -1
        The axis of the groups.
    out : Tensor, optional
        The result is combined with its values, in place.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.

    Returns
    -------
    Tensor
        The products, with the groups along `dim`. An empty group gives 1.
    """
    return reduce_by_index("product", src, index, dim, out, dim_size)


def scatter_mean(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """Average the values of each group.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, or -1 to skip it. It is broadcast against `src`.
    dim : int, default -1
        The axis of the groups.
    out : Tensor, optional
        Its values are added to the sums but not counted, and it gets the result.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.

    Returns
    -------
    Tensor
        The means, with the groups along `dim`. An empty group gives 0.
    """
    return reduce_by_index("mean", src, index, dim, out, dim_size)


def scatter_min(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Find the least value of each group.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, or -1 to skip it. It is broadcast against `src`.
    dim : int, default -1
        The axis of the groups.
    out : Tensor, optional
        The result is combined with its values, in place.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.

    Returns
    -------
    values, arg : Tensor
        The minima and their first positions along `dim`. An empty group gives 0 and the length of that axis.
    """
    return extremum_into("min", by_index(src, index, dim, out, dim_size), src, out)


def scatter_max(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Find the greatest value of each group.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, or -1 to skip it. It is broadcast against `src`.
    dim : int, default -1
        The axis of the groups.
    out : Tensor, optional
        The result is combined with its values, in place.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.

    Returns
    -------
    values, arg : Tensor
        The maxima and their first positions along `dim`. An empty group gives 0 and the length of that axis.
    """
    return extremum_into("max", by_index(src, index, dim, out, dim_size), src, out)


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """Reduce the values of each group, by an index in any order.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, or -1 to skip it. It is broadcast against `src`.
    dim : int, default -1
        The axis of the groups.
    out : Tensor, optional
        The result is combined with its values, in place.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.
    reduce : {"sum", "add", "mul", "mean", "min", "max"}, default "sum"
        The reduction.

    Returns
    -------
    Tensor
        In the shape of `src`, but with the groups along `dim`.

    Examples
    --------
    >>> import torch
    >>> from vicinal.compat.torch_scatter import scatter
    >>> scatter(torch.tensor([1.0, 2.0, 3.0]), torch.tensor([0, 1, 0]), reduce="max")
    tensor([3., 2.])
    """
    operation = operation_of(reduce, has_product=True)
    if operation in ("min", "max"):
        return extremum_into(operation, by_index(src, index, dim, out, dim_size), src, out)[0]
    return reduce_by_index(operation, src, index, dim, out, dim_size)


scatter_add = scatter_sum
"""Another name for `scatter_sum`."""
