"""Importing this module gives NequIP the neighbour-list backend "vicinal", for the CPU and for CUDA."""

from typing import Any

import torch
from nequip.data import AtomicDataDict, register_neighborlist_backend, transforms
from torch import Tensor

from .._geometry import Points
from .._radius import radius_neighbors

__all__ = ["NeighborListTransform", "compute_neighborlist_"]


def compute_neighborlist_(data: dict[str, Tensor], r_max: float) -> dict[str, Tensor]:
    """Add the edges of a frame, or of a whole batch in one search, on the device of the positions.

    Parameters
    ----------
    data : AtomicDataDict
        Gets ``edge_index``, and ``edge_cell_shift`` if it has a cell. Without ``pbc`` no axis is periodic.
    r_max : float
        The cutoff.

    Returns
    -------
    AtomicDataDict
        `data` itself.
    """
    positions, frames = data[AtomicDataDict.POSITIONS_KEY], AtomicDataDict.num_frames(data)
    cell, pbc = data.get(AtomicDataDict.CELL_KEY), data.get(AtomicDataDict.PBC_KEY)
    pairs = radius_neighbors(
        Points(positions, data.get(AtomicDataDict.BATCH_KEY), frames),
        r_max,
        None if cell is None else cell.reshape(-1, 3, 3),
        False if pbc is None else pbc.reshape(-1, 3),
        quantities=[] if cell is None else ["shifts"],
    )
    data[AtomicDataDict.EDGE_INDEX_KEY] = torch.stack((pairs.i, pairs.j))
    if cell is not None:
        data[AtomicDataDict.EDGE_CELL_SHIFT_KEY] = pairs.shifts.to(positions.dtype)
    return data


class NeighborListTransform(transforms.NeighborListTransform):
    """NequIP's transform with this backend, for the ``_target_`` of a configuration file.

    Parameters
    ----------
    *args
        Those of ``nequip.data.transforms.NeighborListTransform``.
    backend : str, default "vicinal"
        The name of a neighbour-list backend that NequIP knows.
    **kwargs
        The other keywords of NequIP's transform, such as ``r_max``.
    """

    def __init__(self, *args: Any, backend: str = "vicinal", **kwargs: Any) -> None:
        super().__init__(*args, backend=backend, **kwargs)


register_neighborlist_backend("vicinal", compute_neighborlist_, supports_cuda=True, overwrite=True)
