"""The standard deviation, by group."""

from torch import Tensor

from ....torch._arguments import flag
from .._common import by_index


def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """Take the standard deviation of each group.

    Parameters
    ----------
    src : Tensor
        The values.
    index : Tensor of int
        The group of each value, or -1 to skip it. It is broadcast against `src`.
    dim : int, default -1
        The axis of the groups.
    out : Tensor, optional
        The squared deviations are added to it, and the result is then a new tensor.
    dim_size : int, optional
        The number of groups. The default is that of `out`, or else one more than the largest index.
    unbiased : bool, default True
        Whether the variance of n values is divided by n - 1, and not by n.

    Returns
    -------
    Tensor
        With the groups along `dim`.
    """
    groups, correction = by_index(src, index, dim, out, dim_size), int(flag("unbiased", unbiased))
    if out is None:
        return groups.apply("stddev", src, correction=correction)
    counts = groups.counts(src)
    variance = out.add_(groups.apply("variance", src, correction=0) * counts) / (counts - correction).clamp(min=1)
    return variance.masked_fill(variance == 0, 1).sqrt().masked_fill(variance == 0, 0)
