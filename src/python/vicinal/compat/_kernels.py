"""The kernels of the operators in _schemas, over the stand-ins.

The originals' operators take offsets where their functions take batch vectors or rows. The dispatcher leaves out last
arguments that have their defaults, so the defaults here are those of the schemas.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from .._errors import InvalidArgument
from ..torch import sample_edges, scatter_softmax
from ..torch._operators import is_eager
from ..torch._search_ops import random_walks_op
from . import torch_cluster, torch_scatter
from .sphericart.torch import SolidHarmonics, SphericalHarmonics


def _check_offsets(name: str, offsets: Tensor) -> None:
    if offsets.ndim != 1 or offsets.shape[0] == 0 or offsets.dtype not in (torch.int32, torch.int64):
        raise InvalidArgument(
            f"{name} is {offsets.dtype} of shape {tuple(offsets.shape)}, but must be a list of offsets"
        )


def _owners(name: str, offsets: Tensor, entries: Tensor) -> Tensor:
    """For each of the entries, the number of the range that holds it."""
    _check_offsets(name, offsets)
    sizes, total = offsets.diff(), entries.shape[0]
    if is_eager(offsets) and bool((offsets[0] != 0) | (offsets[-1] != total) | (sizes < 0).any()):
        raise InvalidArgument(f"{name} must run from 0 to {total}, and never fall")
    return torch.repeat_interleave(sizes, output_size=total)


def _batches(x: Tensor, y: Tensor, ptr_x: Tensor | None, ptr_y: Tensor | None) -> dict[str, Any]:
    """PyG ends each list of offsets at its own last example, so the two may differ in length."""
    batch_x = None if ptr_x is None else _owners("ptr_x", ptr_x, x)
    batch_y = batch_x if y is x and ptr_y is ptr_x else None if ptr_y is None else _owners("ptr_y", ptr_y, y)
    sizes = [offsets.shape[0] - 1 for offsets in (ptr_x, ptr_y) if offsets is not None]
    return {"batch_x": batch_x, "batch_y": batch_y, "batch_size": max(sizes) if sizes else None}


def _knn(
    x: Tensor,
    y: Tensor,
    ptr_x: Tensor | None = None,
    ptr_y: Tensor | None = None,
    k: int = 1,
    cosine: bool = False,
    num_workers: int = 1,
) -> Tensor:
    return torch_cluster.knn(x, y, k, cosine=cosine, **_batches(x, y, ptr_x, ptr_y))


def _radius(
    x: Tensor,
    y: Tensor,
    ptr_x: Tensor | None = None,
    ptr_y: Tensor | None = None,
    r: float = 1.0,
    most: int = 32,
    num_workers: int = 1,
    ignore_same_index: bool = False,
) -> Tensor:
    batches = _batches(x, y, ptr_x, ptr_y)
    if y is x and ptr_y is ptr_x:  # PyG's radius_graph. The search itself then leaves out the loops.
        batch, size = batches["batch_x"], batches["batch_size"]
        return torch_cluster.radius_graph(x, r, batch, not ignore_same_index, most, "target_to_source", batch_size=size)
    return torch_cluster.radius(x, y, r, max_num_neighbors=most, ignore_same_index=ignore_same_index, **batches)


def _nearest(x: Tensor, y: Tensor, ptr_x: Tensor | None = None, ptr_y: Tensor | None = None) -> Tensor:
    if not is_eager(x):
        return torch_cluster.nearest(x, y, **_batches(x, y, ptr_x, ptr_y))
    # An eager torch_cluster.nearest refuses an example that has points only in y, which the operators allow.
    found = _knn(y, x, ptr_y, ptr_x)[1]
    if found.shape[0] != x.shape[0]:
        raise InvalidArgument("an example has points in x, but none in y")
    return found


def _fps(src: Tensor, ptr: Tensor, ratio: Tensor | float = 0.5, random_start: bool = True) -> Tensor:
    return torch_cluster.fps(src, ratio=ratio, random_start=random_start, ptr=ptr)


def _graclus(rowptr: Tensor, col: Tensor, weight: Tensor | None = None) -> Tensor:
    return torch_cluster.graclus_cluster(_owners("rowptr", rowptr, col), col, weight, rowptr.shape[0] - 1)


def _walks(rowptr: Tensor, col: Tensor, start: Tensor, length: int, p: float, q: float, with_edges: bool) -> Any:
    """Node2Vec takes few walks at a time through one large graph, so a call reads only the rows that they visit."""
    _check_offsets("rowptr", rowptr)
    graph, seed = (rowptr, col, rowptr.shape[0] - 1), torch.randint(1 << 62, (1,), device=col.device)
    nodes, edges = random_walks_op(*graph, start, length, with_edges, p, q, False, seed, True)
    return (nodes, edges) if with_edges else nodes


def _sample_edges(start: Tensor, rowptr: Tensor, count: int = 0, factor: float = 1.0) -> Tensor:
    seed = torch.randint(1 << 62, (1,), device=start.device)
    if count >= 1:
        return sample_edges(rowptr, start, count, seed=seed)[0]
    return sample_edges(rowptr, start, ratio=min(factor, 1.0), seed=seed)[0]


def _softmax_csr(src: Tensor, ptr: Tensor, dim: int = 0) -> Tensor:
    return scatter_softmax(src.movedim(dim, 0), offsets=ptr).movedim(0, dim)


def _cuda_version() -> int:
    """The originals' callers compare it with PyTorch's, unless it is -1. vicinal needs no such match."""
    return -1


def _harmonics(calculator: Callable[[int], Any], method: str, *arguments: Any) -> Any:
    *xyz, l_max = arguments
    return getattr(calculator(l_max), method)(*xyz)


_METHODS = {
    "": "compute",
    "_with_gradients": "compute_with_gradients",
    "_with_hessians": "compute_with_hessians",
    "_omp_num_threads": "omp_num_threads",
}

KERNELS: dict[str, dict[str, Any]] = {
    "torch_cluster": {
        "cuda_version": _cuda_version,
        "fps": _fps,
        "graclus": _graclus,
        "grid": torch_cluster.grid_cluster,
        "knn": _knn,
        "nearest": _nearest,
        "neighbor_sampler": _sample_edges,
        "radius": _radius,
        "random_walk": partial(_walks, with_edges=True),
    },
    "torch_scatter": vars(torch_scatter) | {"cuda_version": _cuda_version},
    "sphericart_torch": {
        f"{kind}_harmonics{suffix}": partial(_harmonics, calculator, method)
        for kind, calculator in (("spherical", SphericalHarmonics), ("solid", SolidHarmonics))
        for suffix, method in _METHODS.items()
    },
    "pyg": vars(torch_scatter)
    | {
        "edge_sample": _sample_edges,
        "fps": _fps,
        "graclus_cluster": _graclus,
        "grid_cluster": torch_cluster.grid_cluster,
        "knn": _knn,
        "nearest": _nearest,
        "radius": _radius,
        "random_walk": partial(_walks, with_edges=False),
        "softmax_csr": _softmax_csr,
    },
}
