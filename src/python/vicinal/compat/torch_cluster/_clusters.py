"""Sampling, clustering and walks. All that is random follows PyTorch's generator."""

import math
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from ..._errors import DeviceFault, InvalidArgument
from ...torch._arguments import count_of, flag, on_device_of, real, shown, with_axes
from ...torch._clustering import graph_of
from ...torch._operators import is_eager
from ...torch._script import Values, scripted_for
from ...torch._search_ops import (
    farthest_points_op,
    greedy_matching_op,
    grid_cluster_op,
    random_walks_op,
    sample_edges_op,
)
from ...torch._sizes import surely
from ._common import count_systems, floats, given_systems, integers, points_of

if TYPE_CHECKING:
    _Walks: TypeAlias = Any
else:
    _Walks = Tensor | tuple[Tensor, Tensor]


def _seed(like: Tensor) -> Tensor:
    return torch.randint(1 << 62, (1,), device=like.device)


def _sizes(src: Tensor, batch: Tensor | None, offsets: Tensor | None, systems: int) -> Tensor:
    if batch is not None:
        batch, numbers = batch.contiguous(), torch.arange(systems, device=batch.device, dtype=batch.dtype)
        return torch.searchsorted(batch, numbers, right=True) - torch.searchsorted(batch, numbers)
    return src.new_full((1,), src.shape[0], dtype=torch.int64) if offsets is None else offsets.diff()


def _check_agreement(src: Tensor, offsets: Tensor, batch: Tensor | None, batch_size: int | None) -> None:
    systems = offsets.shape[0] - 1
    if batch_size is not None and count_of("batch_size", batch_size) != systems:
        raise InvalidArgument(f"ptr makes {systems} examples, but batch_size is {batch_size}")
    if batch is not None and is_eager(src) and bool((_sizes(src, batch, None, systems) != offsets.diff()).any()):
        raise InvalidArgument("batch and ptr make different examples; pass one of the two")


def _offsets_in(src: Tensor, ptr: Tensor | list[int] | None) -> Tensor | None:
    if ptr is None:
        return None
    if torch.jit.is_scripting():
        offsets = ptr.to(src.device) if isinstance(ptr, Tensor) else torch.tensor(ptr, device=src.device)
    else:
        offsets = on_device_of(src, "ptr", ptr)
    return with_axes("ptr", offsets)


def _counts(src: Tensor, ratio: Tensor, batch: Tensor | None, offsets: Tensor | None, systems: int) -> Tensor:
    shares = floats("ratio", on_device_of(src, "ratio", ratio))
    if shares.ndim > 1 or (not surely(shares.numel() == 1) and surely(shares.numel() != systems)):
        raise InvalidArgument(f"ratio has the shape {shown(shares.shape)}, but there are {systems} examples")
    return (_sizes(src, batch, offsets, systems).to(shares.dtype) * shares).ceil().long()


def _samples_of_one(points: Tensor, ratio: float) -> int | None:
    """Knowing their number saves a wait for the device, and a capture's padding. A symbol cannot round as a float32."""
    if torch.jit.is_scripting():
        return None
    n = points.shape[0]
    if torch.compiler.is_compiling() or type(n) is not int:
        return None
    return min(math.ceil(np.float32(n) * np.float32(ratio) if points.dtype == torch.float32 else n * ratio), n)


def fps(
    src: Tensor,
    batch: Tensor | None = None,
    ratio: Tensor | float | None = None,
    random_start: bool = True,
    batch_size: int | None = None,
    ptr: Tensor | list[int] | None = None,
) -> Tensor:
    """Sample ceil(ratio * n) of the n points of each example, each the farthest from those before it.

    Parameters
    ----------
    src : Tensor (n, d)
        The points.
    batch : Tensor (n,) of int, optional
        The example of each point, in rising order.
    ratio : float, or Tensor of one or (examples,), optional
        The share to sample, from 0 to 1. The default is 0.5.
    random_start : bool, default True
        Whether each example begins with a random point, and not with its first.
    batch_size : int, optional
        The number of examples. It saves reading the batch vectors from the device, and CUDA graph capture needs it with
        them.
    ptr : Tensor (examples + 1,) or list of int, optional
        In place of `batch`: where each example begins.

    Returns
    -------
    Tensor of int64
        The indices of the samples, example after example.
    """
    points, offsets, batch = points_of("src", src), _offsets_in(src, ptr), integers("batch", batch)
    if offsets is not None:
        _check_agreement(src, offsets, batch, batch_size)
        batch, batch_size = None, None
    batch_size = given_systems(batch_size)

    counts: Tensor | None = None
    share: float | None = None
    capacity: int | None = None
    if isinstance(ratio, Tensor):
        if offsets is not None:
            systems = offsets.shape[0] - 1
        else:
            systems = count_systems(batch) if batch_size is None else batch_size
            batch_size = systems
        counts = _counts(src, ratio, batch, offsets, systems)
    else:
        given = 0.5 if ratio is None else real("ratio", ratio)
        if not 0 <= given <= 1:
            raise InvalidArgument(f"ratio is {given}, but must lie between 0 and 1")
        share, capacity = given, _samples_of_one(points, given) if batch is None and offsets is None else None
    seed = _seed(src) if flag("random_start", random_start) else None
    return farthest_points_op(
        points, None, None, 0, None, batch, None, batch_size, None, counts, share, None, seed, True, capacity, offsets
    )


