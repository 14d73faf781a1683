#!/usr/bin/env python3
"""Time vicinal's spherical harmonics beside sphericart's, on one CPU core or a GPU, and print a Markdown table.

Needs `pip install sphericart`, and for a GPU `cupy-cuda13x[ctk]`. Each time is a median of wall-clock times until the
device is idle, from the best of the rounds, in which the two take turns. A share is the bytes read and written in a
second, against a plain fill's; arrays that fit in a cache can pass 100%. If sphericart fails, its columns stay empty.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

ONE_THREAD = {"OMP_PROC_BIND": "false", **os.environ, "OMP_NUM_THREADS": "1"}
HEADLINE = [
    f"{name}/{bits}/{l_max}" for name in ("values", "gradients") for bits in ("f32", "f64") for l_max in (3, 6, 8, 16)
]

Results = dict[str, dict[str, Any]]  # By case. Each has its time as "ms", unless it failed.


def time_vicinal(program: str, backend: str, only: str) -> Results:
    cases = f"^{backend}/harmonics/(fill|.*({only or '.'}))"
    command = [program, f"--benchmark_filter={cases}", "--benchmark_format=json"]
    result = subprocess.run(command, env=ONE_THREAD, capture_output=True, text=True, check=False)
    if result.returncode != 0 or not result.stdout:
        sys.exit(f"{program} failed, or has no case {cases}:\n{result.stdout[-500:]}\n{result.stderr[-2000:]}")
    return {
        case["name"].split("/", 2)[2].split("/iterations")[0]: {**case, "ms": case["real_time"]}
        for case in json.loads(result.stdout)["benchmarks"]
    }


def counterpart(case: str) -> str | None:
    """The case of sphericart's to compare with. Its way to a backward starts from the gradients."""
    name = case.replace("backward/", "gradients/")
    return name if name.split("/")[0] in ("values", "gradients", "hessians") else None


def time_sphericart(device: str, ours: Results) -> Results:
    """In a process of its own, since its C library exits on an error."""
    points = {counterpart(name): int(case["points"]) for name, case in ours.items() if "points" in case}
    cases = [f"{name}:{count}" for name, count in points.items() if name]
    if not cases:
        return {}
    command = [sys.executable, str(Path(__file__).with_name("peer.py")), device, *cases]
    if device == "cuda":
        command = ["timeout", "120", *command]
    result = subprocess.run(command, env=ONE_THREAD, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        print(f"sphericart failed with status {result.returncode}", file=sys.stderr)
    lines = [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]
    return {line["case"]: line for line in lines}


def keep_best(best: Results, latest: Results) -> None:
    """An error outranks any time."""
    for name, case in latest.items():
        best[name] = min(best.get(name, case), case, key=lambda c: (not c.get("error_occurred"), c["ms"]))


def print_table(ours: Results, theirs: Results) -> None:
    fill = ours["fill"]["floor_bytes"] / ours["fill"]["ms"]
    queued = ["Queued, ms", "Share"] if "queued_ms" in ours["fill"] else []
    columns = ["Case", "vicinal, ms", "Share", *queued, "sphericart, ms", "Share", "Speed-up"]

    def print_row(cells: list[str]) -> None:
        print("| " + " | ".join(cells + [""] * (len(columns) - len(cells))) + " |")

    def time_and_share(case: dict[str, Any], ms: float) -> list[str]:
        return [f"{ms:.3f}", f"{case['floor_bytes'] / ms / fill:.0%}"]

    print(f"A fill writes {fill / 1e6:,.1f} GB/s.\n")
    print_row(columns)
    print("|---" * len(columns) + "|")
    speed_ups = {}
    for name, case in ours.items():
        if case.get("error_occurred"):
            print_row([name, case["error_message"]])
            continue
        cells = [name, *time_and_share(case, case["ms"]), *(time_and_share(case, case["queued_ms"]) if queued else [])]
        peer = theirs.get(counterpart(name) or "")
        if peer and not peer["right"]:
            cells += [f"{peer['ms']:.3f} (wrong values)"]
        elif peer and peer["case"] != name:
            cells += [f"{peer['ms']:.3f} (gradients)", "", f"{peer['ms'] / case['ms']:.2f}"]
        elif peer:
            speed_ups[name] = peer["ms"] / case["ms"]
            cells += [*time_and_share(case, peer["ms"]), f"{speed_ups[name]:.2f}"]
        print_row(cells)

    headline = [speed_ups[name] for name in HEADLINE if name in speed_ups]
    for what, ratios in (("values and gradients to l_max 16", headline), ("like for like", list(speed_ups.values()))):
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(f"\nSpeed-up, {what} ({len(ratios)} cases): geometric mean {mean:.2f}, least {min(ratios):.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vicinal-perf", default="vicinal_perf", help="the benchmark program")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cpu")
    parser.add_argument("--backend", help="vicinal's; by default Cuda or OpenMP, as the device is")
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases, such as '(values|backward)/f32/8'")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--no-peer", action="store_true", help="time vicinal alone")
    arguments = parser.parse_args()
    backend = arguments.backend or {"cuda": "Cuda", "cpu": "OpenMP"}[arguments.device]

    ours: Results = {}
    theirs: Results = {}
    for _ in range(max(arguments.rounds, 1)):
        keep_best(ours, time_vicinal(arguments.vicinal_perf, backend, arguments.only))
        if not arguments.no_peer:
            keep_best(theirs, time_sphericart(arguments.device, ours))
    print_table(ours, theirs)
    if any(case.get("error_occurred") for case in ours.values()):
        sys.exit("some of vicinal's results are wrong")


if __name__ == "__main__":
    main()
