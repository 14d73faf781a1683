import torch
from torch import Tensor

from ..._errors import InvalidArgument
from ...torch._arguments import count_of, shown, tensor, with_axes
from ...torch._operators import is_eager
from ...torch._scatter import size_from
from ...torch._sizes import larger, surely


def floats(name: str, values: Tensor) -> Tensor:
    """In float32 or float64, whichever holds them, and without a gradient."""
    values = values.detach() if tensor(name, values).requires_grad else values
    if values.dtype in (torch.float32, torch.float64):
        return values
    if values.is_complex():
        raise InvalidArgument(f"{name} has the type {values.dtype}, but must hold real numbers")
    if values.dtype == torch.int64 and is_eager(values) and bool(((values > 1 << 53) | (values < -(1 << 53))).any()):
        raise InvalidArgument(f"{name} has integers past 2^53, which lose digits as floats; subtract an origin first")
    return values.float() if values.is_floating_point() else values.double()


def points_of(name: str, x: Tensor) -> Tensor:
    if tensor(name, x).ndim != 2:
        x = x[:, None] if with_axes(name, x).ndim == 1 else x.flatten(1)
    return floats(name, x)


def integers(name: str, batch: Tensor | None) -> Tensor | None:
    if batch is None:
        return None
    if tensor(name, batch).ndim != 1:
        raise InvalidArgument(f"{name} has the shape {shown(batch.shape)}, but must have one axis")
    if batch.dtype in (torch.int64, torch.int32):
        return batch
    if batch.is_complex() or (batch.is_floating_point() and is_eager(batch) and bool((batch != batch.trunc()).any())):
        raise InvalidArgument(f"{name} holds numbers that are not whole")
    return batch.long()


def given_systems(batch_size: int | None) -> int | None:
    """Without it the operators count them."""
    if batch_size is None:
        return None
    return larger(count_of("batch_size", batch_size), 1)


def count_systems(batch: Tensor | None) -> int:
    """The last entry decides. That the batch vector is sorted is checked on the device."""
    systems = 1 if batch is None else size_from(batch[-1:], 1, "batch_size")
    return 1 if surely(systems == 0) else systems
