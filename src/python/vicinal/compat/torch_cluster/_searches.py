from typing import TypeAlias

import torch
from torch import Tensor

from ..._arguments import choice
from ..._errors import DeviceFault, InvalidArgument
from ...torch._arguments import count_of, flag, real, with_axes
from ...torch._operators import is_capturing, is_eager
from ...torch._search_ops import knn_op, radius_op, row_numbers
from ...torch._sizes import larger, surely
from ._common import count_systems, given_systems, integers, points_of

_Sets: TypeAlias = tuple[Tensor, Tensor | None, Tensor | None, Tensor | None, int | None]
"""The points x and the queries y, their batch vectors, and the number of examples, as the operators take them."""


def _or_zeros(batch: Tensor | None, points: Tensor) -> Tensor:
    return points.new_zeros(points.shape[0], dtype=torch.int64) if batch is None else batch


def _check_device(x: Tensor, name: str, other: Tensor | None) -> None:
    if other is not None and other.device != x.device:
        raise InvalidArgument(f"x is on {x.device}, but {name} is on {other.device}; move them to one device")


def _sets(x: Tensor, y: Tensor | None, batch_x: Tensor | None, batch_y: Tensor | None, batch_size: int | None) -> _Sets:
    x, batch_x, size = points_of("x", x), integers("batch_x", batch_x), given_systems(batch_size)
    _check_device(x, "batch_x", batch_x)
    if y is not None:
        y, batch_y = points_of("y", y), integers("batch_y", batch_y)
        _check_device(x, "y", y)
        _check_device(x, "batch_y", batch_y)
        if x.shape[1] != y.shape[1]:  # An empty set takes the dimensions of the other.
            if x.shape[0] == 0:
                x = x.view(0, y.shape[1])
            elif y.shape[0] == 0:
                y = y.view(0, x.shape[1])
    if batch_x is not None and (y is None or batch_y is not None):
        return x, y, batch_x, batch_y, size
    has_batch = batch_x is not None or batch_y is not None
    if size is None and has_batch and is_eager(x):  # Otherwise a second example is a fault on the device.
        size = count_systems(batch_y if batch_x is None else batch_x)
    if size is not None and size > 1:
        raise InvalidArgument(f"there are {size} examples, so each set needs its batch vector")
    if y is None or not has_batch:
        return x, y, None, None, None
    return x, y, _or_zeros(batch_x, x), _or_zeros(batch_y, y), 1


def _swaps(flow: str) -> bool:
    return choice("flow", flow, ("target_to_source", "source_to_target")) == 1


def _without_padding(edges: Tensor) -> Tensor:
    return edges if is_capturing(edges) else edges[:, edges[0] >= 0]


def _radius(sets: _Sets, r: float, most: int, loop: bool, swaps: bool) -> tuple[Tensor, Tensor | None]:
    """The centres over their neighbours unless it swaps, and the offsets of the rows if there are any edges."""
    x, y, batch_x, batch_y, size = sets
    most, r = count_of("max_num_neighbors", most), real("r", r)
    most = x.shape[0] if surely(x.shape[0] < most) else most
    capacity = (x if y is None else y).shape[0] * most if is_capturing(x) else None
    if r == 0 or surely(most == 0):
        return x.new_full((2, 0 if capacity is None else capacity), -1, dtype=torch.int64), None
    options = min(abs(r), 1e100), False, flag("loop", loop), True, most, True, False
    results = radius_op(x, y, None, 0, None, batch_x, batch_y, size, *options, capacity, swaps, False, False, False)
    return results[0], results[1]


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
    """Find the points of `x` that are closer than `r` to each point of `y`.

    Parameters
    ----------
    x : Tensor (n, d)
        The points.
    y : Tensor (m, d)
        The queries.
    r : float
        The cutoff.
    batch_x : Tensor (n,) of int, optional
        The example of each point of `x`, in rising order.
    batch_y : Tensor (m,) of int, optional
        The same for `y`.
    max_num_neighbors : int, default 32
        Of more neighbours than this, those with the lowest indices are kept.
    num_workers : int, default 1
        Ignored.
    batch_size : int, optional
        The number of examples. It saves reading the batch vectors from the device, and CUDA graph capture needs it with
        them.
    ignore_same_index : bool, default False
        Whether to leave out the pairs (i, i).

    Returns
    -------
    Tensor (2, E) of int64
        The indices in `y` over those in `x`.
    """
    most = count_of("max_num_neighbors", max_num_neighbors)
    if flag("ignore_same_index", ignore_same_index) and not surely(most >= 1 << 62):
        most = most + 1
    edges, offsets = _radius(_sets(x, with_axes("y", y), batch_x, batch_y, batch_size), r, most, False, False)
    if not ignore_same_index or offsets is None:
        return edges
    # Each row has one candidate too many: itself, or else its last.
    others = (edges[0] != edges[1]).long()
    through = others.cumsum(0)
    before = torch.constant_pad_nd(through, (1, 0))
    keeps = (others > 0) & (through - before[offsets[edges[0]]] <= max_num_neighbors)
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
    """Connect each point to those that are closer than `r`.

    Parameters
    ----------
    x : Tensor (n, d)
        The points.
    r : float
        The cutoff.
    batch : Tensor (n,) of int, optional
        The example of each point, in rising order.
    loop : bool, default False
        Whether each point is its own neighbour.
    max_num_neighbors : int, default 32
        Of more neighbours than this, those with the lowest indices are kept.
    flow : {"source_to_target", "target_to_source"}, default "source_to_target"
        Whether the edges run from the neighbours to their centres, or the other way.
    num_workers : int, default 1
        Ignored.
    batch_size : int, optional
        The number of examples. It saves reading the batch vectors from the device, and CUDA graph capture needs it with
        them.

    Returns
    -------
    Tensor (2, E) of int64
        The sources over the targets.

    Examples
    --------
    >>> import torch
    >>> from vicinal.compat.torch_cluster import radius_graph
    >>> radius_graph(torch.tensor([[0.0], [1.0], [3.0]]), 1.5).tolist()
    [[1, 0], [0, 1]]
    """
    swaps = _swaps(flow)
    return _radius(_sets(x, None, batch, None, batch_size), r, max_num_neighbors, loop, swaps)[0]


