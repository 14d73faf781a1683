"""Where a call runs: the framework of its first array, with that array's device and the current stream."""

import sys
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np

from ._errors import CaptureError, InvalidArgument

Array: TypeAlias = Any
"""An array of NumPy, PyTorch or CuPy."""

HOST = -1


class Place:
    """NumPy's, and the base of the others. A dtype is the framework's, or its name."""

    device = HOST
    stream = 0
    capturing = False

    def empty(self, shape: Sequence[int], dtype: Any) -> Array:
        return np.empty(shape, dtype)

    def full(self, value: float, dtype: Any) -> Array:
        return np.full(1, value, dtype)

    def copy_of(self, values: Any) -> Array:
        return np.asarray(values)

    def wait_for_device(self) -> None:
        """For all its streams."""

    def refuse_gradients(self, *arrays: Array) -> None:
        """Raises where a result would silently lack its gradient."""

    def array(self, values: Any) -> Array:
        """Turns a list or a tuple into an array, and leaves all else."""
        if not isinstance(values, (list, tuple)):
            return values
        self.need_eager("a list has to be copied to the device; pass an array")
        return self.copy_of(values if values else np.zeros(0, np.int64))

    def integer(self, value: Any) -> Array:
        """Turns an integer into an array of one, and leaves all else."""
        return self.full(int(value), "int64") if isinstance(value, (int, np.integer)) else self.array(value)

    def need_eager(self, reason: str) -> None:
        if self.capturing:
            raise CaptureError(f"this call cannot be captured, because {reason}")


class TorchPlace(Place):
    """It holds nothing but the device and the stream, so calls share it."""

    def __init__(self, device: int, stream: int, capturing: bool) -> None:
        self.torch = sys.modules["torch"]
        self.torch_device = self.torch.device("cpu") if device == HOST else self.torch.device("cuda", device)
        self.device, self.stream, self.capturing = device, stream, capturing

    def _dtype(self, dtype: Any) -> Any:
        return getattr(self.torch, dtype) if isinstance(dtype, str) else dtype

    def empty(self, shape: Sequence[int], dtype: Any) -> Array:
        return self.torch.empty(shape, dtype=self._dtype(dtype), device=self.torch_device)

    def full(self, value: float, dtype: Any) -> Array:
        return self.torch.full((1,), value, dtype=self._dtype(dtype), device=self.torch_device)

    def copy_of(self, values: Any) -> Array:
        return self.torch.tensor(np.asarray(values), device=self.torch_device)

    def wait_for_device(self) -> None:
        self.torch.cuda.synchronize(self.device)

    def refuse_gradients(self, *arrays: Array) -> None:
        for array in arrays:
            if getattr(array, "requires_grad", False) and self.torch.is_grad_enabled():
                raise InvalidArgument(
                    "a tensor requires a gradient, which this call lacks; use vicinal.torch, or detach it"
                )


class CupyPlace(Place):
    def __init__(self, array: Array) -> None:
        self.cupy = sys.modules["cupy"]
        self.cupy_device = array.device
        self.device = array.device.id
        stream = self.cupy.cuda.get_current_stream(self.device)
        self.stream = stream.ptr
        self.capturing = self.stream != 0 and stream.is_capturing()

    def empty(self, shape: Sequence[int], dtype: Any) -> Array:
        with self.cupy_device:
            return self.cupy.empty(shape, dtype)

    def full(self, value: float, dtype: Any) -> Array:
        with self.cupy_device:
            return self.cupy.full(1, value, dtype)

    def copy_of(self, values: Any) -> Array:
        with self.cupy_device:
            return self.cupy.asarray(values)

    def wait_for_device(self) -> None:
        self.cupy_device.synchronize()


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


def place_of(array: Any) -> Place:
    if hasattr(array, "data_ptr"):
        return place_of_tensor(array)
    if isinstance(array, (np.ndarray, list, tuple)):
        return _NUMPY
    if "cupy" in sys.modules and isinstance(array, sys.modules["cupy"].ndarray):
        return CupyPlace(array)
    raise InvalidArgument(f"a {type(array).__name__} was passed in place of an array of NumPy, PyTorch or CuPy")


def reals(values: Any) -> Array:
    """Lists and NumPy's integers become float64. All else stays as it is."""
    if isinstance(values, (list, tuple)) or (isinstance(values, np.ndarray) and values.dtype.kind in "iu"):
        return np.asarray(values, np.float64)
    return values
