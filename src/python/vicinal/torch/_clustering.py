"""Voxels, matching and walks, which give only indices."""

from typing import Any

import torch
from torch import Tensor

from ._geometry import Inputs
from ._operators import detached, on_device_of, seed_on
from ._search_ops import greedy_matching_op, grid_cluster_op, random_walks_op


def grid_cluster(points: Any, size: Any, *, start: Any = None, end: Any = None, compact: bool = False) -> Tensor:
    """As vicinal.grid_cluster."""
    inputs = Inputs(points)
    positions = inputs.sets()[0]

    def by_axis(value: Any) -> Any:
        return None if value is None else on_device_of(positions, value, torch.float64).detach().double().reshape(-1)

    return grid_cluster_op(
        positions, by_axis(size), by_axis(start), by_axis(end), inputs.batch, inputs.batch_size, compact
    )


def greedy_matching(
    i: Tensor, j: Tensor, num_nodes: int, *, weights: Tensor | None = None, seed: int | Tensor = 0
) -> Tensor:
    """As vicinal.greedy_matching."""
    return greedy_matching_op(i, j, num_nodes, detached(weights), seed_on(i, seed))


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
    nodes, edges = random_walks_op(i, j, num_nodes, starts, length, True, float(p), float(q), seed_on(i, seed))
    return nodes, edges
