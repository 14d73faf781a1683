"""Neighbour lists, kNN, sampling, scatter reductions and spherical harmonics on NumPy, PyTorch and CuPy arrays.

The data's device picks the backend, and work goes to its framework's current stream. Nothing here has gradients:
vicinal.torch has those, and vicinal.compat stands in for torch_cluster, torch_scatter and sphericart.
vicinal.distributed spreads a system over the ranks of an mpi4py communicator.
"""

from . import _core
from ._build_info import BuildInfo, build_info
from ._clustering import greedy_matching, grid_cluster, random_walks, sample_edges
from ._errors import BackendError, CaptureError, DeviceFault, Error, FileError, InvalidArgument
from ._geometry import Points
from ._harmonics import Harmonics, solid_harmonics, spherical_harmonics
from ._knn import KnnSearch, knn_neighbors, nearest_neighbors
from ._lists import NeighborList, PairFilter
from ._neighbor_list import neighbor_list
from ._plans import check, set_num_threads
from ._radius import RadiusSearch, radius_neighbors
from ._read import Frame, read
from ._sampling import FarthestPointSampling, Samples, farthest_points
from ._scatter import (
    Scatter,
    atomic_scatter,
    gather,
    scatter,
    scatter_max,
    scatter_mean,
    scatter_min,
    scatter_softmax,
    scatter_sum,
)
from ._verlet import VerletList
from ._wrap import wrap_points

__version__ = _core.version()


def gpu_count() -> int:
    """Count the GPUs that this process sees, without starting a CUDA context.

    Returns
    -------
    int
        0 in a build without CUDA, or on a machine without a driver.
    """
    return _core.gpu_count()


__all__ = [
    "BackendError",
    "BuildInfo",
    "CaptureError",
    "DeviceFault",
    "Error",
    "FarthestPointSampling",
    "FileError",
    "Frame",
    "Harmonics",
    "InvalidArgument",
    "KnnSearch",
    "NeighborList",
    "PairFilter",
    "Points",
    "RadiusSearch",
    "Samples",
    "Scatter",
    "VerletList",
    "atomic_scatter",
    "build_info",
    "check",
    "farthest_points",
    "gather",
    "gpu_count",
    "greedy_matching",
    "grid_cluster",
    "knn_neighbors",
    "nearest_neighbors",
    "neighbor_list",
    "radius_neighbors",
    "random_walks",
    "read",
    "sample_edges",
    "scatter",
    "scatter_max",
    "scatter_mean",
    "scatter_min",
    "scatter_softmax",
    "scatter_sum",
    "set_num_threads",
    "solid_harmonics",
    "spherical_harmonics",
    "wrap_points",
]
