"""Reductions by offsets, along their last axis. These overwrite `out`."""

from typing import Any

import torch
from torch import Tensor

from ..._scatter import check_integers
from ...torch._scatter import size_from
from ._common import Groups, extent_of_out, last_axis, operation_of, written


def _groups(indptr: Tensor) -> Groups:
    dim, shape = last_axis("indptr", indptr), indptr.shape
    check_integers(indptr)
    if shape[-1] == 0:
        return _groups(indptr.new_zeros(*shape[:-1], 1))
    return Groups(indptr, "offsets", dim, shape[-1] - 1)


def _reduce(operation: str, src: Tensor, indptr: Tensor, out: Tensor | None) -> Any:
    result = _groups(indptr)(operation, src)
    return (written(result[0], out), result[1]) if operation in ("min", "max") else written(result, out)


def segment_sum_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    return _reduce("sum", src, indptr, out)


def segment_mean_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    return _reduce("mean", src, indptr, out)


def segment_min_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Any:
    return _reduce("min", src, indptr, out)


def segment_max_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Any:
    return _reduce("max", src, indptr, out)


def segment_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum") -> Tensor:
    result = _reduce(operation_of(reduce), src, indptr, out)
    return result[0] if reduce in ("min", "max") else result


def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """The entries of `out` that no row covers keep their values."""
    groups = _groups(indptr)
    if out is None:
        return groups("gather", src, size_from(indptr, 0, "out"))
    length = extent_of_out(out, src, groups.dim)
    places = torch.arange(length, device=indptr.device)
    covered = (indptr[..., :1] <= places) & (places < indptr[..., -1:])
    return out.copy_(
        torch.where(covered[(..., *(None,) * (out.ndim - indptr.ndim))], groups("gather", src, length), out)
    )


segment_add_csr = segment_sum_csr
