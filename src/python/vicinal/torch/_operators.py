from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch._C import _are_functorch_transforms_active, _is_tracing, _len_torch_dispatch_stack
from torch.autograd import forward_ad
from torch.compiler import is_compiling

from .._errors import CaptureError, InvalidArgument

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


def need_eager(like: Tensor, remedy: str) -> None:
    if is_capturing(like):
        raise CaptureError(
            f"this call cannot be captured, because the size of the result is known only on the device; pass {remedy}"
        )


def is_eager(like: Tensor) -> bool:
    """Whether the host may read values."""
    return (
        not is_compiling()
        and not is_capturing(like)
        and not like.is_meta
        and type(like) in (Tensor, torch.nn.Parameter)
    )


def detached(values: Tensor | None) -> Tensor | None:
    return values.detach() if values is not None and values.requires_grad else values
