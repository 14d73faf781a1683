from torch import Tensor


def broadcast(src: Tensor, other: Tensor, dim: int) -> Tensor:
    """Expands an index to the shape of `other`. One axis lies along `dim`, and several are the leading ones."""
    leading = (None,) * (dim % other.ndim if src.ndim == 1 else 0)
    return src[(*leading, ..., *(None,) * (other.ndim - src.ndim - len(leading)))].expand(other.shape)
