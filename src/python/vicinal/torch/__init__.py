"""vicinal as PyTorch operators, with autograd, for torch.compile and CUDA graphs."""

from .._geometry import Points
from .._lists import NeighborList
from .._plans import check
from ._clustering import greedy_matching, grid_cluster, random_walks
from ._geometry import edge_vectors
from ._harmonics import Harmonics, solid_harmonics, spherical_harmonics
from ._scatter import gather, scatter, scatter_max, scatter_mean, scatter_min, scatter_softmax, scatter_sum
from ._searches import VerletList, farthest_points, knn_neighbors, nearest_neighbors, radius_neighbors

__all__ = [
    "Harmonics",
    "NeighborList",
    "Points",
    "VerletList",
    "check",
    "edge_vectors",
    "farthest_points",
    "gather",
    "greedy_matching",
    "grid_cluster",
    "knn_neighbors",
    "nearest_neighbors",
    "radius_neighbors",
    "random_walks",
    "scatter",
    "scatter_max",
    "scatter_mean",
    "scatter_min",
    "scatter_softmax",
    "scatter_sum",
    "solid_harmonics",
    "spherical_harmonics",
]
