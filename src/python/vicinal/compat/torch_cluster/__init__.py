"""The interface of torch_cluster 1.6.3. In a CUDA graph capture, edges have a fixed shape and are padded with -1."""

import sys

from . import _clusters, _searches
from ._clusters import fps, graclus_cluster, grid_cluster, neighbor_sampler, random_walk
from ._searches import knn, knn_graph, nearest, radius, radius_graph

__version__ = "1.6.3"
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
]

# For `from torch_cluster.knn import knn` and the like.
sys.modules.update({f"{__name__}.{name}": _searches for name in ("knn", "nearest", "radius")})
sys.modules.update({f"{__name__}.{name}": _clusters for name in ("fps", "graclus", "grid", "rw", "sampler")})
