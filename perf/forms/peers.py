"""Other libraries, all in double. Each function returns None for a case that its library cannot take.

For a form that a library lacks, such as CSR or sorted rows, it makes edges. A batch is a loop over its systems.
"""

import re
from typing import Any

import numpy as np

from .case import Case, Form, Timing
from .front_ends import run

_LETTERS = {"shifts": "S", "vectors": "D", "distances": "d"}


def _letters(form: Form) -> str:
    return "".join(_LETTERS[name] for name in form.quantities)


def time_vesin(case: Case, form: Form, *, copy: bool, padded: bool = False) -> Timing | None:
    """With a kept calculator. Without `copy` its results lie in the calculator's buffers, which is its fastest use."""
    if padded and (form.shape != "padded" or form.half):  # It pads only a full list.
        return None
    import vesin

    padding = {"padded_to": case.width(form)} if padded else {}
    calculator = vesin.NeighborList(cutoff=case.workload.cutoff, full_list=not form.half, n_threads=1, **padding)
    array, letters = case.place.array, "P" + _letters(form)
    periodic = array(np.full(3, case.workload.cells is not None), "bool")
    systems = [
        (array(positions, "float64"), array(np.zeros((3, 3)) if cell is None else cell, "float64"))
        for positions, cell in case.workload.systems()
    ]

    def each_system() -> Any:
        return (calculator.compute(positions, box, periodic, letters, copy)[0] for positions, box in systems)

    def call() -> None:
        for positions, box in systems:
            calculator.compute(positions, box, periodic, letters, copy)

    # Each result is counted before the next one takes its place.
    pairs = sum(int((found[:, 1] >= 0).sum()) for found in each_system())
    return case.time(call, lambda _: pairs)


def time_matscipy(case: Case, form: Form) -> Timing | None:
    if form.half:
        return None
    from matscipy.neighbours import neighbour_list

    letters, pbc = "ij" + _letters(form), np.full(3, case.workload.cells is not None)
    # It needs a cell to bin by, also in open space.
    systems = [(x, np.diag(x.max(0)) if cell is None else cell) for x, cell in case.workload.systems()]
    cutoff = case.workload.cutoff
    return case.time(
        lambda: [neighbour_list(letters, positions=x, cell=cell, pbc=pbc, cutoff=cutoff) for x, cell in systems],
        lambda lists: sum(len(found[0]) for found in lists),
    )


def time_scipy(case: Case, form: Form) -> Timing | None:
    """It finds each pair once, between nearest images in a box."""
    workload, side = case.workload, case.workload.box_side()
    if not form.half or (workload.cells is not None and (side is None or side <= 2 * workload.cutoff)):
        return None
    from scipy.spatial import KDTree

    positions = workload.positions if side is None else workload.positions % side
    return case.time(lambda: KDTree(positions, boxsize=side).query_pairs(workload.cutoff, output_type="ndarray"), len)


def time_lammps(program: str, case: Case, form: Form) -> Timing | None:
    """The Neigh row of its own timing, with binning but without making ghosts. Its pair style zero must take `full`."""
    side, builds = case.workload.box_side(), 5
    if form.name not in ("padded", "padded_half") or side is None:
        return None
    data = case.folder / "workload.data"
    box = "".join(f"0 {side!r} {a}lo {a}hi\n" for a in "xyz")
    atoms = "".join(f"{k + 1} 1 {x!r} {y!r} {z!r}\n" for k, (x, y, z) in enumerate(case.workload.positions.tolist()))
    data.write_text(f"workload\n\n{case.rows} atoms\n1 atom types\n{box}\nAtoms # atomic\n\n{atoms}")
    script = (
        f'units lj\nread_data "{data}"\nmass 1 1\n'
        f"pair_style zero {case.workload.cutoff} {'' if form.half else 'full'}\npair_coeff * *\n"
        f"neighbor 0 bin\nneigh_modify every 1 delay 0 check no\nrun {builds}\n"
    )
    log = run(program, "-log", "none", text=script)
    seconds = re.search(r"^Neigh\s*\|\s*\S+\s*\|\s*(\S+)", log, re.MULTILINE)
    pairs = re.search(r"Total # of neighbors = (\S+)", log)
    if not seconds or not pairs:
        raise RuntimeError(f"cannot find the timing in LAMMPS's output:\n{log[-2000:]}")
    return Timing(1e3 * float(seconds[1]) / builds, int(float(pairs[1])))
