#!/usr/bin/env python3
"""Time lj_md beside LAMMPS and GROMACS on one CPU core, on the Lennard-Jones melt of 32,000 atoms.

lj_md and LAMMPS check at every step whether an atom has moved half the skin. GROMACS cannot, and rebuilds every 8
steps, as they do on average. The programs take turns, so that a busy machine slows them alike, and each figure is the
median of the rounds.
"""

import argparse
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

CELLS, ATOMS, STEPS = 20, 32000, 400
LAMMPS_INPUT = f"""units lj
lattice fcc 0.8442
region box block 0 {CELLS} 0 {CELLS} 0 {CELLS}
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
run {STEPS}
"""

# With sigma = 1 nm, epsilon = 1 kJ/mol and a mass of 1, the reduced unit of time is 1 ps.
GROMACS_FILES = {
    "topol.top": f"""[ defaults ]
1 2
[ atomtypes ]
A 1 0 A 1 1
[ moleculetype ]
A 1
[ atoms ]
1 A 1 A A 1
[ system ]
melt
[ molecules ]
A {ATOMS}
""",
    "grompp.mdp": f"""dt = 0.005
nsteps = {STEPS}
nstlist = 8
verlet-buffer-tolerance = -1
rlist = 2.8
rvdw = 2.5
rcoulomb = 2.5
vdw-modifier = none
nstcalcenergy = {STEPS}
nstenergy = {STEPS}
comm-mode = none
gen-vel = yes
gen-temp = {1.44 / 0.0083144626}
gen-seed = 87287
""",
}


class Result(NamedTuple):
    seconds: float
    energy_drift: float  # an atom, over all steps


def output_of(command: list[str], text: str = "", folder: str | None = None) -> str:
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false"}
    result = subprocess.run(
        command, input=text, env=one_thread, cwd=folder, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stderr[-2000:]}")
    return result.stdout


def numbers_in(log: str, pattern: str) -> list[float]:
    found = re.search(pattern, log, re.DOTALL)
    if not found:
        sys.exit(f"cannot find the timing in this output:\n{log[-2000:]}")
    return [float(number) for number in found.groups()]


def run_vicinal(program: str, *options: str) -> Result:
    report = json.loads(output_of([program, "--json", "--steps", str(STEPS), *options]))
    return Result(report["seconds"], (report["total_energy"] - report["initial_total_energy"]) / ATOMS)


def run_lammps(program: str) -> Result:
    log = output_of([program, "-log", "none"], LAMMPS_INPUT)
    first, last, seconds = numbers_in(log, rf" 0 +(\S+) *\n +{STEPS} +(\S+) *\nLoop time of (\S+)")
    return Result(seconds, last - first)


def crystal_as_gro() -> str:
    half = (4 / 0.8442) ** (1 / 3) / 2
    sites = (site for site in itertools.product(range(2 * CELLS), repeat=3) if sum(site) % 2 == 0)
    atoms = (f"{k:5}A        A{k:5}" + "".join(f"{half * n:11.6f}" for n in site) for k, site in enumerate(sites, 1))
    return "\n".join(["melt", str(ATOMS), *atoms, 3 * f" {2 * CELLS * half:.6f}", ""])


def run_gromacs(program: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {**GROMACS_FILES, "conf.gro": crystal_as_gro()}.items():
            Path(folder, name).write_text(text)
        output_of([program, "grompp", "-maxwarn", "2"], folder=folder)
        output_of([program, "mdrun", "-nt", "1", "-nb", "cpu", "-noconfout"], folder=folder)
        log = Path(folder, "md.log").read_text()
    energy = r"Total Energy[^\n]*\n(?: +\S+){4} +(\S+)"
    first, last, seconds = numbers_in(log, rf"{energy}.*?{energy}.*Time: +\S+ +(\S+)")
    return Result(seconds, (last - first) / ATOMS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lj-md", default="lj_md", help="the example program")
    parser.add_argument("--lammps", default="lmp", help="the LAMMPS program")
    parser.add_argument("--gromacs", help="the gmx program, if it should run too")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    programs: dict[str, Callable[[], Result]] = {
        "lj_md": partial(run_vicinal, arguments.lj_md),
        "lj_md --mixed": partial(run_vicinal, arguments.lj_md, "--mixed"),
        "LAMMPS": partial(run_lammps, arguments.lammps),
    }
    if arguments.gromacs:
        programs["GROMACS"] = partial(run_gromacs, arguments.gromacs)
    rounds = [[run() for run in programs.values()] for _ in range(arguments.rounds)]
    print("program", *Result._fields, sep="\t")
    for name, results in zip(programs, zip(*rounds, strict=True), strict=True):
        print(name, *(f"{statistics.median(column):.4g}" for column in zip(*results, strict=True)), sep="\t")


if __name__ == "__main__":
    main()
