"""Reads arguments as vicinal._arguments does, in a way that torch.compile can follow.

To a compiler a number may be a symbol, and a NumPy scalar is a tensor. So it is only told apart from text there, and
its value is left to the operator to check. TorchScript has checked the types already, so its twins check only values.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_compiling, is_dynamo_compiling

from .. import _arguments as eager
from .._arguments import choice, signed_seed, wrong_type
from .._errors import InvalidArgument
from .._places import on_host
from ._operators import is_capturing
from ._script import scripted_for


def _is_traced(value: Any) -> bool:
    return isinstance(value, torch.SymInt) or (is_compiling() and value is not None and not isinstance(value, str))


def integer(name: str, value: Any) -> Any:
    return value if type(value) is int or _is_traced(value) else eager.integer(name, value)


def count_of(name: str, value: Any, lowest: int = 0) -> int:
    if type(value) is int and (is_dynamo_compiling() or lowest <= value < 1 << 63):
        return value
    return value if _is_traced(value) else eager.at_least(lowest, name, value)


def size_or_none(name: str, value: int | None) -> int | None:
    if value is None:
        return None
    return count_of(name, value)


def real(name: str, value: Any) -> float:
    return float(value) if type(value) is float or _is_traced(value) else eager.real(name, value)


def flag(name: str, value: Any) -> bool:
    return bool(value) if type(value) is bool or _is_traced(value) else eager.flag(name, value)


def tensor(name: str, value: Any) -> Tensor:
    if not isinstance(value, Tensor):
        raise wrong_type(name, value, "a tensor")
    return value


def with_axes(name: str, value: Tensor) -> Tensor:
    if tensor(name, value).ndim == 0:
        raise InvalidArgument(f"{name} has no axes, but needs at least one")
    return value


def shown(shape: list[int]) -> str:
    """For a message."""
    return str(shape) if torch.jit.is_scripting() else str(tuple(shape))


def optional(read: Callable[[str, Any], Any], name: str, value: Any) -> Any:
    return None if value is None else read(name, value)


def seed_on(like: Tensor, seed: int | Tensor | None) -> Tensor | None:
    if seed is None or isinstance(seed, Tensor):
        return seed
    return like.new_full((1,), seed if _is_traced(seed) else signed_seed(seed), dtype=torch.int64)


def on_device_of(like: Tensor, name: str, values: Any, dtype: Any = None) -> Tensor:
    """A tensor of that device stays as it is. Values from the host become one, which a graph freezes."""
    if isinstance(values, Tensor):
        if values.device == like.device or values.is_cuda or not is_capturing(like):
            return values.to(like.device)
        dtype = values.dtype
    elif type(values) in (int, float):
        return torch.full((), values, dtype=dtype, device=like.device)
    else:
        if not is_compiling():
            values = on_host(name, values, "iuf" if dtype == torch.float64 else "biuf")
            values = values.astype("float64" if dtype == torch.float64 else values.dtype.newbyteorder("="))
        if not is_capturing(like):
            return torch.asarray(values, dtype=dtype, device=like.device, copy=True)
    # A capture allows no copy from the host.
    host = torch.as_tensor(values, dtype=dtype, device="cpu")
    return torch.stack([like.new_full((), each, dtype=host.dtype) for each in host.flatten().tolist()]).view(host.shape)


@scripted_for(integer)
def _integer(name: str, value: int) -> int:
    return value


@scripted_for(count_of)
def _count_of(name: str, value: int, lowest: int = 0) -> int:
    if value < lowest:
        raise InvalidArgument(f"{name} is {value}, but must be at least {lowest}")
    return value


@scripted_for(real)
def _real(name: str, value: float) -> float:
    return value


@scripted_for(flag)
def _flag(name: str, value: bool) -> bool:
    return value


@scripted_for(tensor)
def _tensor(name: str, value: Tensor) -> Tensor:
    return value


@scripted_for(choice)
def _choice(name: str, value: str, choices: list[str]) -> int:
    if value not in choices:
        raise InvalidArgument(f"{name} is '{value}', but must be one of {choices}")
    return choices.index(value)


@scripted_for(on_device_of)
def _on_device_of(like: Tensor, name: str, values: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    return values.to(like.device)
