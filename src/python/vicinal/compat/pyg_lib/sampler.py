"""Of pyg_lib.sampler, vicinal has only the random walks."""

import torch
from torch import Tensor


def random_walk(rowptr: Tensor, col: Tensor, seed: Tensor, walk_length: int, p: float = 1.0, q: float = 1.0) -> Tensor:
    """Walk at random through a CSR graph, as node2vec does.

    Parameters
    ----------
    rowptr : Tensor (nodes + 1,) of int
        Where the edges of each node begin.
    col : Tensor (E,) of int
        The second node of each edge.
    seed : Tensor (walks,) of int
        The first node of each walk.
    walk_length : int
        The number of steps.
    p : float, default 1.0
        A step back has the weight 1 / p.
    q : float, default 1.0
        A step away from the previous node's neighbours has the weight 1 / q.

    Returns
    -------
    Tensor (walks, walk_length + 1) of int64
        The nodes of each walk.
    """
    return torch.ops.pyg.random_walk(rowptr, col, seed, walk_length, p, q)
