#!/usr/bin/env python3
"""Time LAMMPS's neighbour lists with and without vicinal, through vicinal_lmp.

Each system is first run until it is disordered. Short runs with `vicinal off` and `vicinal on` then take turns in one
process, so that a busy machine slows them alike. Each figure is the least of all rounds and ranks on LAMMPS's own
timers. The ranks have equal work, so that is the time of a rank which no other process interrupted.
"""

import argparse
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

CELLS = 20
MELT = """units lj
lattice fcc 0.8442
region box {region}
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 1.44 1 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
neighbor 0.3 bin
"""
CHAINS = """units lj
atom_style bond
read_data chains.data
special_bonds fene
bond_style fene
bond_coeff 1 30 1.5 1 1
velocity all create 1.5 1 loop geom
pair_style lj/cut {cutoff}
pair_coeff 1 1 1 1
neighbor 0.4 bin
"""
SYSTEMS = {
    "melt": MELT.format(region=f"block 0 {CELLS} 0 {CELLS} 0 {CELLS}"),
    "metal": f"""units metal
lattice fcc 3.615
region box block 0 {CELLS} 0 {CELLS} 0 {CELLS}
create_box 1 box
create_atoms 1 box
pair_style eam/alloy
pair_coeff * * metal.eam.alloy M
velocity all create 1600 1 loop geom
neighbor 1 bin
timestep 0.005
""",
    "polymer": CHAINS.format(cutoff=2.5),
    "triclinic": MELT.format(region=f"prism 0 {CELLS} 0 {CELLS} 0 {CELLS} 6 4 -5"),
    "repulsive_polymer": CHAINS.format(cutoff=1.12),
    "spheres": f"""units lj
atom_style sphere
comm_modify vel yes
lattice fcc 1
region box block 0 {CELLS} 0 {CELLS} 0 {CELLS}
create_box 1 box
create_atoms 1 box
variable diameter atom random(0.8,1.1,1)
set group all diameter v_diameter
velocity all create 1 1 loop geom
pair_style gran/hooke/history 2000 NULL 0 NULL 0.1 0
pair_coeff * *
neighbor 0.2 bin
timestep 0.002
""",
}


def metal_table() -> str:
    """A second-moment potential with the spacing and about the stiffness of copper, in the format of eam/alloy."""
    points, cutoff, spacing = 2000, 4.95, 2.556
    step, density_step = cutoff / (points - 1), 0.05

    def decay(r: float, rate: float) -> float:
        return math.exp(-rate * (r / spacing - 1)) * (1 - (r / cutoff) ** 12) ** 2

    embedding = [-math.sqrt(k * density_step) for k in range(points)]
    density = [1.5 * decay(k * step, 4.6) for k in range(points)]
    pair_times_r = [0.17 * decay(k * step, 11) * k * step for k in range(points)]
    header = ["", "", "", "1 M", f"{points} {density_step} {points} {step} {cutoff}", "29 63.55 3.615 fcc"]
    return "\n".join([*header, *map(repr, embedding + density + pair_times_r), ""])


def chains_data(side: int = 32, spacing: float = 1.05) -> str:
    """Straight chains of `side` beads, on a cubic lattice."""
    beads = range(side**3)
    bonded = [k for k in beads if k % side != side - 1]
    lines = ["chains", "", f"{len(beads)} atoms", f"{len(bonded)} bonds", "1 atom types", "1 bond types"]
    lines += [f"0 {side * spacing} {axis}lo {axis}hi" for axis in "xyz"]
    lines += ["", "Masses", "", "1 1", "", "Atoms", ""]
    for k in beads:
        position = " ".join(f"{(k // side**axis % side + 0.5) * spacing:.4f}" for axis in range(3))
        lines.append(f"{k + 1} {k // side + 1} 1 {position}")
    lines += ["", "Bonds", "", *(f"{number} 1 {k + 1} {k + 2}" for number, k in enumerate(bonded, 1)), ""]
    return "\n".join(lines)


def measure(command: list[str], system: str, rounds: int, interval: int) -> list[float]:
    """Milliseconds of Neigh a build and of Pair a step, each for LAMMPS and then for vicinal."""
    text = f"{system}neigh_modify delay 0 every {interval} check no\nfix 1 all nve\nrun 200 post no\n"
    text += rounds * f"vicinal off\nrun {interval}\nvicinal on\nrun {interval}\n"
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {"in": text, "metal.eam.alloy": metal_table(), "chains.data": chains_data()}.items():
            Path(folder, name).write_text(content)
        result = subprocess.run(
            [*command, "-in", "in", "-log", "none"],
            cwd=folder,
            env={**os.environ, "OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
            check=False,
        )
    if result.returncode != 0:
        sys.exit(f"{command[-1]} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    figures = []
    for section, calls in ("Neigh", 1), ("Pair", interval):
        seconds = [float(least) for least in re.findall(rf"^{section} +\| *(\S+)", result.stdout, re.MULTILINE)]
        figures += [1e3 * min(seconds[turn::2]) / calls for turn in (0, 1)]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=list(SYSTEMS), help=f"some of: {', '.join(SYSTEMS)}")
    parser.add_argument("--program", default="vicinal_lmp", help="its name on PATH, or its absolute path")
    parser.add_argument("--launcher", default="", help="such as 'mpiexec -n 4'")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--interval", type=int, default=10, help="steps from one build to the next")
    arguments = parser.parse_args()
    if unknown := set(arguments.systems) - set(SYSTEMS):
        parser.error(f"there is no system {min(unknown)}")

    command = [*shlex.split(arguments.launcher), arguments.program]
    print("system", "neigh_lammps_ms", "neigh_vicinal_ms", "ratio", "pair_lammps_ms", "pair_vicinal_ms", sep="\t")
    for name in arguments.systems:
        theirs, ours, *pair = measure(command, SYSTEMS[name], arguments.rounds, arguments.interval)
        print(name, *(f"{figure:.3g}" for figure in (theirs, ours, ours / theirs, *pair)), sep="\t", flush=True)


if __name__ == "__main__":
    main()
