"""torch_scatter as PyG's scatter and segment see it.

Once PyG finds a torch_scatter, it sends there calls that worked without one. They must go on working: under
torch.jit.trace, which the stand-in refuses, and on rows of -inf, whose maximum must be 0 for PyG's softmax.
"""

import sys

import torch
from torch import Tensor

from . import torch_scatter
from ._imports import is_installed

_this = sys.modules[__name__]  # TorchScript reads a constant only as an attribute of a module.
REPLACES_ORIGINAL = is_installed("torch_scatter")


def scatter_max(src: Tensor, index: Tensor, dim: int, dim_size: int | None) -> tuple[Tensor, Tensor]:
    if not torch.jit.is_scripting() and torch.jit.is_tracing():
        return torch.ops.torch_scatter.scatter_max(src, index, dim, None, dim_size)  # type: ignore[no-any-return]
    return torch_scatter.scatter_max(src, index, dim, None, dim_size)


def scatter(src: Tensor, index: Tensor, dim: int, dim_size: int | None, reduce: str) -> Tensor:
    """PyG sends only min, max and mul, with an index of one axis and a size."""
    if not torch.jit.is_scripting() and torch.jit.is_tracing():
        shape, spread = list(src.shape), torch_scatter.utils.broadcast(index, src, dim)
        shape[dim] = dim_size
        if reduce == "mul":
            return src.new_ones(shape).scatter_reduce(dim, spread, src, "prod")
        return src.new_zeros(shape).scatter_reduce(dim, spread, src, f"a{reduce}", include_self=False)
    return torch_scatter.scatter(src, index, dim, None, dim_size, reduce)


def segment_csr(src: Tensor, ptr: Tensor, reduce: str) -> Tensor:
    reduce = {"add": "sum", "amin": "min", "amax": "max"}.get(reduce, reduce)
    # On a CPU, PyTorch's reductions by offsets and by index round alike, and PyG's tests count on that. Those who had
    # the original may count on its second derivatives, which PyTorch's lacks.
    keeps_bits = not _this.REPLACES_ORIGINAL and src.is_cpu and src.is_floating_point() and ptr.dim() == 1
    if keeps_bits or reduce == "prod":
        result = torch.segment_reduce(src, reduce, offsets=ptr, initial=0.0 if reduce == "mean" else None)
    elif not torch.jit.is_scripting() and torch.jit.is_tracing():
        results = getattr(torch.ops.torch_scatter, f"segment_{reduce}_csr")(src, ptr, None)
        result = results[0] if reduce in ("min", "max") else results
    else:
        result = torch_scatter.segment_csr(src, ptr, None, reduce)
    return result.masked_fill(result.isinf(), 0) if reduce in ("min", "max") else result
