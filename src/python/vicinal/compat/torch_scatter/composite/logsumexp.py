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
    """An empty group gives 0, or keeps the value of `out`."""
    groups = by_index(src, index, dim, out, dim_size)
    result = groups.apply("logsumexp", src)
    if _epsilon.is_asked_for(eps):
        result = result + _epsilon.added_by(eps, groups.extremum("max", src)[0] - result)
    return (
        result.masked_fill(groups.counts(src) == 0, 0)
        if out is None
        else out.copy_(torch.logaddexp(out.clone(), result))
    )
