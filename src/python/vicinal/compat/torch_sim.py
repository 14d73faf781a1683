"""The ``neighbor_list_fn`` of torch-sim's models. This module does not need torch-sim."""

import torch
from torch import Tensor

from .._geometry import Points
from .._radius import radius_neighbors

__all__ = ["vicinal_nl"]


def vicinal_nl(
    positions: Tensor,
    cell: Tensor,
    pbc: Tensor,
    cutoff: float | Tensor,
    system_idx: Tensor,
    self_interaction: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """As ``torch_sim.neighbors.torchsim_nl``, in one search for all systems, on the device of the positions.

    Parameters
    ----------
    positions : Tensor (n, 3)
    cell : Tensor (systems, 3, 3), (systems * 3, 3) or (3, 3)
        One vector a row, as ``SimState.row_vector_cell`` has them.
    pbc : Tensor (systems, 3), (systems * 3,) or (3,) of bool
    cutoff : float, or a Tensor of one
    system_idx : Tensor (n,)
        The system of each atom, in rising order.
    self_interaction : bool, default False
        Whether each atom is also its own neighbour with the shift 0.

    Returns
    -------
    mapping : Tensor (2, pairs) of int64
        The atoms i and j, whose vector is ``positions[j] - positions[i] + shifts_idx @ cell``.
    system_mapping : Tensor (pairs,)
        The system of each pair.
    shifts_idx : Tensor (pairs, 3)
        In the type of the positions.

    Examples
    --------
    >>> model = torch_sim.models.mace.MaceModel(mace, neighbor_list_fn=vicinal_nl)
    """
    pairs = radius_neighbors(
        Points(positions, system_idx),
        float(cutoff),
        cell.reshape(-1, 3, 3),
        pbc.reshape(-1, 3),
        include_self=self_interaction,
        quantities=["shifts"],
    )
    return torch.stack((pairs.i, pairs.j)), system_idx[pairs.i], pairs.shifts.to(positions.dtype)
