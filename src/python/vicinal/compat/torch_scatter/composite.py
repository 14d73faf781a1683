"""These need no epsilon, and ignore `eps`."""

import torch
from torch import Tensor

from ._common import by_index

__all__ = ["scatter_log_softmax", "scatter_logsumexp", "scatter_softmax", "scatter_std"]


def scatter_softmax(
    src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None, out: Tensor | None = None
) -> Tensor:
    result = by_index(src, index, dim, None, dim_size, remedy="dim_size")("softmax", src)
    return result if out is None else out.copy_(result)


def scatter_log_softmax(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    eps: float = 1e-12,
    dim_size: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    groups = by_index(src, index, dim, None, dim_size, remedy="dim_size")
    # -inf stays so, also in a group of nothing else.
    finite = src.clamp(min=torch.finfo(src.dtype).min) if src.is_floating_point() else src
    result = groups("log_softmax", finite).masked_fill(src == -torch.inf, -torch.inf)
    return result if out is None else out.copy_(result)


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """An empty group gives 0, or keeps the value of `out`."""
    groups = by_index(src, index, dim, out, dim_size)
    result = groups("logsumexp", src)
    return (
        result.masked_fill(groups.counts(src) == 0, 0)
        if out is None
        else out.copy_(torch.logaddexp(out.clone(), result))
    )


def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """The squared deviations are added to `out`, and the result is then a new tensor."""
    groups = by_index(src, index, dim, out, dim_size)
    if out is None:
        return groups("stddev", src, correction=int(unbiased))
    counts = groups.counts(src)
    variance = out.add_(groups("variance", src, correction=0) * counts) / (counts - int(unbiased)).clamp(min=1)
    return variance.masked_fill(variance == 0, 1).sqrt().masked_fill(variance == 0, 0)
