import torch
from torch import Tensor

from .._common import by_index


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
