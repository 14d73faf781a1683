"""Sampling, clustering and walks. All that is random follows PyTorch's generator."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..._errors import DeviceFault, InvalidArgument
from ..._scatter import check_integers
from ...torch import grid_cluster as voxels
from ...torch._arguments import count_of, flag, on_device_of, real, with_axes
from ...torch._operators import is_capturing, is_eager, need_eager
from ...torch._search_ops import farthest_points_op, greedy_matching_op, random_walks_op
from ._common import count_systems, floats, integers, points_of


def _seed(like: Tensor) -> Tensor:
    return torch.randint(1 << 62, (1,), device=like.device)


def _count_nodes(num_nodes: int | None, *indices: Tensor) -> int:
    for index in indices:
        check_integers(with_axes("an index", index))
    if num_nodes is not None:
        return count_of("num_nodes", num_nodes)
    need_eager(indices[0], "num_nodes")
    largest = [index.max() for index in indices if index.numel()]
    return int(torch.stack(largest).max()) + 1 if largest else 0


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
    return farthest_points_op(points, None, capacity, [False] * 3, None, batch, offsets, batch_size, *request, True)


def _by_axis(points: Tensor, name: str, values: Any) -> Tensor:
    values = floats(name, on_device_of(points, name, values, torch.float64)).to(points.dtype).reshape(-1)
    if values.shape[0] not in (1, points.shape[1]):
        raise InvalidArgument(f"{name} has {values.shape[0]} numbers, but the points have {points.shape[1]} dimensions")
    return values


def grid_cluster(pos: Tensor, size: Tensor, start: Tensor | None = None, end: Tensor | None = None) -> Tensor:
    """Each point's voxel, with axis 0 fastest."""
    points = points_of("pos", pos)
    if points.shape[0] == 0:
        return points.new_empty(0, dtype=torch.int64)
    # The original divides in the type of the points, which decides where 0.5 / 0.1 falls.
    side = _by_axis(points, "size", size)
    low, high = (
        None if each is None else _by_axis(points, name, each) for name, each in (("start", start), ("end", end))
    )
    low = points.amin(0) if low is None else low
    try:
        return voxels((points - low) / side, 1, start=0, end=None if high is None else (high - low) / side)
    except DeviceFault:
        if bool((torch.as_tensor(size) > 0).all()):
            raise
        raise InvalidArgument(f"size is {size}, but must be positive") from None


def graclus_cluster(row: Tensor, col: Tensor, weight: Tensor | None = None, num_nodes: int | None = None) -> Tensor:
    """The lower index of each node's pair, or its own."""
    weights = None if weight is None else floats("weight", weight)
    return greedy_matching_op(row, col, _count_nodes(num_nodes, row, col), weights, _seed(row))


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
    nodes = _count_nodes(num_nodes, row, col, start)
    if row.shape != col.shape:
        raise InvalidArgument(f"row has the shape {tuple(row.shape)}, but col has the shape {tuple(col.shape)}")
    if flag("coalesced", coalesced):
        order = torch.argsort(row.long() * nodes + col)
        row, col = row[order], col[order]
    steps, with_edges = count_of("walk_length", walk_length), flag("return_edge_indices", return_edge_indices)
    walks = random_walks_op(row, col, nodes, start, steps, with_edges, real("p", p), real("q", q), _seed(row))
    return walks if return_edge_indices else walks[0]


def neighbor_sampler(start: Tensor, rowptr: Tensor, size: float) -> Tensor:
    """Of the edges of each start, `size` distinct ones, or that share of them if it is at most 1."""
    if not 0 < (size := real("size", size)) < 1 << 63:
        raise InvalidArgument(f"size is {size}, but must be positive and finite")
    for name, indices in ("start", start), ("rowptr", rowptr):
        if with_axes(name, indices).ndim != 1 or indices.dtype not in (torch.int32, torch.int64):
            raise InvalidArgument(
                f"{name} is {indices.dtype} of shape {tuple(indices.shape)}, but must be integers (n,)"
            )
    if ((start < 0) | (start >= len(rowptr) - 1)).any() or (rowptr.diff() < 0).any():
        raise InvalidArgument("a start is not among the rows of rowptr, or rowptr falls")
    first, degrees = rowptr[start], rowptr[start + 1] - rowptr[start]
    wanted = (degrees * size).ceil() if size <= 1 else torch.full_like(degrees, int(size))
    owners = torch.repeat_interleave(degrees)
    places = torch.arange(owners.shape[0], device=start.device) - (degrees.cumsum(0) - degrees)[owners]
    shuffled = torch.randperm(owners.shape[0], device=start.device)
    shuffled = shuffled[torch.argsort(owners[shuffled], stable=True)]
    return (first[owners] + places[shuffled])[places < wanted[owners]]
