"""Reductions by offsets, along their last axis. These overwrite `out`."""

import torch
from torch import Tensor

from ..._scatter import check_integers
from ...torch._scatter import size_from
from ...torch._sizes import surely, with_rank
from ._common import Groups, extent_of_out, last_axis, operation_of, written


def _groups(indptr: Tensor) -> Groups:
    dim = last_axis("indptr", indptr)
    if not torch.jit.is_scripting():
        check_integers(indptr)
    if surely(indptr.shape[-1] == 0):
        indptr = indptr.new_zeros(list(indptr.shape[:-1]) + [1])  # noqa: RUF005
    return Groups(indptr, "offsets", dim, indptr.shape[-1] - 1)


def _reduce(operation: str, src: Tensor, indptr: Tensor, out: Tensor | None) -> Tensor:
    return written(_groups(indptr).apply(operation, src), out)


def _extremum(operation: str, src: Tensor, indptr: Tensor, out: Tensor | None) -> tuple[Tensor, Tensor]:
    values, arg = _groups(indptr).extremum(operation, src)
    return written(values, out), arg


def segment_sum_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Add up the values between each two offsets. `segment_add_csr` is the same function.

    Parameters
    ----------
    src : Tensor
        The values.
    indptr : Tensor (..., groups + 1) of int
        Where each group begins. Its last axis is the axis of `src` to reduce.
    out : Tensor, optional
        It is overwritten with the result.

    Returns
    -------
    Tensor
        The sums.
    """
    return _reduce("sum", src, indptr, out)


def segment_mean_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Average the values between each two offsets.

    Parameters
    ----------
    src : Tensor
        The values.
    indptr : Tensor (..., groups + 1) of int
        Where each group begins. Its last axis is the axis of `src` to reduce.
    out : Tensor, optional
        It is overwritten with the result.

    Returns
    -------
    Tensor
        The means.
    """
    return _reduce("mean", src, indptr, out)


def segment_min_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Find the least value between each two offsets.

    Parameters
    ----------
    src : Tensor
        The values.
    indptr : Tensor (..., groups + 1) of int
        Where each group begins. Its last axis is the axis of `src` to reduce.
    out : Tensor, optional
        It is overwritten with the result.

    Returns
    -------
    values, arg : Tensor
        The minima and their positions, as from `scatter_min`.
    """
    return _extremum("min", src, indptr, out)


def segment_max_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Find the greatest value between each two offsets.

    Parameters
    ----------
    src : Tensor
        The values.
    indptr : Tensor (..., groups + 1) of int
        Where each group begins. Its last axis is the axis of `src` to reduce.
    out : Tensor, optional
        It is overwritten with the result.

    Returns
    -------
    values, arg : Tensor
        The maxima and their positions, as from `scatter_max`.
    """
    return _extremum("max", src, indptr, out)


def segment_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum") -> Tensor:
    """Reduce the values between each two offsets.

    Parameters
    ----------
    src : Tensor
        The values.
    indptr : Tensor (..., groups + 1) of int
        Where each group begins. Its last axis is the axis of `src` to reduce.
    out : Tensor, optional
        It is overwritten with the result.
    reduce : {"sum", "add", "mean", "min", "max"}, default "sum"
        The reduction.

    Returns
    -------
    Tensor
        In the shape of `src`, but with the groups along the reduced axis.
    """
    operation = operation_of(reduce)
    if operation in ("min", "max"):
        return _extremum(operation, src, indptr, out)[0]
    return _reduce(operation, src, indptr, out)


def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Repeat the value of each group for all entries between its two offsets.

    Parameters
    ----------
    src : Tensor
        The values of the groups.
    indptr : Tensor (..., groups + 1) of int
        Where each group begins. Its last axis is the axis of `src` to gather along.
    out : Tensor, optional
        It gets the result. Its entries that no group covers keep their values.

    Returns
    -------
    Tensor
        In the shape of `src`, but with the entries along that axis.
    """
    groups = _groups(indptr)
    if out is None:
        return groups.apply("gather", src, size_from(indptr, 0, "out"))
    length = extent_of_out(out, src, groups.dim)
    places = torch.arange(length, device=indptr.device)
    covered = (indptr[..., :1] <= places) & (places < indptr[..., -1:])
    return out.copy_(torch.where(with_rank(covered, out.ndim), groups.apply("gather", src, length), out))


segment_add_csr = segment_sum_csr
"""Another name for `segment_sum_csr`."""
