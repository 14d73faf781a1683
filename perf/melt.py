#!/usr/bin/env python3
"""Time lj_md beside LAMMPS on one CPU core, on the Lennard-Jones melt of 32,000 atoms.

Both check at every step whether an atom has moved half the skin. The programs take turns, so that a busy machine slows
them alike, and each figure is the median of the rounds.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from typing import NamedTuple

ATOMS = 32000
INPUT = """units lj
lattice fcc 0.8442
region box block 0 20 0 20 0 20
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
neighbor 0.3 bin
neigh_modify delay 0 every 1 check yes
fix 1 all nve
thermo_style custom step etotal
run 100
"""


class Result(NamedTuple):
    seconds: float
    rebuilds: float
    energy_drift: float  # an atom, over the 100 steps


def output_of(command: list[str], text: str = "") -> str:
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false"}
    return subprocess.run(command, input=text, env=one_thread, stdout=subprocess.PIPE, text=True, check=True).stdout


def run_vicinal(program: str) -> Result:
    report = json.loads(output_of([program, "--json"]))
    drift = (report["total_energy"] - report["initial_total_energy"]) / ATOMS
    return Result(report["seconds"], report["rebuilds"], drift)


def run_lammps(program: str) -> Result:
    log = output_of([program, "-log", "none"], INPUT)
    found = re.search(r"(?s) 0 +(\S+) *\n +100 +(\S+) *\nLoop time of (\S+).*Neighbor list builds = (\d+)", log)
    if not found:
        sys.exit(f"cannot find the timing in LAMMPS's output:\n{log[-2000:]}")
    first, last, seconds, rebuilds = map(float, found.groups())
    return Result(seconds, rebuilds, last - first)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lj-md", default="lj_md", help="the example program")
    parser.add_argument("--lammps", default="lmp", help="the LAMMPS program")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    rounds = [(run_vicinal(arguments.lj_md), run_lammps(arguments.lammps)) for _ in range(arguments.rounds)]
    print("program", *Result._fields, sep="\t")
    for name, results in zip(("lj_md", "LAMMPS"), zip(*rounds, strict=True), strict=True):
        print(name, *(f"{statistics.median(column):.4g}" for column in zip(*results, strict=True)), sep="\t")


if __name__ == "__main__":
    main()
