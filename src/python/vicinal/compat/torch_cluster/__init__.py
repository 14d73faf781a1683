"""The interface of torch_cluster 1.6.3. In a CUDA graph capture, edges have a fixed shape and are padded with -1."""

import sys

from . import _clusters, _searches, typing
from ._clusters import fps, graclus_cluster, grid_cluster, neighbor_sampler, random_walk
from ._searches import knn, knn_graph, nearest, radius, radius_graph

__version__ = "1.6.3"
cuda_version = -1  # The original's value for a build that need not match PyTorch's CUDA.
__all__ = [
    "fps",
    "graclus_cluster",
    "grid_cluster",
    "knn",
    "knn_graph",
    "nearest",
    "neighbor_sampler",
    "radius",
    "radius_graph",
    "random_walk",
    "typing",
]

# For `from torch_cluster.knn import knn` and the like. Where a function has the module's name, it wins.
graclus = grid = rw = sampler = _clusters
sys.modules.update({f"{__name__}.{name}": _searches for name in ("knn", "nearest", "radius")})
sys.modules.update({f"{__name__}.{name}": _clusters for name in ("fps", "graclus", "grid", "rw", "sampler")})
