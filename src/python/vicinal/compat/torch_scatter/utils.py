"""The helper that callers of torch_scatter import."""

from torch import Tensor

from ...torch._scatter_ops import along


def broadcast(src: Tensor, other: Tensor, dim: int) -> Tensor:
    """Expand an index to the shape of another tensor, without a copy.

    Parameters
    ----------
    src : Tensor
        The index. One axis lies along `dim`, and several are the leading ones.
    other : Tensor
        The tensor whose shape to take.
    dim : int
        An axis of `other`.

    Returns
    -------
    Tensor
        A view of `src`.
    """
    return along(src, other, dim % other.ndim).expand(other.shape)
