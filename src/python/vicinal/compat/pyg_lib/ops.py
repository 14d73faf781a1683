"""pyg_lib.ops. The reductions are torch_scatter's, and the rest calls the operators that install() defines."""

import torch
from torch import Tensor

from ..torch_scatter import *  # noqa: F403

edge_sample = torch.ops.pyg.edge_sample
fps = torch.ops.pyg.fps
graclus_cluster = torch.ops.pyg.graclus_cluster
grid_cluster = torch.ops.pyg.grid_cluster
nearest = torch.ops.pyg.nearest
softmax_csr = torch.ops.pyg.softmax_csr


def knn(
    x: Tensor,
    y: Tensor,
    k: int = 1,
    ptr_x: Tensor | None = None,
    ptr_y: Tensor | None = None,
    cosine: bool = False,
    num_workers: int = 1,
) -> Tensor:
    """Finds the k nearest points of x for each point of y.

    Parameters
    ----------
    x, y : (n, d) and (m, d) tensors
    k : int, default 1
    ptr_x, ptr_y : (examples + 1,) integers, optional
        Where each example starts in x and in y.
    cosine : bool, default False
        Whether to use the cosine distance.
    num_workers : int, default 1
        Ignored.

    Returns
    -------
    (2, E) int64
        The indices in y over those in x, the nearest first.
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
    """Finds the points of x that are closer than r to each point of y.

    Parameters
    ----------
    x, y : (n, d) and (m, d) tensors
    r : float, default 1
    ptr_x, ptr_y : (examples + 1,) integers, optional
        Where each example starts in x and in y.
    max_num_neighbors : int, default 32
        Past so many, the lowest indices are kept.
    num_workers : int, default 1
        Ignored.
    ignore_same_index : bool, default False
        Whether to leave out the pairs (i, i).

    Returns
    -------
    (2, E) int64
        The indices in y over those in x.
    """
    return torch.ops.pyg.radius(x, y, ptr_x, ptr_y, r, max_num_neighbors, num_workers, ignore_same_index)
