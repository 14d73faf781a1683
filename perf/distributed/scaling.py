#!/usr/bin/env python3
"""Run strong and weak scaling of the distributed radius search, and write a CSV file and an SVG plot.

    perf/distributed/scaling.py BUILD/bin/vicinal_scaling --ranks 1,2,4,8,16 --launcher "mpirun --bind-to core"

The points are an fcc liquid of density 0.8442 with jitter +-0.25, periodic, with cutoff 2.8. Each rank count P has
three launches, each of which checks its list:
  independent  P one-rank problems of the weak size at the same time, each through the distributed path and through the
               local search in turn. Their summed rates are the baselines.
  weak         The weak size on each rank of a near-cubic grid.
  strong       The strong size, shared by all ranks.

A step moves all points by 0.1 along each axis (not timed), migrates them, and calls the search, which builds
the ghosts and fills a padded list. Each phase starts at a barrier and lasts as long as on the slowest rank. Times are
medians over the steps, after two for warm-up. Among the columns:
  total_ms                   The search call. rate is points a second by this time, so without migration.
  ghosts_ms, search_ms       GhostPlan::build, timed apart on the same points, and the rest of total_ms.
  forward_ms, forward_bytes  One forward copy of the positions.
  local_ms, local_rate       The local RadiusSearch with the same output.
  slowest_local_ms           Its time on the slowest of the independent ranks. Well above local_ms, it shows that the
                             cores are uneven or busy, which no distributed run can make up for.
  of_local, of_distributed   rate over each of the two baselines.
  owned ... plan_bytes       The most on any rank, as is peak_rss_bytes. ghost_bytes is what a build sends.
"""

import argparse
import contextlib
import csv
import json
import math
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]


class RunError(Exception):
    pass


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive integer")
    return int(text)


def rank_counts(text: str) -> list[int]:
    return sorted({positive(word) for word in text.split(",")})


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("program", help="the vicinal_scaling of a build with MPI and VICINAL_BUILD_PERF")
    add("--ranks", type=rank_counts, default="1,2,4,8,16", metavar="P,...", help="rank counts (%(default)s)")
    add(
        "--launcher",
        type=shlex.split,
        default="srun" if "SLURM_JOB_ID" in os.environ else "mpirun",
        help="srun in a Slurm job, else mpirun. '-n P' is added unless it has {ranks}. It may have {nodes} too",
    )
    add(
        "--ranks-per-node",
        type=positive,
        metavar="N",
        help="gives {nodes}, and runs the baselines on at most N ranks, to be scaled up for more",
    )
    add("--output", type=Path, default="scaling", metavar="STEM", help="writes STEM.csv and STEM.svg (%(default)s)")
    add("--weak-cells", type=positive, default=32, metavar="N", help="4 N^3 points a rank (32: 131,072)")
    add("--strong-cells", type=positive, default=50, metavar="N", help="4 N^3 points in all (50: 500,000)")
    add("--backend", help="serial, openmp or cuda (the first of these that was built)")
    add("--threads", type=positive, default=1, metavar="N", help="OpenMP threads a rank (%(default)s)")
    add("--precision", choices=["f32", "f64"], default="f32", help="(%(default)s)")
    add("--list", choices=["full", "half"], default="full", help="(%(default)s)")
    add("--repeats", type=positive, default=11, metavar="N", help="the fewest steps in a launch (%(default)s)")
    add("--seconds", type=float, default=2, metavar="S", help="the least time for them (%(default)s)")
    add("--timeout", type=positive, default=300, metavar="S", help="the most time for a launch (%(default)s)")
    arguments = parser.parse_args()
    if shutil.which(arguments.program) is None:
        parser.error(f"'{arguments.program}' is not a program; build the target vicinal_scaling, and give its path")
    if not arguments.launcher or shutil.which(arguments.launcher[0]) is None:
        parser.error(f"the launcher '{shlex.join(arguments.launcher)}' was not found; name yours with --launcher")
    if arguments.ranks_per_node is None and any("{nodes}" in word for word in arguments.launcher):
        parser.error("the launcher has {nodes}, which needs --ranks-per-node")
    return arguments


