#!/usr/bin/env python3
"""Time kNN against the number of points on one core, all cores and a GPU, or draw docs/knn.svg from those times.

`measure` prints the table that perf/knn/sizes.tsv holds, and `draw` needs matplotlib.
"""

import argparse
import csv
import json
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


def measure(program: str) -> None:
    threads = len(os.sched_getaffinity(0))
    print("hardware\tpoints\tms")
    for label, backend, count in ("1 core", "OpenMP", 1), (f"{threads} threads", "OpenMP", threads), ("GPU", "Cuda", 1):
        command = [program, f"--benchmark_filter=^{backend}/knn/size/", "--benchmark_format=json"]
        environment = {"OMP_PROC_BIND": "spread", **os.environ, "OMP_NUM_THREADS": str(count)}
        result = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
        for case in json.loads(result.stdout)["benchmarks"]:
            print(f"{label}\t{case['points']:.0f}\t{case['real_time']:.4g}", flush=True)


def draw() -> None:
    import matplotlib.pyplot as plt

    with open(HERE / "sizes.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "vicinal", "text.parse_math": False})
    figure, axes = plt.subplots(figsize=(7, 3.8), layout="constrained")
    for hardware in dict.fromkeys(row["hardware"] for row in rows):
        points, times = zip(
            *((int(r["points"]), float(r["ms"])) for r in rows if r["hardware"] == hardware), strict=True
        )
        axes.loglog(points, times, marker="o", markersize=4, label=hardware)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="Points", ylabel="Time, ms")
    axes.set_title("The 16 nearest neighbours of uniform points", loc="left", fontsize=10, fontweight="bold")
    axes.grid(color="#e4e7ea")
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(HERE.parents[1] / "docs" / "knn.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("measure", "draw"))
    parser.add_argument("--vicinal-perf", default="vicinal_perf", help="the benchmark program")
    arguments = parser.parse_args()
    if arguments.action == "measure":
        measure(arguments.vicinal_perf)
    else:
        draw()


if __name__ == "__main__":
    main()
