"""The shortest way to the library, for one axis of offsets or indices when nothing records the call.

These operations are so quick that the general way would add a tenth to them. Each function returns None, having written
nothing, for all that needs that way, which also words the errors.
"""

from typing import Any

import torch
from torch import Tensor

from ..._errors import InvalidArgument
from ..._places import place_of_tensor
from ..._scatter import run_atomically, run_by_segment
from ...torch._operators import needs_dispatch
from ...torch._scatter import size_from


def reduce_csr(operation: str, src: Tensor, indptr: Tensor, out: Tensor | None) -> Any:
    if needs_dispatch((src, indptr, out)) or indptr.ndim != 1 or not (groups := indptr.shape[0] - 1) > 0:
        return None
    result = src.new_empty(groups, *src.shape[1:]) if out is None else out
    arrays = {"source": src, "new_out" if out is None else "out": result}
    if has_arg := operation in ("min", "max"):
        arrays["new_arg"] = torch.empty_like(result, dtype=torch.int64, memory_format=torch.contiguous_format)
    try:
        run_by_segment(place_of_tensor(src), operation, indptr, 0, arrays)
    except InvalidArgument:
        return None
    return (result, arrays["new_arg"]) if has_arg else result


def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None) -> Tensor | None:
    if needs_dispatch((src, indptr, out)) or indptr.ndim != 1:
        return None
    if out is None:
        out = src.new_empty(size_from(indptr[-1:], 0, "out"), *src.shape[1:])
        operation, arrays = "gather", {"source": src, "new_out": out}
    else:
        operation, arrays = "gather_covered", {"source": src, "out": out}
    try:
        run_by_segment(place_of_tensor(src), operation, indptr, 0, arrays)
    except InvalidArgument:
        return None
    return out


def gather_coo(src: Tensor, index: Tensor, out: Tensor | None) -> Tensor | None:
    if needs_dispatch((src, index, out)) or index.ndim != 1:
        return None
    result = src.new_empty(index.shape[0], *src.shape[1:]) if out is None else out
    arrays = {"source": src, "new_out" if out is None else "out": result}
    try:
        run_atomically(place_of_tensor(src), "gather", index, 0, arrays)
    except InvalidArgument:
        return None
    return result
