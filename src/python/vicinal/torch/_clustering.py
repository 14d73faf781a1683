"""Voxels, matching, walks and samples of edges, which give only indices."""

from typing import Any

import torch
from torch import Tensor

from .._errors import InvalidArgument
from ._arguments import count_of, flag, on_device_of, optional, real, seed_on, size_or_none, with_axes
from ._geometry import Inputs
from ._search_ops import greedy_matching_op, grid_cluster_op, random_walks_op, sample_edges_op


def grid_cluster(
    points: Any, size: Any, *, start: Any = None, end: Any = None, compact: bool = False, in_points_type: bool = False
) -> Tensor:
    """As vicinal.grid_cluster."""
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
    """As vicinal.greedy_matching."""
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
    """As vicinal.random_walks."""
    graph, walks = graph_of(i, j, num_nodes), (with_axes("starts", starts), count_of("length", length))
    nodes, edges = random_walks_op(
        *graph, *walks, True, real("p", p), real("q", q), flag("sort", sort), seed_on(i, seed)
    )
    return nodes, edges


def sample_edges(
    row_offsets: Tensor, starts: Tensor, count: int | None = None, *, ratio: float | None = None, seed: int | Tensor = 0
) -> tuple[Tensor, Tensor]:
    """As vicinal.sample_edges."""
    if (count is None) == (ratio is None):
        raise InvalidArgument("pass either count or ratio")
    size = (0, real("ratio", ratio)) if count is None else (count_of("count", count), 0.0)
    rows = with_axes("row_offsets", row_offsets), with_axes("starts", starts)
    edges, offsets = sample_edges_op(*rows, *size, seed_on(row_offsets, seed))
    return edges, offsets
