#!/usr/bin/env python3
"""Time vicinal's scatter beside the fastest of PyTorch's forms, on six workloads of float32 with an int64 index.

Needs `pip install torch`. Both sides draw from the same distributions, and each figure is a median of wall-clock times
until the device is idle. PyTorch is given its offsets, counts and buffers beforehand, as vicinal is given its plan. Its
maximum has no arg, while vicinal's has.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

import torch

SHAPES = {"narrow": ((1 << 25,), 1 << 19), "wide": ((1 << 22, 64), 1 << 17)}  # source, groups
ORDERS = ("sorted", "random", "skewed")
OPERATIONS = ("sum", "mean", "max", "softmax", "gather", "atomic_sum")

Form = Callable[[torch.Tensor], torch.Tensor]


class Workload:
    """The inputs and buffers of one workload, and the ways in which PyTorch can do each operation on them."""

    def __init__(self, name: str, device: str) -> None:
        width, order = name.split("_")
        shape, groups = SHAPES[width]
        torch.manual_seed(1)
        uniform = torch.rand(shape[0], dtype=torch.float64, device=device)
        index = (groups * uniform ** (8 if order == "skewed" else 1)).long()
        self.is_sorted = order != "random"
        self.index = index.sort().values if self.is_sorted else index

        column = (-1,) + (1,) * (len(shape) - 1)
        counts = torch.bincount(self.index, minlength=groups)
        self.full_index = self.index.view(column).expand(shape)
        self.offsets = torch.cat([counts.new_zeros(1), counts.cumsum(0)])
        self.divisors = counts.clamp(min=1).float().view(column)
        self.source = torch.empty(shape, device=device).uniform_(-1, 1)
        self.table = torch.empty((groups, *shape[1:]), device=device).uniform_(-1, 1)
        self.by_group = torch.zeros_like(self.table)
        self.by_entry = torch.zeros_like(self.source)
        self.gathered = torch.zeros_like(self.source)

    def segments(self, reduction: str) -> dict[str, Form]:
        if not self.is_sorted:
            return {}
        return {"segment_reduce": lambda x: torch.segment_reduce(x, reduction, offsets=self.offsets, unsafe=True)}

    def sums(self) -> dict[str, Form]:
        return {
            "scatter_add_": lambda x: self.by_group.zero_().scatter_add_(0, self.full_index, x),
            "index_add_": lambda x: self.by_group.zero_().index_add_(0, self.index, x),
            **self.segments("sum"),
        }

    def maxima(self) -> dict[str, Form]:
        return {
            "scatter_reduce_": lambda x: self.by_group.fill_(-torch.inf).scatter_reduce_(0, self.full_index, x, "amax"),
            "index_reduce_": lambda x: self.by_group.fill_(-torch.inf).index_reduce_(0, self.index, x, "amax"),
            **self.segments("max"),
        }

    def gathers(self) -> dict[str, Form]:
        return {
            "index_select": lambda x: torch.index_select(x, 0, self.index, out=self.gathered),
            "gather": lambda x: torch.gather(x, 0, self.full_index, out=self.gathered),
        }

    def softmax(self, maximum: Form, total: Form, gather: Form) -> torch.Tensor:
        """The steps of torch_scatter's scatter_softmax, but in place."""
        torch.sub(self.source, gather(maximum(self.source)), out=self.by_entry).exp_()
        return self.by_entry.div_(gather(total(self.by_entry)))


class Peer:
    """Finds the fastest form of each operation. Mean and softmax are composed of the fastest steps."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.times: dict[str, float] = {}

    def time(self, name: str, work: Callable[[], object]) -> float:
        """In milliseconds. The first call warms up, and a slow form gets fewer repeats."""
        if name not in self.times:
            seconds: list[float] = []
            while len(seconds) < 4 or (len(seconds) < 22 and sum(seconds) < 0.2):
                self.wait()
                start = time.perf_counter()
                work()
                self.wait()
                seconds.append(time.perf_counter() - start)
                if len(seconds) >= 2 and sum(seconds[1:]) > (0.1 if self.workload.source.is_cuda else 1.0):
                    break
            self.times[name] = 1e3 * statistics.median(seconds[1:])
        return self.times[name]

    def wait(self) -> None:
        if self.workload.source.is_cuda:
            torch.cuda.synchronize()

    def fastest(self, step: str, forms: dict[str, Form], source: torch.Tensor) -> tuple[str, float]:
        times = {name: self.time(f"{step} {name}", partial(form, source)) for name, form in forms.items()}
        return min(times.items(), key=lambda item: item[1])

    def best(self, operation: str) -> tuple[str, float]:
        data = self.workload
        sums, maxima, gathers = data.sums(), data.maxima(), data.gathers()
        if operation == "atomic_sum":
            return self.fastest("sum", {"scatter_add_": sums["scatter_add_"]}, data.source)
        if operation == "gather":
            return self.fastest("gather", gathers, data.table)
        if operation == "max":
            return self.fastest("max", maxima, data.source)
        if operation == "sum":
            return self.fastest("sum", sums, data.source)

        total, _ = self.best("sum")
        if operation == "mean":
            divided = {f"{total} + div_": lambda x: sums[total](x).div_(data.divisors)}
            return self.fastest("mean", {**divided, **data.segments("mean")}, data.source)
        (maximum, _), (gather, _) = self.best("max"), self.best("gather")
        name = f"{maximum} + {total} + {gather}"
        return name, self.time(name, lambda: data.softmax(maxima[maximum], sums[total], gathers[gather]))


def time_vicinal(program: str, backend: str, threads: int, workload: str, operations: list[str]) -> dict[str, float]:
    cases = f"^{backend}/scatter/{workload}/({'|'.join(operations)})/"
    command = [program, f"--benchmark_filter={cases}", "--benchmark_format=json"]
    environment = {"OMP_PROC_BIND": "false", **os.environ, "OMP_NUM_THREADS": str(threads)}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0 or not result.stdout:
        sys.exit(f"{program} failed, or has no case {cases}:\n{result.stderr[-2000:]}")
    times = {}
    for case in json.loads(result.stdout)["benchmarks"]:
        if case.get("error_occurred"):
            sys.exit(f"{case['name']}: {case['error_message']}")
        times[case["name"].split("/")[3]] = case["real_time"]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vicinal-perf", default="vicinal_perf", help="the benchmark program")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cpu")
    parser.add_argument("--threads", type=int, default=1, help="on the CPU, for both sides")
    parser.add_argument("--backend", help="vicinal's; by default Cuda or OpenMP, as the device is")
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases, such as 'narrow_random/(sum|max)'")
    arguments = parser.parse_args()
    backend = arguments.backend or {"cuda": "Cuda", "cpu": "OpenMP"}[arguments.device]
    torch.set_num_threads(arguments.threads)
    warnings.filterwarnings("ignore", "index_reduce.. is in beta")

    print("case\tvicinal_ms\ttorch_form\ttorch_ms\tspeed_up")
    for workload in (f"{width}_{order}" for width in SHAPES for order in ORDERS):
        operations = [name for name in OPERATIONS if re.search(arguments.only, f"{workload}/{name}")]
        if not operations:
            continue
        ours = time_vicinal(arguments.vicinal_perf, backend, arguments.threads, workload, operations)
        peer = Peer(Workload(workload, arguments.device))
        for name in operations:
            form, theirs = peer.best(name)
            print(f"{workload}/{name}\t{ours[name]:.3f}\t{form}\t{theirs:.3f}\t{theirs / ours[name]:.2f}", flush=True)
        del peer  # Its gigabytes, before the next are allocated.


if __name__ == "__main__":
    main()
