"""Voxels, matching and walks, which give only indices."""

from typing import Any

import torch
from torch import Tensor

from ._arguments import count_of, flag, on_device_of, optional, real, seed_on, with_axes
from ._geometry import Inputs
from ._operators import detached
from ._search_ops import greedy_matching_op, grid_cluster_op, random_walks_op


def grid_cluster(points: Any, size: Any, *, start: Any = None, end: Any = None, compact: bool = False) -> Tensor:
    """As vicinal.grid_cluster."""
    inputs = Inputs(points)
    positions = inputs.sets()[0]

    def by_axis(name: str, value: Any) -> Tensor:
        return on_device_of(positions, name, value, torch.float64).detach().double().reshape(-1)

    bounds = optional(by_axis, "start", start), optional(by_axis, "end", end)
    return grid_cluster_op(
        positions, by_axis("size", size), *bounds, inputs.batch, inputs.batch_size, flag("compact", compact)
    )


def graph_of(i: Tensor, j: Tensor, num_nodes: int) -> tuple[Tensor, Tensor, int]:
    return with_axes("i", i), with_axes("j", j), count_of("num_nodes", num_nodes)


def greedy_matching(
    i: Tensor, j: Tensor, num_nodes: int, *, weights: Tensor | None = None, seed: int | Tensor = 0
) -> Tensor:
    """As vicinal.greedy_matching."""
    return greedy_matching_op(
        *graph_of(i, j, num_nodes), detached(optional(with_axes, "weights", weights)), seed_on(i, seed)
    )


def random_walks(
    i: Tensor,
    j: Tensor,
    num_nodes: int,
    starts: Tensor,
    length: int,
    *,
    p: float = 1,
    q: float = 1,
    seed: int | Tensor = 0,
) -> tuple[Tensor, Tensor]:
    """As vicinal.random_walks."""
    graph, walks = graph_of(i, j, num_nodes), (with_axes("starts", starts), count_of("length", length))
    nodes, edges = random_walks_op(*graph, *walks, True, real("p", p), real("q", q), seed_on(i, seed))
    return nodes, edges
