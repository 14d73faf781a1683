"""Of pyg_lib.sampler, vicinal has only the random walks."""

import torch
from torch import Tensor


def random_walk(rowptr: Tensor, col: Tensor, seed: Tensor, walk_length: int, p: float = 1.0, q: float = 1.0) -> Tensor:
    """Walks at random through a CSR graph, as node2vec does.

    Parameters
    ----------
    rowptr, col : (nodes + 1,) and (E,) integers
    seed : (walks,) integers
        The first node of each walk.
    walk_length : int
        The number of steps.
    p, q : float, default 1
        A step back has the weight 1 / p, and a step away from the previous node's neighbours 1 / q.

    Returns
    -------
    (walks, walk_length + 1) int64
        The nodes of each walk.
    """
    return torch.ops.pyg.random_walk(rowptr, col, seed, walk_length, p, q)
