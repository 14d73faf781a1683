import torch
from torch import Tensor

from .._common import by_index, written


def scatter_softmax(
    src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None, out: Tensor | None = None
) -> Tensor:
    result = by_index(src, index, dim, None, dim_size, remedy="dim_size")("softmax", src)
    return written(result, out)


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
    return written(result, out)
