"""Reductions by a sorted index, along its last axis."""

from torch import Tensor

from ..._scatter import Reduction
from . import _direct
from ._common import Groups, by_index, extremum_into, last_axis, operation_of, reduce_into, written


def _groups(src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None) -> Groups:
    return by_index(src, index, last_axis("index", index), out, dim_size, "sorted")


def _add_up(operation: Reduction, src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None) -> Tensor:
    if (result := _direct.reduce_coo(operation, src, index, out, dim_size)) is not None:
        return result
    return reduce_into(operation, _groups(src, index, out, dim_size), src, out)


def segment_sum_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    return _add_up("sum", src, index, out, dim_size)


def segment_mean_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    return _add_up("mean", src, index, out, dim_size)


def segment_min_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    return extremum_into("min", _groups(src, index, out, dim_size), src, out)


def segment_max_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    return extremum_into("max", _groups(src, index, out, dim_size), src, out)


def segment_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None, reduce: str = "sum"
) -> Tensor:
    operation = operation_of(reduce)
    if operation in ("min", "max"):
        return extremum_into(operation, _groups(src, index, out, dim_size), src, out)[0]
    return _add_up("sum" if operation == "sum" else "mean", src, index, out, dim_size)


def gather_coo(src: Tensor, index: Tensor, out: Tensor | None = None) -> Tensor:
    if (result := _direct.gather_coo(src, index, out)) is not None:
        return result
    return written(Groups(index, "index", last_axis("index", index), index.shape[-1])("gather", src), out)


segment_add_coo = segment_sum_coo
