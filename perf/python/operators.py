#!/usr/bin/env python3
"""Time eager calls of vicinal.torch and of the stand-ins beside what a user would otherwise call, as a Markdown table.

It needs vesin-torch and sphericart-torch. For one core, set OMP_NUM_THREADS=1.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal

import sphericart.torch
import torch
import vesin_torch
import vicinal
import vicinal.torch as vt
from torch import Tensor
from vicinal.compat import torch_cluster, torch_scatter

Call = Callable[[], Any]
Case = tuple[str, Call, str, Call]
"""What is timed, our call, the peer's name, and its call."""

CUTOFF, DENSITY = 5.0, 0.1
VECTORS: tuple[Literal["vectors"]] = ("vectors",)


def medians_us(ours: Call, theirs: Call, wait: Call, seconds: float) -> tuple[float, float]:
    """The two take turns in short bursts, so that other work on the machine slows both alike."""
    times: tuple[list[float], list[float]] = [], []
    end = time.perf_counter() + seconds
    while time.perf_counter() < end or len(times[0]) < 15:
        for call, own in zip((ours, theirs), times, strict=True):
            call()
            for _ in range(5):
                wait()
                start = time.perf_counter()
                call()
                wait()
                own.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times[0]), 1e6 * statistics.median(times[1])


def forces(vectors_of: Callable[[Tensor], Tensor], x: Tensor) -> Any:
    return torch.autograd.grad(vectors_of(x).square().sum(), x)


def searches(device: str, atoms: int) -> Iterator[Case]:
    side = (atoms / DENSITY) ** (1 / 3)
    x = side * torch.rand(atoms, 3, dtype=torch.float64, device=device)
    cell, moving = side * torch.eye(3, dtype=x.dtype, device=device), x.clone().requires_grad_()
    vesin = vesin_torch.NeighborList(cutoff=CUTOFF, full_list=True)
    yield (
        f"`radius_neighbors`, {atoms:,} atoms",
        partial(vt.radius_neighbors, moving, CUTOFF, cell),
        "`vicinal`",
        partial(vicinal.radius_neighbors, x, CUTOFF, cell),
    )
    yield (
        "The same with vectors only, and a backward",
        partial(forces, lambda x: vt.radius_neighbors(x, CUTOFF, cell, quantities=VECTORS).vectors, moving),
        "vesin-torch",
        partial(forces, lambda x: vesin.compute(x, cell, True, "ijD")[2], moving),
    )


def force_loss(harmonics: Callable[[Tensor], Tensor], x: Tensor, weights: Tensor) -> Any:
    by_x = torch.autograd.grad((harmonics(x) @ weights).square().sum(), x, create_graph=True)[0]
    return torch.autograd.grad(by_x.square().sum(), weights)


def harmonics(device: str, vectors: int, l_max: int) -> Case:
    x = torch.randn(vectors, 3, device=device, requires_grad=True)
    weights = torch.randn((l_max + 1) ** 2, device=device, requires_grad=True)
    return (
        f"Harmonics under a force loss, {vectors:,} vectors, l_max {l_max}",
        partial(force_loss, vt.Harmonics(l_max), x, weights),
        "sphericart",
        partial(force_loss, sphericart.torch.SphericalHarmonics(l_max), x, weights),
    )


def sums(device: str, entries: int, features: int) -> Iterator[Case]:
    groups = entries // 32
    index, source = torch.randint(groups, (entries,), device=device), torch.randn(entries, features, device=device)

    def ours(source: Tensor) -> Tensor:
        return torch_scatter.scatter_add(source, index, 0, dim_size=groups)

    def theirs(source: Tensor) -> Tensor:
        return source.new_zeros(groups, features).index_add_(0, index, source)

    yield f"`scatter_add`, {entries:,} × {features}", partial(ours, source), "`index_add_`", partial(theirs, source)
    leaf = source.clone().requires_grad_()
    yield "The same with a backward", partial(forces, ours, leaf), "`index_add_`", partial(forces, theirs, leaf)


def small_graphs(device: str) -> Case:
    x, batch = torch.rand(300, 3, device=device), torch.arange(300, device=device) // 30
    return (
        "`radius_graph`, 10 × 30 points",
        partial(torch_cluster.radius_graph, x, 0.5, batch),
        "`cdist` and `nonzero`",
        lambda: ((torch.cdist(x, x) < 0.5) & (batch[:, None] == batch)).nonzero(),
    )


def cases(device: str) -> Iterator[Case]:
    for atoms in 20, 200, 2000, 20000:
        yield from searches(device, atoms)
    for vectors, l_max in (100, 3), (10000, 3), (10000, 8):
        yield harmonics(device, vectors, l_max)
    for entries, features in (1056, 128), (20000, 64), (500000, 3):
        yield from sums(device, entries, features)
    yield small_graphs(device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each row")
    arguments = parser.parse_args()
    wait = torch.cuda.synchronize if arguments.device != "cpu" else lambda: None
    torch.manual_seed(1)
    print("| Call | µs | Peer | µs | Ratio |\n|---|---|---|---|---|")
    for name, our_call, peer, their_call in cases(arguments.device):
        ours, theirs = medians_us(our_call, their_call, wait, arguments.seconds)
        print(f"| {name} | {ours:,.0f} | {peer} | {theirs:,.0f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
