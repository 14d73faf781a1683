"""Voxels, matching, walks and samples of edges, which give only indices."""

from typing import Any

import torch
from torch import Tensor

from .._errors import InvalidArgument
from .._types import ArrayLike
from ._arguments import count_of, flag, on_device_of, optional, real, seed_on, size_or_none, with_axes
from ._geometry import Inputs
from ._script import PointSet
from ._search_ops import greedy_matching_op, grid_cluster_op, random_walks_op, sample_edges_op


def grid_cluster(
    points: PointSet,
    size: float | ArrayLike,
    *,
    start: float | ArrayLike | None = None,
    end: float | ArrayLike | None = None,
    compact: bool = False,
    in_points_type: bool = False,
) -> Tensor:
    """Find the voxel of a regular grid that each point lies in, as `vicinal.grid_cluster` does.

    Parameters
    ----------
    points : Tensor (n, d) or Points
        The points, in up to 16 dimensions.
    size : float, or array (d,)
        The side of a voxel, or its side along each axis.
    start : float, or array (d,), optional
        The lower corner of the grid. The default is the least coordinate along each axis.
    end : float, or array (d,), optional
        The largest coordinate that the grid has to hold. The default is the greatest along each axis.
    compact : bool, default False
        Whether to number only the voxels that hold points, from 0 and in the same order.
    in_points_type : bool, default False
        Whether to compute in the type of the points, as torch_cluster does, and not in float64.

    Returns
    -------
    Tensor (n,) of int64
        The number of each point's voxel, which counts through the grid with axis 0 fastest and the system slowest.
    """
    inputs = Inputs(points)

    def by_axis(name: str, value: Any) -> Tensor:
        return on_device_of(inputs.positions, name, value, torch.float64).detach().double().reshape(-1)

    bounds = optional(by_axis, "start", start), optional(by_axis, "end", end)
    options = flag("compact", compact), flag("in_points_type", in_points_type)
    return grid_cluster_op(*inputs.sets(), by_axis("size", size), *bounds, *options, *inputs.fields)


def graph_of(i: Tensor, j: Tensor, num_nodes: int | None) -> tuple[Tensor, Tensor, int | None]:
    return with_axes("i", i), with_axes("j", j), size_or_none("num_nodes", num_nodes)


def greedy_matching(
    i: Tensor, j: Tensor, num_nodes: int, *, weights: Tensor | None = None, seed: int | Tensor = 0
) -> Tensor:
    """Pair the nodes of a graph along its edges, heaviest edge first, as `vicinal.greedy_matching` does.

    Parameters
    ----------
    i : array (edges,) of int
        The first node of each edge.
    j : array (edges,) of int
        The second node of each edge.
    num_nodes : int
        The number of nodes.
    weights : array (edges,) of float, optional
        An edge of negative weight is never taken. Without weights, the edges are taken in a random order.
    seed : int, or array of one int, default 0
        The same seed gives the same result on every device. Each replay of a CUDA graph reads an array anew.

    Returns
    -------
    Tensor (num_nodes,) of int64
        For each node, the lower index of its pair, or its own index if it has no partner.
    """
    return greedy_matching_op(
        *graph_of(i, j, count_of("num_nodes", num_nodes)), optional(with_axes, "weights", weights), seed_on(i, seed)
    )


def random_walks(
    i: Tensor,
    j: Tensor,
    num_nodes: int | None,
    starts: Tensor,
    length: int,
    *,
    p: float = 1,
    q: float = 1,
    seed: int | Tensor = 0,
    sort: bool = False,
) -> tuple[Tensor, Tensor]:
    """Walk at random along the directed edges of a graph, as `vicinal.random_walks` does.

    Parameters
    ----------
    i : array (edges,) of int
        The first node of each edge.
    j : array (edges,) of int
        The second node of each edge.
    num_nodes : int or None
        The number of nodes. With None it is one more than the largest index, which CUDA graph capture cannot read.
    starts : array (walks,) of int
        The first node of each walk.
    length : int
        The number of steps.
    p : float, default 1
        A step back to the previous node has the weight 1 / p.
    q : float, default 1
        A step to a node that is no neighbour of the previous one has the weight 1 / q. Other steps have the weight 1.
    seed : int, or array of one int, default 0
        The same seed gives the same result on every device. Each replay of a CUDA graph reads an array anew.
    sort : bool, default False
        Whether to sort a copy of the edges by i and then j. Without that, `i` must be in rising order.

    Returns
    -------
    nodes : Tensor (walks, length + 1) of int64
        The nodes of each walk, beginning with its start.
    edges : Tensor (walks, length) of int64
        The position in the list of each step's edge. With `sort`, it is that in the sorted copy.
    """
    graph, walks = graph_of(i, j, num_nodes), (with_axes("starts", starts), count_of("length", length))
    nodes, edges = random_walks_op(
        *graph, *walks, True, real("p", p), real("q", q), flag("sort", sort), seed_on(i, seed)
    )
    return nodes, edges


def sample_edges(
    row_offsets: Tensor, starts: Tensor, count: int | None = None, *, ratio: float | None = None, seed: int | Tensor = 0
) -> tuple[Tensor, Tensor]:
    """Draw edges without replacement from some rows of a CSR list, as `vicinal.sample_edges` does.

    Parameters
    ----------
    row_offsets : array (rows + 1,) of int
        Row r has the edges ``row_offsets[r]:row_offsets[r + 1]``.
    starts : array (n,) of int
        The rows to sample. One that repeats gets a new sample each time.
    count : int, optional
        So many edges of each start, or all if it has fewer. Pass either this or `ratio`.
    ratio : float, optional
        Each start gets ceil(ratio * degree) edges.
    seed : int, or array of one int, default 0
        The same seed gives the same result on every device. Each replay of a CUDA graph reads an array anew.

    Returns
    -------
    edges : Tensor of int64
        Positions in the list, start after start.
    offsets : Tensor (n + 1,) of int64
        Start s has ``edges[offsets[s]:offsets[s + 1]]``.
    """
    if (count is None) == (ratio is None):
        raise InvalidArgument("pass either count or ratio")
    size = (0, real("ratio", ratio)) if count is None else (count_of("count", count), 0.0)
    rows = with_axes("row_offsets", row_offsets), with_axes("starts", starts)
    edges, offsets = sample_edges_op(*rows, *size, seed_on(row_offsets, seed))
    return edges, offsets
