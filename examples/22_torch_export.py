"""Compiles a potential, from the search to the forces, into a package that 23_torch_deploy.cpp runs without Python.

    python 22_torch_export.py potential.pt2

The derivatives of vicinal's operators are defined in Python. So the backward is traced here, and the package holds it
as plain calls of the operators.
"""

import sys

import torch
import vicinal.torch as vt
from torch import Tensor
from torch.fx.experimental.proxy_tensor import make_fx

CUTOFF = 3.2
harmonics = vt.Harmonics(2)


def energy_and_forces(positions: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """A repulsion between pairs, and an attraction that depends on the angles."""
    positions = positions.detach().requires_grad_()
    edges = vt.radius_neighbors(positions, CUTOFF, cell)
    envelope = (CUTOFF - edges.distances) ** 2
    moments = harmonics.sum(edges.vectors, envelope, offsets=edges.offsets)
    energy = (envelope / edges.distances).sum() - moments.square().sum()
    return energy.detach(), -torch.autograd.grad(energy, positions)[0]


def chain(atoms: int) -> tuple[Tensor, Tensor]:
    """A helix in a periodic cell. The C++ program builds the same one."""
    k = torch.arange(atoms, dtype=torch.float64)
    cell = torch.tensor([4, 4, atoms], dtype=torch.float64).diag()
    return torch.stack([k.cos(), k.sin(), k], 1), cell


def main() -> None:
    example = chain(10)
    traced = make_fx(energy_and_forces, tracing_mode="symbolic")(*example)
    exported = torch.export.export(traced, example, dynamic_shapes=({0: torch.export.Dim("atoms", max=1 << 30)}, None))
    torch._inductor.aoti_compile_and_package(exported, package_path=sys.argv[1])

    energy, forces = energy_and_forces(*chain(50))
    print(f"energy {energy:.8f}, largest force {forces.abs().max():.8f}")


if __name__ == "__main__":
    main()
