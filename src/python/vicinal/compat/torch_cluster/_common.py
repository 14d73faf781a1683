import torch
from torch import Tensor

from ..._errors import InvalidArgument
from ...torch._arguments import count_of, tensor, with_axes
from ...torch._operators import is_eager, need_eager


def floats(name: str, values: Tensor) -> Tensor:
    """In float32 or float64, whichever holds them, and without a gradient."""
    values = values.detach() if tensor(name, values).requires_grad else values
    if values.dtype in (torch.float32, torch.float64):
        return values
    if values.is_complex():
        raise InvalidArgument(f"{name} has the type {values.dtype}, but must hold real numbers")
    if values.dtype == torch.int64 and is_eager(values) and ((values > 1 << 53) | (values < -(1 << 53))).any():
        raise InvalidArgument(f"{name} has integers past 2^53, which lose digits as floats; subtract an origin first")
    return values.float() if values.is_floating_point() else values.double()


def points_of(name: str, x: Tensor) -> Tensor:
    rank = with_axes(name, x).ndim
    return floats(name, x if rank == 2 else x[:, None] if rank == 1 else x.flatten(1))


def integers(name: str, batch: Tensor | None) -> Tensor | None:
    if batch is not None and tensor(name, batch).ndim != 1:
        raise InvalidArgument(f"{name} has the shape {tuple(batch.shape)}, but must have one axis")
    if batch is None or batch.dtype in (torch.int64, torch.int32):
        return batch
    if batch.is_complex() or (batch.is_floating_point() and is_eager(batch) and (batch != batch.trunc()).any()):
        raise InvalidArgument(f"{name} holds numbers that are not whole")
    return batch.long()


def count_systems(batch_size: int | None, *batches: Tensor | None) -> int:
    """The last entries of the batch vectors decide. That they are sorted is checked on the device."""
    distinct = batches[:1] if batches[-1] is batches[0] else batches
    ends = [batch for batch in distinct if batch is not None and batch.numel()]
    if batch_size is not None or not ends:
        return 1 if batch_size is None else max(count_of("batch_size", batch_size), 1)
    need_eager(ends[0], "batch_size")
    return int(max(end[-1].item() for end in ends)) + 1
