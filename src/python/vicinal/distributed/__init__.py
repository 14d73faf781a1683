"""One system on the ranks of an mpi4py communicator: decompositions, migration, ghosts, searches and Verlet lists.

All ranks make each collective call, in the same order. If it fails on one of them, all raise the same error. Arrays
are those of NumPy, PyTorch or CuPy, as in the rest of vicinal, and grow by themselves.

Examples
--------
>>> import numpy as np
>>> import vicinal.distributed as vd
>>> from mpi4py import MPI
>>> comm = MPI.COMM_WORLD
>>> ids = np.arange(comm.rank, 1000, comm.size)
>>> positions = 20 * np.random.rand(len(ids), 3)
>>> pairs = vd.radius_neighbors(vd.regular_decomposition(comm, cell=20), positions, ids, cutoff=3.0)
>>> first, second = pairs.ids[pairs.i], pairs.ids[pairs.j]
"""

from ._decomposition import Decomposition, balanced_decomposition, planar_decomposition, regular_decomposition
from ._ghosts import GhostPlan
from ._migration import Migration, migrate
from ._points import RankPoints
from ._ranks import pick_device, share_errors
from ._search import RadiusSearch, RankPairs, radius_neighbors
from ._verlet import VerletList

__all__ = [
    "Decomposition",
    "GhostPlan",
    "Migration",
    "RadiusSearch",
    "RankPairs",
    "RankPoints",
    "VerletList",
    "balanced_decomposition",
    "migrate",
    "pick_device",
    "planar_decomposition",
    "radius_neighbors",
    "regular_decomposition",
    "share_errors",
]
