"""Where a call runs: the framework of its first array, with that array's device and the current stream."""

import math
import sys
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arguments import integer, signed_seed, wrong_type
from ._errors import CaptureError, InvalidArgument

Array: TypeAlias = Any
"""An array of NumPy, PyTorch or CuPy. Results have this type, since the arguments choose their framework."""

HOST = -1
_ARRAY = "an array of NumPy, PyTorch or CuPy"


def is_foreign(values: Any) -> bool:
    """Whether it is an array of PyTorch or CuPy."""
    if type(values) is np.ndarray:
        return False
    return hasattr(values, "data_ptr") or ("cupy" in sys.modules and isinstance(values, sys.modules["cupy"].ndarray))


def is_number(value: Any) -> bool:
    """For an argument that takes one number or an array of them: whether it is neither an array, a list nor None."""
    return not (value is None or isinstance(value, (list, tuple, np.ndarray)) or is_foreign(value))


def refuse_masked(name: str, values: Any) -> None:
    for row in values if isinstance(values, (list, tuple)) else (values,):
        if hasattr(row, "mask") and np.ma.is_masked(row):
            raise InvalidArgument(f"{name} has masked entries, whose values would be used; leave them out or fill them")


def on_host(name: str, values: Any, kinds: str = "iuf") -> Array:
    """As np.asarray, for values of NumPy's `kinds`, none of them masked."""
    if type(values) is np.ndarray and values.dtype.kind in kinds:
        return values
    refuse_masked(name, values)
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InvalidArgument(f"{name} cannot be made an array: {error}") from None
    if array.dtype.kind not in kinds:
        raise wrong_type(name, values, "an array of numbers")
    return array


def _is_buffer(values: Any) -> bool:
    try:
        memoryview(values).release()
    except (TypeError, ValueError):
        return False
    return not isinstance(values, np.generic)


def _recycled_array(shape: Sequence[int], dtype: Any) -> Array:
    """As np.empty, on pages that later arrays use again once the last that refers to them is gone."""
    block = _core.recycled_bytes(math.prod(shape) * np.dtype(dtype).itemsize)
    return np.empty(shape, dtype) if block is None else np.ndarray(shape, dtype, block)


