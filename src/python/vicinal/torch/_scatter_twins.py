"""The reductions as TorchScript calls them. It takes neither **options nor keyword-only defaults."""

from torch import Tensor

from .._errors import InvalidArgument
from ._scatter import (
    apply,
    apply_extremum,
    gather,
    grouping_of,
    scatter,
    scatter_max,
    scatter_mean,
    scatter_min,
    scatter_softmax,
    scatter_sum,
)
from ._script import scripted_for


@scripted_for(scatter)
def _scatter(
    operation: str,
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    dim: int = 0,
    sorted: bool = False,
    offsets: Tensor | None = None,
    length: int | None = None,
    correction: int = 1,
) -> Tensor:
    if operation in ("min", "max"):
        raise InvalidArgument(f"in TorchScript, scatter has only one result; call scatter_{operation}")
    if correction not in (0, 1):
        raise InvalidArgument(f"correction is {correction}, but must be 0 or 1")
    return apply(
        operation, source, *grouping_of(operation, source, index, dim_size, dim, sorted, offsets, length), correction
    )


@scripted_for(scatter_sum)
def _scatter_sum(
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    dim: int = 0,
    sorted: bool = False,
    offsets: Tensor | None = None,
    length: int | None = None,
) -> Tensor:
    return _scatter("sum", source, index, dim_size, dim, sorted, offsets, length)


@scripted_for(scatter_mean)
def _scatter_mean(
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    dim: int = 0,
    sorted: bool = False,
    offsets: Tensor | None = None,
    length: int | None = None,
) -> Tensor:
    return _scatter("mean", source, index, dim_size, dim, sorted, offsets, length)


@scripted_for(scatter_min)
def _scatter_min(
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    dim: int = 0,
    sorted: bool = False,
    offsets: Tensor | None = None,
    length: int | None = None,
) -> tuple[Tensor, Tensor]:
    return apply_extremum("min", source, *grouping_of("min", source, index, dim_size, dim, sorted, offsets, length))


@scripted_for(scatter_max)
def _scatter_max(
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    dim: int = 0,
    sorted: bool = False,
    offsets: Tensor | None = None,
    length: int | None = None,
) -> tuple[Tensor, Tensor]:
    return apply_extremum("max", source, *grouping_of("max", source, index, dim_size, dim, sorted, offsets, length))


@scripted_for(scatter_softmax)
def _scatter_softmax(
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    dim: int = 0,
    sorted: bool = False,
    offsets: Tensor | None = None,
    length: int | None = None,
) -> Tensor:
    return _scatter("softmax", source, index, dim_size, dim, sorted, offsets, length)


@scripted_for(gather)
def _gather(
    source: Tensor,
    index: Tensor | None = None,
    dim_size: int | None = None,
    dim: int = 0,
    sorted: bool = False,
    offsets: Tensor | None = None,
    length: int | None = None,
) -> Tensor:
    return _scatter("gather", source, index, dim_size, dim, sorted, offsets, length)
