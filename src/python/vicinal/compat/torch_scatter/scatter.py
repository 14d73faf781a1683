"""Reductions by an index in any order."""

from torch import Tensor

from ._common import by_index, extremum_into, operation_of, reduce_by_index


def scatter_sum(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return reduce_by_index("sum", src, index, dim, out, dim_size)


def scatter_mul(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return reduce_by_index("product", src, index, dim, out, dim_size)


def scatter_mean(
    src: Tensor, index: Tensor, dim: int = -1, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return reduce_by_index("mean", src, index, dim, out, dim_size)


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
    operation = operation_of(reduce, has_product=True)
    if operation in ("min", "max"):
        return extremum_into(operation, by_index(src, index, dim, out, dim_size), src, out)[0]
    return reduce_by_index(operation, src, index, dim, out, dim_size)


scatter_add = scatter_sum