def _by_axis(points: Tensor, name: str, values: Values) -> Tensor:
    values = floats(name, on_device_of(points, name, values, torch.float64))
    return values if values.ndim == 1 else values.reshape(-1)


def grid_cluster(pos: Tensor, size: Tensor, start: Tensor | None = None, end: Tensor | None = None) -> Tensor:
    """Find the voxel of a regular grid that each point lies in.

    Parameters
    ----------
    pos : Tensor (n, d)
        The points.
    size : Tensor (d,)
        The sides of a voxel.
    start : Tensor (d,), optional
        The lower corner of the grid. The default is that of the points.
    end : Tensor (d,), optional
        Its upper corner. The default is that of the points.

    Returns
    -------
    Tensor (n,) of int64
        The number of each point's voxel, with axis 0 fastest.
    """
    try:
        return _grid_cluster(pos, size, start, end)
    except DeviceFault:
        if bool((torch.as_tensor(size) > 0).all()):
            raise
        raise InvalidArgument(f"size is {size}, but must be positive") from None


@scripted_for(grid_cluster)
def _grid_cluster(pos: Tensor, size: Tensor, start: Tensor | None = None, end: Tensor | None = None) -> Tensor:
    points = points_of("pos", pos)
    sizes = _by_axis(points, "size", size)
    start = None if start is None else _by_axis(points, "start", start)
    end = None if end is None else _by_axis(points, "end", end)
    # The original divides in the type of the points, which decides where 0.5 / 0.1 falls.
    return grid_cluster_op(points, None, None, 0, None, None, None, None, sizes, start, end, False, True)


def graclus_cluster(row: Tensor, col: Tensor, weight: Tensor | None = None, num_nodes: int | None = None) -> Tensor:
    """Pair the nodes of a graph along its edges, heaviest edge first. Chance breaks ties.

    Parameters
    ----------
    row : Tensor (E,) of int
        The first node of each edge.
    col : Tensor (E,) of int
        The second node of each edge.
    weight : Tensor (E,), optional
        The weight of each edge. By default all are equal.
    num_nodes : int, optional
        The default is one more than the largest index.

    Returns
    -------
    Tensor (num_nodes,) of int64
        The lower index of each node's pair, or its own.
    """
    weights = None if weight is None else floats("weight", weight)
    return greedy_matching_op(*graph_of(row, col, num_nodes), weights, _seed(row))


def random_walk(
    row: Tensor,
    col: Tensor,
    start: Tensor,
    walk_length: int,
    p: float = 1,
    q: float = 1,
    coalesced: bool = True,
    num_nodes: int | None = None,
    return_edge_indices: bool = False,
) -> _Walks:
    """Walk at random through a graph, as node2vec does.

    Parameters
    ----------
    row : Tensor (E,) of int
        The first node of each edge.
    col : Tensor (E,) of int
        The second node of each edge.
    start : Tensor (walks,) of int
        The first node of each walk.
    walk_length : int
        The number of steps.
    p : float, default 1
        A step back has the weight 1 / p.
    q : float, default 1
        A step away from the previous node's neighbours has the weight 1 / q.
    coalesced : bool, default True
        Whether to sort the edges first. Otherwise `row` must be in rising order.
    num_nodes : int, optional
        The default is one more than the largest index.
    return_edge_indices : bool, default False
        Whether to return the edges too.

    Returns
    -------
    nodes : Tensor (walks, walk_length + 1) of int64
        The nodes of each walk.
    edges : Tensor (walks, walk_length) of int64
        Only on request: the position of each step's edge in the sorted list.
    """
    steps, with_edges = count_of("walk_length", walk_length), flag("return_edge_indices", return_edge_indices)
    options = real("p", p), real("q", q), flag("coalesced", coalesced)
    nodes, edges = random_walks_op(
        *graph_of(row, col, num_nodes), with_axes("start", start), steps, with_edges, *options, _seed(row)
    )
    if with_edges:
        return nodes, edges
    return nodes


def neighbor_sampler(start: Tensor, rowptr: Tensor, size: float) -> Tensor:
    """Draw distinct edges of some nodes of a CSR graph.

    Parameters
    ----------
    start : Tensor (n,) of int
        The nodes.
    rowptr : Tensor (nodes + 1,) of int
        Where the edges of each node begin.
    size : float
        The number of edges for each node, or their share if it is at most 1.

    Returns
    -------
    Tensor of int64
        The positions of the edges, node after node.
    """
    size = real("size", size)
    if not 0 < size < 2.0**63:
        raise InvalidArgument(f"size is {size}, but must be positive and finite")
    count, ratio = (0, size) if size <= 1 else (int(size), 0.0)
    return sample_edges_op(with_axes("rowptr", rowptr), with_axes("start", start), count, ratio, _seed(start))[0]
