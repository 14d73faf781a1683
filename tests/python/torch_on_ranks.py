"""A message-passing potential under mpirun, with one cutoff of ghosts, against the same on one process.

VICINAL_TEST_DEVICE=cuda runs it on the GPUs.
"""

import os

import torch
import vicinal
import vicinal.distributed as vd
import vicinal.torch as vt
from mpi4py import MPI
from torch.testing import assert_close

comm = MPI.COMM_WORLD
DEVICE = f"cuda:{vd.pick_device(comm)}" if os.environ.get("VICINAL_TEST_DEVICE") == "cuda" else "cpu"
CUTOFF, CHANNELS = 1.6, 20  # So many doubles take two messages.
torch.manual_seed(1)
CELL = torch.tensor([[9.0, 0, 0], [1, 4, 0], [0, 1, 3]], dtype=torch.float64, device=DEVICE)
# The points fill half of the cell, so that one of several ranks has none.
X = (torch.rand(60, 3, dtype=torch.float64) * torch.tensor([0.45, 1, 1])).to(DEVICE) @ CELL
WEIGHTS = torch.randn(3, CHANNELS, CHANNELS, dtype=torch.float64).to(DEVICE) / CHANNELS


def model(x, pairs, with_ghosts):
    """The energy, the forces, the gradient by the cell, and that of a loss on the forces by the weights."""
    x, cell, weights = (each.clone().requires_grad_() for each in (x, CELL, WEIGHTS))
    envelope = (CUTOFF - vt.edge_vectors(with_ghosts(x), pairs.i, pairs.j, pairs.shifts, cell).norm(dim=1)) ** 2
    features = x.new_ones(len(x), CHANNELS)
    for layer in weights:
        features = (vt.scatter_sum(with_ghosts(features @ layer)[pairs.j] * envelope[:, None], pairs.i, len(x))).tanh()
    by_x, by_cell = torch.autograd.grad(features.sum(), (x, cell), create_graph=True)
    by_weights = torch.autograd.grad(by_x.square().sum(), weights)[0]
    return features.sum().detach(), -by_x.detach(), by_cell.detach(), by_weights


def main():
    energy, forces, by_cell, by_weights = model(X, vicinal.radius_neighbors(X, CUTOFF, CELL), lambda values: values)
    assert forces.abs().max() > 1e-3

    ids = torch.arange(comm.rank, len(X), comm.size, device=DEVICE)
    atoms, domains = vd.RankPoints(comm, X[ids], ids), vd.regular_decomposition(comm, CELL)
    verlet = vd.VerletList(comm, CUTOFF, 0.1)
    verlet.update(domains, atoms)
    ghosts = vt.Ghosts(verlet)
    own = model(atoms["positions"], verlet.trim(), ghosts.forward)
    assert_close(own[1], forces[atoms["ids"]], atol=1e-12, rtol=1e-10)
    for part, whole in (own[0], energy), (own[2], by_cell), (own[3], by_weights):
        assert_close(comm.allreduce(part.cpu()), whole.cpu(), atol=1e-12, rtol=1e-10)

    copies = ghosts.reverse(X.new_ones(ghosts.count))
    assert comm.allreduce(float(copies.sum())) == comm.allreduce(ghosts.count)
    verlet.update(domains, atoms)
    try:
        ghosts.forward(copies)
    except vicinal.InvalidArgument as error:
        assert "has run again" in str(error)
    else:
        raise AssertionError("ghosts outlived an update")


if __name__ == "__main__":
    main()
