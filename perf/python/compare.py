#!/usr/bin/env python3
"""Time eager calls from Python on a GPU, and print Markdown tables: plans beside vicinal_perf, and the stand-ins."""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
import vicinal
from vicinal.compat import torch_cluster, torch_scatter
from vicinal.compat.sphericart.torch import SphericalHarmonics

Call = Callable[[], Any]
BATCHES = (1024, 64, 8.6, 5), (32, 4096, 1, 0.1), (1, 131072, 53.75, 2.8)
SOURCES = ("narrow", 1 << 25, 1, 1 << 19), ("wide", 1 << 22, 64, 1 << 17)


def median_ms(call: Call, waits_itself: bool = False, seconds: float = 0.1) -> float:
    times: list[float] = []
    while sum(times[2:]) < seconds or len(times) < 7:
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        if not waits_itself:
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[2:])


def rows(n: int, width: int) -> vicinal.NeighborList:
    return vicinal.NeighborList(j=torch.empty(n, width, dtype=torch.int32))


def indices(entries: int, groups: int) -> Iterator[tuple[str, torch.Tensor]]:
    index = torch.randint(groups, (entries,))
    yield "sorted", index.sort()[0]
    yield "random", index
    yield "skewed", (groups * torch.rand(entries, dtype=torch.float64) ** 8).long().sort()[0]


def planned_calls() -> Iterator[tuple[str, Call]]:
    """By the name of the same benchmark in vicinal_perf."""
    x = torch.cartesian_prod(*[torch.arange(10.0)] * 3)
    yield "small/radius", partial(vicinal.RadiusSearch(1.5), x, out=rows(1000, 32))
    yield "small/knn", partial(vicinal.KnnSearch(8), x, out=rows(1000, 32))
    yield "small/sum", partial(vicinal.Scatter(torch.arange(1000) % 100), "sum", x, out=torch.empty(100, 3))
    yield "small/harmonics", partial(vicinal.Harmonics(3), x, out=torch.empty(1000, 16))

    side, basis = (4 / 0.8442) ** (1 / 3), torch.tensor([[0, 0, 0], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]])
    x = side * (torch.cartesian_prod(*[torch.arange(64.0)] * 3).flip(1)[:, None] + basis).flatten(0, 1)
    x, cell = x + 0.5 * torch.rand_like(x) - 0.25, 64 * side * torch.eye(3, dtype=torch.float64).cpu().numpy()
    yield "f32/liquid64", partial(vicinal.RadiusSearch(2.8), x, cell, out=rows(len(x), 96))
    yield "knn/liquid64", partial(vicinal.KnnSearch(16, include_self=True), x, cell, out=rows(len(x), 16))

    for systems, size, side, cutoff in BATCHES:
        yield from planned_batch_calls(systems, size, side, cutoff)
    for name, entries, features, groups in SOURCES:
        source, sums = torch.randn(entries, features), torch.empty(groups, features)
        for order, index in indices(entries, groups):
            plan = vicinal.Scatter(index, groups, sorted=order != "random")
            yield f"scatter/{name}_{order}/sum", partial(plan, "sum", source, out=sums)
            yield f"scatter/{name}_{order}/softmax", partial(plan, "softmax", source, out=torch.empty_like(source))
    x = torch.randn(1 << 21, 3)
    for l_max in 3, 8, 16:
        harmonics = vicinal.Harmonics(l_max)
        out = harmonics.with_gradients(x)
        yield f"harmonics/values/f32/{l_max}", partial(harmonics, x, out=out[0])
        yield f"harmonics/gradients/f32/{l_max}", partial(harmonics.with_gradients, x, out=out)


