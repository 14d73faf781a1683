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
    """Find the pairs of all systems in one search, in place of ``torch_sim.neighbors.torchsim_nl``.

    Pass it to a model as its ``neighbor_list_fn``. It runs on the device of the positions.

    Parameters
    ----------
    positions : Tensor (n, 3)
        The atoms of all systems.
    cell : Tensor (systems, 3, 3), (systems * 3, 3) or (3, 3)
        One vector a row, as ``SimState.row_vector_cell`` has them.
    pbc : Tensor (systems, 3), (systems * 3,) or (3,) of bool
        Which axes are periodic.
    cutoff : float, or a Tensor of one
        A pair is kept if its distance is strictly below this.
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
        The shifts, in the type of the positions.

    Examples
    --------
    >>> import torch
    >>> from vicinal.compat.torch_sim import vicinal_nl
    >>> x, cell, pbc = torch.tensor([[0.5, 0, 0], [9.5, 0, 0]]), 10 * torch.eye(3), torch.tensor([True] * 3)
    >>> vicinal_nl(x, cell, pbc, 2.0, torch.tensor([0, 0]))[0].tolist()
    [[0, 1], [1, 0]]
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
