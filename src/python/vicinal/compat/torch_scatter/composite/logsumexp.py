"""The log of the sum of exponentials, by group."""

import torch
from torch import Tensor

from .._common import by_index
from . import _epsilon


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = _epsilon.DEFAULT,
) -> Tensor:
    """Take the log of the sum of exponentials of each group.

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
    eps : float, default 1e-12
        It is added to each sum of exponentials, but only if it is not the default.

    Returns
    -------
    Tensor
        With the groups along `dim`. An empty group gives 0, or keeps the value of `out`.
    """
    groups = by_index(src, index, dim, out, dim_size)
    result = groups.apply("logsumexp", src)
    if _epsilon.is_asked_for(eps):
        result = result + _epsilon.added_by(eps, groups.extremum("max", src)[0] - result)
    return (
        result.masked_fill(groups.counts(src) == 0, 0)
        if out is None
        else out.copy_(torch.logaddexp(out.clone(), result))
    )
