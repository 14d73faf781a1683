from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch._C import _are_functorch_transforms_active, _is_tracing, _len_torch_dispatch_stack
from torch.autograd import forward_ad
from torch.compiler import is_compiling

from .._arguments import at_least, signed_seed, wrong_type
from .._errors import InvalidArgument
from .._places import on_host

Function: TypeAlias = Callable[..., Any]
_PLAIN = {int, str, bool, float, type(None)}  # To ask whether one is a tensor takes several times as long.


def _refuse_tangents(arguments: tuple[Any, ...]) -> None:
    """A custom operator would drop them in silence."""
    if any(isinstance(each, Tensor) and forward_ad.unpack_dual(each).tangent is not None for each in arguments):
        raise NotImplementedError("vicinal has no forward-mode derivatives; use torch.autograd.grad")


def is_recorded(arguments: tuple[Any, ...]) -> bool:
    """Whether autograd, a compiler, a mode or a subclass must see this call. Raises for those that cannot."""
    if forward_ad._current_level >= 0:
        _refuse_tangents(arguments)
    if is_compiling():
        return True
    if _is_tracing():
        raise NotImplementedError("vicinal does not support TorchScript; use torch.compile")
    for argument in arguments:
        kind = type(argument)
        if kind is Tensor:
            if argument.requires_grad and torch.is_grad_enabled():
                return True
        elif kind not in _PLAIN and issubclass(kind, Tensor):
            return True
    return bool(_len_torch_dispatch_stack() or _are_functorch_transforms_active())


def _needs_dispatch(arguments: tuple[Any, ...]) -> bool:
    """The dispatcher also serves the tensors that the library cannot read: meta and lazily negated ones."""
    needs = is_recorded(arguments)
    if needs and is_compiling():
        return True
    for argument in arguments:
        if type(argument) is Tensor:
            if argument.is_meta and not arguments[0].is_meta:
                raise InvalidArgument(f"one tensor is on {arguments[0].device}, but another is on the meta device")
            needs = needs or argument.is_meta or argument.is_neg()
    return needs


def operator(
    fake: Callable[..., Any], backward: Callable[..., Any] | None = None, save: Callable[..., None] | None = None
) -> Callable[[Function], Function]:
    """Makes a function torch.ops.vicinal.NAME. A call that nothing records skips the dispatcher, which saves 20 µs."""

    def register(function: Function) -> Function:
        name = f"vicinal::{function.__name__.removesuffix('_op')}"
        registered = torch.library.custom_op(name, function, mutates_args=())
        registered.register_fake(fake)
        if backward:
            registered.register_autograd(backward, setup_context=save)

        def call(*arguments: Any) -> Any:
            return registered(*arguments) if _needs_dispatch(arguments) else function(*arguments)

        return call

    return register


def is_capturing(like: Tensor) -> bool:
    return bool(not is_compiling() and like.is_cuda and torch.cuda.is_current_stream_capturing())


def detached(values: Tensor | None) -> Tensor | None:
    return values.detach() if values is not None and values.requires_grad else values


def tensor(name: str, value: Any) -> Tensor:
    if not isinstance(value, Tensor):
        raise wrong_type(name, value, "a tensor")
    return value


def with_axes(name: str, value: Any) -> Tensor:
    if tensor(name, value).ndim == 0:
        raise InvalidArgument(f"{name} has no axes, but needs at least one")
    return value


def count_of(name: str, value: Any, lowest: int = 0) -> int:
    """A compiler may not know its value, so there the operator is left to check it."""
    is_symbolic = isinstance(value, torch.SymInt) or (type(value) is int and is_compiling())
    return value if is_symbolic else at_least(lowest, name, value)


def optional(read: Callable[[str, Any], Any], name: str, value: Any) -> Any:
    return None if value is None else read(name, value)


def seed_on(like: Tensor, seed: int | Tensor | None) -> Tensor | None:
    if seed is None or isinstance(seed, Tensor):
        return seed
    return like.new_full((1,), signed_seed(seed), dtype=torch.int64)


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
            values = on_host(name, values, "iuf" if dtype == torch.float64 else "biuf").copy()
        if not is_capturing(like):
            return torch.asarray(values, dtype=dtype, device=like.device, copy=True)
    # A capture allows no copy from the host.
    host = torch.as_tensor(values, dtype=dtype, device="cpu")
    return torch.stack([like.new_full((), each, dtype=host.dtype) for each in host.flatten().tolist()]).view(host.shape)
