"""Reductions by an index in any order."""

from torch import Tensor

from ._common import by_index, extremum_into, operation_of, reduce_into, values_into


def scatter_sum(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return reduce_into("sum", by_index(src, index, dim, out, dim_size), src, out)


def scatter_mul(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return reduce_into("product", by_index(src, index, dim, out, dim_size), src, out)


def scatter_mean(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return reduce_into("mean", by_index(src, index, dim, out, dim_size), src, out)


def scatter_min(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    return extremum_into("min", by_index(src, index, dim, out, dim_size), src, out)


def scatter_max(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    return extremum_into("max", by_index(src, index, dim, out, dim_size), src, out)


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    operation = operation_of(reduce, ("sum", "add", "mul", "mean", "min", "max"))
    return values_into(operation, by_index(src, index, dim, out, dim_size), src, out)


scatter_add = scatter_sum
