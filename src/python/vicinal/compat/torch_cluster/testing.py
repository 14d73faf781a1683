"""The cases that tests written for torch_cluster sweep over."""

from typing import Any

import torch

from ... import gpu_count

grad_dtypes = [torch.float16, torch.float32, torch.float64]
floating_dtypes = [*grad_dtypes, torch.bfloat16]
dtypes = [torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.int32, torch.int64]
"""The types of the values."""

_HAS_GPU = gpu_count() > 0 and torch.cuda.is_available()
devices = [torch.device(name) for name in (("cpu", "cuda:0") if _HAS_GPU else ("cpu",))]
"""The CPU, and the first GPU if there is one."""


def tensor(x: Any, dtype: torch.dtype, device: torch.device) -> torch.Tensor | None:
    """Make a tensor, but leave None as it is, so that a table of cases can omit an argument.

    Parameters
    ----------
    x : nested lists of numbers, or None
        The values.
    dtype : torch.dtype
        Their type.
    device : torch.device
        Where to put them.

    Returns
    -------
    Tensor or None
        None if `x` is None.
    """
    if x is None:
        return None
    return torch.tensor(x, dtype=dtype, device=device)
