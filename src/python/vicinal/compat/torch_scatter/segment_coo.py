"""Reductions by a sorted index, along its last axis."""

from torch import Tensor

from ._common import Groups, by_index, extremum_into, last_axis, operation_of, reduce_into, written


def _groups(src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None) -> Groups:
    return by_index(src, index, last_axis("index", index), out, dim_size, "sorted")


def segment_sum_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    return reduce_into("sum", _groups(src, index, out, dim_size), src, out)


def segment_mean_coo(src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None) -> Tensor:
    return reduce_into("mean", _groups(src, index, out, dim_size), src, out)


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
    operation, groups = operation_of(reduce), _groups(src, index, out, dim_size)
    if operation in ("min", "max"):
        return extremum_into(operation, groups, src, out)[0]
    return reduce_into(operation, groups, src, out)


def gather_coo(src: Tensor, index: Tensor, out: Tensor | None = None) -> Tensor:
    return written(Groups(index, "index", last_axis("index", index), index.shape[-1]).apply("gather", src), out)


segment_add_coo = segment_sum_coo
