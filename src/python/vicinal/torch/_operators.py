"""Gives the operators of libvicinal_torch what PyTorch's stable interface cannot: shapes, derivatives and batching.

An operator's derivatives sit at the dispatcher's autograd key, as those of PyTorch's own operators do. So they serve
eager calls, TorchScript, the compilers and torch.func alike.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch._C import DispatchKey, DispatchKeySet, _AutoDispatchBelowAutograd
from torch._C import _dispatch_tls_local_include_set as _included_keys
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction
from torch.compiler import is_compiling
from torch.jit._builtins import _register_builtin

from .. import _core
from .._errors import CaptureError, InvalidArgument, error_in
from ._checkpoints import refused_in_backward

Function: TypeAlias = Callable[..., Any]
Saved: TypeAlias = Sequence[Any]
"""The tensors that Derivatives.save has returned, or None in their places."""

_PLAIN = {int, bool, float, type(None)}  # To ask whether one is a tensor takes several times as long.

_core.load_operators()
_LIBRARY = torch.library.Library("vicinal", "IMPL")
_USUAL_KEYS = (DispatchKeySet(DispatchKey.BackendSelect) | DispatchKeySet(DispatchKey.ADInplaceOrView)).raw_repr()


class Derivatives:
    """How an operator differentiates. A gradient or a tangent that is known to be 0 is None. This base refuses."""

    refusal = "vicinal has no derivative of that order for this operation; detach its result"

    def save(self, ctx: Any, arguments: tuple[Any, ...], results: Any) -> Saved:
        return ()

    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        """Those of the first arguments, from those of the results."""
        raise NotImplementedError(self.refusal)

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        """Those of the results, from those of the arguments."""
        raise NotImplementedError(self.refusal)


def is_transformed() -> bool:
    """Whether a compiler, a tracer, a mode, torch.func or forward-mode autograd is at work."""
    return bool(is_compiling() or forward_ad._current_level >= 0 or _included_keys().raw_repr() & ~_USUAL_KEYS)


def differentiates_again() -> bool:
    """In a backward: whether that is itself differentiated."""
    return bool(torch.is_grad_enabled() or forward_ad._current_level >= 0)


def _any_requires_grad(arguments: tuple[Any, ...]) -> bool:
    for argument in arguments:
        if type(argument) not in _PLAIN and getattr(argument, "requires_grad", False):
            return True
    return False


def _autograd_function(name: str, overload: Function, derivatives: Derivatives) -> Any:
    """Its last argument is None, or under torch.func the modes of autograd that the outer transforms must see."""

    def forward(ctx: Any, *arguments: Any) -> Any:
        modes, arguments = arguments[-1], arguments[:-1]
        with _AutoDispatchBelowAutograd():
            if modes is None:
                results = overload(*arguments)
            else:
                with torch.set_grad_enabled(modes[0]), forward_ad._set_fwd_grad_enabled(modes[1]):
                    results = overload(*arguments)
        saved = derivatives.save(ctx, arguments, results)
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*saved)
        if modes is not None or forward_ad._current_level >= 0:
            ctx.save_for_forward(*saved)
        return results

    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        nothing = (None,) * len(ctx.needs_input_grad)
        for gradient in gradients:
            if gradient is not None:
                return derivatives.backward(ctx, ctx.saved_tensors, *gradients) + nothing
        return nothing

    def jvp(ctx: Any, *tangents: Any) -> Any:
        # PyTorch turns forward mode off here, which would make a nested jacfwd give 0. This level's must stay out.
        with forward_ad._set_fwd_grad_enabled(True):
            saved = [
                None if each is None else forward_ad.unpack_dual(each, level=0).primal for each in ctx.saved_tensors
            ]
            return derivatives.jvp(ctx, saved, *tangents)

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward), "jvp": staticmethod(jvp)}
    return type("Vicinal" + name.title().replace("_", ""), (_SingleLevelFunction,), methods)


def _add_derivatives(name: str, overload: Function, derivatives: Derivatives, repeats: bool) -> Function:
    """Returns the kernel of the autograd key, for calls outside torch.func."""
    apply = _autograd_function(name, overload, derivatives).apply

    def outside_functorch(*arguments: Any) -> Any:
        if forward_ad._current_level >= 0 or (torch.is_grad_enabled() and _any_requires_grad(arguments)):
            return apply(*arguments, None)
        with _AutoDispatchBelowAutograd():
            return overload(*arguments)

    def kernel(*arguments: Any) -> Any:
        if not torch._C._are_functorch_transforms_active():
            return outside_functorch(*arguments)
        with enable_single_level_autograd_function():
            return apply(*arguments, (torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()))

    for key in "AutogradCPU", "AutogradCUDA", "AutogradMeta":
        _LIBRARY.impl(name, kernel if repeats else refused_in_backward(kernel), key)
    return outside_functorch


def one_by_one(overload: Function, size: int, axes: Sequence[int | None], *arguments: Any) -> Any:
    """The rule for vmap that serves any operator: a call for each of the batch."""

    def part(argument: Any, axis: int | None, k: int) -> Any:
        # A batch of none still needs the shapes of the results.
        return argument if axis is None else argument.select(axis, k) if size else argument.sum(axis)

    def stacked(results: Sequence[Tensor]) -> Tensor:
        if any(each.shape != results[0].shape for each in results):
            raise InvalidArgument("the results under vmap differ in their sizes; pass a capacity")
        return torch.stack(results)[:size]

    calls = [
        overload(*(part(argument, axis, k) for argument, axis in zip(arguments, axes, strict=True)))
        for k in range(max(size, 1))
    ]
    return stacked(calls) if isinstance(calls[0], Tensor) else tuple(map(stacked, zip(*calls, strict=True)))


def _own_error(error: RuntimeError) -> Exception:
    """The dispatcher turns every error of C++ into a RuntimeError."""
    text = str(error)
    if text.startswith("vicinal.OutOfMemory: "):
        return torch.OutOfMemoryError(text.partition(": ")[2])  # type: ignore[no-any-return]
    if text.startswith(("Could not run 'vicinal::", "vicinal::")):
        return InvalidArgument(
            f"an argument is no dense tensor of the CPU or CUDA, or has the wrong type: {text[:200]}"
        )
    return error_in(text) or error


def operator(
    name: str,
    fake: Function,
    derivatives: Derivatives | None = None,
    batch: Function = one_by_one,
    repeats: bool = True,
) -> Function:
    """Completes torch.ops.vicinal.NAME, and returns a function that calls it, with vicinal's own errors.

    `fake` gives empty results of the right shapes. `batch` is as one_by_one, and gives results with the batch first.
    `repeats` says whether the results follow from the arguments alone.
    """
    overload = getattr(torch.ops.vicinal, name).default
    quick = overload if derivatives is None else _add_derivatives(name, overload, derivatives, repeats)

    def checked_fake(*arguments: Any) -> Any:
        first, *others = (each for each in arguments if isinstance(each, Tensor))
        if not first.is_meta and any(each.is_meta for each in others):
            raise InvalidArgument(f"one tensor is on {first.device}, but another is on the meta device")
        return fake(*arguments)

    def under_vmap(info: Any, axes: Sequence[int | None], *arguments: Any) -> tuple[Any, Any]:
        results = batch(overload, info.batch_size, axes, *arguments)
        return results, 0 if isinstance(results, Tensor) else (0,) * len(results)

    def call(*arguments: Any) -> Any:
        if is_compiling():
            return overload(*arguments)
        try:
            if not is_transformed():  # To skip the dispatcher's way to the autograd kernel saves several microseconds.
                return quick(*arguments)
            if torch._C._is_tracing():
                raise NotImplementedError("torch.jit.trace would freeze sizes; use torch.jit.script or torch.export")
            return overload(*arguments)
        except RuntimeError as error:
            raise _own_error(error) from None

    torch.library.register_fake(overload, checked_fake, lib=_LIBRARY)
    torch.library.register_vmap(overload, under_vmap, lib=_LIBRARY)
    _register_builtin(call, f"vicinal::{name}")  # TorchScript then calls the operator in its place.
    return call


def added(*terms: Tensor | None) -> Tensor | None:
    """The sum of gradients or tangents."""
    given = [term for term in terms if term is not None]
    return sum(given[1:], given[0]) if given else None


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
        and type(like) in (Tensor, torch.nn.Parameter)
        and not like.is_meta
        and not is_capturing(like)
        and not torch._C._functorch.is_batchedtensor(like)
        and torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY) is None
    )
