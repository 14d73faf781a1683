from typing import TypeAlias

import torch
from torch import Tensor

from ..._arguments import choice
from ..._errors import DeviceFault, InvalidArgument
from ...torch._arguments import count_of, flag, real, with_axes
from ...torch._operators import is_capturing, is_eager
from ...torch._search_ops import knn_op, radius_op, row_numbers
from ._common import count_systems, integers, points_of

_Sets: TypeAlias = tuple[Tensor, Tensor | None, Tensor | None, Tensor | None, int | None]
"""The points x and the queries y, their batch vectors, and the number of examples, as the operators take them."""


def _or_zeros(batch: Tensor | None, points: Tensor) -> Tensor:
    return points.new_zeros(points.shape[0], dtype=torch.int64) if batch is None else batch


def _sets(x: Tensor, y: Tensor | None, batch_x: Tensor | None, batch_y: Tensor | None, batch_size: int | None) -> _Sets:
    x = points_of("x", x)
    if y is not None:  # An empty set takes the dimensions of the other.
        y = points_of("y", y)
        x = x.view(0, y.shape[1]) if x.shape[0] == 0 else x
        y = y.view(0, x.shape[1]) if y.shape[0] == 0 < x.shape[0] else y
    batch_x, batch_y = integers("batch_x", batch_x), integers("batch_y", batch_y)
    for name, tensor in ("y", y), ("batch_x", batch_x), ("batch_y", batch_y):
        if tensor is not None and tensor.device != x.device:
            raise InvalidArgument(f"x is on {x.device}, but {name} is on {tensor.device}; move them to one device")
    size = count_systems(batch_size, batch_x, batch_y)
    if batch_x is None and batch_y is None and size == 1:
        return x, y, None, None, None
    if batch_x is None or (y is not None and batch_y is None):
        if size > 1:
            raise InvalidArgument(f"there are {size} examples, so each set needs its batch vector")
        batch_x, batch_y = _or_zeros(batch_x, x), None if y is None else _or_zeros(batch_y, y)
    return x, y, batch_x, batch_y, size


def _edges(centres: Tensor, neighbors: Tensor, flow: str) -> Tensor:
    swaps = choice("flow", flow, ("target_to_source", "source_to_target"))
    return torch.stack((neighbors, centres) if swaps else (centres, neighbors))


def _without_padding(edges: Tensor) -> Tensor:
    return edges if is_capturing(edges) else edges[:, edges[0] >= 0]


def _radius(sets: _Sets, r: float, most: int, loop: bool, swaps: bool) -> tuple[Tensor, Tensor | None]:
    """The centres over their neighbours unless it swaps, and the offsets of the rows if there are any edges."""
    x, y, *systems = sets
    most = min(count_of("max_num_neighbors", most), x.shape[0])
    capacity = (x if y is None else y).shape[0] * most if is_capturing(x) else None
    if (r := real("r", r)) == 0 or most == 0:
        return x.new_full((2, capacity or 0), -1, dtype=torch.int64), None
    options = min(abs(r), 1e100), False, flag("loop", loop), True, most, True, False
    edges, offsets, *_ = radius_op(x, y, None, 0, None, *systems, *options, capacity, swaps, False, False, False)
    return edges, offsets


def radius(
    x: Tensor,
    y: Tensor,
    r: float,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    max_num_neighbors: int = 32,
    num_workers: int = 1,
    batch_size: int | None = None,
    ignore_same_index: bool = False,
) -> Tensor:
    """(2, E): each point of y, and the points of x that are closer to it than r. The lowest indices are kept."""
    most = min(count_of("max_num_neighbors", max_num_neighbors), 1 << 62) + flag("ignore_same_index", ignore_same_index)
    edges, offsets = _radius(_sets(x, with_axes("y", y), batch_x, batch_y, batch_size), r, most, False, False)
    if not ignore_same_index or offsets is None:
        return edges
    # Each row has one candidate too many: itself, or else its last.
    others = (edges[0] != edges[1]).long()
    before = torch.nn.functional.pad(others.cumsum(0), (1, 0))
    keeps = (others > 0) & (before[:-1] - before[offsets[edges[0]]] < max_num_neighbors)
    return _without_padding(torch.where(keeps, edges, -1))


def radius_graph(
    x: Tensor,
    r: float,
    batch: Tensor | None = None,
    loop: bool = False,
    max_num_neighbors: int = 32,
    flow: str = "source_to_target",
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """(2, E): by default each neighbour, and its centre."""
    swaps = choice("flow", flow, ("target_to_source", "source_to_target")) == 1
    return _radius(_sets(x, None, batch, None, batch_size), r, max_num_neighbors, loop, swaps)[0]


def _rows(sets: _Sets, k: int, cosine: bool, loop: bool) -> Tensor:
    x, y, *systems = sets
    if (k := count_of("k", k)) == 0:
        return x.new_full(((x if y is None else y).shape[0], 0), -1, dtype=torch.int64)
    width = min(k, max(x.shape[0], 1)) if not is_capturing(x) else k
    options = flag("loop", loop), None, flag("cosine", cosine)
    return knn_op(x, y, None, 0, None, *systems, width, *options, False, False, False)[0]


def _edges_of_rows(rows: Tensor, flow: str) -> Tensor:
    edges = _edges(row_numbers(rows).flatten(), rows.flatten(), flow)
    if is_eager(rows) and bool((rows[:, -1:] >= 0).all()):
        return edges
    return _without_padding(edges)


def knn(
    x: Tensor,
    y: Tensor,
    k: int,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """(2, E): each point of y, and its k nearest points of x, the nearest first."""
    sets = _sets(x, with_axes("y", y), batch_x, batch_y, batch_size)
    return _edges_of_rows(_rows(sets, k, cosine, False), "target_to_source")


def knn_graph(
    x: Tensor,
    k: int,
    batch: Tensor | None = None,
    loop: bool = False,
    flow: str = "source_to_target",
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """(2, E): by default each neighbour, and its centre."""
    return _edges_of_rows(_rows(_sets(x, None, batch, None, batch_size), k, cosine, loop), flow)


def nearest(
    x: Tensor, y: Tensor, batch_x: Tensor | None = None, batch_y: Tensor | None = None, batch_size: int | None = None
) -> Tensor:
    """For each point of x, the nearest point of y. A capture gives -1 where an example has no y."""
    x, y = with_axes("x", x), with_axes("y", y)
    if batch_x is not None or batch_y is not None:
        batch_x, batch_y = _or_zeros(batch_x, x), _or_zeros(batch_y, y)
    try:
        found = _rows(_sets(y, x, batch_y, batch_x, batch_size), 1, False, False)[:, 0]
    except DeviceFault as fault:
        raise InvalidArgument(str(fault)) from None
    if not is_eager(x):
        return found
    if batch_x is not None and batch_y is not None:
        same = torch.equal(batch_x.unique_consecutive().long(), batch_y.unique_consecutive().long())
    else:
        same = y.shape[0] > 0 or x.shape[0] == 0
    if not same:
        raise InvalidArgument("an example has points in only one of x and y")
    return found
