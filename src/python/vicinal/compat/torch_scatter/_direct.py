"""The shortest way to the library, for one axis of offsets or indices when nothing records the call.

These operations are so quick that the general way would add a tenth to them. Each function returns None, having written
nothing, for all that needs that way, which also words the errors.
"""

from typing import Any

import torch
from torch import Tensor

from ..._errors import DeviceFault, InvalidArgument
from ..._places import place_of_tensor
from ..._scatter import Reduction, grouped, run_atomically, run_by_segment
from ...torch._operators import is_recorded
from ...torch._scatter import size_from


def _applies(src: Tensor, grouping: Tensor, out: Tensor | None) -> bool:
    """The library itself refuses the types and devices that it cannot read."""
    are_tensors = type(src) is Tensor and type(grouping) is Tensor and (out is None or type(out) is Tensor)
    return are_tensors and grouping.ndim == 1 and not is_recorded((src, grouping, out))


def _new(src: Tensor, rows: int) -> Tensor:
    """The usual rank spares the slicing of a shape, which takes a microsecond."""
    shape = src.shape
    return src.new_empty(rows, shape[1]) if len(shape) == 2 else src.new_empty(rows, *shape[1:])


def reduce_csr(operation: str, src: Tensor, indptr: Tensor, out: Tensor | None) -> Any:
    if not _applies(src, indptr, out) or (groups := indptr.numel() - 1) < 1:
        return None
    result = _new(src, groups) if out is None else out
    arrays = {"source": src, "new_out" if out is None else "out": result}
    if has_arg := operation in ("min", "max"):
        arrays["new_arg"] = torch.empty_like(result, dtype=torch.int64, memory_format=torch.contiguous_format)
    try:
        run_by_segment(place_of_tensor(src), operation, indptr, 0, arrays)
    except InvalidArgument:
        return None
    return (result, arrays["new_arg"]) if has_arg else result


def reduce_coo(operation: Reduction, src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None) -> Any:
    """For a sum or a mean."""
    if not _applies(src, index, out) or out is not None or type(dim_size) is not int or not src.is_floating_point():
        return None
    try:
        return grouped(index, dim_size, 0, True, None, None)(operation, src)
    except InvalidArgument:
        return None


def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None) -> Tensor | None:
    if not _applies(src, indptr, out):
        return None
    if out is None:
        out = _new(src, size_from(indptr[-1:], 0, "out"))
        operation, arrays = "gather", {"source": src, "new_out": out}
    else:
        operation, arrays = "gather_covered", {"source": src, "out": out}
    try:
        run_by_segment(place_of_tensor(src), operation, indptr, 0, arrays)
    except InvalidArgument:
        return None
    except DeviceFault:
        if operation == "gather":  # The last offset gave the length, but may itself be the wrong one.
            return None
        raise
    return out


def gather_coo(src: Tensor, index: Tensor, out: Tensor | None) -> Tensor | None:
    if not _applies(src, index, out):
        return None
    result = _new(src, index.numel()) if out is None else out
    arrays = {"source": src, "new_out" if out is None else "out": result}
    try:
        run_atomically(place_of_tensor(src), "gather", index, 0, arrays)
    except InvalidArgument:
        return None
    return result
