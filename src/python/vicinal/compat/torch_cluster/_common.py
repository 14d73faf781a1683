import torch
from torch import Tensor

from ..._errors import CaptureError
from ...torch._operators import is_capturing


def floats(values: Tensor) -> Tensor:
    """In float32 or float64, whichever holds them, and without a gradient."""
    values = values.detach() if values.requires_grad else values
    if values.dtype in (torch.float32, torch.float64):
        return values
    return values.float() if values.is_floating_point() else values.double()


def points_of(x: Tensor) -> Tensor:
    return floats(x if x.ndim == 2 else x[:, None] if x.ndim == 1 else x.flatten(1))


def integers(batch: Tensor | None) -> Tensor | None:
    return batch if batch is None or batch.dtype in (torch.int64, torch.int32) else batch.long()


def need_eager(tensor: Tensor, argument: str) -> None:
    if is_capturing(tensor):
        raise CaptureError(f"this call cannot be captured, because it reads a size from the device; pass {argument}")


def count_systems(batch_size: int | None, *batches: Tensor | None) -> int:
    """The last entries of the batch vectors decide. That they are sorted is checked on the device."""
    distinct = batches[:1] if batches[-1] is batches[0] else batches
    ends = [batch for batch in distinct if batch is not None and batch.numel()]
    if batch_size is not None or not ends:
        return 1 if batch_size is None else batch_size
    need_eager(ends[0], "batch_size")
    return int(max(end[-1].item() for end in ends)) + 1
