from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch

Function = TypeVar("Function", bound=Callable[..., Any])


def _needs_dispatch(arguments: tuple[Any, ...]) -> bool:
    if (
        torch.compiler.is_compiling()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
    ):
        return True
    for argument in arguments:
        if isinstance(argument, torch.Tensor):
            if (
                type(argument) is not torch.Tensor
                or argument.is_meta
                or (argument.requires_grad and torch.is_grad_enabled())
            ):
                return True
    return False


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

        return cast(Function, call)

    return register


def is_capturing(tensor: torch.Tensor) -> bool:
    return bool(not torch.compiler.is_compiling() and tensor.is_cuda and torch.cuda.is_current_stream_capturing())


def detached(tensor: torch.Tensor | None) -> torch.Tensor | None:
    return tensor.detach() if tensor is not None and tensor.requires_grad else tensor
