#!/usr/bin/env python3
"""Time kNN with k = 16 on 256,000 points beside SciPy's cKDTree and nanoflann on one core, and print a Markdown table.

Needs `pip install scipy`, and a vicinal_perf that found nanoflann.hpp. Each time includes building the index, and is
the best of the rounds, in which the programs take turns. A peer is timed with its queries in the given order and in
its tree's, and the faster counts. SciPy gets the same distribution as the others, but not the same points.
"""

import argparse
import json
import os
import subprocess
import sys
import time

import numpy as np
from scipy.spatial import cKDTree

POINTS, K, CLUSTERS = 256_000, 16, 64


def cloud(shape: str) -> np.ndarray:
    random = np.random.default_rng(1)
    if shape == "uniform":
        return np.asarray(random.random((POINTS, 3)))
    cluster = random.integers(CLUSTERS, size=POINTS)
    widths = 0.03 * 300.0 ** (-cluster / (CLUSTERS - 1))
    return np.asarray(random.random((CLUSTERS, 3))[cluster] + widths[:, None] * random.standard_normal((POINTS, 3)))


def time_scipy(points: np.ndarray, in_tree_order: bool) -> float:
    start = time.perf_counter()
    tree = cKDTree(points, balanced_tree=False)
    tree.query(points[tree.indices] if in_tree_order else points, K)
    return 1e3 * (time.perf_counter() - start)


def time_case(program: str, names: str) -> float:
    """The fastest of the cases."""
    command = [program, f"--benchmark_filter=^{names}/", "--benchmark_format=json"]
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    cases = json.loads(result.stdout)["benchmarks"] if result.returncode == 0 and result.stdout else []
    if not cases or any(case.get("error_occurred") for case in cases):
        sys.exit(f"{program} failed, or has no case {names}:\n{result.stdout[-500:]}\n{result.stderr[-2000:]}")
    return min(float(case["real_time"]) for case in cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vicinal-perf", default="vicinal_perf", help="the benchmark program")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    print("| Points | vicinal, ms | nanoflann | cKDTree | Speed-up |\n|---|---|---|---|---|")
    for shape in "uniform", "clustered":
        points = cloud(shape)
        rounds = [
            (
                time_case(arguments.vicinal_perf, f"(OpenMP|Serial)/knn/{shape}"),
                time_case(arguments.vicinal_perf, f"nanoflann.*/knn/{shape}"),
                min(time_scipy(points, False), time_scipy(points, True)),
            )
            for _ in range(max(arguments.rounds, 1))
        ]
        ours, nanoflann, scipy = (min(times) for times in zip(*rounds, strict=True))
        print(f"| {shape} | {ours:.0f} | {nanoflann:.0f} | {scipy:.0f} | {min(nanoflann, scipy) / ours:.1f} |")


if __name__ == "__main__":
    main()
