"""Activation checkpoints run a part of a model again in the backward, and rely on getting the same results.

The edges of a Verlet list come in an order that depends on its last rebuild, which may lie between the two runs.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd.graph import disable_saved_tensors_hooks

from .._errors import InvalidArgument


def _is_in_backward() -> bool:
    return bool(torch._C._current_graph_task_id() != -1)


def _has_hooks_on_saved_tensors() -> bool:
    try:
        with disable_saved_tensors_hooks(""):
            return False
    except RuntimeError:
        return True


def may_be_checkpointed() -> bool:
    """A reentrant checkpoint is an autograd.Function, which turns forward mode off. The other kind sets hooks."""
    is_in_function = not torch._C._is_fwd_grad_enabled() and not torch.is_inference_mode_enabled()
    return is_in_function or _is_in_backward() or _has_hooks_on_saved_tensors()


def refused_in_backward(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """For compiled and scripted graphs, whose first run cannot tell that a second will follow."""

    def checked(*arguments: Any) -> Any:
        if _is_in_backward():
            raise InvalidArgument(
                "a compiled or scripted VerletList cannot run in a backward, where a checkpoint would get its edges in "
                "another order; call it before the checkpoint, or use radius_neighbors"
            )
        return kernel(*arguments)

    return checked
