"""Sampling, clustering and walks. All that is random follows PyTorch's generator."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..._errors import DeviceFault, InvalidArgument
from ...torch._arguments import count_of, flag, on_device_of, real, with_axes
from ...torch._clustering import graph_of
from ...torch._operators import is_capturing, is_eager
from ...torch._search_ops import (
    farthest_points_op,
    greedy_matching_op,
    grid_cluster_op,
    random_walks_op,
    sample_edges_op,
)
from ._common import count_systems, floats, integers, points_of


def _seed(like: Tensor) -> Tensor:
    return torch.randint(1 << 62, (1,), device=like.device)


def _sizes(src: Tensor, batch: Tensor | None, offsets: Tensor | None, systems: int) -> Tensor:
    if batch is not None:
        offsets = torch.searchsorted(
            batch.contiguous(), torch.arange(systems + 1, device=batch.device, dtype=batch.dtype)
        )
    return src.new_full((1,), src.shape[0], dtype=torch.int64) if offsets is None else offsets.diff()


def _check_agreement(src: Tensor, offsets: Tensor, batch: Tensor | None, batch_size: int | None) -> None:
    systems = offsets.shape[0] - 1
    if batch_size is not None and count_of("batch_size", batch_size) != systems:
        raise InvalidArgument(f"ptr makes {systems} examples, but batch_size is {batch_size}")
    if batch is not None and is_eager(src) and (_sizes(src, batch, None, systems) != offsets.diff()).any():
        raise InvalidArgument("batch and ptr make different examples; pass one of the two")


def fps(
    src: Tensor,
    batch: Tensor | None = None,
    ratio: Tensor | float | None = None,
    random_start: bool = True,
    batch_size: int | None = None,
    ptr: Tensor | list[int] | None = None,
) -> Tensor:
    """ceil(ratio * n) points of each example, each the farthest from those before it."""
    points, n = points_of("src", src), src.shape[0]
    ratio = 0.5 if ratio is None else ratio if isinstance(ratio, Tensor) else real("ratio", ratio)
    if not isinstance(ratio, Tensor) and not 0 <= ratio <= 1:
        raise InvalidArgument(f"ratio is {ratio}, but must lie between 0 and 1")
    offsets = None if ptr is None else with_axes("ptr", on_device_of(src, "ptr", ptr))
    batch = integers("batch", batch)
    if offsets is not None:
        _check_agreement(src, offsets, batch, batch_size)
        batch, batch_size, systems = None, None, offsets.shape[0] - 1
    else:
        systems = count_systems(batch_size, batch)
        batch_size = None if batch is None and systems == 1 else systems

    counts = capacity = None
    if isinstance(ratio, Tensor):
        shares = floats("ratio", on_device_of(src, "ratio", ratio))
        if shares.shape not in ((), (1,), (systems,)):
            raise InvalidArgument(f"ratio has the shape {tuple(shares.shape)}, but there are {systems} examples")
        counts = (_sizes(src, batch, offsets, systems).to(shares.dtype) * shares).ceil().long()
        ratio, capacity = None, n if is_capturing(src) else None
    elif batch is None and offsets is None and not torch.compiler.is_compiling():
        product = np.float32(n) * np.float32(ratio) if points.dtype == torch.float32 else n * ratio
        capacity = min(math.ceil(product), n)
    elif is_capturing(src):
        capacity = min(n, math.ceil(ratio * n * (1 + 1e-6)) + systems)
    request = None, counts, ratio, None, _seed(src) if flag("random_start", random_start) else None
    return farthest_points_op(points, None, None, 0, None, batch, None, batch_size, *request, True, capacity, offsets)


def _by_axis(points: Tensor, name: str, values: Any) -> Tensor | None:
    if values is None:
        return None
    values = floats(name, on_device_of(points, name, values, torch.float64))
    return values if values.ndim == 1 else values.reshape(-1)


def grid_cluster(pos: Tensor, size: Tensor, start: Tensor | None = None, end: Tensor | None = None) -> Tensor:
    """Each point's voxel, with axis 0 fastest."""
    points = points_of("pos", pos)
    grid = _by_axis(points, "size", size), _by_axis(points, "start", start), _by_axis(points, "end", end)
    try:
        # The original divides in the type of the points, which decides where 0.5 / 0.1 falls.
        return grid_cluster_op(points, None, None, 0, None, None, None, None, *grid, False, True)
    except DeviceFault:
        if bool((torch.as_tensor(size) > 0).all()):
            raise
        raise InvalidArgument(f"size is {size}, but must be positive") from None


def graclus_cluster(row: Tensor, col: Tensor, weight: Tensor | None = None, num_nodes: int | None = None) -> Tensor:
    """The lower index of each node's pair, or its own."""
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
) -> Any:
    """The nodes (walks, walk_length + 1), and on request the edges, counted in the sorted list."""
    steps, with_edges = count_of("walk_length", walk_length), flag("return_edge_indices", return_edge_indices)
    options = real("p", p), real("q", q), flag("coalesced", coalesced)
    walks = random_walks_op(
        *graph_of(row, col, num_nodes), with_axes("start", start), steps, with_edges, *options, _seed(row)
    )
    return walks if return_edge_indices else walks[0]


def neighbor_sampler(start: Tensor, rowptr: Tensor, size: float) -> Tensor:
    """Of the edges of each start, `size` distinct ones, or that share of them if it is at most 1."""
    if not 0 < (size := real("size", size)) < 1 << 63:
        raise InvalidArgument(f"size is {size}, but must be positive and finite")
    count, ratio = (0, size) if size <= 1 else (int(size), 0.0)
    return sample_edges_op(with_axes("rowptr", rowptr), with_axes("start", start), count, ratio, _seed(start))[0]
