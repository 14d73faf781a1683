"""Runs the liquid in LAMMPS, from the same positions and velocities as crystal.hpp gives, and reads its log."""

import argparse
import re
import statistics
import tempfile

from .cases import Case
from .launch import Result, StudyError, output_of, require_ranks

GRID_SPACING = (4 / 0.8442) ** (1 / 3) / 2


def input_for(arguments: argparse.Namespace, case: Case) -> str:
    nx, ny, nz = case.cells
    x, y, z = (f"round({axis}/{GRID_SPACING!r})" for axis in "xyz")
    velocities = "".join(
        f"variable digits{a} atom 10000*sin(3*v_site+{a})\n"
        f"variable v{a} atom sqrt(12*1.44)*(v_digits{a}-floor(v_digits{a})-0.5)\n"
        for a in range(3)
    )
    rule = f"every {arguments.rebuild_every} check no" if arguments.rebuild_every else "every 1 check yes"
    # Without "pre no", each repeat would start with a rebuild that is not timed.
    repeats = arguments.repeats * f"run {case.steps} pre no post no\n"
    return f"""units lj
lattice fcc 0.8442
region box block 0 {nx} 0 {ny} 0 {nz}
create_box 1 box
create_atoms 1 box
mass 1 1
variable site atom {x}+({y}+{z}*{2 * ny})*{2 * nx}
{velocities}velocity all set v_v0 v_v1 v_v2 units box
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
neighbor 0.3 bin
neigh_modify delay 0 {rule}
fix 1 all nve
# The velocities half a step later, which is where vicinal's leapfrog keeps them.
variable square atom ((vx+0.0025*fx)^2+(vy+0.0025*fy)^2+(vz+0.0025*fz)^2)/3
compute temperature all reduce ave v_square
thermo_style custom step c_temperature nbuild
thermo_modify format float %.15g
run {arguments.warm_up} post no
{repeats}"""


def read_log(log: str, repeats: int) -> Result:
    ends = re.findall(r"(\S+) +(\d+) *\n.*Loop time of (\S+) on \d+ procs for (\d+) steps with (\d+) atoms", log)
    version = re.search(r"LAMMPS \((.*)\)", log)
    grid = re.search(r"(\d+) by (\d+) by (\d+) MPI processor grid", log)
    if not version or not grid or len(ends) <= repeats:
        raise StudyError(f"cannot find the timings in this output of LAMMPS:\n{log[-2000:]}")
    warm_up, *timed = ends
    return {
        "ranks": int(grid[1]) * int(grid[2]) * int(grid[3]),
        "atoms": int(warm_up[4]),
        "temperature": float(warm_up[0]),
        "times_ms": [1e3 * float(seconds) / int(steps) for _, _, seconds, steps, _ in timed],
        "rebuilds": int(timed[-1][1]) - int(warm_up[1]),
        "version": version[1],
    }


def log_of(arguments: argparse.Namespace, ranks: int, text: str, options: list[str]) -> str:
    # The input lies beside the output, since the first rank may be on a node with another /tmp.
    with tempfile.NamedTemporaryFile("w", dir=arguments.output.parent, prefix="in.melt.") as script:
        script.write(text)
        script.flush()
        return output_of(arguments, ranks, [*arguments.lammps, "-log", "none", "-in", script.name, *options])


def run_lammps(arguments: argparse.Namespace, ranks: int, case: Case) -> Result:
    """The faster of the plain pair style and that of the OPT package. A LAMMPS without OPT runs the plain one twice."""
    results, text = [], input_for(arguments, case)
    for style, suffix in (("lj/cut", []), ("lj/cut/opt", ["-sf", "opt"])):
        log = log_of(arguments, ranks, text, suffix)
        if "built by vicinal" in log:  # With the plug-in, as in vicinal_lmp, it would be no peer.
            text = "vicinal off\n" + text
            log = log_of(arguments, ranks, text, suffix)
        results.append(read_log(log, arguments.repeats) | {"style": style})
        require_ranks("LAMMPS", results[-1]["ranks"], ranks)
    return min(results, key=lambda result: statistics.median(result["times_ms"]))
