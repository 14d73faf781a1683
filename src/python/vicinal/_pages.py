"""Host memory for large results, which is used again once the last array that refers to it is gone.

The C library returns large blocks to the system as they are freed, so a loop of searches would have the system clear
new pages for every list. That can take twice as long as the search. The system may take the pages of a large spare
block whenever it needs them.
"""

import math
import mmap
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

_MOST_SPARE_BLOCKS = 16
_MOST_SPARE_BYTES = 256 << 20
_LEAST_FREED_BYTES = 8 << 20  # Smaller blocks have mostly small pages, which are slow to write after MADV_FREE.

_spare: list[mmap.mmap] = []
"""The oldest first. A block may come back on any thread and between any two steps, so each change is one call."""


def _advise(pages: mmap.mmap, advice: str) -> None:
    with suppress(AttributeError, OSError):  # Not every system has each.
        pages.madvise(getattr(mmap, advice))


def _take(size: int) -> mmap.mmap:
    for pages in _spare[::-1]:
        if size <= len(pages) <= size + size // 4:
            with suppress(ValueError):  # Another thread was quicker.
                _spare.remove(pages)
                return pages
    # The next frame's list may be a little longer, and pages that are never touched cost nothing.
    pages = mmap.mmap(-1, size + size // 16, mmap.MAP_PRIVATE)
    _advise(pages, "MADV_HUGEPAGE")
    return pages


def _give_back(pages: mmap.mmap) -> None:
    if len(pages) >= _LEAST_FREED_BYTES:
        _advise(pages, "MADV_FREE")
    _spare.append(pages)
    with suppress(IndexError):
        while len(_spare) > _MOST_SPARE_BLOCKS or sum(map(len, _spare[:])) > _MOST_SPARE_BYTES:
            del _spare[0]


class _Block:
    """The base of an array, which NumPy keeps alive for as long as any view of it."""

    _is_finalizing = staticmethod(sys.is_finalizing)  # As Python exits, the module's names may be gone.

    def __init__(self, pages: mmap.mmap, shape: Sequence[int], dtype: Any) -> None:
        self._pages = pages
        self.__array_interface__ = np.ndarray(shape, dtype, pages).__array_interface__

    def __del__(self) -> None:
        if not self._is_finalizing():
            _give_back(self._pages)


def recycled_array(shape: Sequence[int], dtype: Any) -> Any:
    """As np.empty."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if 0 < size <= _MOST_SPARE_BYTES // 2:
        try:
            return np.asarray(_Block(_take(size), shape, dtype))
        except OSError:
            _spare.clear()
    return np.empty(shape, dtype)