def command_for(arguments: argparse.Namespace, mode: str, ranks: int) -> list[str]:
    launcher: list[str] = arguments.launcher
    if not any("{ranks}" in word for word in launcher):
        launcher = [*launcher, "-n", "{ranks}"]
    nodes = math.ceil(ranks / (arguments.ranks_per_node or ranks))
    command = [word.replace("{ranks}", str(ranks)).replace("{nodes}", str(nodes)) for word in launcher]
    command.append(arguments.program)
    if mode == "strong":
        command += ["--cells", str(arguments.strong_cells)]
    else:
        command += ["--cells", str(arguments.weak_cells), f"--{mode}"]
    for option in ("backend", "precision", "list", "repeats", "seconds"):
        if getattr(arguments, option) is not None:
            command += [f"--{option}", str(getattr(arguments, option))]
    return command


def stop(process: subprocess.Popen[str]) -> None:
    """A launcher takes its ranks down with it only if it is asked first."""
    for sign in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, sign)
            process.communicate(timeout=10)
            return


def launch(arguments: argparse.Namespace, mode: str, ranks: int) -> Row:
    command = command_for(arguments, mode, ranks)
    process = subprocess.Popen(
        command,
        env=os.environ | {"OMP_NUM_THREADS": str(arguments.threads)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    )
    shown = f"`{shlex.join(command)}`"
    try:
        output, errors = process.communicate(timeout=arguments.timeout)
    except subprocess.TimeoutExpired:
        raise RunError(f"{shown} did not finish within --timeout, {arguments.timeout} s") from None
    finally:
        if process.returncode is None:
            stop(process)
    if process.returncode != 0:
        raise RunError(f"{shown} failed with status {process.returncode}:\n{output}{errors}".rstrip())
    # Launchers may put a label in front of each line, and print lines of their own.
    lines = [line[line.index('{"mode"') :] for line in output.splitlines() if '{"mode"' in line]
    if not lines:
        raise RunError(f"{shown} printed no result:\n{output}{errors}".rstrip())
    row: Row = json.JSONDecoder().raw_decode(lines[0])[0]
    if row["ranks"] != ranks:
        raise RunError(f"{shown} ran on {row['ranks']} ranks, not {ranks}; use the launcher of the program's own MPI")
    return row


def compared(row: Row, baseline: Row) -> Row:
    rate = row["rate"] * baseline["ranks"] / row["ranks"]
    return row | {
        "baseline_ranks": baseline["ranks"],
        "of_local": round(rate / baseline["local_rate"], 4),
        "of_distributed": round(rate / baseline["rate"], 4),
    }


def measurements(arguments: argparse.Namespace) -> Iterator[Row]:
    """The first row has all the columns."""
    baseline: Row = {}
    strong_pairs = set()
    for ranks in arguments.ranks:
        baseline_ranks = min(ranks, arguments.ranks_per_node or ranks)
        if baseline.get("ranks") != baseline_ranks:
            baseline = launch(arguments, "independent", baseline_ranks)
            yield compared(baseline, baseline)
        yield compared(launch(arguments, "weak", ranks), baseline)
        strong = launch(arguments, "strong", ranks)
        strong_pairs.add(strong["pairs"])
        if len(strong_pairs) > 1:
            raise RunError(f"{ranks} ranks find another number of pairs than fewer did: {sorted(strong_pairs)}")
        yield compared(strong, baseline)


def record(rows: Iterator[Row], path: Path) -> list[Row]:
    kept: list[Row] = []
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="") as table:
        print("mode         ranks        points  migration ms  ghosts ms  search ms  Mpoints/s  of local", flush=True)
        for row in rows:
            if not kept:
                writer = csv.DictWriter(table, list(row), lineterminator="\n")
                writer.writeheader()
            writer.writerow(row)
            table.flush()
            kept.append(row)
            print(
                f"{row['mode']:<12}{row['ranks']:>6}{row['points']:>14,}{row['migration_ms']:>14.2f}"
                f"{row['ghosts_ms']:>11.2f}{row['search_ms']:>11.2f}{row['rate'] / 1e6:>11.2f}{row['of_local']:>10.1%}",
                flush=True,
            )
    return kept


