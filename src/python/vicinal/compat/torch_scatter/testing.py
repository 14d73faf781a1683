"""The cases that tests written for torch_scatter sweep over."""

import torch

from ..torch_cluster.testing import devices, dtypes, tensor

__all__ = ["devices", "dtypes", "grad_dtypes", "reductions", "tensor"]

grad_dtypes = [torch.float32, torch.float64]
"""The types whose gradients are checked."""
reductions = ["sum", "add", "mean", "min", "max"]
"""The values of `reduce` that every family takes."""
