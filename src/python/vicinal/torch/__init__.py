"""vicinal as PyTorch operators, with autograd, for torch.func, TorchScript, the compilers and CUDA graphs."""

from .._lists import NeighborList
from .._plans import check
from . import _scatter_twins  # noqa: F401
from ._captures import start_before_captures
from ._clustering import greedy_matching, grid_cluster, random_walks, sample_edges
from ._edge_vectors import edge_vectors
from ._ghosts import Ghosts
from ._harmonics import Harmonics, solid_harmonics, spherical_harmonics
from ._scatter import gather, scatter, scatter_max, scatter_mean, scatter_min, scatter_softmax, scatter_sum
from ._script import PairFilter, Points
from ._searches import VerletList, farthest_points, knn_neighbors, nearest_neighbors, radius_neighbors

start_before_captures()

__all__ = [
    "Ghosts",
    "Harmonics",
    "NeighborList",
    "PairFilter",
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
    "sample_edges",
    "scatter",
    "scatter_max",
    "scatter_mean",
    "scatter_min",
    "scatter_softmax",
    "scatter_sum",
    "solid_harmonics",
    "spherical_harmonics",
]
