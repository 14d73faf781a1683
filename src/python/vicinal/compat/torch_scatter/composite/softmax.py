"""The softmax and its log, by group."""

import torch
from torch import Tensor

from .._common import by_index, written
from . import _epsilon


def scatter_softmax(
    src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None, out: Tensor | None = None
) -> Tensor:
    """Take the softmax within each group.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, or -1 to skip it. It is broadcast against `src`.
    dim : int, default -1
        The axis of the groups.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index.
    out : Tensor, optional
        It is overwritten with the result.

    Returns
    -------
    Tensor
        In the shape of `src`.
    """
    result = by_index(src, index, dim, None, dim_size, for_softmax=True).apply("softmax", src)
    return written(result, out)


def scatter_log_softmax(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    eps: float = _epsilon.DEFAULT,
    dim_size: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Take the log of the softmax within each group.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, or -1 to skip it. It is broadcast against `src`.
    dim : int, default -1
        The axis of the groups.
    eps : float, default 1e-12
        It is added to each sum of exponentials, but only if it is not the default.
    dim_size : int, optional
        The number of groups. The default is one more than the largest index.
    out : Tensor, optional
        It is overwritten with the result.

    Returns
    -------
    Tensor
        In the shape of `src`.
    """
    groups = by_index(src, index, dim, None, dim_size, for_softmax=True)
    # -inf stays so, also in a group of nothing else.
    finite = src.nan_to_num(torch.nan, torch.inf) if src.is_floating_point() else src
    result = groups.apply("log_softmax", finite).masked_fill(src == -torch.inf, -torch.inf)
    if _epsilon.is_asked_for(eps):
        result = result - groups.apply(
            "gather", _epsilon.added_by(eps, groups.extremum("max", result)[0]), src.shape[groups.dim]
        )
    return written(result, out)
