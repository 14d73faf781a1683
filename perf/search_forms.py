#!/usr/bin/env python3
"""Time each form of radius search through each front end, beside the peers at hand, and list the worst ratios first.

    ./dev exec perf/search_forms.py                                           # one CPU core
    perf/search_forms.py --device cuda --filter '/(edges|shifts_vectors)/python'

Front ends, all on the same points:
  cxx      vicinal_perf: a kept plan and list with 32-bit indices, replayed from a graph on a GPU
  c        the same through the C library, with a check of the faults after each call
  python   one call of vicinal.radius_neighbors that allocates its result: edges with 64-bit indices, or a new `out`
  command  the `seconds` of `vicinal neighbors --json`, which leave out starting and reading

Peers (`pip install vesin matscipy scipy`, and a LAMMPS as `lmp`): on a GPU only vesin runs. vesin_kept and lammps keep
their buffers, so python is not compared with those. The programs take turns, so that a busy machine slows them alike,
and each figure is the least of the rounds' medians. A ratio above 1 means that vicinal is slower than the best peer.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OMP_PROC_BIND="false")  # Before any library reads them.

import argparse
import math
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from forms import front_ends, peers
from forms.c_interface import time_c
from forms.case import FORMS, Case, Form, Place, Timing
from forms.workloads import LARGE, WORKLOADS


@dataclass(frozen=True)
class Program:
    name: str
    time: Callable[[Case, Form], Timing | None]
    is_installed: bool = True
    allocates: bool = False
    runs_on_gpu: bool = True


@dataclass
class Row:
    name: str
    ms: float
    peers_ms: dict[str, float]

    def ratio(self) -> float:
        """0 without a peer."""
        return self.ms / min(self.peers_ms.values(), default=math.inf)


def programs(arguments: argparse.Namespace) -> tuple[list[Program], list[Program]]:
    """The front ends and the peers."""
    perf, command, lammps = arguments.vicinal_perf, arguments.vicinal, arguments.lammps
    ours = [
        Program("cxx", partial(front_ends.time_cxx, perf), bool(shutil.which(perf))),
        Program("c", time_c),
        Program("python", front_ends.time_python, allocates=True),
        Program("command", partial(front_ends.time_command, command), bool(shutil.which(command))),
    ]
    has_vesin = bool(find_spec("vesin"))
    theirs = [
        Program("vesin", partial(peers.time_vesin, copy=True), has_vesin, allocates=True),
        Program("vesin_kept", partial(peers.time_vesin, copy=False), has_vesin),
        Program("vesin_padded", partial(peers.time_vesin, copy=True, padded=True), has_vesin, allocates=True),
        Program("matscipy", peers.time_matscipy, bool(find_spec("matscipy")), allocates=True, runs_on_gpu=False),
        Program("scipy", peers.time_scipy, bool(find_spec("scipy")), allocates=True, runs_on_gpu=False),
        Program("lammps", partial(peers.time_lammps, lammps), bool(shutil.which(lammps)), runs_on_gpu=False),
    ]
    theirs = [peer for peer in theirs if re.search(arguments.peers, peer.name)]
    theirs = [peer for peer in theirs if peer.runs_on_gpu or arguments.device == "cpu"]
    if missing := [program.name for program in ours + theirs if not program.is_installed]:
        print(f"Not installed, and so left out: {', '.join(missing)}\n")
    return [program for program in ours if program.is_installed], [peer for peer in theirs if peer.is_installed]


def is_fair(ours: Program, peer: Program) -> bool:
    return peer.allocates or not ours.allocates


def compare(name: str, case: Case, form: Form, ours: list[Program], theirs: list[Program], rounds: int) -> list[Row]:
    theirs = [peer for peer in theirs if any(is_fair(program, peer) for program in ours)]
    times: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(rounds):
        for program in ours + theirs:
            try:
                timing = program.time(case, form)
            except (RuntimeError, MemoryError) as error:
                if program in ours:
                    sys.exit(f"{name}/{program.name}: {error}")
                print(f"{name}: {program.name} failed, and is left out: {error}\n")
                theirs = [peer for peer in theirs if peer is not program]
                continue
            if timing is None:
                continue
            # A peer may round a distance at the cutoff the other way.
            if not math.isclose(timing.pairs, case.pairs(form), rel_tol=0 if program in ours else 1e-5):
                sys.exit(f"{name}: {program.name} found {timing.pairs} pairs, where there are {case.pairs(form)}")
            times[program.name].append(timing.ms)
    best = {program: min(values) for program, values in times.items()}
    print(name, *(f"{program} {ms:.3g}" for program, ms in best.items()), sep="  ", file=sys.stderr, flush=True)
    return [
        Row(
            f"{name}/{program.name}",
            best[program.name],
            {peer.name: best[peer.name] for peer in theirs if peer.name in best and is_fair(program, peer)},
        )
        for program in ours
        if program.name in best
    ]


def print_table(rows: list[Row]) -> None:
    print("| Case | Ratio | ms | Peers' ms |\n|---|---|---|---|")
    for row in sorted(rows, key=Row.ratio, reverse=True):
        others = ", ".join(f"{name} {ms:.3g}" for name, ms in sorted(row.peers_ms.items(), key=lambda item: item[1]))
        print(f"| {row.name} | {f'{row.ratio():.3f}' if others else ''} | {row.ms:.3g} | {others} |")


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"Workloads: {', '.join(WORKLOADS)}\nForms: {', '.join(form.name for form in FORMS)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="cuda needs PyTorch")
    parser.add_argument(
        "--filter",
        metavar="REGEX",
        help=f"searched for in WORKLOAD/FORM/FRONT_END. Without it, a CPU leaves out {', '.join(sorted(LARGE))}",
    )
    parser.add_argument("--peers", metavar="REGEX", default="", help="searched for in the peers' names")
    parser.add_argument("--precision", choices=("f32", "f64"), help="vicinal's; by default f32 on a GPU, else f64")
    parser.add_argument("--torch", action="store_true", help="give vicinal and vesin tensors on the CPU too")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.05, help="of calls in this process, for each turn")
    parser.add_argument("--vicinal-perf", default="vicinal_perf", help="the benchmark program")
    parser.add_argument("--vicinal", default="vicinal", help="the command")
    parser.add_argument("--lammps", default="lmp", help="the LAMMPS program")
    return parser.parse_args()


def main() -> None:
    arguments = read_arguments()
    place = Place(arguments.device, arguments.torch)
    dtype = "float" + (arguments.precision or ("f32" if place.on_gpu else "f64"))[1:]
    if not place.on_gpu and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    ours, theirs = programs(arguments)

    rows: list[Row] = []
    for name, make in WORKLOADS.items():
        chosen = {
            form: [each for each in ours if re.search(arguments.filter or "", f"{name}/{form.name}/{each.name}")]
            for form in FORMS
        }
        if not any(chosen.values()) or (name in LARGE and not place.on_gpu and arguments.filter is None):
            continue
        with tempfile.TemporaryDirectory() as folder:
            case = Case(make(), place, dtype, Path(folder), arguments.seconds)
            for form in filter(chosen.get, FORMS):
                rows += compare(f"{name}/{form.name}", case, form, chosen[form], theirs, arguments.rounds)
    if not rows:
        sys.exit("no case matches the filter; --help lists the names")
    print_table(rows)


if __name__ == "__main__":
    main()