def planned_batch_calls(systems: int, size: int, side: float, cutoff: float) -> Iterator[tuple[str, Call]]:
    n, name, offsets = systems * size, f"{systems}x{size}", size * torch.arange(systems + 1)
    points, queries = (vicinal.Points(side * torch.rand(n, 3), offsets=offsets) for _ in range(2))
    samples = vicinal.Samples(torch.empty(n // 4, dtype=torch.int32))
    search = vicinal.RadiusSearch(cutoff)
    longest = int((search(points, out=rows(n, 256)).j >= 0).sum(1).max())
    yield f"f32/batch{name}", partial(search, points, out=rows(n, (longest + 7) // 8 * 8))
    yield f"knn/{name}", partial(vicinal.KnnSearch(16, include_self=True), points, out=rows(n, 16))
    yield f"nearest/{name}", partial(vicinal.KnnSearch(1), points, queries=queries, out=rows(n, 1))
    yield f"fps/{name}", partial(vicinal.FarthestPointSampling(size // 4), points, out=samples)


def segment_calls(source: torch.Tensor, index: torch.Tensor, groups: int) -> dict[str, Call]:
    offsets, calls = torch.searchsorted(index, torch.arange(groups + 1)), dict[str, Call]()
    for f in "segment_sum", "segment_mean", "segment_max":
        calls[f"{f}_coo"] = partial(getattr(torch_scatter, f"{f}_coo"), source, index, dim_size=groups)
        calls[f"{f}_csr"] = partial(getattr(torch_scatter, f"{f}_csr"), source, offsets)
    calls["gather_coo"] = partial(torch_scatter.gather_coo, source[:groups], index)
    calls["gather_csr"] = partial(torch_scatter.gather_csr, source[:groups], offsets)
    return calls


def compatible_calls() -> Iterator[tuple[str, dict[str, Call]]]:
    for systems, size, side, cutoff in BATCHES:
        x, y = side * torch.rand(2, systems * size, 3)
        batch = torch.arange(systems * size) // size
        yield (
            f"{systems} x {size}",
            {
                "radius": partial(torch_cluster.radius, x, x, cutoff, batch, batch, 128),
                "knn": partial(torch_cluster.knn, x, x, 16, batch, batch),
                "nearest": partial(torch_cluster.nearest, x, y, batch, batch),
                "fps": partial(torch_cluster.fps, x, batch, 0.25),
            },
        )
    for name, entries, features, groups in SOURCES:
        source = torch.randn(entries, features)
        for order, index in indices(entries, groups):
            calls: dict[str, Call] = {
                f"scatter_{f}": partial(getattr(torch_scatter, f"scatter_{f}"), source, index, 0, dim_size=groups)
                for f in ("add", "mean", "mul", "max", "std", "logsumexp", "softmax", "log_softmax")
            }
            if order != "random":
                calls |= segment_calls(source, index, groups)
            calls["torch's scatter_add_"] = partial(add_in_torch, source, index, groups)
            yield f"{name} {order}", calls
    for l_max in 3, 8, 16:
        x, module = torch.randn(1 << 21, 3), SphericalHarmonics(l_max)
        yield (
            f"l_max {l_max}",
            {"compute": partial(module.compute, x), "gradients": partial(module.compute_with_gradients, x)},
        )


def add_in_torch(source: torch.Tensor, index: torch.Tensor, groups: int) -> torch.Tensor:
    """What torch_scatter's scatter_add runs."""
    return source.new_zeros(groups, source.shape[1]).scatter_add_(0, index[:, None].expand_as(source), source)


def cxx_ms(program: str, name: str) -> tuple[float, float]:
    """Of a replay and of an eager call."""
    command = [program, f"--benchmark_filter=^Cuda/{name}/iter", "--benchmark_format=json"]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["benchmarks"][0]
    return result["real_time"], result["eager_ms"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vicinal-perf", default="vicinal_perf", help="the benchmark program")
    program = parser.parse_args().vicinal_perf
    print("| Call | C++ replay, ms | C++ eager | Python | Added, µs |\n|---|---|---|---|---|")
    for name, call in on_gpu(planned_calls()):
        (replay, eager), ours = cxx_ms(program, name), median_ms(call, waits_itself=True)
        added = f"{1e3 * (ours - eager):.0f} ({ours / eager - 1:.0%})"
        print(f"| {name} | {replay:.3f} | {eager:.3f} | {ours:.3f} | {added} |", flush=True)
    print("\n| Workload | ms |\n|---|---|")
    for name, calls in on_gpu(compatible_calls()):
        print(f"| {name} | {', '.join(f'{key} {median_ms(call):.3g}' for key, call in calls.items())} |", flush=True)


def on_gpu(cases: Iterator[Any]) -> Iterator[Any]:
    """Makes each case with the GPU as the default device. That mode slows PyTorch, so it ends in between."""
    while True:
        with torch.device("cuda"):
            case = next(cases, None)
        if case is None:
            return
        yield case


if __name__ == "__main__":
    main()
