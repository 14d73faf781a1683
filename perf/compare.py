#!/usr/bin/env python3
"""Time vicinal beside LAMMPS and vesin on one CPU core, on a liquid of 32,000 points.

Needs `pip install numpy vesin`, and a LAMMPS (`lmp`) whose pair style zero takes `full`. The programs take turns, so
that a busy machine slows them alike, and each figure is the median of the rounds.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import vesin

CELLS, CUTOFF, DENSITY = 20, 2.8, 0.8442
SPACING = (4 / DENSITY) ** (1 / 3)
SIDE = CELLS * SPACING
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false"}

Timing = tuple[float, int]  # milliseconds, pairs


def liquid() -> np.ndarray:
    """The same distribution as vicinal_perf's liquid20."""
    basis = np.array([[0, 0, 0], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]])
    corners = np.indices((CELLS,) * 3).reshape(3, -1).T[:, ::-1]
    sites = (corners[:, None] + basis).reshape(-1, 3) * SPACING
    return np.asarray(sites + np.random.default_rng(1).uniform(-0.25, 0.25, sites.shape))


def run(command: list[str], text: str = "") -> str:
    result = subprocess.run(command, input=text, env=ONE_THREAD, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return result.stdout


def time_vicinal(program: str, case: str) -> Timing:
    output = run([program, f"--benchmark_filter=(Serial|OpenMP)/f64/{case}/", "--benchmark_format=json"])
    result = json.loads(output)["benchmarks"][-1]
    if result.get("error_occurred"):
        sys.exit(f"{case}: {result['error_message']}")
    return result["real_time"], int(result["pairs"])


def time_lammps(program: str, points: np.ndarray, full: bool) -> Timing:
    """The Neigh row of LAMMPS's own timing, which includes binning but not making ghosts."""
    builds = 5
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "liquid.data")
        box = "".join(f"0 {SIDE!r} {a}lo {a}hi\n" for a in "xyz")
        atoms = "".join(f"{k + 1} 1 {x!r} {y!r} {z!r}\n" for k, (x, y, z) in enumerate(points.tolist()))
        data.write_text(f"liquid\n\n{len(points)} atoms\n1 atom types\n{box}\nAtoms # atomic\n\n{atoms}")
        log = run(
            [program, "-log", "none"],
            f'units lj\nread_data "{data}"\nmass 1 1\npair_style zero {CUTOFF} {"full" if full else ""}\n'
            f"pair_coeff * *\nneighbor 0 bin\nneigh_modify every 1 delay 0 check no\nrun {builds}\n",
        )
    seconds = re.search(r"^Neigh\s*\|\s*\S+\s*\|\s*(\S+)", log, re.MULTILINE)
    pairs = re.search(r"Total # of neighbors = (\S+)", log)
    if not seconds or not pairs:
        sys.exit(f"cannot find the timing in LAMMPS's output:\n{log[-2000:]}")
    return 1e3 * float(seconds[1]) / builds, int(float(pairs[1]))


def time_vesin(points: np.ndarray, quantities: str) -> Timing:
    """With the calculator's buffers reused and no copy, which is its fastest use."""
    calculator = vesin.NeighborList(cutoff=CUTOFF, full_list=True)
    times = []
    for _ in range(4):
        start = time.perf_counter()
        result = calculator.compute(points, SIDE * np.eye(3), periodic=True, quantities=quantities, copy=False)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:]), len(result[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vicinal-perf", default="vicinal_perf", help="the benchmark program")
    parser.add_argument("--lammps", default="lmp", help="the LAMMPS program")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    points = liquid()
    rows: list[tuple[str, str, Callable[[], Timing]]] = [
        ("liquid20", "LAMMPS, full", lambda: time_lammps(arguments.lammps, points, full=True)),
        ("liquid20_half", "LAMMPS, half", lambda: time_lammps(arguments.lammps, points, full=False)),
        ("liquid20_edges", "vesin, ij", lambda: time_vesin(points, "ij")),
        ("liquid20_edges_distances", "vesin, ijd", lambda: time_vesin(points, "ijd")),
        ("liquid20_edges_shifts_vectors", "vesin, ijSD", lambda: time_vesin(points, "ijSD")),
    ]
    print("case\tpeer\tvicinal_ms\tpeer_ms\tspeed_up")
    for case, peer, time_peer in rows:
        rounds = [(time_vicinal(arguments.vicinal_perf, case), time_peer()) for _ in range(arguments.rounds)]
        (_, our_pairs), (_, their_pairs) = rounds[0]
        if abs(our_pairs / their_pairs - 1) > 0.002:
            sys.exit(f"{case}: vicinal found {our_pairs} pairs and {peer} {their_pairs}, so the work differs")
        ours, theirs = (statistics.median(both[side][0] for both in rounds) for side in (0, 1))
        print(f"{case}\t{peer}\t{ours:.1f}\t{theirs:.1f}\t{theirs / ours:.1f}", flush=True)


if __name__ == "__main__":
    main()
