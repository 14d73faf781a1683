"""pyg_lib.ops. The reductions are torch_scatter's, and the rest calls the operators that install() defines."""

import torch
from torch import Tensor

from ..torch_scatter import *  # noqa: F403

edge_sample = torch.ops.pyg.edge_sample
"""The operator that draws edges of given nodes of a CSR graph."""
fps = torch.ops.pyg.fps
"""The operator that samples farthest points."""
graclus_cluster = torch.ops.pyg.graclus_cluster
"""The operator that pairs the nodes of a CSR graph."""
grid_cluster = torch.ops.pyg.grid_cluster
"""The operator that finds the voxel of each point."""
nearest = torch.ops.pyg.nearest
"""The operator that finds the nearest point of y to each point of x."""
softmax_csr = torch.ops.pyg.softmax_csr
"""The operator that takes the softmax between each two offsets."""


def knn(
    x: Tensor,
    y: Tensor,
    k: int = 1,
    ptr_x: Tensor | None = None,
    ptr_y: Tensor | None = None,
    cosine: bool = False,
    num_workers: int = 1,
) -> Tensor:
    """Find the `k` nearest points of `x` to each point of `y`.

    Parameters
    ----------
    x : Tensor (n, d)
        The points.
    y : Tensor (m, d)
        The queries.
    k : int, default 1
        The number of neighbours.
    ptr_x : Tensor (examples + 1,) of int, optional
        Where each example begins in `x`.
    ptr_y : Tensor (examples + 1,) of int, optional
        The same for `y`.
    cosine : bool, default False
        Whether to use the cosine distance.
    num_workers : int, default 1
        Ignored.

    Returns
    -------
    Tensor (2, E) of int64
        The indices in `y` over those in `x`, the nearest first.
    """
    return torch.ops.pyg.knn(x, y, ptr_x, ptr_y, k, cosine, num_workers)


def radius(
    x: Tensor,
    y: Tensor,
    r: float = 1.0,
    ptr_x: Tensor | None = None,
    ptr_y: Tensor | None = None,
    max_num_neighbors: int = 32,
    num_workers: int = 1,
    ignore_same_index: bool = False,
) -> Tensor:
    """Find the points of `x` that are closer than `r` to each point of `y`.

    Parameters
    ----------
    x : Tensor (n, d)
        The points.
    y : Tensor (m, d)
        The queries.
    r : float, default 1.0
        The cutoff.
    ptr_x : Tensor (examples + 1,) of int, optional
        Where each example begins in `x`.
    ptr_y : Tensor (examples + 1,) of int, optional
        The same for `y`.
    max_num_neighbors : int, default 32
        Of more neighbours than this, those with the lowest indices are kept.
    num_workers : int, default 1
        Ignored.
    ignore_same_index : bool, default False
        Whether to leave out the pairs (i, i).

    Returns
    -------
    Tensor (2, E) of int64
        The indices in `y` over those in `x`.
    """
    return torch.ops.pyg.radius(x, y, ptr_x, ptr_y, r, max_num_neighbors, num_workers, ignore_same_index)
