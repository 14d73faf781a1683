#!/usr/bin/env python3
"""Time sphericart on cases such as gradients/f32/8:10000, for compare.py. Prints a line of JSON for each.

Its C library writes into arrays made beforehand, so that neither allocation nor page faults count. On a CPU its Python
interface is timed too, and the faster is taken.
"""

import argparse
import ctypes
import importlib.metadata
import json
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

# The end of the function's name, and each output's size in units of the values'.
OPERATIONS = {"values": ("", (1,)), "gradients": ("_with_gradients", (1, 3)), "hessians": ("_with_hessians", (1, 3, 9))}
PRECISIONS = {"f32": ("_f", "float32"), "f64": ("", "float64")}


@dataclass
class Case:
    operation: str
    precision: str
    l_max: int
    points: int

    @staticmethod
    def parse(text: str) -> "Case":
        name, points = text.split(":")
        operation, precision, l_max = name.split("/")
        return Case(operation, precision, int(l_max), int(points))

    @property
    def name(self) -> str:
        return f"{self.operation}/{self.precision}/{self.l_max}"

    @property
    def harmonics(self) -> int:
        return (self.l_max + 1) ** 2

    @property
    def output_sizes(self) -> list[int]:
        return [self.points * self.harmonics * factor for factor in OPERATIONS[self.operation][1]]


def load_from(package: str, prefix: str) -> ctypes.CDLL:
    file = next(file for file in importlib.metadata.files(package) or [] if file.name.startswith(prefix))
    return ctypes.CDLL(str(file.locate()))


def load_cupy() -> Any:
    """First loads the two libraries that sphericart needs, which it would not find in a wheel's folder.

    It looks for them once, among the loaded files, and would take CuPy's libnvrtc-builtins for libnvrtc.
    """
    load_from("nvidia-cuda-runtime", "libcudart.so.")
    load_from("nvidia-cuda-nvrtc", "libnvrtc.so.")
    load_from("sphericart", "libsphericart.so").sphericart_cuda_spherical_harmonics_new(ctypes.c_size_t(0))
    load_from("nvidia-cuda-nvrtc", "libnvrtc-builtins.so.")
    import cupy

    return cupy


class Peer:
    """The points and one block for all outputs. CuPy only holds memory here, so that it compiles no kernel."""

    def __init__(self, cases: list[Case], on_gpu: bool) -> None:
        self.on_gpu = on_gpu
        self.arrays: Any = load_cupy() if on_gpu else np
        points = np.random.default_rng(1).standard_normal((max(case.points for case in cases), 3))
        self.points = {name: self.arrays.asarray(points.astype(dtype)) for name, (_, dtype) in PRECISIONS.items()}
        self.block = self.arrays.empty(max(sum(case.output_sizes) for case in cases), dtype="float64")

    def measure(self, case: Case) -> dict[str, object]:
        # Not before load_cupy, since sphericart imports CuPy.
        import sphericart
        from sphericart._c_lib import _get_library
        from sphericart._dispatch import get_pointer

        (derivatives, _), (suffix, dtype) = OPERATIONS[case.operation], PRECISIONS[case.precision]
        points = self.points[case.precision][: case.points]
        rest, outputs = self.block.view(dtype), []
        for size in case.output_sizes:
            outputs.append(rest[:size])
            rest = rest[size:]

        library, prefix = _get_library(), f"sphericart_{'cuda_' if self.on_gpu else ''}spherical_harmonics"
        calculator = getattr(library, f"{prefix}_new{suffix}")(case.l_max)
        if not calculator:
            raise RuntimeError("sphericart could not make a calculator")
        compute = getattr(library, f"{prefix}_compute_array{derivatives}{suffix}")
        if self.on_gpu:
            arguments = [get_pointer(points), case.points, *map(get_pointer, outputs), None]  # The default stream.
        else:
            arguments = [item for array in (points, *outputs) for item in (get_pointer(array), array.size)]
        best = self.time(lambda: compute(calculator, *arguments))
        getattr(library, f"{prefix}_delete{suffix}")(calculator)

        if not self.on_gpu:
            allocating = getattr(sphericart.SphericalHarmonics(case.l_max), f"compute{derivatives}")
            best = min(best, self.time(lambda: allocating(points)))
        return {"case": case.name, "ms": best, "right": self.obeys_sum_rule(outputs[0][-case.harmonics :])}

    def obeys_sum_rule(self, values: Any) -> bool:
        numbers = (values.get() if self.on_gpu else values).tolist()
        return math.isclose(sum(y * y for y in numbers), len(numbers) / (4 * math.pi), rel_tol=1e-3)

    def time(self, work: Callable[[], object]) -> float:
        """The median in milliseconds, until the device is idle. The first call warms up."""
        seconds: list[float] = []
        while len(seconds) < 4 or sum(seconds[1:]) < (0.02 if self.on_gpu else 0.1):
            start = time.perf_counter()
            work()
            if self.on_gpu:
                self.arrays.cuda.runtime.deviceSynchronize()
            seconds.append(time.perf_counter() - start)
        return 1e3 * statistics.median(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=("cuda", "cpu"))
    parser.add_argument("cases", nargs="+", type=Case.parse, metavar="OPERATION/PRECISION/L_MAX:POINTS")
    arguments = parser.parse_args()
    peer = Peer(arguments.cases, arguments.device == "cuda")
    for case in arguments.cases:
        print(json.dumps(peer.measure(case)), flush=True)


if __name__ == "__main__":
    main()