def summarise(rows: list[Row]) -> None:
    last = {row["mode"]: row for row in rows}
    weak, strong = last["weak"], last["strong"]
    scaled = f", scaled up from {weak['baseline_ranks']}" if weak["baseline_ranks"] != weak["ranks"] else ""
    print(f"\nRate of ghosts and search on {weak['ranks']} ranks, over that of as many independent runs{scaled}:")
    for row, name, target in (
        (weak, f"weak, {weak['points'] // weak['ranks']:,} points a rank", "80%"),
        (strong, f"strong, {strong['points']:,} points", "70%"),
    ):
        print(
            f"  {name}: {row['of_local']:.1%} of the local search, {row['of_distributed']:.1%} of the distributed path"
            f" (target on 16 ranks: at least {target})"
        )
    first = rows[0]
    if first["ranks"] == 1:
        ratio = first["total_ms"] / first["local_ms"]
        print(f"One rank through the distributed path: {ratio:.2f} times the local search (target: at most 1.3)")


def plot(rows: list[Row], path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "vicinal", "text.parse_math": False})
    figure, panels = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
    for mode, axes in zip(("weak", "strong"), panels, strict=True):
        runs = [row for row in rows if row["mode"] == mode]
        names = [str(row["ranks"]) for row in runs]
        # Perfect scaling gives bars of one height in both panels, and the split stays legible on many ranks.
        scales = [row["ranks"] if mode == "strong" else 1 for row in runs]
        tops = [0.0] * len(runs)
        for phase, colour in (("search", "#1b6ca8"), ("ghosts", "#e69f00"), ("migration", "#a8b0b8")):
            times = [row[f"{phase}_ms"] * scale for row, scale in zip(runs, scales, strict=True)]
            bars = axes.bar(names, times, bottom=tops, color=colour, label=phase)
            tops = [top + time for top, time in zip(tops, times, strict=True)]
        axes.bar_label(bars, [f"{row['of_local']:.0%}" for row in runs], padding=2)
        ideal = [row["total_ms"] * row["of_local"] * scale for row, scale in zip(runs, scales, strict=True)]
        axes.plot(names, ideal, "D", color="white", markeredgecolor="black", label="independent local searches")
        size = f"{runs[0]['points']:,} points"
        if mode == "weak":
            size = f"{runs[0]['points'] // runs[0]['ranks']:,} points a rank"
        axes.set_title(f"{mode.capitalize()} scaling, {size}", loc="left", fontsize=10, fontweight="bold")
        axes.set(xlabel="ranks", ylabel="ms a step" if mode == "weak" else "ms a step × ranks")
        axes.set_ylim(0, 1.1 * max(tops + ideal))
        axes.spines[["top", "right"]].set_visible(False)
    setup = "{backend}, {precision}, {list} list".format_map(rows[0])
    title = f"{setup}. Percentages: the rate of ghosts and search over that of the independent searches."
    figure.suptitle(title, fontsize=9)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    arguments = parse_arguments()
    table, picture = Path(f"{arguments.output}.csv"), Path(f"{arguments.output}.svg")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        picture.unlink(missing_ok=True)  # It would not show the new table.
        rows = record(measurements(arguments), table)
    except (RunError, OSError) as error:
        sys.exit(f"scaling.py: {error}")
    except KeyboardInterrupt:
        sys.exit(f"scaling.py: interrupted; the rows so far are in {table}")
    summarise(rows)
    try:
        plot(rows, picture)
    except ImportError as error:
        print(f"scaling.py: wrote {table}, but no plot, which needs matplotlib: {error}", file=sys.stderr)
    else:
        print(f"Wrote {table} and {picture}")


if __name__ == "__main__":
    main()