def _rows(sets: _Sets, k: int, cosine: bool, loop: bool) -> Tensor:
    x, y, batch_x, batch_y, size = sets
    k = count_of("k", k)
    if surely(k == 0):
        return x.new_full(((x if y is None else y).shape[0], 0), -1, dtype=torch.int64)
    # Columns past the number of points would hold only padding.
    width = larger(x.shape[0], 1) if surely(x.shape[0] < k) and not is_capturing(x) else k
    options = flag("loop", loop), None, flag("cosine", cosine)
    return knn_op(x, y, None, 0, None, batch_x, batch_y, size, width, *options, False, False, False)[0]


def _edges_of_rows(rows: Tensor, flow: str) -> Tensor:
    centres, neighbors = row_numbers(rows).flatten(), rows.flatten()
    edges = torch.stack((neighbors, centres) if _swaps(flow) else (centres, neighbors))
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
    """Find the `k` nearest points of `x` to each point of `y`.

    Parameters
    ----------
    x : Tensor (n, d)
        The points.
    y : Tensor (m, d)
        The queries.
    k : int
        The number of neighbours.
    batch_x : Tensor (n,) of int, optional
        The example of each point of `x`, in rising order.
    batch_y : Tensor (m,) of int, optional
        The same for `y`.
    cosine : bool, default False
        Whether to use the cosine distance.
    num_workers : int, default 1
        Ignored.
    batch_size : int, optional
        The number of examples. It saves reading the batch vectors from the device, and CUDA graph capture needs it with
        them.

    Returns
    -------
    Tensor (2, E) of int64
        The indices in `y` over those in `x`, the nearest first.
    """
    # PyTorch Geometric passes batch_size only if this docstring names it.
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
    """Connect each point to its `k` nearest.

    Parameters
    ----------
    x : Tensor (n, d)
        The points.
    k : int
        The number of neighbours.
    batch : Tensor (n,) of int, optional
        The example of each point, in rising order.
    loop : bool, default False
        Whether each point is its own neighbour.
    flow : {"source_to_target", "target_to_source"}, default "source_to_target"
        Whether the edges run from the neighbours to their centres, or the other way.
    cosine : bool, default False
        Whether to use the cosine distance.
    num_workers : int, default 1
        Ignored.
    batch_size : int, optional
        The number of examples. It saves reading the batch vectors from the device, and CUDA graph capture needs it with
        them.

    Returns
    -------
    Tensor (2, E) of int64
        The sources over the targets.
    """
    return _edges_of_rows(_rows(_sets(x, None, batch, None, batch_size), k, cosine, loop), flow)


def _nearest_rows(sets: _Sets) -> Tensor:
    """The original raises a ValueError for an unsorted batch."""
    try:
        return _rows(sets, 1, False, False)
    except DeviceFault as fault:
        raise InvalidArgument(str(fault)) from None


def nearest(
    x: Tensor, y: Tensor, batch_x: Tensor | None = None, batch_y: Tensor | None = None, batch_size: int | None = None
) -> Tensor:
    """Find the nearest point of `y` to each point of `x`.

    Parameters
    ----------
    x : Tensor (n, d)
        The queries.
    y : Tensor (m, d)
        The points to choose from.
    batch_x : Tensor (n,) of int, optional
        The example of each point of `x`, in rising order.
    batch_y : Tensor (m,) of int, optional
        The same for `y`.
    batch_size : int, optional
        The number of examples. It saves reading the batch vectors from the device, and CUDA graph capture needs it with
        them.

    Returns
    -------
    Tensor (n,) of int64
        Indices in `y`.

    Raises
    ------
    InvalidArgument
        If an example has points in only one of the sets. A CUDA graph gives -1 where an example has no `y`.
    """
    x, y = with_axes("x", x), with_axes("y", y)
    if batch_x is not None or batch_y is not None:
        batch_x, batch_y = _or_zeros(batch_x, x), _or_zeros(batch_y, y)
    sets = _sets(y, x, batch_y, batch_x, batch_size)
    found = (_rows(sets, 1, False, False) if torch.jit.is_scripting() else _nearest_rows(sets))[:, 0]
    if not is_eager(x):
        return found
    if batch_x is not None and batch_y is not None:
        same = torch.equal(torch.unique_consecutive(batch_x).long(), torch.unique_consecutive(batch_y).long())
    else:
        same = y.shape[0] > 0 or x.shape[0] == 0
    if not same:
        raise InvalidArgument("an example has points in only one of x and y")
    return found
