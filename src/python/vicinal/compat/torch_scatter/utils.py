from torch import Tensor

from ...torch._scatter_ops import along


def broadcast(src: Tensor, other: Tensor, dim: int) -> Tensor:
    """Expands an index to the shape of `other`. One axis lies along `dim`, and several are the leading ones."""
    return along(src, other, dim % other.ndim).expand(other.shape)
