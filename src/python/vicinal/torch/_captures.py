"""What lets a call be captured in a CUDA graph as users first write it."""

import weakref
from contextlib import suppress
from functools import wraps
from typing import Any

import torch
from torch import Tensor

from .. import _core
from .._errors import Error


def start_before_captures() -> None:
    """Starting Kokkos on a GPU waits for that, which a capture forbids. So each capture first starts it there.

    At any earlier time it would cost those who use only the CPU, or make a context on a GPU that is not the rank's.
    """
    begin = torch.cuda.CUDAGraph.capture_begin

    @wraps(begin)
    def capture_begin(*arguments: Any, **options: Any) -> Any:
        if _core.gpu_count() > 0 and not torch.cuda.is_current_stream_capturing():
            with suppress(Error):  # A GPU that this build cannot use is an error only for a call on it.
                _core.start_gpu(torch.cuda.current_device())
        return begin(*arguments, **options)

    torch.cuda.CUDAGraph.capture_begin = capture_begin


_MOST_VIEWS = 64
_sizes: "weakref.WeakKeyDictionary[Any, dict[tuple[Any, ...], int]]" = weakref.WeakKeyDictionary()
"""By the storage of an index and its place there, so that a view like edge_index[1] may be taken anew."""


def _storage_and_place(index: Tensor) -> tuple[Any, tuple[Any, ...]]:
    while torch._C._functorch.is_functorch_wrapped_tensor(index):  # Such a wrapper has no storage.
        index = torch._C._functorch.get_unwrapped(index)
    return index.untyped_storage(), (index.storage_offset(), index.shape, index.stride(), index.dtype)


def remember_size(index: Tensor, size: int) -> None:
    """Of the result that an eager call has found for this index."""
    storage, place = _storage_and_place(index)
    by_view = _sizes.setdefault(storage, {})
    if len(by_view) >= _MOST_VIEWS:
        del by_view[next(iter(by_view))]
    by_view[place] = size


def remembered_size(index: Tensor) -> int | None:
    storage, place = _storage_and_place(index)
    return _sizes.get(storage, {}).get(place)


def renumbered(index: Tensor, axis: int) -> Tensor:
    """The same groups, with numbers below the length of that axis. Negative entries stay as they are."""
    lines = index.movedim(axis, -1).contiguous()
    first_places = torch.searchsorted(lines.sort().values, lines)
    return torch.where(lines < 0, lines, first_places).movedim(-1, axis)
