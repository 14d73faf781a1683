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
    """The squared deviations are added to `out`, and the result is then a new tensor."""
    groups, correction = by_index(src, index, dim, out, dim_size), int(flag("unbiased", unbiased))
    if out is None:
        return groups.apply("stddev", src, correction=correction)
    counts = groups.counts(src)
    variance = out.add_(groups.apply("variance", src, correction=0) * counts) / (counts - correction).clamp(min=1)
    return variance.masked_fill(variance == 0, 1).sqrt().masked_fill(variance == 0, 0)
