"""Measure how molecular dynamics with vicinal scales over MPI ranks, and write a CSV file and an SVG plot.

    vicinal_scaling --ranks 1,2,4,8,16 --launcher "mpirun --bind-to core" --lammps lmp

The model is LAMMPS's Lennard-Jones benchmark in double: an fcc crystal of density 0.8442 that melts from temperature
1.44, with cutoff 2.5, skin 0.3 and time step 0.005. After a warm-up, whole steps are timed in several repeats.

series:
  weak      A periodic liquid that grows with the ranks.
  strong    A periodic liquid of fixed size. On P ranks it takes min(P, 4) times the steps, since they are short.
  droplet   A sphere of liquid in an empty box, of fixed size, in equal subdomains.
  balanced  The same in subdomains that follow the load.

methods:
  full      Update a full Verlet list, and integrate by central_forces.
  overlap   The same, but the rows that need no ghost are done while the messages travel.
  half      Update a half list, add each pair's force to both atoms, sum the ghosts' forces back, and integrate.
  search    No MD, but the ghosts and a radius search to 2.8 into a padded list, on the melted atoms.

The speed-up is the rate of atom-steps over that on one rank, and the efficiency is that over the ranks. Busy cores slow
each other even without messages, so each rank count also runs as many independent copies of the one-rank problem.
Runs of one system, LAMMPS's too, must agree in their temperature after the warm-up.
"""

import argparse
import os
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path

SERIES = ("weak", "strong", "droplet", "balanced")
METHODS = ("full", "overlap", "half", "search")


def whole_number(least: int, most: int = 10**6) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from {least} to {most}")
        return int(text)

    return parse


def rank_counts(text: str) -> list[int]:
    return sorted({whole_number(1, 2**31 - 1)(word) for word in text.split(",")})


def some_of(choices: tuple[str, ...]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for word in text.split(","):
            if word not in choices:
                raise argparse.ArgumentTypeError(f"'{word}' is none of {', '.join(choices)}")
        return [choice for choice in choices if choice in text.split(",")]

    return parse


def make_parser(program: Path) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vicinal_scaling", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    positive, cells = whole_number(1), whole_number(2, 100000)

    add = parser.add_argument_group("what runs").add_argument
    add("--ranks", type=rank_counts, metavar="P,...", help="rank counts (1, 2, 4, ... up to this machine's cores)")
    add("--series", type=some_of(SERIES), default=SERIES, metavar="NAME,...", help="(all)")
    add("--methods", type=some_of(METHODS), default="full,half,search", metavar="NAME,...", help="(%(default)s)")
    add("--weak-cells", type=cells, default=20, metavar="N", help="4 N^3 atoms a rank (20: 32,000)")
    add("--strong-cells", type=cells, default=20, metavar="N", help="4 N^3 atoms in all (20: 32,000)")
    add("--droplet-cells", type=cells, default=44, metavar="N", help="0.72 N^3 atoms in all (44: 61,000)")
    add(
        "--rebuild-every",
        type=whole_number(0, 1000),
        default=0,
        metavar="N",
        help="rebuild at every Nth step without a check, which may miss pairs (0: whenever a pair could be missed)",
    )
    add("--warm-up", type=whole_number(1, 500), default=100, metavar="N", help="steps before the timing (%(default)s)")
    add("--steps", type=positive, default=100, metavar="N", help="steps a repeat; a search counts as ten (%(default)s)")
    add("--repeats", type=whole_number(1, 1000), default=3, metavar="N", help="timed repeats (%(default)s)")
    add("--lammps", type=shlex.split, metavar="COMMAND", help="run the liquid in this LAMMPS too, plain and -sf opt")
    add("--lammps-ranks", type=rank_counts, metavar="P,...", help="but only on these rank counts")

    add = parser.add_argument_group("where it runs").add_argument
    add(
        "--launcher",
        type=shlex.split,
        default="srun" if "SLURM_JOB_ID" in os.environ else "mpirun",
        help="srun in a Slurm job, else mpirun. '-n P' is added unless it has {ranks}. It may have {nodes} too",
    )
    add("--ranks-per-node", type=positive, metavar="N", help="gives {nodes}")
    add("--backend", help="serial, openmp or cuda (the first of these that was built)")
    add("--threads", type=positive, default=1, metavar="N", help="OpenMP threads a rank (%(default)s)")
    add("--timeout", type=positive, default=1800, metavar="S", help="the most time for a launch (%(default)s)")
    add("--program", default=str(program), help="the MPI program (the vicinal_scaling_run beside this command)")

    add = parser.add_argument_group("output").add_argument
    add("--output", type=Path, default="scaling", metavar="STEM", help="writes STEM.csv and STEM.svg (%(default)s)")
    add("--redraw", type=Path, metavar="CSV", help="run nothing, and draw STEM.svg from the table of an earlier study")
    return parser


def physical_cores() -> int:
    """Those that this process may use. MPI launchers do not count a core's second hardware thread."""
    cpus = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1)
    siblings = [Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list") for cpu in cpus]
    return len({path.read_text() if path.exists() else path for path in siblings})


def parse_arguments(program: Path) -> argparse.Namespace:
    parser = make_parser(program)
    arguments = parser.parse_args()
    if arguments.redraw:
        return arguments
    if shutil.which(arguments.program) is None:
        parser.error(f"'{arguments.program}' is not a program; give the path of vicinal_scaling_run with --program")
    if not arguments.launcher or shutil.which(arguments.launcher[0]) is None:
        parser.error(f"the launcher '{shlex.join(arguments.launcher)}' was not found; name yours with --launcher")
    if arguments.lammps is not None and (not arguments.lammps or shutil.which(arguments.lammps[0]) is None):
        parser.error(f"the LAMMPS '{shlex.join(arguments.lammps)}' was not found")
    if arguments.ranks_per_node is None and any("{nodes}" in word for word in arguments.launcher):
        parser.error("the launcher has {nodes}, which needs --ranks-per-node")
    if arguments.ranks is None:
        most = max(physical_cores() // arguments.threads, 1)
        arguments.ranks = sorted({2**k for k in range(most.bit_length())} | {most})
    if arguments.lammps_ranks and (arguments.lammps is None or not set(arguments.lammps_ranks) <= set(arguments.ranks)):
        parser.error("--lammps-ranks needs --lammps, and rank counts that are among --ranks")
    return arguments
