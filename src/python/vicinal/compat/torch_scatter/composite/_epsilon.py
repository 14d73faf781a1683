import torch
from torch import Tensor

from ...._errors import InvalidArgument
from ....torch._arguments import real

DEFAULT = 1e-12


def is_asked_for(eps: float, default: float = DEFAULT) -> bool:
    """The original's default only guards against the log of 0, which needs no guard here."""
    if not real("eps", eps) >= 0:
        raise InvalidArgument(f"eps is {eps}, but must not be negative")
    return eps != 0 and eps != default


def added_by(eps: float, log_of_largest_share: Tensor) -> Tensor:
    """What log(sum + eps) has over log(sum), for a sum of exponentials whose largest is 1."""
    return torch.log1p(eps * log_of_largest_share.nan_to_num(-torch.inf, -torch.inf).exp())
