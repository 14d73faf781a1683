"""A small message-passing potential on a periodic crystal. On a GPU, the whole step replays as one CUDA graph:
the search, the harmonics, the sums over neighbours, and the forces by autograd.
"""

import time

import torch
import vicinal.torch as vt
from torch import Tensor

CUTOFF, L_MAX, CHANNELS = 3.2, 3, 8


class Potential(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.harmonics = vt.Harmonics(L_MAX)
        self.radial = torch.nn.Sequential(torch.nn.Linear(1, 16), torch.nn.SiLU(), torch.nn.Linear(16, CHANNELS))
        self.update = torch.nn.Linear(CHANNELS, CHANNELS)
        self.readout = torch.nn.Linear(CHANNELS, 1)

    def forward(self, positions: Tensor, cell: Tensor, capacity: int | None) -> Tensor:
        edges = vt.radius_neighbors(positions, CUTOFF, cell, capacity=capacity)
        # Unused edges have the length of the cutoff, where the envelope and its slope are 0. So they need no mask.
        r = edges.distances[:, None]
        radial = self.radial(r) * (1 - (r / CUTOFF) ** 2) ** 2 / r
        features = self.harmonics.sum(edges.vectors, radial, offsets=edges.offsets).square().sum(2)

        messages = radial * vt.gather(features, edges.j)
        features = features + self.update(vt.scatter_sum(messages, offsets=edges.offsets)).tanh()
        return self.readout(features).sum()


def copper(cells: int, device: str) -> tuple[Tensor, Tensor]:
    corners = torch.cartesian_prod(*[torch.arange(cells)] * 3)
    basis = torch.tensor([[0, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]])
    positions = 3.6 * (corners[:, None] + basis).flatten(0, 1)
    return (positions + 0.05 * torch.randn_like(positions)).to(device), 3.6 * cells * torch.eye(3, device=device)


def main() -> None:
    torch.manual_seed(1)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = Potential().to(device).requires_grad_(False)
    positions, cell = copper(6, device)

    def forces(capacity: int | None) -> Tensor:
        x = positions.detach().requires_grad_()
        return -torch.autograd.grad(model(x, cell, capacity), x)[0]

    capacity = 16 * len(positions)
    torch.testing.assert_close(forces(capacity), forces(None), rtol=1e-3, atol=1e-4)
    print(f"the forces on {len(positions)} atoms are the same with padding and without")
    if device == "cpu":
        return

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed = forces(capacity)
    positions += 0.05 * torch.randn_like(positions)  # In place, since the graph reads this memory.
    graph.replay()
    vt.check()  # Raises if a replay had more edges than the capacity.
    torch.testing.assert_close(replayed, forces(None), rtol=1e-3, atol=1e-4)

    times = []
    for step in (lambda: forces(None), graph.replay):
        start = time.perf_counter()
        for _ in range(200):
            step()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / 200 * 1e3)
    print(
        f"a step takes {times[0]:.2f} ms eagerly and {times[1]:.2f} ms as a graph, a gain of {times[0] / times[1]:.1f}"
    )


if __name__ == "__main__":
    main()