class Place:
    """NumPy's, and the base of the others. A dtype is the framework's, or its name."""

    device = HOST
    stream = 0
    capturing = False
    has_gradients = False

    def memory(self) -> int:
        """The most bytes that a call can get."""
        return _core.memory_of(self.device)

    def need_memory(self, size: int, what: str) -> None:
        _core.need_memory(self.device, float(size), what)

    def empty(self, shape: Sequence[int], dtype: Any) -> Array:
        try:
            return self._empty(shape, dtype)
        except (MemoryError, RuntimeError, ValueError, TypeError):
            # What might fit at another time keeps the framework's error, which callers catch to retry.
            itemsize = np.dtype(dtype).itemsize if isinstance(dtype, str) else dtype.itemsize
            self.need_memory(itemsize * math.prod(max(n, 1) for n in shape), f"an array of the shape {tuple(shape)}")
            raise

    def _empty(self, shape: Sequence[int], dtype: Any) -> Array:
        return np.empty(shape, dtype)

    def large_empty(self, shape: Sequence[int], dtype: Any) -> Array:
        """The same for arrays so large that the host's page faults count."""
        return _recycled_array(shape, dtype) if self.device == HOST else self.empty(shape, dtype)

    def scratch(self, size: int) -> Array:
        """At least so many bytes, for the library."""
        return self.empty((size // 8 + 1,), "int64")

    def full(self, value: float, dtype: Any) -> Array:
        return np.full(1, value, dtype)

    def copy_of(self, values: Any) -> Array:
        return np.asarray(values)

    def needs_gradients(self, *arrays: Array) -> bool:
        return False

    def refuse_gradients(self, *arrays: Array) -> None:
        """Raises where a result would silently lack its gradient."""
        if self.needs_gradients(*arrays):
            raise InvalidArgument(
                "a tensor requires a gradient, which this call lacks; use vicinal.torch, or detach it"
            )

    def array(self, name: str, values: Any) -> Array:
        """Turns a list, a tuple or a buffer into an array. It leaves arrays and None."""
        if values is None or isinstance(values, np.ndarray) or is_foreign(values):
            return values
        if _is_buffer(values):
            return on_host(name, memoryview(values), "biuf")
        if not isinstance(values, (list, tuple, range)):
            raise wrong_type(name, values, _ARRAY)
        self.need_eager("a list has to be copied to the device; pass an array")
        return self.copy_of(on_host(name, values, "biuf") if values else np.zeros(0, np.int64))

    def required(self, name: str, values: Any) -> Array:
        """The same, for an array of at least one axis."""
        array = self.array(name, values)
        if array is None or array.ndim == 0:
            raise wrong_type(name, values, f"{_ARRAY}, with at least one axis")
        return array

    def reals(self, name: str, values: Any) -> Array:
        """The same, for real numbers that may be written as integers."""
        if isinstance(values, (list, tuple)):
            return self.array(name, reals(name, values).tolist()) if values else self.empty((0,), "float64")
        return reals(name, self.array(name, values))

    def integer(self, name: str, value: Any) -> Array:
        """Turns an integer into an array of one, and leaves arrays and None."""
        if not is_number(value):
            return self.array(name, value)
        number = signed_seed(value) if name == "seed" else integer(name, value)
        if not -(1 << 63) <= number < 1 << 63:
            raise InvalidArgument(f"{name} is {number}, but must fit into 64 bits")
        return self.full(number, "int64")

    def need_eager(self, reason: str) -> None:
        if self.capturing:
            raise CaptureError(f"this call cannot be captured, because {reason}")


class TorchPlace(Place):
    """It holds nothing but the device and the stream, so calls share it."""

    has_gradients = True

    def __init__(self, device: int, stream: int, capturing: bool) -> None:
        self.torch = sys.modules["torch"]
        self.torch_device = self.torch.device("cpu") if device == HOST else self.torch.device("cuda", device)
        self.device, self.stream, self.capturing = device, stream, capturing

    def _dtype(self, dtype: Any) -> Any:
        return getattr(self.torch, dtype) if isinstance(dtype, str) else dtype

    def _empty(self, shape: Sequence[int], dtype: Any) -> Array:
        return self.torch.empty(shape, dtype=self._dtype(dtype), device=self.torch_device)

    def large_empty(self, shape: Sequence[int], dtype: Any) -> Array:
        name = str(dtype).removeprefix("torch.")
        if self.device != HOST or name not in ("int32", "int64", "float32", "float64"):
            return self.empty(shape, dtype)
        return self.torch.from_numpy(_recycled_array(shape, name))

    def full(self, value: float, dtype: Any) -> Array:
        return self.torch.full((1,), value, dtype=self._dtype(dtype), device=self.torch_device)

    def copy_of(self, values: Any) -> Array:
        return self.torch.tensor(np.asarray(values), device=self.torch_device)

    def needs_gradients(self, *arrays: Array) -> bool:
        for array in arrays:
            if getattr(array, "requires_grad", False):
                return bool(self.torch.is_grad_enabled())
        return False


class CupyPlace(Place):
    def __init__(self, array: Array) -> None:
        self.cupy = sys.modules["cupy"]
        self.cupy_device = array.device
        self.device = array.device.id
        stream = self.cupy.cuda.get_current_stream(self.device)
        self.stream = stream.ptr
        self.capturing = self.stream != 0 and stream.is_capturing()

    def _empty(self, shape: Sequence[int], dtype: Any) -> Array:
        with self.cupy_device:
            return self.cupy.empty(shape, dtype)

    def scratch(self, size: int) -> Array:
        scratch = super().scratch(size)
        if self.capturing:
            _captured_by_cupy.append(scratch)
        return scratch

    def full(self, value: float, dtype: Any) -> Array:
        with self.cupy_device:
            return self.cupy.full(1, value, dtype)

    def copy_of(self, values: Any) -> Array:
        with self.cupy_device:
            return self.cupy.asarray(values)


_captured_by_cupy: list[Array] = []
"""A graph of CuPy does not own its memory, so the pool would hand this out again while replays still write to it."""


_NUMPY = Place()
_torch_place = lru_cache(256)(TorchPlace)


@cache
def _stream_getter() -> Callable[[int], int]:
    """The public form makes a Stream object, which takes microseconds."""
    torch = sys.modules["torch"]
    return getattr(torch._C, "_cuda_getCurrentRawStream", lambda device: torch.cuda.current_stream(device).cuda_stream)


def place_of_tensor(tensor: Array) -> Place:
    if not tensor.is_cuda:
        return _torch_place(HOST, 0, False)
    device = tensor.get_device()
    stream = _stream_getter()(device)
    return _torch_place(device, stream, stream != 0 and sys.modules["torch"].cuda.is_current_stream_capturing())


def place_of(name: str, array: Any) -> Place:
    if isinstance(array, (np.ndarray, list, tuple, range)):
        return _NUMPY
    if hasattr(array, "data_ptr"):
        return place_of_tensor(array)
    if is_foreign(array):
        return CupyPlace(array)
    if not _is_buffer(array):
        raise wrong_type(name, array, _ARRAY)
    return _NUMPY


def reals(name: str, values: Any) -> Array:
    """Lists and integers on the host become float64, if that holds them. All other arrays stay as they are."""
    if isinstance(values, np.ndarray):
        if values.dtype.kind not in "iu":
            return values
    elif values is None or is_foreign(values):
        return values
    array = on_host(name, values)
    is_list = isinstance(values, (list, tuple))
    if array.dtype.kind == "f" and not is_list:
        return array
    converted = array.astype(np.float64)
    if (np.abs(converted) >= 1 << 53).any():
        # A list that mixes integers and floats has been rounded already.
        given = np.asarray(values, object).flat
        if any(isinstance(each, (int, np.integer)) and abs(int(each)) > 1 << 53 for each in given):
            raise InvalidArgument(
                f"{name} has integers past 2^53, which lose digits as floats; subtract an origin first"
            )
    return converted
